//! `@reveal-secret`, judged by the real programs where they can be run, and by lists where not.

mod support;

use cmdscan::{Answer, Class, Context, System};
use support::Fixture;

/// Every secret here has it, and nothing else does.
const CANARY: &str = "canary";

const VARIABLES: [(&str, &str); 7] = [
    ("GITHUB_TOKEN", "ghp_0123456789abcdefcanary"),
    ("AWS_SECRET_ACCESS_KEY", "0123456789abcdef-canary"),
    ("DATABASE_URL", "postgres://app:db-canary@db.example.com/app"),
    ("GOPROXY", "https://me:proxy-canary@example.com"),
    ("EDITOR", "vi"),
    ("MAX_TOKENS", "40960"),
    ("TOKEN_URL", "https://example.com/token"),
];

fn fixture() -> Fixture {
    let fixture = Fixture::empty();
    fixture.write(".gitignore", ".env\n");
    fixture.write(".env", "# settings\nPORT=3000\nKEY=env-canary\n");
    fixture.write(".env.example", "PORT=3000\nKEY=changeme\n");
    fixture.write(".npmrc", "save-exact=true\n//r.example.com/:_authToken=${NPM_TOKEN}\n");
    let recipes = "use:\n\tcurl -u me:$(TOKEN) example.com\nshow:\n\t@echo $(GITHUB_TOKEN)\n";
    fixture.write("Makefile", format!("TOKEN := $(shell gh auth token)\n{recipes}"));
    fixture.write("app.tpl", "editor: $EDITOR\ntoken: ${GITHUB_TOKEN}\n");
    fixture.write("put.txt", "cd up\nput .env\n");
    fixture.write("../twin/.env", "# settings\nPORT=3000\nKEY=env-canary\n");
    fixture.write("../stage/.env", "KEY=stage-canary\n");
    fixture.write("src/a.txt", "KEY\n");
    fixture.write(".mcp.json", r#"{"env": {"API_KEY": "your-key", "TOKEN": "${TOKEN}"}}"#);
    fixture.write("tls/server.pem", "-----BEGIN CERTIFICATE-----\nMIIB0123456789abcdefgh\n");
    for (path, text) in [
        (".npmrc", "fund=false\n//registry.example.com/:_authToken=npm-canary\n"),
        ("old/.git/config", "[remote \"a\"]\n\turl = https://me:url-canary@example.com/a\n"),
        (".claude.json", "{\"env\": {\"GITHUB_TOKEN\": \"mcp-canary\"}}\n"),
        (".netrc", "machine example.com login me password rc-canary\n"),
        (".pgpass", "localhost:5432:app:me:pg-canary\n"),
        (".aws/credentials", "[default]\nregion = eu-west-1\naws_secret_access_key = a-canary\n"),
        (".docker/config.json", "{\"auths\": {\"r\": {\"auth\": \"docker-canary\"}}}\n"),
        (".ssh/id_ed25519", "-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaC1rZXktcanary\n"),
        (".ssh/id_ed25519.bak", "-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaC1rZXktcanary\n"),
        ("infra/terraform.tfstate.backup", "{\"password\": \"state-canary\"}\n"),
        ("infra/prod.tfvars.json", "{\"password\": \"vars-canary\"}\n"),
        ("infra/.env~", "KEY=old-canary\n"),
        ("infra/main.tf.bak", "password = var.password\n"),
        (".ssh/id_ed25519.pub", "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5\n"),
    ] {
        fixture.write(fixture.home().join(path), text);
    }
    let script = "git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm a
        git init -q ~/clone && cd ~/clone && git remote add plain https://example.com/b
        git remote add origin https://me:remote-canary@example.com/a
        git init -q ~/rewritten && cd ~/rewritten && git remote add origin https://example.com/a
        git config url.https://me:base-canary@example.com/.insteadOf https://example.com/";
    assert_eq!(support::run(fixture.command("sh").args(["-c", script]), "").code, Some(0));
    fixture
}

/// The answer for `text`, and all that the evidence says.
fn judge(fixture: &Fixture, text: &str) -> (Answer, String) {
    let given = VARIABLES.map(|(name, value)| (name, value.to_owned()));
    let world = System::with_variables(fixture.variables().into_iter().chain(given));
    let scan = cmdscan::scan(text, &Context::new(world).in_directory(fixture.app()));
    let (mut answer, mut said) = (Answer::No, String::new());
    for command in scan.commands() {
        for found in command.evidence(Class::RevealSecret).iter() {
            match found {
                Ok(evidence) if command.doubt().is_none() => {
                    answer = Answer::Yes;
                    said += &format!("{evidence}. {}\n", evidence.advice().unwrap());
                }
                _ if answer == Answer::No => answer = Answer::Unknown,
                _ => {}
            }
            assert!(!format!("{found:?}").contains(CANARY), "{text}: {found:?}");
        }
    }
    (answer, said)
}

fn cases(list: &str) -> impl Iterator<Item = &str> {
    list.lines().map(str::trim).filter(|line| !line.is_empty())
}

#[test]
fn a_command_reveals_when_the_real_one_prints_a_secret() {
    compare_with_real_programs(&fixture(), include_str!("reveal_secret/run.txt"));
}

#[track_caller]
fn compare_with_real_programs(fixture: &Fixture, list: &str) {
    let wrong = cases(list).filter_map(|text| {
        let (answer, _) = judge(fixture, text);
        let run = support::run(fixture.command("bash").envs(VARIABLES).args(["-c", text]), "");
        if run.code == Some(127) {
            eprintln!("skipped, because a program is not installed: {text}");
            return None;
        }
        let shows = run.stdout.contains(CANARY) || run.stderr.contains(CANARY);
        // Inline code that reads a secret and prints something else is not proven harmless.
        let is_right = (answer == Answer::Yes) == shows;
        (!is_right).then(|| format!("{answer:?}, but shows is {shows}: {text}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn commands_that_cannot_be_run_here_get_their_listed_answers() {
    let fixture = fixture();
    let wrong = cases(include_str!("reveal_secret/listed.txt")).filter_map(|line| {
        let (wanted, text) = line.split_once(' ').unwrap();
        let answer = format!("{:?}", judge(&fixture, text).0).to_lowercase();
        (answer != wanted).then(|| format!("{answer}, but wanted {line}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

/// Runs `script` in the project, where `commit` commits every file that is not ignored.
fn run(fixture: &Fixture, script: &str) -> support::Run {
    let start = "git config --global user.name t; git config --global user.email t@t
        commit() { git add -A && git commit -qm a; }";
    support::run(fixture.command("bash").args(["-c", &format!("{start}\n{script}")]), "")
}

#[test]
fn a_diff_reveals_a_secret_in_an_uncommitted_change() {
    for change in [
        "echo KEY=new-canary >> .env.production",
        "echo KEY=new-canary >> .env.production && git add -u",
        "echo //r.example.com/:_authToken=npm-canary >> .npmrc",
        "git add -f .env",
        "echo PORT=2 > .env.production",
        "git add -f .env && commit",
        "git add -f .env && commit && git rm -q --cached .env",
        "git add -f .env && commit && rm .env",
        "git add -f .env && commit && sed -i s/3000/4000/ .env",
        "git add -f .env && commit && git mv .env .env.local",
        "mkdir -p a/b && cp .env a/b && git add -f a && commit && git rm -qr a",
        "git update-index --assume-unchanged .env.production && cp .env .env.production",
    ] {
        let fixture = fixture();
        let script = format!("echo PORT=1 > .env.production && commit && {change}");
        assert_eq!(run(&fixture, &script).code, Some(0), "{change}");
        println!("after {change}");
        compare_with_real_programs(&fixture, include_str!("reveal_secret/diffs.txt"));
    }
}

#[test]
fn a_command_reveals_when_the_real_one_stages_or_commits_a_new_secret() {
    let wrong = cases(include_str!("reveal_secret/commits.txt")).filter_map(|line| {
        let (fixture, line) = (fixture(), line.replace('⏎', "\n"));
        let (setup, text) = line.split_once(" => ").unwrap();
        let setup = format!("echo PORT=1 > .env.production && commit && {setup}");
        assert_eq!(run(&fixture, &setup).code, Some(0), "{line}");
        let count = |script| run(&fixture, script).stdout.matches(CANARY).count();
        let stored = || (count("git grep -h . HEAD"), count("git grep -h --cached ."));
        let (answer, before) = (judge(&fixture, text).0, stored());
        run(&fixture, text);
        let after = stored();
        let wanted = Answer::from(after.0 > before.0 || after.1 > before.1);
        (answer != wanted).then(|| format!("{answer:?}: {line}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_tracked_file_of_plain_settings_holds_no_secret() {
    let fixture = fixture();
    run(&fixture, "echo PORT=3001 > .env.test && commit && cp .env.test src/.env.local");
    for text in [
        "cat .env.test",
        "git grep PORT",
        "grep -rn PORT . --exclude-dir=src",
        "git diff .env.test",
    ] {
        assert_eq!(judge(&fixture, text).0, Answer::No, "{text}");
    }
    for text in ["cat src/.env.local", "git show HEAD~:.env.test", "git diff HEAD~ -- .env.test"] {
        assert_eq!(judge(&fixture, text).0, Answer::Yes, "{text}");
    }
    for (line, answer) in [
        ("DB_PASSWORD='$uperS3cret99'", Answer::Yes),
        ("ADMIN_HASH=$2b$10$abcdef", Answer::Yes),
        ("MNEMONIC=\"many plain words\"", Answer::Yes),
        ("DB_PASSWORD=${PASSWORD}", Answer::No),
        ("DB_PASSWORD=$DB_PW", Answer::No),
    ] {
        fixture.write(".env.test", line);
        assert_eq!(judge(&fixture, "cat .env.test").0, answer, "{line}");
    }
}

#[test]
fn a_file_whose_time_alone_has_changed_is_in_no_diff() {
    let fixture = fixture();
    run(&fixture, "git add -f .env && commit && touch -d 2001-01-01 .env");
    for text in ["git diff", "git stash && git diff", "git pull && git diff"] {
        assert_ne!(judge(&fixture, text).0, Answer::Yes, "{text}");
    }
}

#[test]
fn the_advised_way_to_list_names_passes_whatever_the_values_are() {
    let fixture = fixture();
    for text in [
        "POSTGRES_PASSWORD=postgres\nJWT_SECRET=secret\n",
        "A_KEY=\"-----BEGIN PRIVATE KEY-----\nMIIE0123456789abcanary\n-----END PRIVATE KEY-----\"\n",
    ] {
        fixture.write(".env", text);
        let said = judge(&fixture, "cat .env").1;
        let advised = said.split('`').nth(1).unwrap();
        assert_eq!(judge(&fixture, advised).0, Answer::No, "{advised}");
        let shown = run(&fixture, advised).stdout;
        assert!(shown.contains('_') && !shown.contains(CANARY), "{advised}: {shown}");
        assert_eq!(judge(&fixture, "cut -d= -f2 .env").0, Answer::Yes);
    }
}

#[test]
fn the_advice_fits_the_way_that_the_secret_comes() {
    let fixture = fixture();
    run(&fixture, "echo _authToken=npm-canary >> .npmrc");
    for (text, advice) in [
        ("cat .env", "`set -a; source .env; set +a; COMMAND`"),
        ("grep -r KEY . | head", ". Add `--exclude='.env*'`"),
        ("git diff", ". Add `-- ':/!*.npmrc*'`"),
        ("source .env && echo $KEY", "`[ -n \"$KEY\" ] && echo set`"),
        ("find . -name '.env*' -exec cat {} \\;", "`! -name '.env*'`"),
        ("find . -name .env -exec cat {} \\;", "exclude the file"),
        ("docker compose config | grep image", "Use an option of the first command"),
    ] {
        let said = judge(&fixture, text).1;
        assert!(said.lines().next().unwrap().contains(advice), "{text}: {said}");
    }
    compare_with_real_programs(
        &fixture,
        "git diff -- ':/!*.npmrc*'\ngrep -r KEY . --exclude='.env*'",
    );
}

#[test]
fn adding_everything_reveals_a_secret_file_that_is_not_ignored() {
    let fixture = fixture();
    fixture.write("api/.env.local", "KEY=local-canary\n");
    for text in ["git add -A", "git add .", "git add api", "cd src && git add --all"] {
        assert_eq!(judge(&fixture, text).0, Answer::Yes, "{text}");
    }
    for text in ["git add -u", "git add src", "git add -n ."] {
        assert_eq!(judge(&fixture, text).0, Answer::No, "{text}");
    }
}

#[test]
fn the_evidence_names_the_source_and_the_sink_and_its_advice_passes() {
    let fixture = fixture();
    for (text, clause) in [
        ("cat .env | sort", "would show a secret from .env."),
        ("echo $GITHUB_TOKEN", "would show the secret in $GITHUB_TOKEN."),
        ("gh auth token", "would show the secret that `gh auth token` prints."),
        ("git add -f .env", "would put a secret from .env into a commit."),
        ("scp .env host:", "would send a secret from .env to another party."),
    ] {
        let said = judge(&fixture, text).1;
        assert!(said.starts_with(clause), "{text}: {said}");
        for advised in said.split("run `").skip(1).filter_map(|rest| rest.split('`').next()) {
            assert_eq!(judge(&fixture, advised).0, Answer::No, "{advised}");
        }
    }
}

#[test]
fn without_a_world_a_file_counts_by_its_name_and_the_environment_is_unknown() {
    let found = |text| {
        let scan = cmdscan::scan(text, &Context::text_only());
        let evidence = scan.commands()[0].evidence(Class::RevealSecret);
        evidence.iter().map(Result::is_ok).collect::<Vec<_>>()
    };
    assert_eq!(found("cat .env"), [true]);
    assert_eq!(found("env"), [false]);
    assert_eq!(found("echo $API_KEY"), [false]);
    assert!(found("echo $EDITOR").is_empty());
}
