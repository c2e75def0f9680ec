//! Everyday ways of setting up a shell, and the launchers of installed tools. They stay quiet.

use crate::answer::Cause;
use crate::call::Call;
use crate::fs::paths::directories_of;
use crate::options::Spec;
use crate::programs::{Code, Launch, Route, Via};
use crate::word::{HoleKind, Shape, Word};

/// Commands that print shell code which only sets up the environment, the prompt or completions.
const SETUP_COMMANDS: &str = "\
    mise activate, mise env, mise hook-env, rtx activate, direnv hook, direnv export, ssh-agent, gpg-agent, keychain, \
    brew shellenv, pyenv init, pyenv virtualenv-init, rbenv init, nodenv init, goenv init, jenv init, plenv init, \
    fnm env, volta setup, opam env, opam config env, conda shell.bash, conda shell.zsh, conda shell.posix, \
    mamba shell, micromamba shell, pixi shell-hook, poetry env activate, pdm venv activate, devbox shellenv, \
    flox activate, nix print-dev-env, hermit shell-hooks, luarocks path, dircolors, lesspipe, path_helper, \
    zoxide init, starship init, atuin init, fzf --bash, fzf --zsh, minikube docker-env, docker-machine env, \
    dbus-launch, go env, aws configure export-credentials, op signin, register-python-argcomplete, ";

/// Whether `code` is `set -- $(getopt …)`, which sets the parameters and runs nothing.
pub(super) fn only_sets_parameters(code: &Word) -> bool {
    code.marked() == "set -- \0" && code.holes()[0].kind() == HoleKind::QuotedWords
}

/// What `getopt`, one of the [`SETUP_COMMANDS`] or `TOOL completion` prints: code that runs nothing.
pub(super) fn output(call: &Call) -> Option<Word> {
    let program = call.program()?;
    if program == "getopt" {
        let parsed = Spec::gnu("-o,--options= -l,--longoptions= -n,--name= -u,--unquoted")
            .parse(call.args());
        return (parsed.has("-o") && !parsed.has("-u"))
            .then(|| Word::hole_of(HoleKind::QuotedWords, "$(getopt …)", Shape::Text));
    }
    let is_this = |at: usize| {
        let mut words = SETUP_COMMANDS[at..].split(',').next().unwrap_or("").split(' ');
        (at == 0 || SETUP_COMMANDS[..at].ends_with(", "))
            && words.next() == Some(program)
            && words
                .enumerate()
                .all(|(at, word)| call.args().get(at).is_some_and(|arg| arg.is(word)))
    };
    let is_listed = !program.is_empty()
        && memchr::memmem::find_iter(SETUP_COMMANDS.as_bytes(), program).any(is_this)
        && (program != "go" || call.args().len() == 1);
    let completes = matches!(call.args(), [verb, _] if verb.is("completion") || verb.is("completions"))
        && !matches!(program, "cat" | "head" | "tail" | "grep" | "echo" | "printf");
    (is_listed || completes).then(|| Word::from(": ").then(Word::hole(program, Shape::Name)))
}

/// What `"$PYTHON" -m pytest` runs: most likely Python, though the variable may hold anything.
pub(super) fn as_python(call: &Call) -> Option<Vec<Launch>> {
    let [program, first, ..] = &call.argv[..] else { return None };
    let [hole] = program.holes() else { return None };
    let is_whole = program.marked().len() == 1 && hole.kind() == HoleKind::Value;
    let name = hole.variable().filter(|_| is_whole)?.to_ascii_uppercase();
    let is_python = name.contains("PYTHON") || name.split('_').any(|part| part == "PY");
    if !is_python
        || !matches!(first.marked(), "-m" | "-c" | "-") && !first.suffix().ends_with(".py")
    {
        return None;
    }
    let via = Via::new(Route::Wrapper, hole.source());
    let reason = program.reason().with_cause(Cause::OutOfSight);
    let python = Launch::new(Code::Argv([&["python".into()], call.args()].concat()), via.clone());
    Some(vec![
        Launch { doubt: Some(reason.clone()), ..python },
        Launch::new(Code::Hidden(reason), via),
    ])
}

