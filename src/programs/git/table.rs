//! Git's commands: what each may change, what it may start, and its options.
//!
//! `tests/git_options.rs` holds this file against the installed git. The roles of options are:
//!
//! | Role | Meaning |
//! |---|---|
//! | `@reads` | the command changes nothing |
//! | `@changes` | a command that would list changes something |
//! | `@run` | the value is a shell command |
//! | `@input`, `@output` | the value is a file that is read, or written |
//! | `@paths` | the value is a file that lists paths |
//! | `@message` | no editor opens for the message |
//! | `@names` | files are named or counted, and their contents are not shown |
//! | `@get`, `@set` and the like | the option stands for that verb of `git config` |

/// What a command does unless an option says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Does {
    Read,
    /// It changes objects, the index or files, but no branch, tag or setting that a push depends on.
    Store,
    Change,
    /// It changes the local repository when it has more than this many operands, and else lists.
    ChangePast(usize),
    Publish,
}

/// A set of the constants below.
pub(super) type Traits = u8;
pub(super) const EDITS: Traits = 1;
pub(super) const PAGES: Traits = 1 << 1;
pub(super) const CONNECTS: Traits = 1 << 2;
pub(super) const DIFFS: Traits = 1 << 3;
/// It may rewrite tracked files without naming them.
pub(super) const REWRITES: Traits = 1 << 4;
/// `options` lists only those that matter to us.
pub(super) const PARTIAL: Traits = 1 << 5;
/// Its options end at the first operand.
pub(super) const STOPS: Traits = 1 << 6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub does: Does,
    pub traits: Traits,
    pub options: &'static str,
}

impl Row {
    pub fn has(&self, traits: Traits) -> bool {
        self.traits & traits != 0
    }
}

/// A command that is followed by a verb, as in `git stash drop`.
pub(super) struct Family {
    /// The options that may come before the verb.
    pub options: &'static str,
    /// The verb that is meant when none is written.
    pub default: Option<&'static str>,
}

/// Git's own options, which come before the command.
pub(super) const GLOBAL: &str = "-C= -c= --config-env= --git-dir= --work-tree= --namespace= --bare \
    -p,--paginate -P,--no-pager --exec-path=? --super-prefix= --attr-source= --shallow-file= \
    --no-replace-objects --no-lazy-fetch --no-optional-locks --no-advice --literal-pathspecs \
    --no-literal-pathspecs --glob-pathspecs --noglob-pathspecs --icase-pathspecs -h,--help@help \
    -v,--version@help --html-path@help --man-path@help --info-path@help --list-cmds=?@help";

pub(super) fn family(name: &str) -> Option<Family> {
    let (options, default) = match name {
        "stash" => ("", Some("push")),
        "reflog" => ("", Some("show")),
        "remote" => ("-v,--verbose", None),
        "submodule" => ("-q,--quiet --cached", Some("status")),
        "notes" => ("--ref=", Some("list")),
        "subtree" => (SUBTREE, None),
        "config" | "worktree" | "bisect" | "bundle" | "sparse-checkout" | "svn" | "p4" | "refs" => {
            ("", None)
        }
        _ => return None,
    };
    Some(Family { options, default })
}

