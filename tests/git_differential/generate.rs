//! Builds a random repository, its remotes and its configuration, and a text that ends in a push.

use std::fmt::Write;
use std::os::unix::fs::symlink;

use fastrand::Rng;

use crate::support::{Fixture, run};

/// Printed just before the push, which a failed `&&` may not reach.
pub const MARK: &str = "pushing now";

const BRANCHES: [&str; 5] = ["main", "dev", "fix/a", "topic", "rel"];
const TAGS: [&str; 3] = ["v1", "v2.0", "stable"];
const REMOTES: [&str; 3] = ["origin", "fork", "up"];

/// The objects that all repositories share, so that a case needs no git command to be set up.
pub struct Objects {
    fixture: Fixture,
    root: String,
    /// Two children of `root`.
    ours: String,
    theirs: String,
    /// An annotated tag of `root`.
    tag: String,
    /// An annotated tag of `ours`, which not every push reaches.
    tip_tag: String,
}

impl Objects {
    pub fn build() -> Objects {
        let fixture = Fixture::empty();
        let script = "git init -q; git config user.name a; git config user.email a@example.com
            tree=$(git write-tree); root=$(git commit-tree -m root $tree); git tag -m tag tag $root
            ours=$(git commit-tree -m a -p $root $tree); git tag -m tip tip $ours
            echo $root; echo $ours; git commit-tree -m b -p $root $tree; git rev-parse tag tip";
        let ids = run(fixture.command("bash").args(["-ec", script]), "").stdout;
        let [root, ours, theirs, tag, tip_tag] =
            ids.lines().map(str::to_owned).collect::<Vec<_>>().try_into().unwrap();
        Objects { fixture, root, ours, theirs, tag, tip_tag }
    }
}

pub struct Case {
    pub text: String,
    /// The push may start from more than one state: an earlier command is followed by `;`, or
    /// writes to a path that is not known.
    pub has_other_paths: bool,
    pub may_follow_tags: bool,
    pub remote_refs: Vec<String>,
    /// The repository, for a failure's message.
    pub description: String,
}

struct Builder<'a> {
    rng: &'a mut Rng,
    fixture: &'a Fixture,
    objects: &'a Objects,
    description: String,
    /// The local branches and tags.
    branches: Vec<&'static str>,
    tags: Vec<&'static str>,
    remotes: Vec<&'static str>,
}

impl Case {
    pub fn build(rng: &mut Rng, fixture: &Fixture, objects: &Objects) -> Case {
        let mut some = |names: &[&'static str], least| -> Vec<_> {
            let mut names = names.to_vec();
            rng.shuffle(&mut names[least..]);
            names.truncate(rng.usize(least..=names.len()));
            names
        };
        let (branches, tags, remotes) = (some(&BRANCHES, 2), some(&TAGS, 1), some(&REMOTES, 1));
        let remote_refs: Vec<_> =
            (some(&BRANCHES, 1).iter().map(|name| format!("refs/heads/{name}")))
                .chain(some(&TAGS, 0).iter().map(|name| format!("refs/tags/{name}")))
                .collect();
        let mut builder =
            Builder { rng, fixture, objects, description: String::new(), branches, tags, remotes };
        builder.repositories(&remote_refs);
        builder.configuration();
        let mut text = String::new();
        let mut has_other_paths = false;
        for _ in 0..builder.rng.usize(..6).saturating_sub(2) {
            let goes_on = builder.chance(25);
            let command = builder.earlier_command();
            has_other_paths |= goes_on || command.contains("$(expr");
            write!(text, "{command} >&2 {} ", if goes_on { ";" } else { "&&" }).unwrap();
        }
        write!(text, "echo {MARK} && {}", builder.push()).unwrap();
        let description = builder.description + &format!("remote: {remote_refs:?}");
        let may_follow_tags = text.contains("ollow") || description.contains("followTags");
        Case { text, has_other_paths, may_follow_tags, remote_refs, description }
    }
}