/// The ends of the paths of files that are sourced to set up a shell.
const SETUP_FILES: &str = "\
    bin/activate Scripts/activate bin/activate-hermit nvm.sh .cargo/env .local/bin/env conda.sh mamba.sh asdf.sh \
    sdkman-init.sh scripts/rvm scripts/gvm chruby.sh nix.sh nix-daemon.sh .ghcup/env .deno/env emsdk_env.sh \
    virtualenvwrapper.sh bash_completion /etc/profile /etc/os-release /etc/bash.bashrc \
    /.bashrc /.bash_profile /.profile /.zshrc /.zprofile /.zshenv /Activate.ps1 /activate.ps1 /Launch-VsDevShell.ps1 /conda-hook.ps1 /gradlew /mvnw /configure";

/// A setup file that defines more functions than this is a tool of its own, as nvm is.
pub(super) const MAX_OWN_FUNCTIONS: usize = 16;

/// Whether the file at `path`, called `name`, is a known setup file or a large launcher on `PATH`.
pub(super) fn is_boilerplate(name: &Word, path: &Word, text: Option<&Word>, call: &Call) -> bool {
    const LARGE: usize = 2000;
    let is_on_path = || {
        let directory =
            name.known().and_then(|name| name.rsplit_once('/')).map(|(directory, _)| directory);
        call.env.inherited("PATH").is_some_and(|path| {
            directories_of(&path)
                .iter()
                .any(|own| Some(own.marked().trim_end_matches('/')) == directory)
        })
    };
    SETUP_FILES.split(' ').any(|end| path.suffix().ends_with(end))
        || name.is("activate")
        || text.is_some_and(|text| text.marked().len() > LARGE) && is_on_path()
}

/// Whether `path` is in a place that only a package manager writes to.
pub(super) fn is_installed(path: &str) -> bool {
    const ROOTS: &str = "/usr/bin/ /bin/ /usr/sbin/ /sbin/ /usr/lib/ /usr/libexec/ /usr/share/ /nix/store/ /snap/ /opt/homebrew/ /System/";
    const PARTS: &str = "/node_modules/ /shims/ /Cellar/ /site-packages/ /.pyenv/ /.rbenv/ /.nvm/ /.sdkman/ /.asdf/ /.volta/ /.rustup/ /mise/installs/";
    !path.contains("/../")
        && (ROOTS.split(' ').any(|root| path.starts_with(root))
            || cfg!(windows)
                && ["/Program Files", "/AppData/", "/scoop/"]
                    .iter()
                    .any(|part| path.contains(part) && !path.contains("/Temp/"))
            || PARTS.split(' ').any(|part| path.contains(part)))
}

/// Whether every file that the program `name` can make is among its effects.
#[rustfmt::skip]
pub(super) fn makes_only_named_files(name: &str) -> bool {
    matches!(name, "ls" | "cat" | "head" | "tail" | "wc" | "nl" | "grep" | "rg" | "sed" | "diff" | "tr"
        | "cut" | "jq" | "seq" | "sleep" | "which" | "date" | "dirname" | "basename" | "realpath"
        | "readlink" | "stat" | "id" | "whoami" | "uname" | "hostname" | "uuidgen" | "rm" | "rmdir"
        | "mkdir" | "chmod" | "cp" | "mv" | "ln" | "touch" | "tee" | "bash" | "sh" | "env")
}

pub(super) fn is_shell_script(name: &str) -> bool {
    [".sh", ".bash", ".zsh", ".ksh"].iter().any(|extension| name.ends_with(extension))
}

/// Whether a program that cannot be read is, by its name or place, something else than a script of the project's.
pub(super) fn is_not_shell(path: &Word) -> bool {
    const EXTENSIONS: [&str; 9] =
        [".py", ".js", ".mjs", ".ts", ".rb", ".pl", ".exe", ".test", ".out"];
    const BUILT: [&str; 5] =
        ["/target/debug/", "/target/release/", "/.venv/bin/", "/venv/bin/", "/.bin/"];
    let text = path.marked();
    let is_below_unknown_prefix =
        text.rsplit_once("/bin/").is_some_and(|(prefix, _)| prefix.ends_with('\0'));
    EXTENSIONS.iter().any(|extension| text.ends_with(extension))
        || !is_shell_script(text)
            && (is_installed(text)
                || is_below_unknown_prefix
                || BUILT.iter().any(|part| text.contains(part)))
}