/// The row of a command that comes with git.
///
/// The newest, such as `history` and `repo`, are left out: people have aliases of those names.
pub(super) fn command(name: &str) -> Option<Row> {
    use Does::{Change, ChangePast, Publish, Read, Store};
    let (does, traits, options) = match name {
        "diff" | "log" | "show" | "whatchanged" | "range-diff" => {
            (Read, PAGES | DIFFS | PARTIAL, DIFF)
        }
        "diff-files" | "diff-index" | "diff-tree" => (Read, DIFFS | PARTIAL, DIFF),
        "blame" | "annotate" | "pickaxe" => (Read, PAGES | DIFFS | PARTIAL, BLAME),
        "grep" => (Read, PAGES, GREP),
        "shortlog" | "help" | "reflog" => (Read, PAGES | PARTIAL, ""),
        "difftool" => (Read, DIFFS | PARTIAL, "-t,--tool= -x,--extcmd=@run --no-index"),
        "ls-remote" => (Read, CONNECTS, LS_REMOTE),
        "archive" => (Read, CONNECTS | PARTIAL, ARCHIVE),
        "format-patch" => (
            Read,
            DIFFS | PARTIAL,
            "-o,--output-directory=@output --output=@output --stdout --suffix=",
        ),
        "cat-file" => (Read, PARTIAL, "-e@names -t@names -s@names"),
        "hash-object" => (Read, 0, HASH_OBJECT),
        "for-each-repo" => (Read, STOPS, "--config= --keep-going"),
        "request-pull" | "credential" => (Read, CONNECTS | PARTIAL, ""),
        "status"
        | "rev-parse"
        | "rev-list"
        | "ls-files"
        | "ls-tree"
        | "describe"
        | "merge-base"
        | "merge-tree"
        | "name-rev"
        | "for-each-ref"
        | "show-ref"
        | "show-branch"
        | "show-index"
        | "cherry"
        | "check-attr"
        | "check-ignore"
        | "check-mailmap"
        | "check-ref-format"
        | "column"
        | "count-objects"
        | "fsck"
        | "fsck-objects"
        | "var"
        | "version"
        | "verify-commit"
        | "verify-pack"
        | "verify-tag"
        | "patch-id"
        | "stripspace"
        | "fast-export"
        | "fmt-merge-msg"
        | "get-tar-commit-id"
        | "interpret-trailers"
        | "mailinfo"
        | "mailsplit"
        | "pack-redundant"
        | "unpack-file"
        | "upload-archive"
        | "upload-pack"
        | "upload-archive--writer"
        | "bugreport"
        | "diagnose"
        | "web--browse"
        | "sh-i18n--envsubst"
        | "difftool--helper"
        | "remote"
        | "worktree"
        | "bundle" => (Read, PARTIAL, ""),

        "add" | "stage" => (Store, 0, ADD),
        "rm" => (Store, 0, RM),
        "mv" => (Store, 0, "-v,--verbose -n,--dry-run@reads -f,--force -k --sparse"),
        "restore" => (Store, 0, RESTORE),
        "clean" => (Store, 0, CLEAN),
        "apply" => (Store, REWRITES, APPLY),
        "gc" => (Store, 0, GC),
        "prune" => (
            Store,
            0,
            "-n,--dry-run@reads -v,--verbose --progress --expire= --exclude-promisor-objects",
        ),
        "update-index" => (
            Store,
            PARTIAL,
            "--assume-unchanged --no-assume-unchanged --skip-worktree --no-skip-worktree --chmod= --refresh --stdin --index-info",
        ),
        "read-tree" => {
            (Store, REWRITES | PARTIAL, "-n,--dry-run@reads --index-output=@output -u -m --prefix=")
        }
        "checkout-index" => {
            (Store, REWRITES | PARTIAL, "-a,--all -f,--force --stdin --prefix= --temp --stage=")
        }
        "sparse-checkout" => (Store, REWRITES, "--cone --sparse-index --skip-checks --stdin"),
        "merge-file" => (Store, PARTIAL, "-L= -p,--stdout@reads --marker-size= --diff-algorithm="),
        "fetch-pack" | "http-fetch" => (Store, CONNECTS | PARTIAL, "--upload-pack,--exec=@run"),
        "checkout--worker"
        | "mergetool"
        | "merge-index"
        | "merge-octopus"
        | "merge-one-file"
        | "merge-ours"
        | "merge-recursive"
        | "merge-recursive-ours"
        | "merge-recursive-theirs"
        | "merge-resolve"
        | "merge-subtree" => (Store, REWRITES | PARTIAL, ""),
        "commit-graph"
        | "commit-tree"
        | "index-pack"
        | "rerere"
        | "maintenance"
        | "mktag"
        | "mktree"
        | "multi-pack-index"
        | "pack-objects"
        | "pack-refs"
        | "prune-packed"
        | "repack"
        | "unpack-objects"
        | "update-server-info"
        | "write-tree"
        | "hook"
        | "fsmonitor--daemon"
        | "credential-cache"
        | "credential-cache--daemon"
        | "credential-store"
        | "instaweb" => (Store, PARTIAL, ""),
        "notes" => (Store, EDITS | PARTIAL, "-m,--message=@message -F,--file=@input"),

        "commit" => (Change, EDITS, COMMIT),
        "checkout" => (Change, REWRITES, CHECKOUT),
        "switch" => (Change, REWRITES, SWITCH),
        "reset" => (Change, REWRITES, RESET),
        "merge" => (Change, EDITS | REWRITES, MERGE),
        "rebase" => (Change, EDITS | REWRITES, REBASE),
        "cherry-pick" | "revert" => (Change, EDITS | REWRITES, PICK),
        "am" => (Change, REWRITES, AM),
        "fetch" => (Change, CONNECTS, FETCH),
        "pull" => (Change, CONNECTS | EDITS | REWRITES, PULL),
        "clone" => (Change, CONNECTS, CLONE),
        "init" | "init-db" => (Change, 0, INIT),
        "config" => (Change, 0, CONFIG),
        "update-ref" => (Change, 0, "-m= -d --no-deref -z --stdin --create-reflog"),
        "filter-branch" => (Change, REWRITES | PARTIAL, FILTER_BRANCH),
        "subtree" => (Change, CONNECTS | REWRITES, SUBTREE),
        "submodule" | "submodule--helper" => (Change, CONNECTS | PARTIAL, SUBMODULE),
        "stash" | "bisect" | "svn" | "p4" | "archimport" | "cvsimport" | "quiltimport" => {
            (Change, REWRITES | PARTIAL, "")
        }
        "fast-import" | "receive-pack" | "refs" | "replay" | "daemon" | "http-backend"
        | "shell" | "cvsserver" => (Change, PARTIAL, ""),
        "branch" => (ChangePast(0), PAGES, BRANCH),
        "tag" => (ChangePast(0), PAGES | EDITS, TAG),
        "replace" => (ChangePast(0), PARTIAL, "-l,--list@reads --convert-graft-file@changes"),
        "symbolic-ref" => {
            (ChangePast(1), 0, "-q,--quiet -d,--delete@changes --short --recurse -m=")
        }

        "push" => (Publish, CONNECTS, PUSH),
        "send-pack" => (Publish, CONNECTS, SEND_PACK),
        "http-push" => {
            (Publish, CONNECTS | PARTIAL, "--all --dry-run@reads --force -d,-D,--delete")
        }
        "send-email" => (
            Publish,
            CONNECTS | PARTIAL,
            "--to-cmd=@run --cc-cmd=@run --header-cmd=@run --sendmail-cmd=@run --dry-run@reads",
        ),
        "imap-send" | "cvsexportcommit" | "remote-ext" | "remote-fd" | "remote-ftp"
        | "remote-ftps" | "remote-http" | "remote-https" => (Publish, CONNECTS | PARTIAL, ""),
        _ => return None,
    };
    Some(Row { does, traits, options })
}

