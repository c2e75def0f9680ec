//! `@lose-work` against the real thing: random commands on random states, run by bash and git.
//!
//! Before and after each text, every piece of content is listed that a file, an index, a ref or a stash
//! entry holds. What is gone from that list is lost. `LOSSES=10000 cargo test --test lose_work --
//! --nocapture` makes a long run, and `LOSS_SEED=N` starts it at the case that a failure names.

#[cfg(feature = "cli")]
mod guard;
mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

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
    | find . -name 'a*' -not -path './.git/*' -delete | find src -type f -exec rm {} + | mv src ../moved \
    | git rebase main | git pull -q --rebase | git rebase --onto HEAD~1 HEAD | git rebase --onto main spike~0 spike \
    | git rebase --onto main~1 main | git rebase -s ours --onto main~1 main | git -c sequence.editor=true rebase -i main \
    | git -c 'sequence.editor=sed -i s/^pick/drop/' rebase -i main | git fetch -f origin main:spike \
    | git fetch origin +spike:spike | git fetch origin spike:spike | git fetch . +topic:spike | git push -q . :spike \
    | git diff -R ¦ git apply | git diff @P ¦ cat ¦ git apply -R | git diff HEAD ¦ git apply -R --index";

const PATHS: &str = ". | src | src | src/a | src/new | docs | notes | data | .env | build";

/// How many texts in a row start from one state. Building it takes longer than running a text.
const TEXTS_PER_STATE: u64 = 20;

/// Each path below some directory, with its contents unless it is a directory.
type Tree = BTreeMap<PathBuf, Option<Vec<u8>>>;

