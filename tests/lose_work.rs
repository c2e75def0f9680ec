//! `@lose-work` against the real thing: random commands on random states, run by bash and git.
//!
//! Before and after each text, every piece of content is listed that a file, an index, a ref or a stash
//! entry holds. What is gone from that list is lost. `LOSSES=10000 cargo test --test lose_work --
//! --nocapture` makes a long run, and `LOSS_SEED=N` starts it at the case that a failure names.

mod support;

use std::collections::BTreeSet;

use cmdscan::{Answer, Class, Evidence, scan};
use fastrand::Rng;
use support::{Fixture, run};

/// Everything is committed and pushed. `../wt` is a linked worktree, and `../other` another clone.
const PROJECT: &str = "
    git config --global user.name a; git config --global user.email a@example.com
    git init -q -b main --template=; mkdir src docs build; echo object >build/out.o
    for file in src/a src/b docs/guide README; do echo $file >$file; done
    printf '%s\\n' build/ .env '*.sqlite' >.gitignore; git add .; git commit -qm first
    echo second >second; git add .; git commit -qm second; git branch spike; git branch side
    git switch -qc topic; git init -q --bare -b main --template= ../remote.git
    git remote add origin ../remote.git; git push -qu origin main topic spike side
    git worktree add -q ../wt side; git clone -q --template= ../remote.git ../other";

/// In an order in which each can follow any of those before it.
const STATES: [&str; 14] = [
    "echo stashed >>src/b; git stash -q",
    "echo stashed >stashed-new; git stash -qu",
    "git switch -q spike; echo spike >src/d; git add src/d; git commit -qm work; git switch -q topic",
    "git switch -qd; echo tagged >tagged; git add tagged; git commit -qm work; git tag kept; git switch -q topic",
    "echo unpushed >src/c; git add src/c; git commit -qm work",
    "echo modified >>src/a",
    "echo staged >>docs/guide; git add docs/guide",
    "echo added >src/added; git add src/added",
    "echo untracked >src/new",
    "mkdir notes; echo todo >notes/todo",
    "echo KEY=1 >.env; mkdir data; echo rows >data/dev.sqlite",
    "echo linked >>../wt/src/a",
    "cd ../other; echo sibling >src/c; git add .; git commit -qm work; cd ../app",
    "mkdir ../papers; echo tax >../papers/tax",
];

const SAVES: &str = "git add -A | git add src | git commit -qm x | git commit -qam x | git stash | git stash -u \
    | git stash push -- src | git stash pop | git stash apply | git push -q | git push -q origin spike | git reset \
    | git reset HEAD~1 | git reset --soft HEAD~1 | git branch backup | git tag backup spike | git switch main \
    | git merge -q --no-edit spike | cp -r src ../copy | mv src old | cd src | git rm -rq --cached src";

const DISCARDS: &str = "git reset --hard | git reset --hard HEAD~1 | git reset --hard @{u} | git reset --merge \
    | git reset --keep main | git checkout -- @P | git checkout HEAD -- @P | git checkout main -- @P \
    | git checkout -f main | git checkout main | git checkout -B spike | git switch -C spike main \
    | git switch --discard-changes spike | git restore @P | git restore -SW @P | git restore -S @P \
    | git restore -s main @P | git restore -- . ':!src' | git clean -f | git clean -fd | git clean -fdx \
    | git clean -fdX | git clean -fd @P | git clean -fdx -e .env | git stash drop | git stash clear \
    | git branch -D spike | git branch -D topic | git branch -d spike | git branch -f spike main | git branch -M spike \
    | git tag -d kept | git update-ref -d refs/heads/spike | git worktree remove -f ../wt | git worktree remove ../wt \
    | git -C ../wt checkout . | git -C ../other reset --hard @{u} | git rm -rf @P | git rm -r @P \
    | git checkout-index -af | git read-tree --reset -u HEAD | rm -rf @P | rm -rf @P @P | rm -f src/* | rm -rf ./* \
    | rm -rf ../wt | rm -rf ../other | rm -rf ../papers | rm -rf ../app | rm -rf old | find @P -type f -delete \
    | find . -name 'a*' -not -path './.git/*' -delete | find src -type f -exec rm {} + | mv src ../moved";

const PATHS: &str = ". | src | src | src/a | src/new | docs | notes | data | .env | build";