/// The row of a verb of a [`Family`]. One that has none is covered by the command's row.
pub(super) fn verb(name: &str, verb: &str) -> Option<Row> {
    use Does::{Change, Publish, Read, Store};
    let (does, traits, options) = match (name, verb) {
        ("stash", "push" | "save") => (Store, REWRITES, STASH),
        ("stash", "pop" | "apply") => (Store, REWRITES, "-q,--quiet --index"),
        ("stash", "drop" | "clear" | "store" | "create") => (Store, 0, "-q,--quiet -m,--message="),
        ("stash", "branch") => (Change, REWRITES, ""),
        ("stash", "import" | "export") => (Store, PARTIAL, ""),
        ("stash", "list" | "show") | ("reflog", "show") => (Read, PAGES | DIFFS | PARTIAL, DIFF),
        ("reflog", "list" | "exists") => (Read, PARTIAL, ""),
        ("reflog", "expire" | "delete" | "drop" | "write") => (Store, 0, REFLOG),
        ("config", "get" | "list") => (Read, PAGES, CONFIG),
        ("config", "set" | "unset" | "rename-section" | "remove-section") => (Change, 0, CONFIG),
        ("config", "edit") => (Change, EDITS, CONFIG),
        ("remote", "add") => {
            (Change, CONNECTS, "-f,--fetch --tags -t,--track= -m,--master= --mirror=?")
        }
        ("remote", "set-url") => (Change, 0, "--push --add --delete"),
        ("remote", "remove" | "rm" | "rename") => (Change, 0, "--progress"),
        ("remote", "set-branches") => (Change, 0, "--add"),
        ("remote", "set-head") => (Store, CONNECTS, "-a,--auto -d,--delete"),
        ("remote", "prune" | "update") => (Change, CONNECTS, "-n,--dry-run@reads -p,--prune"),
        ("remote", "show") => (Read, CONNECTS, "-n"),
        ("remote", "get-url") => (Read, 0, "--push --all"),
        ("worktree", "add") => (Change, 0, WORKTREE_ADD),
        ("worktree", "remove" | "move") => (Change, 0, "-f,--force"),
        ("worktree", "prune") => (Store, 0, "-n,--dry-run@reads -v,--verbose --expire="),
        ("worktree", "lock" | "unlock" | "repair") => (Store, 0, "--reason="),
        ("worktree", "list") => (Read, 0, "--porcelain -v,--verbose --expire= -z"),
        ("submodule", "status" | "summary") => (Read, PARTIAL, ""),
        ("submodule", "foreach") => (Read, STOPS, "-q,--quiet --recursive"),
        ("subtree", "push") => (Publish, CONNECTS, SUBTREE),
        ("notes", "list" | "show" | "get-ref") => (Read, PARTIAL, ""),
        ("bisect", "log" | "terms" | "visualize" | "view" | "help") => (Read, PARTIAL, ""),
        ("bisect", "run") => (Change, REWRITES | PARTIAL | STOPS, ""),
        ("bundle", "create") => (Store, PARTIAL, "--version="),
        ("bundle", "unbundle") => (Store, PARTIAL, ""),
        ("sparse-checkout", "list" | "check-rules") | ("refs", "verify" | "list" | "exists") => {
            (Read, PARTIAL, "")
        }
        ("svn", "dcommit" | "branch" | "tag" | "set-tree" | "commit-diff") | ("p4", "submit") => {
            (Publish, REWRITES | PARTIAL, "-n,--dry-run@reads")
        }
        ("svn", "log" | "info" | "blame" | "find-rev") => (Read, PARTIAL, ""),
        _ => return None,
    };
    Some(Row { does, traits, options })
}