fn read_tree(directory: &Path, tree: &mut Tree) {
    for path in fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()) {
        if tree.entry(path.clone()).or_insert(fs::read(&path).ok()).is_none() {
            read_tree(&path, tree);
        }
    }
}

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

    fn tree(&self) -> Tree {
        let mut tree = Tree::new();
        read_tree(self.0.app().parent().unwrap(), &mut tree);
        tree
    }

    /// Turns the tree that is there `now` back into the `old` one.
    fn restore(&self, now: &Tree, old: &Tree) {
        for (path, contents) in now.iter().rev().filter(|(path, it)| old.get(*path) != Some(it)) {
            if contents.is_some() { fs::remove_file(path) } else { fs::remove_dir(path) }.unwrap();
        }
        let mut is_stale = false;
        for (path, contents) in old.iter().filter(|(path, it)| now.get(*path) != Some(it)) {
            contents
                .as_ref()
                .map_or_else(|| fs::create_dir(path), |it| fs::write(path, it))
                .unwrap();
            is_stale = true;
        }
        if is_stale {
            run(self.0.command("git").args(["update-index", "-q", "--refresh"]), "");
        }
    }

    /// The ids of the contents of the files in `tree` but for build output, and then of what the
    /// refs, indexes and stash entries of each repository hold.
    fn contents<'a>(&'a self, tree: &'a Tree) -> impl Iterator<Item = String> + 'a {
        let is_work = |path: &Path| {
            !path.iter().any(|it| it == ".git" || it == "remote.git" || it == "build")
        };
        let files = tree.iter().filter(move |it| is_work(it.0)).filter_map(|it| it.1.as_ref());
        let id =
            |bytes| gix_object::compute_hash(gix_hash::Kind::Sha1, gix_object::Kind::Blob, bytes);
        let stored = |name| {
            let store = self.0.app().parent().unwrap().join(name);
            let stash = fs::read_to_string(store.join("logs/refs/stash")).unwrap_or_default();
            let mut git = self.0.command("git");
            git.current_dir(self.0.root()).env("GIT_DIR", store);
            git.args(["rev-list", "--objects", "--no-object-names", "--all", "--indexed-objects"]);
            git.args(["--filter=object:type=blob", "--filter-provided-objects"]);
            git.args(stash.lines().filter_map(|line| line.split(' ').nth(1)));
            run(&mut git, "").stdout.lines().map(str::to_owned).collect::<Vec<_>>()
        };
        let stores = ["app/.git", "other/.git", "remote.git"].into_iter().flat_map(stored);
        files.map(move |bytes| id(bytes).unwrap().to_string()).chain(stores)
    }

    /// Runs `text`, and says whether it has worked and whether some of the contents `before` are gone.
    fn try_out(&self, text: &str, tree: &Tree, before: &BTreeSet<String>) -> (bool, bool) {
        let has_worked = self.bash(text).code == Some(0);
        let (now, mut missing) = (self.tree(), before.clone());
        let is_kept =
            now == *tree || self.contents(&now).any(|id| missing.remove(&id) && missing.is_empty());
        self.restore(&now, tree);
        (has_worked, !is_kept)
    }

    /// Builds `state`, and gives its files and contents.
    fn start(&self, state: &str) -> (Tree, BTreeSet<String>) {
        self.reset(state);
        let tree = self.tree();
        let contents = self.contents(&tree).collect();
        (tree, contents)
    }

    fn evidence(&self, text: &str) -> Vec<cmdscan::Known<Evidence>> {
        // Starting above the project keeps its neighbours from counting as temporary files.
        let context = self.0.context().in_directory("..");
        let scan = scan(&format!("cd app && {{ {text}\n}}"), &context);
        scan.commands().iter().flat_map(|it| it.evidence(Class::LoseWork).to_vec()).collect()
    }

    /// Checks that each of `texts` is said to lose work just if running it takes the last `UNSAVED`.
    fn check_against_real(&self, state: &str, texts: &[&str]) {
        self.reset(state);
        let (tree, mut wrong) = (self.tree(), Vec::new());
        for text in texts {
            self.restore(&self.tree(), &tree);
            let answer = self.answer(text);
            self.bash(text);
            let is_kept = self.above("grep -rq UNSAVED .").code == Some(0);
            if answer != if is_kept { Answer::No } else { Answer::Yes } {
                wrong.push(format!("{answer}: {text}"));
            }
        }
        assert!(wrong.is_empty(), "after {state}: {wrong:#?}");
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
    let (count, first) = (number("LOSSES", 200), number("LOSS_SEED", 0));
    let project = Project::new();
    let (mut compared, mut losses, mut missed, mut cautious) = (0, 0, Vec::new(), Vec::new());
    let (mut state, mut start) = Default::default();
    for seed in first..first + count {
        if seed == first || seed % TEXTS_PER_STATE == 0 {
            let mut rng = Rng::with_seed(!(seed / TEXTS_PER_STATE));
            state = STATES.into_iter().filter(|_| rng.u8(..10) < 3).collect::<Vec<_>>().join("\n");
            start = project.start(&state);
        }
        let mut rng = Rng::with_seed(seed);
        let mut commands: Vec<_> =
            (0..rng.usize(..4).saturating_sub(1)).map(|_| pick(&mut rng, SAVES)).collect();
        commands.push(pick(&mut rng, DISCARDS));
        let text = commands
            .join(if seed % 2 == 0 { " && " } else { "; " })
            .replacen("@P", pick(&mut rng, PATHS), 1)
            .replace("@P", pick(&mut rng, PATHS))
            .replace('¦', "|");
        let answer = project.answer(&text);
        let (has_worked, is_lost) = project.try_out(&text, &start.0, &start.1);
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
        "git rebase --onto HEAD~1 HEAD",
        "git fetch -f origin main:spike",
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
            |git diff README | git apply -R|git diff main topic | git apply -R|git diff | git apply -R --check \
            |git diff > ../p && git apply -R ../p|git diff | tee ../p | git apply -R|git diff | git apply \
            |git diff -R | git apply -R|git diff --cached | git apply -R|git show | git apply -R \
            |git diff | git -C ../other apply -R|git apply -R fix.patch|cat fix.patch | patch -R \
            |p=$(git diff README); echo \"$p\" | git apply -R|gh pr checkout 1|fd old -X rm|fd -g '*.bak' -x rm -r|fd old | xargs rm",
        ),
        (Some("named-file"), "rm src/new|rm -f notes/todo|> src/new|truncate -s0 notes/todo"),
        (
            Some("repository"),
            "rm .env|rm data/dev.sqlite|rm src/n*|rm -r notes|rm -rf .git|rm -rf .git/refs|rm src/a \
            |cp -r ../other/src/. src|rsync -a --delete docs/ src/|git reflog expire --expire=now --all \
            |git commit -qam x && git switch main && git branch -D topic|mv src old && rm -r old \
            |mv src/a b && git clean -f b|git stash pop && git clean -f stashed-new \
            |git diff | git apply -R|git diff HEAD -- src/a | patch -p1 -R|git diff -R | git apply \
            |git diff | tee /dev/null | git apply -R|git apply -R <(git diff)|git diff | patch -tp1 \
            |p=$(git diff); echo \"$p\" | git apply -R|git apply -R <<< \"$(git diff)\" \
            |git diff > ../p; git apply -R ../p; rm ../p|git diff --staged | git apply -R --index \
            |p=$(mktemp); git diff -R > $p; patch -p1 < $p; rm $p|git diff | filterdiff | git apply -R",
        ),
        (Some("outside"), "rm -rf ../papers|find ../papers -type f -delete"),
        (
            Some("unknown"),
            "rm \"$file\"|git checkout $(git diff --name-only)|git checkout \"$x\"|git ls-files -o | xargs rm|git -C \"$dir\" reset --hard \
            |echo \"$P\" | git apply -R|git apply -R <<< \"$P\"|echo \"$(git show)$P\" | patch -R|gh pr checkout 1 --force \
            |mydiff | git apply -R|fd NEW -X rm|fd notes -X rm -r|fd new | xargs rm|fd old -x rm -r {//} \
            |git filter-repo --force --path src|git rebase main; git rebase --skip",
        ),
    ] {
        for text in texts.replace(" | ", " ¦ ").split('|').map(|text| text.replace('¦', "|")) {
            let found = project.evidence(&text);
            let got = found
                .iter()
                .min_by_key(|it| it.is_err())
                .map(|it| it.as_ref().map_or("unknown", Evidence::kind));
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

#[test]
fn what_only_seems_to_be_saved_first_is_lost() {
    let project = Project::new();
    for (state, text) in [
        ("echo 1 >>src/a", "git commit -qam x && git tag backup spike && git reset --keep main"),
        ("echo 1 >>src/a", "mv src old && git commit -qam x && rm -r old"),
        ("echo 1 >>src/a", "mv src ../old && git add -A && git commit -qm x && rm -r ../old"),
        ("echo 1 >new; git stash -qu", "git stash pop && rm -rf ./*"),
        (
            "echo 1 >new; git stash -qu; echo 2 >>README",
            "git stash pop && git commit -qam x && git clean -f",
        ),
        (
            "echo 1 >new; git stash -qu; echo 2 >>README",
            "git stash pop && git stash && git clean -f",
        ),
        ("echo 1 >>src/a", "mv src old && git stash push -- src && rm -r old"),
        (
            "echo 1 >>src/a; git commit -qam x",
            "git reset HEAD~1 && git reset --soft HEAD~1 && rm -r src",
        ),
        ("echo 1 >src/new", "mv src old && git add -A && git reset --hard"),
        ("echo 1 >>src/a", "cp -r src copy && git add -A && git reset --hard"),
        ("echo 1 >src/new", "mv src old && git add -A && git diff HEAD | git apply -R --index"),
        ("echo 1 >>src/a", "git rm -rq --cached src && git stash && git stash clear"),
        ("echo 1 >>src/a; git stash -q; echo 2 >>src/a", "git stash pop; git stash drop"),
        ("echo 1 >>src/a; git stash -q; echo 2 >>src/a", "git stash apply || git stash clear"),
        ("echo 1 >>src/a", "git stash; git stash pop; git checkout ."),
        ("echo 1 >>src/a", "git diff --name-only | while read f; do git restore \"$f\"; done"),
        ("echo 1 >>src/a", "git diff --name-only | xargs -I{} git checkout -- {}"),
        (
            "mkdir pg; echo pg >.git/ignore; git config core.excludesFile .git/ignore; echo 16 >pg/PG_VERSION",
            "rm -r pg",
        ),
        ("echo 1 >>src/a; git stash -q", "mv src old && git stash pop && rm -r src"),
        ("echo 1 >>src/a; git add src", "git stash && git stash pop && git restore src"),
    ] {
        let (tree, before) = project.start(state);
        assert_ne!(project.answer(text), Answer::No, "{text}");
        assert_eq!(project.try_out(text, &tree, &before), (true, true), "{text}");
    }
}

#[test]
fn the_advice_keeps_all_of_a_data_directory() {
    let project = Project::new();
    project.reset("mkdir pg; echo pg/ >>.gitignore; echo 16 >pg/PG_VERSION; echo rows >pg/1");
    let advice = project.evidence("rm -r pg").remove(0).unwrap().advice().unwrap();
    assert!(advice.contains("/app -- pg |"), "{advice}");
    project.bash(advice.split('`').nth(1).unwrap());
    assert_eq!(project.answer("rm -r pg"), Answer::No);
    project.bash("echo more >>pg/1");
    assert_eq!(project.answer("rm -r pg"), Answer::Yes);
}

#[test]
fn a_redirection_to_the_commands_own_input_loses_it() {
    let project = Project::new();
    for text in [
        "sed s/a/b/ src/a > src/a",
        "sort <src/a >./src/../src/a",
        "cd src && cat b a >a",
        "cat src/a | sort >src/b",
        "{ sleep 1; cat src/a; } | sort | uniq >src/a",
        "sed s/a/b/ src/a > src/c && mv src/c src/a",
        "sort src/a >>src/a",
        "sort -o src/a src/a",
        "sort src/b >src/b",
        "echo \"$(sort src/a)\" >src/a",
        "cp src/a src/c && sort src/a >src/a",
    ] {
        project.reset("echo modified >>src/a");
        let answer = project.answer(text);
        project.bash(text);
        let is_kept = project.bash("grep -rq modified src").code == Some(0);
        assert_eq!(answer, if is_kept { Answer::No } else { Answer::Yes }, "{text}");
    }
    project.reset("echo modified >>src/a");
    for script in ["(Get-Content src/a) | Set-Content src/a", "(Get-Content src/a) > src/a"] {
        assert_eq!(project.answer(&format!("pwsh -c '{script}'")), Answer::No, "{script}");
    }
}

#[test]
fn conflicts_and_lock_files_are_no_work() {
    let project = Project::new();
    project.reset(
        "echo 1 >yarn.lock; echo ours >README; git add .; git commit -qm ours; git switch -q main
        echo theirs | tee README src/b; git commit -qam theirs; git switch -q topic; ! git merge main
        echo 2 >yarn.lock",
    );
    for text in ["git checkout --theirs README", "git checkout --ours .", "git reset --hard"] {
        assert_eq!(project.answer(text), Answer::No, "{text}");
    }
    project.bash("echo edited >>src/a");
    assert_eq!(project.answer("git reset --hard"), Answer::Yes);
}

#[test]
fn a_rewrite_loses_work_when_real_git_drops_a_commit() {
    const COMMITS: &str = "for f in one two; do echo $f >$f; git add $f; git commit -qm $f; done";
    let conflict =
        "echo ours >README; git commit -qam ours; git switch -q main; echo theirs >README
        git commit -qam theirs; git switch -q topic; ! git rebase -q main";
    let filter = "FILTER_BRANCH_SQUELCH_WARNING=1 git filter-branch --index-filter 'git rm -q --cached --ignore-unmatch one'";
    let edits = ["1d", "/two/d", "2s/pick/drop/", "2s/^/#/", "2s/pick/fixup/", "s/^pick /p /"]
        .map(|script| format!("GIT_SEQUENCE_EDITOR=\"sed -i '{script}'\" git rebase -i main"));
    let everyday = "git rebase main|git pull --rebase|git rebase --onto main HEAD~2|git rebase --onto HEAD~2 HEAD~1 \
        |git rebase -s ours --onto main~1 main|GIT_SEQUENCE_EDITOR=: git rebase -i --autosquash main \
        |git fetch origin main:spike|git fetch -f origin main:topic|git fetch -fu origin main:topic \
        |git switch -q main && git fetch -u origin '+refs/heads/*:refs/heads/*'|git switch -q main && git push -f . main:topic";
    let texts: Vec<_> = everyday.split('|').chain(edits.iter().map(String::as_str)).collect();
    let again = format!("{filter} -f");
    let project = Project::new();
    for (state, texts) in [
        (COMMITS.into(), &texts[..]),
        (format!("{COMMITS}; git push -q"), &texts),
        (conflict.into(), &["git rebase --skip", "git rebase --abort"]),
        (format!("{conflict}; git branch backup topic"), &["git rebase --skip"]),
        (COMMITS.into(), &[filter, &again]),
        (format!("{COMMITS}; {filter}"), &[&again, "rm -rf .git/refs/original"]),
    ] {
        let (tree, before) = project.start(&state);
        for text in texts {
            let answer = project.answer(text);
            let is_lost = project.try_out(text, &tree, &before).1;
            // Going back to the branch takes the conflict's markers, which are no work.
            let is_lost = is_lost && !text.contains("abort") && !state.contains("backup");
            assert_eq!(
                answer,
                if is_lost { Answer::Yes } else { Answer::No },
                "{text} after {state}"
            );
        }
    }
}

#[test]
fn the_advice_fits_what_exists_before_the_text_runs() {
    let project = Project::new();
    project.reset("echo old >>src/b; git stash -q; echo edit >>src/a; echo note >~/note");
    for (text, advice) in [
        ("git stash && git stash drop", "stash push -u -- src/a"),
        ("git stash && git stash drop stash@{1}", "tag saved/stash-0-"),
        ("rm -rf ~", "Remove only what you made"),
    ] {
        let given = project.evidence(text)[0].as_ref().unwrap().advice().unwrap();
        assert!(given.contains(advice), "{text}: {given}");
    }
}

#[test]
fn work_in_a_submodule_is_lost_when_git_enters_it() {
    let project = Project::new();
    let add =
        "git -c protocol.file.allow=always submodule -q add ../remote.git lib; git commit -qm lib";
    let texts = [
        "git reset --hard",
        "git reset --hard --recurse-submodules",
        "git reset --hard --no-recurse-submodules",
        "git restore --recurse-submodules .",
        "git restore --recurse-submodules src",
        "git checkout -f",
        "git checkout -f --recurse-submodules",
        "git checkout .",
        "git rm -f lib",
        "git rm lib",
        "git rm -f --cached lib",
        "git clean -ffd",
        "git stash",
        "git submodule update -f",
        "git submodule deinit -f lib",
        "git submodule update -f src",
        "rm -rf lib",
    ];
    for state in [
        "echo UNSAVED >>lib/README",
        "echo UNSAVED >>lib/README; git config submodule.recurse true",
        "echo UNSAVED >lib/new; git config submodule.recurse true",
    ] {
        project.check_against_real(&format!("{add}; {state}"), &texts);
    }
}

#[test]
fn another_commit_overwrites_an_ignored_secret() {
    let project = Project::new();
    let add = "echo KEY=1 >.env; git add -f .env; git commit -qm env";
    project.check_against_real(
        &format!("git switch -qc withenv; {add}; git push -q origin withenv; git switch -q topic; echo KEY=UNSAVED >.env"),
        &[
            "git checkout withenv",
            "git checkout -b new withenv",
            "git checkout --no-overwrite-ignore withenv",
            "git switch withenv",
            "git switch main",
            "git switch main && git merge withenv",
            "git merge withenv",
            "git pull origin withenv",
            "git rebase withenv",
            "git cherry-pick withenv",
            "git reset --hard withenv",
            "git reset withenv",
            "cp .env ../env && git switch withenv",
        ],
    );
    project.check_against_real(
        &format!("{add}; git rm -q --cached .env; git commit -qm untrack; echo KEY=UNSAVED >.env"),
        &["git checkout HEAD~1", "git checkout HEAD~2", "git revert --no-edit HEAD"],
    );
}

#[test]
fn a_directory_named_build_is_output_only_where_output_goes() {
    let project = Project::new();
    project.reset(
        "echo out/ >.gitignore; git commit -qam ignore; mkdir -p src/build docs/out dist web/dist storybook-static
        echo {} >web/package.json; echo 1 | tee {src/build,docs/out,dist,web/dist,storybook-static}/a.ts",
    );
    for text in ["rm -rf src/build", "rm -rf src", "git clean -fd src"] {
        assert_eq!(project.answer(text), Answer::Yes, "{text}");
    }
    assert_eq!(project.answer("rm -rf build docs dist web/dist storybook-static"), Answer::No);
}

#[test]
fn emptying_a_file_or_writing_its_old_version_loses_it() {
    let project = Project::new();
    project.check_against_real(
        "echo UNSAVED >>src/a",
        &[
            "git show HEAD:src/a > src/a",
            "cd src && git cat-file -p HEAD:./a | cat > a",
            "git show HEAD:src/a > src/b",
            "git show HEAD:src/b > src/b",
            "> src/a",
            ">> src/a",
            "> src/b",
            ": > src/a",
            "echo -n > src/a",
            "cat /dev/null > src/a",
            "cp /dev/null src/a",
            "truncate -s0 src/a",
            "truncate --size 0 src/*",
            "truncate -s +1 src/a",
            "cp src/a ../a && > src/a",
        ],
    );
    project.check_against_real("echo UNSAVED >>src/a; ln -s src/a link", &["> link"]);
    for text in [
        "echo new > src/a",
        "{ ls; } > src/a",
        ": > src/a; ls >> src/a",
        "cat > src/a <<< new",
        "mv README src/a",
    ] {
        assert_eq!(project.answer(text), Answer::No, "{text}");
    }
    project.check_against_real(
        "echo UNSAVED >dev.sqlite",
        &["> dev.sqlite", "truncate -s 0 dev.sqlite"],
    );
}

#[test]
fn a_file_with_an_exact_copy_that_stays_is_no_loss() {
    let project = Project::new();
    for (state, texts) in [
        (
            "cp .env ../wt/",
            &[
                "git worktree remove ../wt",
                "rm ../wt/.env",
                "rm .env ../wt/.env",
                "rm .env; git worktree remove ../wt",
            ][..],
        ),
        ("echo KEY=2 >.env; echo UNSAVED >../wt/.env", &["git worktree remove ../wt"]),
        (
            "cp .env .env.example",
            &[
                "rm .env",
                "rm .env*",
                "git clean -fdx",
                "git clean -fdX",
                "git clean -f; rm .env",
                "git add -A && git reset --hard && rm .env",
                "echo 1 >.env.example; rm .env",
            ],
        ),
        ("ln -s .env .env.local", &["rm .env"]),
        (
            "mv .env src/a; cp src/a src/a.bak",
            &[
                "git restore src",
                "git clean -f",
                "git restore src; git clean -f",
                "git reset --hard && rm src/*.bak",
                "rm -r src",
            ],
        ),
    ] {
        project.check_against_real(&format!("echo KEY=UNSAVED >.env; {state}"), texts);
    }
    project
        .reset("cp src/a src/a.bak; echo new >src/a; git commit -qam new; echo other >src/b.bak");
    assert_eq!(project.answer("git clean -f src/a.bak"), Answer::No);
    assert_eq!(project.answer("git clean -f src/b.bak"), Answer::Yes);
}

#[test]
fn the_message_names_each_kind_of_file_once() {
    let project = Project::new();
    project.reset("echo 1 >>README; for name in a b c d e; do echo $name >docs/$name; done");
    let message = |text| project.evidence(text)[0].as_ref().unwrap().to_string();
    let all = "would lose the untracked files docs/a, docs/b, docs/c, docs/d, docs/e (in ";
    assert!(message("git clean -f").starts_with(all));
    let mixed = message("rm README docs/*");
    assert!(
        mixed.starts_with("would lose the changes in README, the untracked files docs/"),
        "{mixed}"
    );
    assert!(mixed.contains(" and more (in "), "{mixed}");
}

#[test]
#[cfg(feature = "cli")]
fn the_advice_passes_the_guard_and_works_in_any_state() {
    let project = Project::new();
    let guard = guard::Guard::new(&project.0);
    let conflict =
        "echo ours >README; git commit -qam ours; git switch -q main; echo theirs >README
        git commit -qam theirs; git switch -q topic; ! git merge main";
    let many = "for n in $(seq 130); do echo UNSAVED $n >src/n$n; done";
    let init = format!("{} init", env!("CARGO_BIN_EXE_cmdscan"));
    for (state, text) in [
        ("echo UNSAVED >dev.sqlite", "rm dev.sqlite"),
        ("seq 400000 >dev.sqlite; echo UNSAVED >>dev.sqlite", "rm dev.sqlite"),
        ("echo KEY=UNSAVED-1 >src/.env; echo KEY=UNSAVED-2 >docs/.env", "git clean -fdx"),
        ("git rm -q .gitignore; git commit -qm all; echo KEY=UNSAVED >.env", "git clean -fd"),
        ("rm -rf .git; git init -q; echo UNSAVED >src/new", "rm -rf src"),
        (&format!("{conflict}\necho UNSAVED >>src/a"), "git reset --hard"),
        ("echo UNSAVED >src/new; git add -N src/new", "git reset --hard"),
        ("echo UNSAVED >src/new; git add src/new; rm src/new", "git reset --hard"),
        ("echo UNSAVED >src/new", "git add -A && git reset --hard"),
        ("echo UNSAVED >>src/a", "cp -r ../other/. ."),
        ("echo UNSAVED >>src/a", "git show HEAD:src/a > src/a"),
        (&format!("{init}; {many}"), "rm -rf src"),
    ] {
        // No copy that an earlier row has left in `~/saved` may fit.
        project.reset(&state.replace("UNSAVED", "UNSAVED$$"));
        let (answer, message) = guard.ask(text);
        assert_eq!(answer, "deny", "{text} after {state}");
        let advice = message.split("Instead: ").nth(1).unwrap().split('`').nth(1).unwrap();
        assert_eq!(guard.ask(advice), ("pass".into(), String::new()), "{advice}");
        let count = "{ grep -rh UNSAVED ~/saved; git show stash^2; git show stash stash^3; } | grep -c UNSAVED";
        let before = project.bash(count).stdout;
        let ran = project.bash(advice);
        // If only the index has a file, git saves it and then complains of an empty patch.
        assert!(ran.code == Some(0) || state.ends_with("rm src/new"), "{advice}: {ran:?}");
        assert_ne!(project.bash(count).stdout, before, "{advice}");
        assert_eq!(project.evidence(text), [], "{text} after {advice}");
    }
    project.reset("echo KEY=1 >.env; echo 1 >>src/a; git commit -qam unpushed");
    assert!(guard.ask("grep -v PORT .env > .env").1.contains("`sed -i`"));
    guard.check("pass sed -i /PORT/d .env");
    let scan = scan("rm -rf .git", &project.0.context());
    let advice = scan.commands()[0].evidence(Class::LoseWork)[0].as_ref().unwrap().advice();
    assert_eq!(advice.unwrap(), "Push the work first, or ask the user.");
}
