//! The options and commands of npm, pnpm, yarn and bun.
//!
//! The option roles are `@dir` (where it starts), `@filter` (a workspace to run in), `@all` (every
//! workspace), `@root` (the root too), `@bare` (no lifecycle scripts) and `@idle` (no script runs).

use crate::names::is_among;
use crate::options::Spec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Manager {
    Npm,
    Pnpm,
    Yarn,
    Bun,
}

/// What a command does with a package's scripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Command {
    /// Runs the script that its first operand names.
    Run,
    /// Is itself the name of a script.
    Script,
    /// Runs these scripts in the root and in every workspace.
    Install(&'static str),
    /// Runs these scripts in the package.
    Lifecycle(&'static str),
    /// Runs no script.
    Other,
}

const NPM: Spec = Spec::gnu(
    "-C,--prefix=@dir -w,--workspace=@filter -ws,--ws,--workspaces@all \
     -iwr,--iwr,--include-workspace-root@root --ignore-scripts@bare --if-present -g,--global \
     -h,-H,-?,--usage,--help@idle -v,--version@idle --package-lock-only@idle --dry-run -s,--silent \
     -q,--quiet -d -dd -ddd --verbose -y,--yes -n -f,--force -a,--all -l,--long -p,--parseable \
     --json -S,--save -B,--save-bundle -D,--save-dev -E,--save-exact -O,--save-optional \
     -P,--save-prod --audit --fund --offline --prefer-offline --production --legacy-peer-deps \
     --provenance --git-tag-version --package-lock --foreground-scripts --color=? -c,--call= \
     -L,--location= -m,--message= --access= --audit-level= --auth-type= --before= --ca= --cache= \
     --cafile= --cert= --cpu= --depth= --editor= --fetch-retries= --fetch-timeout= --git= \
     --globalconfig= --heading= --https-proxy= --include= --install-strategy= --key= --libc= \
     --local-address= --lockfile-version= --loglevel= --logs-dir= --logs-max= --maxsockets= \
     --min-release-age= --node-gyp= --node-options= --noproxy= --omit= --only= --os= --otp= \
     --package= --pack-destination= --preid= --provenance-file= --proxy= --reg,--registry= \
     --save-prefix= --scope= --script-shell= --shell= --tag= --tag-version-prefix= --umask= \
     --user-agent= --userconfig=",
)
.negatable();

const PNPM: Spec = Spec::new(
    "-C,--prefix,--dir=@dir -F,--filter=@filter --filter-prod=@filter -r,--recursive@all \
     --parallel@all -w,--workspace-root --include-workspace-root@root --ignore-scripts@bare \
     --ignore-workspace --if-present -g,--global -h,--help@idle -v,--version@idle \
     --lockfile-only@idle --dry-run -s,--silent --sequential --stream --aggregate-output --sort \
     --reverse --bail -y,--yes -f,--force --json -D,--save-dev -P,--prod -E,--save-exact --offline \
     --prefer-offline --frozen-lockfile --git-checks --color=? --reporter= --loglevel= --registry= \
     --store-dir= --state-dir= --env-file= --userconfig,--npmrc-auth-file= --workspace-packages= \
     --workspace-concurrency= --resume-from= --test-pattern= --changed-files-ignore-pattern= \
     --https-proxy= --http-proxy= --no-proxy= --tag= --access= --otp= --publish-branch= \
     --pack-destination= --package=",
)
.negatable();

const YARN: Spec = Spec::new(
    "--cwd=@dir --ignore-scripts@bare -h,--help@idle -v,--version@idle -s,--silent --verbose \
     --json --offline --prefer-offline --frozen-lockfile --immutable --non-interactive --force \
     --production=? --ignore-engines -D,--dev -W -T,--top-level -B,--binaries-only --mode= \
     --cache-folder= --global-folder= --link-folder= --modules-folder= --preferred-cache-folder= \
     --https-proxy= --proxy= --mutex= --network-concurrency= --network-timeout= --otp= --registry= \
     --use-yarnrc= --tag= --access= --new-version= --message= --require=",
);

const BUN: Spec = Spec::pflag(
    "--cwd=@dir -F,--filter=@filter --workspaces@all --ignore-scripts@bare --if-present \
     -g,--global -h,--help@idle -v,--version@idle --revision@idle -e,--eval=@idle -p,--print=@idle \
     --lockfile-only@idle --dry-run --silent -b,--bun --parallel --sequential --watch --hot --smol \
     -i --frozen-lockfile --production --shell= --elide-lines= -r,--preload= --require= --import= \
     --env-file= -c,--config=? --port= --conditions= --install= -d,--define= -l,--loader= \
     --tsconfig-override= --registry= --tag= --access= --otp=",
);

/// The main name of the command `name` of the package manager `program`.
pub(crate) fn main_name<'a>(program: &str, name: &'a str) -> &'a str {
    match (program, name) {
        ("npm" | "pnpm" | "bun", "run-script") | ("npm", "rum" | "urn") => "run",
        ("npm" | "pnpm", "t" | "tst") => "test",
        ("npm" | "pnpm" | "bun", "i")
        | ("npm", "add" | "in" | "ins" | "inst" | "insta" | "instal" | "isnt" | "isntall") => {
            "install"
        }
        ("npm", "clean-install" | "ic" | "install-clean") => "ci",
        ("npm" | "pnpm", "it") => "install-test",
        ("npm", "cit" | "sit" | "clean-install-test") => "install-ci-test",
        ("npm" | "pnpm", "rb") => "rebuild",
        ("npm" | "pnpm", "up" | "upgrade") | ("npm", "u") => "update",
        ("npm", "remove" | "rm" | "r" | "un" | "unlink") => "uninstall",
        ("pnpm" | "bun", "rm" | "un" | "uninstall") => "remove",
        ("npm", "pu" | "pub" | "publ" | "publi" | "publis") => "publish",
        ("npm", "verison") => "version",
        ("npm", "x") => "exec",
        ("bun", "a") => "add",
        _ => name,
    }
}