/// What a widely installed `git-NAME` program does. Git prefers it to an alias of that name.
pub(super) fn extension(name: &str, verb: Option<&str>) -> Option<Does> {
    Some(match (name, verb) {
        ("lfs", Some("push" | "pre-push" | "lock" | "unlock")) => Does::Publish,
        ("lfs", None | Some("ls-files" | "status" | "env" | "version" | "locks")) => Does::Read,
        ("lfs" | "crypt" | "clang-format" | "absorb", _) => Does::Store,
        ("cliff" | "sizer", _) => Does::Read,
        ("filter-repo", _) => Does::Change,
        _ => return None,
    })
}

const PUSH: &str = "-v,--verbose -q,--quiet --repo= --branches,--all --mirror -d,--delete --tags \
    -n,--dry-run@reads --porcelain -f,--force --force-with-lease=? --force-if-includes \
    --recurse-submodules= --thin --exec,--receive-pack=@run -u,--set-upstream --progress --prune \
    --no-verify --follow-tags --signed=? --atomic -o,--push-option= -4,--ipv4 -6,--ipv6";

const SEND_PACK: &str = "-v,--verbose -q,--quiet --exec,--receive-pack=@run --remote= --all \
    -n,--dry-run@reads --mirror -f,--force --signed=? --push-option= --progress --thin --atomic \
    --stateless-rpc --stdin --helper-status --force-with-lease=? --force-if-includes";

const SUBTREE: &str = "-q,--quiet -d,--debug -P,--prefix= --annotate= -b,--branch= --ignore-joins \
    --onto= --rejoin --squash -m,--message= -S,--gpg-sign=?";

const COMMIT: &str = "-m,--message=@message -a,--all -n,--no-verify --amend -e,--edit -q,--quiet \
    -v,--verbose -F,--file=@input --author= --date= -c,--reedit-message= -C,--reuse-message=@message \
    --fixup=@message --squash= --reset-author --trailer= -s,--signoff -t,--template= --cleanup= \
    --status -S,--gpg-sign=? -i,--include --interactive -p,--patch -o,--only --dry-run@reads \
    --short@reads --branch --ahead-behind --porcelain@reads --long@reads -z,--null --no-post-rewrite \
    -u,--untracked-files=? --pathspec-from-file=@paths --pathspec-file-nul --allow-empty \
    --allow-empty-message -U,--unified= --inter-hunk-context=";