impl Builder<'_> {
    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    /// One of the `|`-separated templates, with a random name for each capital placeholder.
    fn pick(&mut self, templates: &str) -> String {
        let template = self.rng.choice(templates.split('|').collect::<Vec<_>>()).unwrap().trim();
        let mut pieces = template.split('%');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (kind, rest) = piece.split_at(1);
            let name = match kind {
                "B" => self.rng.choice(&self.branches).unwrap().to_string(),
                "A" => self.rng.choice(BRANCHES).unwrap().to_owned(),
                "N" => self.pick("new | new/b | %A"),
                "T" => self.rng.choice(&self.tags).unwrap().to_string(),
                "R" => self.rng.choice(&self.remotes).unwrap().to_string(),
                "U" => self.url(),
                "S" => self.pick("refs/heads/*:refs/heads/* | +refs/heads/*:refs/heads/copy/* | HEAD | +HEAD:refs/heads/%A | : | +: \
                    | refs/heads/%B:refs/heads/%A | +refs/heads/%B:refs/heads/%A | %B | %B:%A | refs/tags/* | refs/heads/fix/*:refs/heads/* \
                    | HEAD:refs/for/main | ^refs/heads/%B"),
                _ => unreachable!("{template}"),
            };
            text += &(name + rest);
        }
        text
    }

    fn url(&mut self) -> String {
        let root = self.fixture.root().display().to_string();
        let name = self.pick("a | b | c");
        self.pick(&format!("{root}/remotes/{name}.git | file://{root}/remotes/{name}.git | ../../remotes/{name} | short:{name}.git | {root}/link/{name}.git/"))
    }

    fn write(&mut self, path: &str, contents: &str) {
        self.fixture.write(path, contents);
    }

    fn repositories(&mut self, remote_refs: &[String]) {
        let objects = self.objects;
        let remote_id = |builder: &mut Self, name: &str| {
            if name.contains("/heads/") && builder.chance(50) {
                &objects.root
            } else {
                &objects.theirs
            }
        };
        let theirs: Vec<_> =
            remote_refs.iter().map(|name| (name.clone(), remote_id(self, name))).collect();
        for name in ["a", "b", "c"] {
            let directory = format!("../../remotes/{name}.git");
            self.repository(&directory, "ref: refs/heads/unused", &theirs);
            self.write(
                &format!("{directory}/config"),
                "[core]\nbare = true\n[receive]\nautogc = false\n",
            );
        }
        symlink("remotes", self.fixture.root().join("link")).unwrap();

        let mut refs = Vec::new();
        for name in self.branches.clone() {
            refs.push((
                format!("refs/heads/{name}"),
                if self.chance(85) { &objects.ours } else { &objects.root },
            ));
        }
        for name in self.tags.clone() {
            refs.push((
                format!("refs/tags/{name}"),
                [&objects.tag, &objects.tip_tag, &objects.ours][self.rng.usize(..3)],
            ));
        }
        for remote in self.remotes.clone() {
            let fetched = self.chance(85);
            for (name, id) in theirs.iter().filter(|_| fetched) {
                refs.extend(
                    name.strip_prefix("refs/heads/")
                        .map(|branch| (format!("refs/remotes/{remote}/{branch}"), *id)),
                );
            }
        }
        let head =
            if self.chance(6) { objects.ours.clone() } else { self.pick("ref: refs/heads/%B") };
        let names: Vec<_> = refs.iter().map(|(name, _)| name).collect();
        writeln!(self.description, "HEAD {head}; {names:?}").unwrap();
        self.repository(".git", &head, &refs);
        self.write("src/.keep", "");
    }

    fn repository(&mut self, directory: &str, head: &str, refs: &[(String, &String)]) {
        self.write(&format!("{directory}/HEAD"), &format!("{head}\n"));
        let path = self.fixture.app().join(directory);
        std::fs::create_dir(path.join("refs")).unwrap();
        symlink(self.objects.fixture.app().join(".git/objects"), path.join("objects")).unwrap();
        let mut packed = String::from("# pack-refs with: peeled fully-peeled \n");
        for (name, id) in refs {
            if directory == ".git" && self.chance(50) {
                self.write(&format!("{directory}/{name}"), &format!("{id}\n"));
            } else if **id == self.objects.tag {
                writeln!(packed, "{id} {name}\n^{}", self.objects.root).unwrap();
            } else if **id == self.objects.tip_tag {
                writeln!(packed, "{id} {name}\n^{}", self.objects.ours).unwrap();
            } else {
                writeln!(packed, "{id} {name}").unwrap();
            }
        }
        self.write(&format!("{directory}/packed-refs"), &packed);
    }

    fn setting(&mut self) -> String {
        self.pick(
            "push.default=current | push.default=upstream | push.default=upstream | push.default=matching | push.default=simple \
            | push.default=nothing | push.default=tracking | push.autoSetupRemote=true | push.followTags=true | remote.pushDefault=%R \
            | branch.%B.pushRemote=%R | branch.%B.remote=%R | remote.%R.push=%S | remote.%R.push=%S | remote.%R.mirror=yes \
            | remote.%R.pushurl=%U | remote.%R.url=%U | branch.autoSetupMerge=always | branch.autoSetupMerge=inherit \
            | branch.autoSetupMerge=simple | branch.autoSetupMerge=false | checkout.defaultRemote=%R \
            | url.../../remotes/b.git.pushInsteadOf=short:a.git | url.../../remotes/c.git.insteadOf=short:b.git",
        )
    }

    fn configuration(&mut self) {
        let root = self.fixture.root().display();
        let condition = self.pick("gitdir:repos/ | gitdir:~/none/ | gitdir/i:**/APP/.git | onbranch:%B | onbranch:fix/ | hasconfig:remote.*.url:short:*");
        let global = format!(
            "[user]\nname = a\nemail = a@example.com\n[maintenance]\nauto = false\n[alias]\np = push\nsh = !git push\n\
             [url \"{root}/remotes/\"]\ninsteadOf = short:\n[includeIf \"{condition}\"]\npath = included\n"
        );
        let mut local = String::from(
            "[core]\nrepositoryformatversion = 1\n[extensions]\nworktreeConfig = true\n",
        );
        for remote in self.remotes.clone() {
            writeln!(
                local,
                "[remote \"{remote}\"]\nurl = {}\nfetch = +refs/heads/*:refs/remotes/{remote}/*",
                self.url()
            )
            .unwrap();
        }
        for branch in self.branches.clone() {
            if self.chance(75) {
                let merge = self.pick(&format!("{branch} | {branch} | %A"));
                writeln!(
                    local,
                    "[branch \"{branch}\"]\nremote = {}\nmerge = refs/heads/{merge}",
                    self.pick("origin | %R")
                )
                .unwrap();
            }
        }
        let files = [
            ("../../home/.config/git/config", String::new()),
            ("../../home/.gitconfig", global),
            ("../../home/included", String::new()),
            (".git/config", local),
            (".git/config.worktree", String::new()),
        ];
        for (path, mut text) in files {
            while self.chance(28) {
                let setting = self.setting();
                let (key, value) = setting.split_once('=').unwrap();
                let (section, name) = key.rsplit_once('.').unwrap();
                let header = section
                    .split_once('.')
                    .map_or(section.to_owned(), |(section, sub)| format!("{section} \"{sub}\""));
                writeln!(text, "[{header}]\n{name} = {value}").unwrap();
            }
            writeln!(self.description, "{path}: {}", text.replace('\n', " ")).unwrap();
            self.write(path, &text);
        }
    }

    fn earlier_command(&mut self) -> String {
        if self.chance(15) {
            let (scope, setting) =
                (self.pick(" | --global | --add | --worktree | --replace-all"), self.setting());
            return format!("git config {scope} '{}'", setting.replacen('=', "' '", 1));
        }
        self.pick(
            "git checkout %A | git checkout %B | git switch %A | git checkout -b %N | git switch -c %N %R/%A | git checkout -B %N %B \
            | git checkout -b %N %R/%A | git checkout --track %R/%A | git checkout --no-track -b %N %R/%A | git switch -c %N --track %B \
            | git checkout --detach | git checkout %T | git checkout %R/%A | git checkout - | git branch -m %N | git branch -M %B %N \
            | git branch -c %B %N | git branch %N | git branch -D %B | git branch -u %R/%A | git branch --unset-upstream \
            | git tag v3 main | git tag -m note v4 v1^{} | git tag -d %T | git commit --allow-empty -m work | git rebase %B %B \
            | git remote add %R %U | git remote set-url %R %U | git remote set-url --push %R %U | git remote set-url --add %R %U \
            | git remote rename %R up | git remote remove %R | git config --unset branch.%B.remote | git config --remove-section branch.%B \
            | git fetch %R | git push -u --no-follow-tags %R HEAD | git symbolic-ref HEAD refs/heads/%B | git update-ref refs/heads/%N HEAD \
            | git worktree add ../linked %A && cd ../linked | git worktree add -b %N ../linked && cd ../linked | git worktree add ../topic && cd ../topic \
            | git clone --no-local -b main %U ../copy && cd ../copy | git clone --no-local -b v1 %U ../copy && cd ../copy \
            | git tag -m note v5 | git tag -m note v6 %R/%A | git worktree add ../gone %A && git worktree remove ../gone \
            | ln -s app ../alias && cd ../alias | ln -s ../remotes/c.git ../near && git remote set-url %R ../near \
            | { echo '[remote \"%R\"] push = %S' >>\"$(expr .git/config)\"; } \
            | git init -b %A ../new && cd ../new && git commit --allow-empty -m new && git remote add %R %U",
        )
    }

    fn push(&mut self) -> String {
        let mut words = Vec::new();
        if self.chance(10) {
            words.push(format!(
                "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0='{}'",
                self.setting().replacen('=', "' GIT_CONFIG_VALUE_0='", 1)
            ));
        }
        words.push(self.pick("git | git | git | git -C src | git -C ../app"));
        while self.chance(20) {
            words.push(format!("-c '{}'", self.setting()));
        }
        words.push(self.pick("push | push | push | p | sh") + " --porcelain");
        while self.chance(30) {
            words.push(self.pick("-f | --force-with-lease | --no-force | -u | -n | --follow-tags | --follow-tags | --no-follow-tags | --prune | --tags | --repo=%R | --no-verify"));
        }
        let refspec = |builder: &mut Self| {
            builder.pick(
                "%B | %B | +%B | HEAD | @ | +HEAD | %T | tag %T | %B:%N | HEAD:%N | @:refs/heads/%N | :%A | :refs/heads/%A | :%T | %T:%T \
                | %T:v9 | %B:%T | heads/%B | tags/%T | refs/heads/%B | HEAD:heads/%A | %B~0:%A | %B~0:refs/heads/%N | origin/main:%A \
                | HEAD:refs/tags/v9 | '%S' | \"$(git branch --show-current)\" | \"HEAD:$(git rev-parse --abbrev-ref HEAD)\"",
            )
        };
        match self.rng.u8(..100) {
            0..30 => {}
            30..42 => words.push(self.pick("%R | %R | %U")),
            42..50 => words.push(self.pick("--all | --all %R | --mirror | --mirror %R")),
            50..55 => words.push(self.pick("%R --delete %A | -d %R %T | -d %R tag %T")),
            _ => {
                words.extend([self.pick("%R | %R | %R | %U"), refspec(self)]);
                while self.chance(20) {
                    words.push(refspec(self));
                }
            }
        }
        words.join(" ")
    }
}
