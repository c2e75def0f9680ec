//! gh's commands: what each one changes, how it names its repository, and its options.
//!
//! The option roles are `@read` (a file that is read), `@field` (`key=@file` is read), `@write`
//! (a file that is written), `@into` (a directory that is filled), `@local` (the local
//! repository changes), `@reads` (nothing on GitHub changes) and `@account` (no repository is meant).

use crate::options::Spec;

/// One command.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub action: Action,
    pub target: Target,
    pub options: Spec<'static>,
}

/// What a command does on GitHub.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Action {
    /// Nothing there changes.
    Reads,
    Changes,
    /// It starts a run or publishes.
    Publishes,
}

/// How a command names its repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    /// It has none.
    Account,
    /// `--repo`, `GH_REPO`, or the directory's remotes.
    Base,
    /// As [`Target::Base`], unless an operand is the URL of an issue or a pull request.
    Item,
    /// The first operand, or the directory's remotes.
    Operand,
    /// Only by `--repo`.
    Option,
    /// In the path of an API request.
    Endpoint,
}

/// A command's own options come first, so they win over the shared ones.
macro_rules! row {
    ($action:ident, $target:ident $(, $options:literal)?) => {
        Row {
            action: Action::$action,
            target: Target::$target,
            options: Spec::pflag(concat!(
                $($options,)?
                " -R,--repo= --json= -q,--jq= -t,--template= -w,--web -L,--limit= -h,--help"
            )),
        }
    };
}

/// The options of a group, and of a command that is not listed.
pub(super) const SHARED: Spec<'static> = Spec::pflag("-R,--repo= -h,--help --version");

/// The main name of the word that follows `group`, which is empty at the top.
pub(super) fn main_name<'a>(group: &str, name: &'a str) -> &'a str {
    match (group, name) {
        ("", "cs") => "codespace",
        ("", "ext" | "extensions") => "extension",
        ("", "at") => "attestation",
        ("", "rs") => "ruleset",
        ("", "a11y") => "accessibility",
        ("", "agent" | "agents" | "agent-tasks") => "agent-task",
        ("", "skills") => "skill",
        ("", _) => name,
        (_, "ls") => "list",
        ("pr" | "issue" | "gist" | "release" | "repo" | "autolink", "new") => "create",
        ("pr", "co") => "checkout",
        ("secret" | "variable", "remove") => "delete",
        ("skill", "add") => "install",
        ("skill", "show") => "preview",
        ("extension", "uninstall") => "remove",
        _ => name,
    }
}

/// Whether the word `name` after `group` has commands of its own.
#[rustfmt::skip]
pub(super) fn is_group(group: &str, name: &str) -> bool {
    matches!(
        (group, name),
        ("", "pr" | "issue" | "repo" | "run" | "workflow" | "release" | "agent-task" | "alias"
            | "attestation" | "auth" | "cache" | "codespace" | "config" | "extension" | "gist"
            | "gpg-key" | "label" | "org" | "preview" | "project" | "ruleset" | "search" | "secret"
            | "ssh-key" | "variable" | "discussion" | "skill")
        | ("repo", "autolink" | "deploy-key" | "gitignore" | "license")
    )
}