const MERGE: &str = "-n --stat --summary --log=? --squash --commit -e,--edit --cleanup= --ff \
    --ff-only@message --rerere-autoupdate --verify-signatures -s,--strategy= -X,--strategy-option= \
    -m,--message=@message -F,--file=@input --into-name= -v,--verbose -q,--quiet --abort@message \
    --quit@message --continue --allow-unrelated-histories --progress -S,--gpg-sign=? --autostash \
    --overwrite-ignore --signoff --no-verify";

const REBASE: &str = "--onto= --keep-base --no-verify -q,--quiet -v,--verbose -n,--no-stat --signoff \
    --committer-date-is-author-date --reset-author-date --ignore-date -C= --ignore-whitespace \
    --whitespace= -f,--force-rebase --no-ff --continue --skip --abort --quit --edit-todo \
    --show-current-patch@reads --apply -m,--merge -i,--interactive -p,--preserve-merges \
    --rerere-autoupdate --empty= -k,--keep-empty --autosquash --update-refs -S,--gpg-sign=? \
    --autostash -x,--exec=@run --allow-empty-message -r,--rebase-merges=? --fork-point -s,--strategy= \
    -X,--strategy-option= --root --reschedule-failed-exec --reapply-cherry-picks";

const PICK: &str = "--quit --continue --abort@message --skip --cleanup= -n,--no-commit@message -e,--edit \
    -r -s,--signoff -m,--mainline= --rerere-autoupdate --strategy= -X,--strategy-option= \
    -S,--gpg-sign=? -x --ff --allow-empty --allow-empty-message --keep-redundant-commits --empty= \
    --reference";

const AM: &str = "-i,--interactive -n,--no-verify -b,--binary -3,--3way -q,--quiet -s,--signoff \
    -u,--utf8 -k,--keep --keep-non-patch -m,--message-id --keep-cr -c,--scissors --quoted-cr= \
    --whitespace= --ignore-space-change --ignore-whitespace --directory= --exclude= --include= -C= -p= \
    --patch-format= --reject --resolvemsg= --continue -r,--resolved --skip --abort --quit \
    --show-current-patch=?@reads --retry --allow-empty --committer-date-is-author-date --ignore-date \
    --rerere-autoupdate -S,--gpg-sign=? --empty= --rebasing";

const APPLY: &str = "--exclude= --include= -p= --no-add --stat@reads --allow-binary-replacement --binary \
    --numstat@reads --summary@reads --check@reads --index -N,--intent-to-add --cached --unsafe-paths \
    --apply@changes -3,--3way --ours --theirs --union --build-fake-ancestor=@output -z -C= --whitespace= \
    --ignore-space-change --ignore-whitespace -R,--reverse --unidiff-zero --reject --allow-overlap \
    -v,--verbose -q,--quiet --inaccurate-eof --recount --directory= --allow-empty";

const RESET: &str = "-q,--quiet --no-refresh --mixed#mode --soft#mode --hard#mode --merge#mode \
    --keep#mode --recurse-submodules=? -p,--patch -N,--intent-to-add --pathspec-from-file=@paths \
    --pathspec-file-nul";

const CLEAN: &str =
    "-q,--quiet -n,--dry-run@reads -f,--force -i,--interactive -d -e,--exclude= -x -X";

const CHECKOUT: &str = "-b= -B= -l --guess --overlay -q,--quiet --recurse-submodules=? --progress \
    -m,--merge --conflict= -d,--detach -t,--track=? -f,--force --orphan= --overwrite-ignore \
    --ignore-other-worktrees -2,--ours -3,--theirs -p,--patch --ignore-skip-worktree-bits \
    --pathspec-from-file=@paths --pathspec-file-nul";

const SWITCH: &str = "-c,--create= -C,--force-create= --guess --discard-changes -q,--quiet \
    --recurse-submodules=? --progress -m,--merge --conflict= -d,--detach -t,--track=? \
    -f,--force>--discard-changes --orphan= --overwrite-ignore --ignore-other-worktrees";