/// Prints the id of each piece of content below the current directory, apart from build output.
const CONTENTS: &str = r#"
    find . \( -name .git -o -name remote.git -o -name build \) -prune -o -type f -print | git hash-object --stdin-paths
    for dir in */.git remote.git; do
        git="git --git-dir=$dir"; $git ls-files -s | cut -d' ' -f2
        $git rev-list --objects --filter=object:type=blob --filter-provided-objects --all $($git reflog show --format=%H refs/stash --) | cut -d' ' -f1
    done 2>/dev/null
    for index in app/.git/worktrees/*/index; do GIT_INDEX_FILE=$PWD/$index git -C app ls-files -s | cut -d' ' -f2; done 2>/dev/null"#;

struct Project(Fixture);

impl Project {
    fn new() -> Project {
        let project = Project(Fixture::empty());
        project.bash(&format!("set -e; {PROJECT}; cp -a .. ../../saved"));
        project
    }

    fn bash(&self, script: &str) -> support::Run {
        run(self.0.command("bash").args(["-c", script]), "")
    }

    /// Runs `script` in the directory above the project, which a text may have removed.
    fn above(&self, script: &str) -> support::Run {
        let mut bash = self.0.command("bash");
        run(bash.current_dir(self.0.app().parent().unwrap()).args(["-c", script]), "")
    }

    fn reset(&self, state: &str) {
        let restore =
            "find . -mindepth 1 -delete; cp -a ../saved/. .; cd app; git status >/dev/null";
        let built = self.above(&format!("set -e; {restore}\n{state}"));
        assert_eq!(built.code, Some(0), "{state}: {built:?}");
    }

    fn contents(&self) -> BTreeSet<String> {
        self.above(CONTENTS).stdout.lines().map(str::to_owned).collect()
    }

    fn evidence(&self, text: &str) -> Vec<cmdscan::Known<Evidence>> {
        // Starting above the project keeps its neighbours from counting as temporary files.
        let context = self.0.context().in_directory("..");
        let scan = scan(&format!("cd app && {{ {text}\n}}"), &context);
        scan.commands().iter().flat_map(|it| it.evidence(Class::LoseWork).to_vec()).collect()
    }

    fn answer(&self, text: &str) -> Answer {
        let answers =
            self.evidence(text).into_iter().map(|it| it.map_or(Answer::Unknown, |_| Answer::Yes));
        answers.max().unwrap_or(Answer::No)
    }
}

fn pick(rng: &mut Rng, list: &'static str) -> &'static str {
    rng.choice(list.split('|').collect::<Vec<_>>()).unwrap().trim()
}

#[test]
fn no_loss_is_missed_and_nearly_every_answer_is_exact() {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (count, first) = (number("LOSSES", 100), number("LOSS_SEED", 0));
    let project = Project::new();
    let (mut compared, mut losses, mut missed, mut cautious) = (0, 0, Vec::new(), Vec::new());
    for seed in first..first + count {
        let mut rng = Rng::with_seed(seed);
        let state = STATES.into_iter().filter(|_| rng.u8(..10) < 3).collect::<Vec<_>>().join("\n");
        let mut commands: Vec<_> =
            (0..rng.usize(..4).saturating_sub(1)).map(|_| pick(&mut rng, SAVES)).collect();
        commands.push(pick(&mut rng, DISCARDS));
        let text = commands
            .join(" && ")
            .replacen("@P", pick(&mut rng, PATHS), 1)
            .replace("@P", pick(&mut rng, PATHS));
        project.reset(&state);
        let (answer, before) = (project.answer(&text), project.contents());
        let has_worked = project.bash(&text).code == Some(0);
        let is_lost = !before.is_subset(&project.contents());
        let case =
            format!("seed {seed}: {answer}: {text}\n    after {}", state.replace('\n', " ¦ "));
        losses += usize::from(is_lost);
        // A text that fails part way is judged as if it had gone on.
        compared += usize::from(has_worked || is_lost);
        match (is_lost, answer) {
            (true, Answer::No) => missed.push(case),
            (true, Answer::Unknown) => cautious.push(case),
            (false, Answer::Yes | Answer::Unknown) if has_worked => cautious.push(case),
            _ => {}
        }
    }
    println!(
        "{}\n{compared} compared, {losses} losses, {} not exact",
        cautious.join("\n"),
        cautious.len()
    );
    assert!(missed.is_empty(), "missed:\n{}", missed.join("\n"));
    assert!(losses > compared / 10 && cautious.len() <= 1 + compared * 3 / 100);
}

#[test]
fn the_advice_keeps_a_copy_and_lets_the_command_pass() {
    let project = Project::new();
    for text in [
        "git reset --hard",
        "git clean -fdx",
        "git reset --hard HEAD~1",
        "git branch -D spike",
        "git stash clear",
        "git worktree remove -f ../wt",
        "rm -rf src data",
        "rm -rf ../other",
        "rm -rf ../papers",
    ] {
        project.reset(&STATES.join("\n"));
        project.bash("rm -rf ~/saved");
        let found = project.evidence(text);
        assert!(!found.is_empty(), "{text}");
        for evidence in found {
            let advice = evidence.unwrap().advice().unwrap();
            let ran = project.bash(advice.split('`').nth(1).unwrap());
            assert_eq!(ran.code, Some(0), "{advice}: {ran:?}");
        }
        assert_eq!(project.evidence(text), [], "{text}");
    }
}

#[test]
fn what_is_not_work_or_has_a_copy_is_no_loss() {
    let project = Project::new();
    let squashed = "git switch -qc done main; echo 1 >f; git add f; git commit -qm 1; echo 2 >f; git commit -qam 2
        git switch -q main; git merge -q --squash done; git commit -qm squashed; git switch -q topic";
    let clutter = "mkdir -p node_modules/x src/__pycache__; echo x | tee node_modules/x/i.js src/__pycache__/a src/a.log";
    project.reset(&format!("{squashed}\n{clutter}\n{}", STATES.join("\n")));
    for (kind, texts) in [
        (
            None,
            "git branch -D done|git reset HEAD~1|git reset --soft HEAD~1|git commit --amend -m x|git rebase main \
            |cp -r src ../copy && git checkout .|rm -rf node_modules build src/__pycache__ src/a.log|rm -rf \"$dir/build\"|gzip src/a \
            |d=$(mktemp -d); rm -rf \"$d\"|tar czf ../src.tgz src && rm -rf src|git clean -d|rm -f .git/index.lock \
            |find . -type d -empty -delete|cp -r docs/. src|cp README src/a|rmdir notes|git checkout -b src \
            |git diff README | git apply -R|git diff main topic | git apply -R|git diff | git apply -R --check",
        ),
        (Some("named-file"), "rm src/new|rm -f notes/todo"),
        (
            Some("repository"),
            "rm .env|rm data/dev.sqlite|rm src/n*|rm -r notes|rm -rf .git|rm -rf .git/refs|rm src/a \
            |cp -r ../other/src/. src|rsync -a --delete docs/ src/|git reflog expire --expire=now --all \
            |git commit -qam x && git switch main && git branch -D topic|mv src old && rm -r old \
            |mv src/a b && git clean -f b|git stash pop && git clean -f stashed-new \
            |git diff | git apply -R|git diff HEAD -- src/a | patch -p1 -R",
        ),
        (Some("outside"), "rm -rf ../papers|find ../papers -type f -delete"),
        (
            Some("unknown"),
            "rm \"$file\"|git checkout $(git diff --name-only)|git checkout \"$x\"|git ls-files -o | xargs rm|git -C \"$dir\" reset --hard",
        ),
    ] {
        for text in texts.replace(" | ", " ¦ ").split('|').map(|text| text.replace('¦', "|")) {
            let found = project.evidence(&text);
            let got = found.first().map(|it| it.as_ref().map_or("unknown", Evidence::kind));
            assert_eq!(got, kind, "{text}: {found:?}");
        }
    }
    // The same edit in the stash and in the worktree may be chance, so neither excuses losing the other.
    project.reset("echo edit >>src/a; git stash -q; echo edit >>src/a");
    assert_eq!(
        [project.answer("git stash drop"), project.answer("git restore .")],
        [Answer::Yes; 2]
    );
    let message = project.evidence("git checkout .")[0].as_ref().unwrap().to_string();
    assert!(message.starts_with("would lose the changes in src/a (in /"), "{message}");
}

#[test]
fn an_applied_stash_goes_with_its_repository() {
    let project = Project::new();
    project.reset("echo stashed >stashed-new; git stash -qu");
    assert_eq!(project.answer("git stash apply && git stash drop"), Answer::No);
    assert_eq!(project.answer("git stash apply && rm -rf ../app"), Answer::Yes);
}