impl Manager {
    pub fn name(self) -> &'static str {
        match self {
            Manager::Npm => "npm",
            Manager::Pnpm => "pnpm",
            Manager::Yarn => "yarn",
            Manager::Bun => "bun",
        }
    }

    pub fn options(self) -> Spec<'static> {
        match self {
            Manager::Npm => NPM,
            Manager::Pnpm => PNPM,
            Manager::Yarn => YARN,
            Manager::Bun => BUN,
        }
    }

    /// What the command with the main name `name` does.
    #[rustfmt::skip]
    pub(super) fn command(self, name: &str) -> Command {
        use Command::{Install, Lifecycle, Other, Run, Script};
        use Manager::{Bun, Npm, Pnpm, Yarn};
        match (self, name) {
            (_, "run") => Run,
            (Npm, "test" | "start" | "stop" | "restart") => Script,
            (Npm, "install" | "ci") => Install("preinstall install postinstall prepublish preprepare prepare postprepare dependencies"),
            (Npm | Pnpm, "install-test" | "install-ci-test") => Install("preinstall install postinstall prepublish preprepare prepare postprepare pretest test posttest"),
            (Npm | Pnpm | Yarn, "rebuild") => Install("preinstall install postinstall"),
            (Npm, "update" | "uninstall") => Lifecycle("dependencies"),
            (Pnpm, "install" | "ci") => Install("pnpm:devPreinstall preinstall install postinstall preprepare prepare postprepare"),
            (Yarn, "install") => Install("preinstall install postinstall prepublish prepare"),
            (Bun, "install" | "ci") => Install("preinstall install postinstall preprepare prepare postprepare"),
            (Pnpm | Yarn | Bun, "add" | "remove") | (Pnpm | Bun, "update") | (Yarn, "upgrade" | "up") => Install("preinstall install postinstall"),
            (Yarn, "pack") => Lifecycle("prepack postpack"),
            (_, "pack") => Lifecycle("prepack prepare postpack"),
            (Pnpm | Yarn, "publish") => Lifecycle("prepublish prepublishOnly prepack prepare postpack publish postpublish"),
            (_, "publish") => Lifecycle("prepublishOnly prepack prepare postpack publish postpublish"),
            (_, "version") => Lifecycle("preversion version postversion"),
            (Npm, _) => Other,
            (Pnpm, _) if is_among(name, "access approve-builds audit bin bugs c cache cat-file cat-index catalog completion config create dedupe deploy deprecate dist-tag dlx docs doctor edit env exec fetch find-hash fund get help home ignored-builds import info init la licenses link list ll ln login logout ls m multi outdated owner patch patch-commit patch-remove peers ping pkg prefix profile prune recursive repo root runtime sbom search self-update set set-script setup show star stars store team token unlink unpublish unstar view whoami why") => Other,
            (Yarn, _) if is_among(name, "access audit autoclean bin cache check config constraints create dedupe dlx exec explain generate-lock-entry global help import info init licenses link list login logout node npm outdated owner patch patch-commit plugin policies set tag team unlink unplug upgrade-interactive versions why workspace workspaces") => Other,
            (Bun, _) if is_among(name, "audit build c completions create dedupe exec help info init link outdated patch pm prune repl test unlink upgrade why x") => Other,
            _ => Script,
        }
    }
}