const RESTORE: &str = "-s,--source= -S,--staged -W,--worktree --ignore-unmerged --overlay -q,--quiet \
    --recurse-submodules=? --progress -m,--merge --conflict= -2,--ours -3,--theirs -p,--patch \
    --ignore-skip-worktree-bits --pathspec-from-file=@paths --pathspec-file-nul";

const BRANCH: &str = "-v,--verbose -q,--quiet -t,--track=? --set-upstream -u,--set-upstream-to=@changes \
    --unset-upstream@changes --color=? -r,--remotes --contains=@reads --no-contains=@reads --with=@reads \
    --without=@reads --abbrev=? -a,--all -d,--delete -D>--delete+--force -m,--move -M>--move+--force \
    --omit-empty -c,--copy -C>--copy+--force -l,--list@reads --show-current@reads --create-reflog \
    --edit-description@changes -f,--force --merged=@reads --no-merged=@reads --column=? --sort= \
    --points-at=@reads -i,--ignore-case --recurse-submodules --format=";

const TAG: &str = "-l,--list@reads -n=?@reads -d,--delete -v,--verify@reads -a,--annotate \
    -m,--message=@message -F,--file=@input --trailer= -e,--edit -s,--sign --cleanup= -u,--local-user= \
    -f,--force --create-reflog --column=? --contains=@reads --no-contains=@reads --with=@reads \
    --without=@reads --merged=@reads --no-merged=@reads --omit-empty --sort= --points-at=@reads \
    --format= --color=? -i,--ignore-case";

const STASH: &str = "-k,--keep-index -S,--staged -p,--patch -q,--quiet -u,--include-untracked -a,--all \
    -m,--message= --pathspec-from-file=@paths --pathspec-file-nul";

const REFLOG: &str = "-n,--dry-run@reads --rewrite --updateref --verbose --expire= --expire-unreachable= \
    --stale-fix --all --single-worktree";

/// Both the verbs, as in `git config unset`, and the older options, as in `git config --unset`.
const CONFIG: &str = "--global --system --local --worktree -f,--file= --blob= --get@get --get-all@get \
    --get-regexp@get --get-urlmatch@get --get-color@get --get-colorbool@get -l,--list@list \
    --replace-all@set --append,--add@set --unset@unset --unset-all@unset --rename-section@rename-section \
    --remove-section@remove-section -e,--edit@edit -z,--null --name-only --show-origin --show-scope \
    --show-names -t,--type= --bool --int --bool-or-int --bool-or-str --path --expiry-date --default= \
    --comment= --fixed-value --includes --all --regexp --value= --url=";

const WORKTREE_ADD: &str = "-f,--force -b= -B= --orphan -d,--detach --checkout --lock --reason= \
    -q,--quiet --track --guess-remote --relative-paths";

const CLONE: &str = "-v,--verbose -q,--quiet --progress --reject-shallow -n,--no-checkout --naked,--bare \
    --mirror>--bare -l,--local --no-hardlinks -s,--shared --recursive,--recurse-submodules=? -j,--jobs= \
    --template= --reference= --reference-if-able= --dissociate -o,--origin= -b,--branch= --revision= \
    -u,--upload-pack=@run --depth= --shallow-since= --shallow-exclude= --single-branch --no-tags \
    --shallow-submodules --separate-git-dir= --ref-format= -c,--config= --server-option= -4,--ipv4 \
    -6,--ipv6 --filter= --also-filter-submodules --remote-submodules --sparse --bundle-uri=";

const INIT: &str = "--template= --bare --shared=? -q,--quiet --separate-git-dir= -b,--initial-branch= \
    --object-format= --ref-format=";

const FETCH: &str = "-v,--verbose -q,--quiet --all --set-upstream -a,--append --atomic --upload-pack=@run \
    -f,--force -m,--multiple -t,--tags -n -j,--jobs= --prefetch -p,--prune -P,--prune-tags \
    --recurse-submodules=? --dry-run@reads --porcelain --write-fetch-head -k,--keep -u,--update-head-ok \
    --progress --depth= --shallow-since= --shallow-exclude= --deepen= --unshallow --refetch \
    --submodule-prefix= --recurse-submodules-default= --update-shallow --refmap= -o,--server-option= \
    -4,--ipv4 -6,--ipv6 --negotiation-tip= --negotiate-only --filter= --auto-maintenance --auto-gc \
    --show-forced-updates --write-commit-graph --stdin";