/// The command `name` of the innermost `group`.
#[rustfmt::skip]
pub(super) fn row(group: &str, name: &str) -> Option<Row> {
    Some(match (group, name) {
        ("", "api") => row!(Reads, Endpoint, "-X,--method= -F,--field=@field -f,--raw-field= -H,--header= -p,--preview= -i,--include --hostname= --slurp --paginate --input=@read --silent --cache= --verbose --allow-escape-sequences"),
        ("", "browse") => row!(Reads, Base, "-p,--projects -r,--releases -w,--wiki -s,--settings -a,--actions -n,--no-browser -c,--commit=? -b,--branch= --blame"),
        ("", "status") => row!(Reads, Account, "-o,--org= -e,--exclude="),
        ("", "completion") => row!(Reads, Account, "-s,--shell="),
        ("", "help" | "version" | "accessibility" | "actions" | "credits" | "licenses") => row!(Reads, Account),

        ("pr", "view") | ("issue", "view") => row!(Reads, Item, "-c,--comments"),
        ("pr", "diff") => row!(Reads, Item, "--color= --patch --name-only -e,--exclude="),
        ("pr", "checks") => row!(Reads, Item, "--watch --fail-fast -i,--interval= --required"),
        ("pr", "list") => row!(Reads, Base, "-s,--state= -B,--base= -H,--head= -l,--label= -A,--author= --app= -a,--assignee= -S,--search= -d,--draft"),
        ("pr" | "issue", "status") => row!(Reads, Base, "-c,--conflict-status"),
        ("pr", "checkout") => row!(Reads, Item, "--recurse-submodules -f,--force --detach -b,--branch= --worktree="),
        ("pr", "create") => row!(Publishes, Base, "-d,--draft -t,--title= -b,--body= -F,--body-file=@read -B,--base= -H,--head= -e,--editor -f,--fill --fill-first --fill-verbose -r,--reviewer= -a,--assignee= -l,--label= -p,--project= -m,--milestone= --no-maintainer-edit --recover=@read -T,--template= --attach=@read --dry-run"),
        ("pr", "merge") => row!(Publishes, Item, "--admin -d,--delete-branch@local -b,--body= -F,--body-file=@read -t,--subject= -m,--merge -r,--rebase -s,--squash --auto --disable-auto --match-head-commit= -A,--author-email="),
        ("pr", "revert") => row!(Publishes, Item, "-d,--draft -t,--title= -b,--body= -F,--body-file=@read"),
        ("pr", "close") => row!(Changes, Item, "-c,--comment= -d,--delete-branch@local"),
        ("pr", "ready") => row!(Changes, Item, "--undo"),
        ("pr", "review") => row!(Changes, Item, "-a,--approve -r,--request-changes -c,--comment -b,--body= -F,--body-file=@read"),
        ("pr", "update-branch") => row!(Changes, Item, "--rebase"),
        ("pr" | "issue", "comment") => row!(Changes, Item, "-b,--body= -F,--body-file=@read -e,--editor --edit-last --delete-last --create-if-none --attach=@read --yes"),
        ("pr" | "issue", "edit") => row!(Changes, Item, "-t,--title= -b,--body= -F,--body-file=@read -B,--base= --add-reviewer= --remove-reviewer= --add-assignee= --remove-assignee= --add-label= --remove-label= --add-project= --remove-project= -m,--milestone= --remove-milestone --attach=@read --add-blocked-by= --remove-blocked-by= --add-blocking= --remove-blocking= --add-sub-issue= --remove-sub-issue= --parent= --remove-parent --type= --remove-type"),
        ("pr" | "issue", "reopen" | "lock" | "unlock") | ("issue", "close") => row!(Changes, Item, "-c,--comment= -r,--reason= --duplicate-of="),
        ("issue", "list") => row!(Reads, Base, "-a,--assignee= -l,--label= -s,--state= -A,--author= --app= --mention= -m,--milestone= -S,--search= --type="),
        ("issue", "create") => row!(Changes, Base, "-t,--title= -b,--body= -F,--body-file=@read -e,--editor -a,--assignee= -l,--label= -p,--project= -m,--milestone= --recover=@read -T,--template= --attach=@read --blocked-by= --blocking= --parent= --type="),
        ("issue", "develop") => row!(Changes, Item, "--branch-repo= -b,--base= -c,--checkout@local -l,--list@reads -n,--name= -i,--issue-repo= --worktree="),
        ("issue", "delete" | "pin" | "unpin" | "transfer") => row!(Changes, Item, "--confirm,--yes"),
        ("discussion", "list" | "view") => row!(Reads, Item, "--after= --answered -A,--author= -l,--label= --order= -S,--search= --sort= -s,--state="),
        ("discussion", "create" | "edit" | "comment") => row!(Changes, Item, "-t,--title= -b,--body= -F,--body-file=@read -c,--category= -l,--label= --add-label= --remove-label= --delete --edit --yes"),

        ("run", "view") => row!(Reads, Base, "-v,--verbose --exit-status -j,--job= --log --log-failed -a,--attempt="),
        ("run", "list") => row!(Reads, Base, "-w,--workflow= -b,--branch= -u,--user= -e,--event= --created= -c,--commit= -a,--all -s,--status="),
        ("run", "watch") => row!(Reads, Base, "--exit-status -i,--interval= --compact"),
        ("run", "download") => row!(Reads, Base, "-D,--dir=@into -n,--name= -p,--pattern="),
        ("run", "rerun") => row!(Publishes, Base, "--failed -j,--job= -d,--debug"),
        ("run", "cancel" | "delete") | ("workflow", "enable" | "disable") => row!(Changes, Base, "--force"),
        ("workflow", "list" | "view") => row!(Reads, Base, "-a,--all -y,--yaml -r,--ref="),
        ("workflow", "run") => row!(Publishes, Base, "-r,--ref= -F,--field=@field -f,--raw-field= --json"),
        ("cache", "list") => row!(Reads, Base, "-O,--order= -S,--sort= -k,--key= -r,--ref="),
        ("cache", "delete") => row!(Changes, Base, "-a,--all -r,--ref= --succeed-on-no-caches"),

        ("release", "list" | "view" | "verify" | "verify-asset") => row!(Reads, Base, "--exclude-drafts --exclude-pre-releases -O,--order= --format="),
        ("release", "download") => row!(Reads, Base, "-O,--output=@write -D,--dir=@into -p,--pattern= -A,--archive= --clobber --skip-existing"),
        ("release", "create") => row!(Publishes, Base, "-d,--draft -p,--prerelease --target= -t,--title= -n,--notes= -F,--notes-file=@read --discussion-category= --generate-notes --notes-start-tag= --latest --verify-tag --notes-from-tag --fail-on-no-commits"),
        ("release", "edit") => row!(Changes, Base, "--draft --prerelease --latest -n,--notes= -t,--title= --discussion-category= --target= --tag= -F,--notes-file=@read --verify-tag"),
        ("release", "upload" | "delete" | "delete-asset") => row!(Changes, Base, "--clobber -y,--yes --cleanup-tag@local"),

        ("repo", "view") => row!(Reads, Operand, "-b,--branch="),
        ("repo", "read-dir" | "read-file") => row!(Reads, Base, "--ref= -o,--output=@write --clobber"),
        ("repo", "clone") => row!(Reads, Operand, "-u,--upstream-remote-name= --no-upstream"),
        ("repo", "set-default") => row!(Reads, Operand, "-v,--view -u,--unset"),
        ("repo", "list") => row!(Reads, Account, "--source --fork -l,--language= --topic= --visibility= --archived --no-archived --private --public"),
        ("repo", "create") => row!(Changes, Operand, "-d,--description= -h,--homepage= -t,--team= -p,--template= --public --private --internal -g,--gitignore= -l,--license= -s,--source=@local -r,--remote= --push -c,--clone --disable-issues --disable-wiki --include-all-branches --add-readme -y,--confirm"),
        ("repo", "edit") => row!(Changes, Operand, "-d,--description= -h,--homepage= --default-branch= --visibility= --template --enable-issues --enable-projects --enable-wiki --enable-discussions --enable-merge-commit --enable-squash-merge --enable-rebase-merge --enable-auto-merge --enable-advanced-security --enable-secret-scanning --enable-secret-scanning-push-protection --delete-branch-on-merge --allow-forking --allow-update-branch --add-topic= --remove-topic= --squash-merge-commit-message= --accept-visibility-change-consequences"),
        ("repo", "fork") => row!(Changes, Operand, "--clone --remote --remote-name= --org= --fork-name= --default-branch-only"),
        ("repo", "sync") => row!(Changes, Operand, "-s,--source= -b,--branch= --force"),
        ("repo", "archive" | "unarchive" | "delete") => row!(Changes, Operand, "-y,--confirm,--yes"),
        ("repo", "rename") => row!(Changes, Base, "-y,--confirm,--yes"),
        ("autolink" | "deploy-key", "list" | "view") => row!(Reads, Base),
        ("autolink", "create" | "delete") => row!(Changes, Base, "-n,--numeric --yes"),
        ("deploy-key", "add" | "delete") => row!(Changes, Base, "-t,--title= -w,--allow-write"),
        ("gitignore" | "license", "list" | "view") | ("org" | "gpg-key" | "ssh-key", "list") | ("preview", _) => row!(Reads, Account),
        ("ruleset", "check" | "list" | "view") => row!(Reads, Base, "--default -o,--org=@account -p,--parents"),
        ("label", "list") => row!(Reads, Base, "-S,--search= --order= --sort="),
        ("label", "clone" | "create" | "delete" | "edit") => row!(Changes, Base, "-d,--description= -c,--color= -n,--name= -f,--force --confirm,--yes"),
        ("secret" | "variable", "list" | "get") => row!(Reads, Base, "-o,--org=@account -e,--env= -u,--user@account -a,--app="),
        ("secret" | "variable", "set" | "delete") => row!(Changes, Base, "-o,--org=@account -e,--env= -u,--user@account -v,--visibility= -r,--repos= --no-repos-selected -b,--body= --no-store@reads -f,--env-file=@read -a,--app="),
        ("agent-task", "list" | "view") => row!(Reads, Option, "--follow --log"),
        ("agent-task", "create") => row!(Publishes, Base, "-b,--base= -a,--custom-agent= --follow -F,--from-file=@read"),
        ("attestation", "download" | "inspect" | "trusted-root" | "verify") => row!(Reads, Option, "-b,--bundle=@read --bundle-from-oci -d,--digest-alg= -o,--owner= --predicate-type= --no-public-good --custom-trusted-root=@read --format= --deny-self-hosted-runners --cert-identity= -i,--cert-identity-regex= --signer-repo= --signer-workflow= --signer-digest= --source-digest= --source-ref= --cert-oidc-issuer= --hostname= --tuf-url= --tuf-root=@read --verify-only"),
        ("search", "code" | "commits" | "issues" | "prs" | "repos") => row!(Reads, Option, "--order= --sort= --owner= --match= --language= --visibility= --size= --created= --updated= --archived --extension= --filename= --author= --author-date= --author-email= --author-name= --committer= --committer-date= --committer-email= --committer-name= --hash= --merge --parent= --tree= --include-prs --app= --assignee= --closed= --commenter= --comments= --interactions= --involves= --label= --locked --mentions= --milestone= --no-assignee --no-label --no-milestone --no-project --project= --reactions= --state= --team-mentions= -B,--base= --draft -H,--head= --merged-at= --merged --review= --review-requested= --reviewed-by= --checks= --followers= --include-forks= --forks= --good-first-issues= --help-wanted-issues= --license= --stars= --topic= --number-topics= --search-type="),

        ("gist", "list" | "view" | "clone") => row!(Reads, Account, "--public --secret --filter= --include-content -r,--raw --files -f,--filename="),
        ("gist", "create" | "delete" | "edit" | "rename") => row!(Changes, Account, "-a,--add=@read -d,--desc= -p,--public -f,--filename= -r,--remove= --yes"),
        ("gpg-key" | "ssh-key", "add" | "delete") => row!(Changes, Account, "--type= -t,--title= -y,--confirm,--yes"),
        ("project", "list" | "view" | "field-list" | "item-list") => row!(Reads, Account, "--owner= --closed --format= --query= --field= --field-id="),
        ("project", "close" | "copy" | "create" | "delete" | "edit" | "field-create" | "field-delete" | "item-add" | "item-archive" | "item-create" | "item-delete" | "item-edit" | "link" | "mark-template" | "unlink") => row!(Changes, Option, "--owner= --undo --format= --source-owner= --target-owner= --title= --drafts --visibility= --readme= -d,--description= --name= --data-type= --single-select-options= --id= --url= --body= --field-id= --project-id= --text= --number= --date= --single-select-option-id= --iteration-id= --field= --value= --clear -T,--team="),
        ("codespace", "list" | "view" | "logs" | "code" | "jupyter") => row!(Reads, Option, "-c,--codespace= --repo-owner= -o,--org= -u,--user= -f,--follow --insiders"),
        ("codespace", "ssh" | "cp" | "ports") => row!(Changes, Option, "-c,--codespace= --repo-owner= -p,--profile= --server-port= -d,--debug --debug-file=@write --config --stdio -r,--recursive -e,--expand"),
        ("codespace", "create" | "delete" | "edit" | "rebuild" | "stop") => row!(Changes, Option, "-c,--codespace= --repo-owner= -b,--branch= -l,--location= -m,--machine= --default-permissions -s,--status --idle-timeout= --retention-period= --devcontainer-path= -d,--display-name= --all --days= -f,--force -o,--org= -u,--user= --full"),

        ("skill", "publish") => row!(Publishes, Base, "--dry-run@reads --fix --tag="),
        ("skill", "install" | "list" | "preview" | "search" | "update") => row!(Reads, Account, "--agent= --all --allow-hidden-dirs --dir= -f,--force --from-local --pin= --unpin --scope= --upstream --owner= --page= --dry-run"),
        ("alias", "list" | "set" | "delete" | "import") => row!(Reads, Account, "-s,--shell --clobber --all"),
        ("auth", "login" | "logout" | "refresh" | "setup-git" | "status" | "switch" | "token" | "git-credential") => row!(Reads, Account, "-h,--hostname= -s,--scopes= -r,--remove-scopes= --reset-scopes --with-token -p,--git-protocol= --secure-storage --insecure-storage --skip-ssh-key -c,--clipboard -u,--user= -f,--force -t,--show-token -a,--active"),
        ("config", "get" | "list" | "set" | "clear-cache") => row!(Reads, Account, "-h,--host="),
        ("extension", "list" | "search" | "browse" | "create" | "exec" | "install" | "remove" | "upgrade") => row!(Reads, Account, "--order= --sort= --license= --owner= --force --pin= --all --dry-run --debug -s,--single-column --precompiled="),
        _ => return None,
    })
}