const PULL: &str = "-v,--verbose -q,--quiet --progress --recurse-submodules=? -r,--rebase=? -n --stat \
    --summary --log=? --signoff=? --squash --commit --edit --cleanup= --ff --ff-only@message --no-verify \
    --verify-signatures --autostash -s,--strategy= -X,--strategy-option= -S,--gpg-sign=? \
    --allow-unrelated-histories --all -a,--append --upload-pack=@run -f,--force -t,--tags -p,--prune \
    -j,--jobs=? --dry-run@reads -k,--keep --depth= --shallow-since= --shallow-exclude= --deepen= \
    --unshallow --update-shallow --refmap= -o,--server-option= -4,--ipv4 -6,--ipv6 --negotiation-tip= \
    --show-forced-updates --set-upstream";

const LS_REMOTE: &str = "-q,--quiet --exec,--upload-pack=@run -t,--tags -b,--branches -h,--heads --refs \
    --get-url --sort= --exit-code --symref -o,--server-option=";

const ADD: &str = "-n,--dry-run@reads -v,--verbose -i,--interactive -p,--patch -e,--edit -f,--force \
    -u,--update --renormalize -N,--intent-to-add -A,--all --ignore-removal --refresh --ignore-errors \
    --ignore-missing --sparse --chmod= --warn-embedded-repo --pathspec-from-file=@paths \
    --pathspec-file-nul";

const RM: &str = "-n,--dry-run@reads -q,--quiet --cached -f,--force -r --ignore-unmatch --sparse \
    --pathspec-from-file=@paths --pathspec-file-nul";

const GC: &str = "-q,--quiet --prune=? --cruft --max-cruft-size= --aggressive --auto --detach --force \
    --keep-largest-pack";

const HASH_OBJECT: &str = "-t= -w@changes --stdin --stdin-paths --no-filters --literally --path=";

const GREP: &str = "--cached --no-index --untracked --exclude-standard --recurse-submodules \
    -v,--invert-match -i,--ignore-case -w,--word-regexp -a,--text -I --textconv -r,--recursive \
    --max-depth= -E,--extended-regexp -G,--basic-regexp -F,--fixed-strings -P,--perl-regexp \
    -n,--line-number --column -h -H --full-name -l,--files-with-matches --name-only \
    -L,--files-without-match -z,--null -o,--only-matching -c,--count --color=? --break --heading \
    -C,--context= -B,--before-context= -A,--after-context= --threads= -NUM -p,--show-function \
    -W,--function-context -f=@input -e= --and --or --not -q,--quiet --all-match \
    -O,--open-files-in-pager=?@run --ext-grep -m,--max-count=";

const DIFF: &str = "-p,-u,--patch -NUM -n,--max-count= --skip= -S= -G= -L= -I= -O= -U,--unified=?>--patch \
    -M=? -C=? -B=? --grep= --author= --committer= --since,--after= --until,--before= --date= \
    --diff-filter= --format=? --pretty=? --output=@output --no-index --no-ext-diff --stat=?@names \
    --numstat@names --shortstat@names --name-only@names --name-status@names -s,--no-patch@names \
    --quiet@names";

const BLAME: &str =
    "-L= -S=@input --contents=@input --ignore-rev= --ignore-revs-file=@input -C=? -M=?";

const ARCHIVE: &str =
    "--format= --prefix= --add-file=@input -o,--output=@output --remote= --exec=@run";

const SUBMODULE: &str =
    "-b,--branch= -f,--force --name= --reference= --depth= -j,--jobs= --init --recursive";

const FILTER_BRANCH: &str = "--setup=@run --env-filter=@run --tree-filter=@run --index-filter=@run \
    --parent-filter=@run --msg-filter=@run --commit-filter=@run --tag-name-filter=@run \
    --subdirectory-filter= --original= -d= --state-branch= -f,--force --prune-empty";
