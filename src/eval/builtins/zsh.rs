//! zsh's own builtins and options. Most builtins are run as the bash command that does the same.

use super::{Builtin, Invocation};
use crate::call::Value;
use crate::eval::Evaluator;
use crate::eval::simple::Expanded;
use crate::eval::state::{Flow, Options, State, list};
use crate::eval::variables::hides_command;
use crate::names::is_among;
use crate::options::Spec;
use crate::programs::{Route, Via};
use crate::word::Word;

pub(in crate::eval) fn find(name: &str) -> Option<Builtin> {
    Some(match name {
        "chdir" | "bye" | "integer" | "float" | "private" | "unfunction" | "-" => synonym,
        "print" => print,
        "setopt" | "unsetopt" => setopt,
        "emulate" => emulate,
        "autoload" => autoload,
        "add-zsh-hook" => add_hook,
        "whence" | "where" | "rehash" => |_, _, state| Flow::prints_anything(state),
        "zparseopts" | "zformat" | "zstyle" | "vared" | "getln" | "sysread" | "strftime"
        | "zstat" | "zregexparse" => sets_variables,
        "zmodload" | "functions" => load_or_list,
        "disable" | "unhash" | "sched" | "zpty" | "zargs" | "zmv" | "zcompile" => not_followed,
        _ if name.split_once('=').is_some_and(|(place, _)| place.parse::<u32>().is_ok()) => {
            not_followed
        }
        // A group needs no blanks: `{git push}`.
        _ if name.starts_with('{') => not_followed,
        _ => return None,
    })
}

/// Whether zsh refuses this call of one of bash's builtins, or leaves the shell as it was.
pub(in crate::eval) fn refuses(invocation: &Invocation) -> bool {
    let has = |letters: &[char]| invocation.has_flag(letters);
    match invocation.name() {
        "shopt" | "mapfile" | "readarray" => true,
        "declare" | "typeset" | "local" | "export" | "unset" | "pushd" | "popd" => has(&['n', 'I']),
        "read" => has(&['a', 'p', 'n', 'N', 'i']),
        // It runs programs only.
        "command" => invocation.args.first().is_some_and(|name| {
            super::find(name.marked()).is_some() && !is_among(name.marked(), "echo printf pwd")
        }),
        _ => false,
    }
}

/// Runs `words`, and then `args`, in place of the invocation.
fn run_as(
    this: &mut Evaluator,
    invocation: &Invocation,
    words: &[Word],
    args: &[Word],
    state: State,
) -> Flow {
    let (argv, span) = ([words, args].concat(), invocation.span);
    if argv.is_empty() {
        return Flow::succeeds(state);
    }
    let moved = |(at, array): &(usize, Value)| (at + words.len() - 1, array.clone());
    let arrays = invocation.arrays.iter().map(moved).collect();
    let expanded = Expanded { argv, arrays, span, ..Expanded::default() };
    let via = Via::new(Route::Wrapper, invocation.name());
    this.enter(via, span, state, |this, state| match words {
        [] => this.unaliased(expanded, state),
        _ => this.builtin_or_program(expanded, state),
    })
}

fn synonym(this: &mut Evaluator, invocation: &Invocation, state: State) -> Flow {
    let command = match invocation.name() {
        "chdir" => "cd",
        "bye" => "exit",
        "integer" | "float" => "typeset -i",
        "private" => "local",
        "unfunction" => "unset -f",
        _ => "",
    };
    let words: Vec<_> = command.split_whitespace().map(Word::from).collect();
    run_as(this, invocation, &words, invocation.args, state)
}

fn print(this: &mut Evaluator, invocation: &Invocation, state: State) -> Flow {
    let spec = Spec::new("-r@plain -n@plain -l@plain -P -f=@plain -v= -u= -C= -x= -X=");
    let parsed = spec.stop_at_operand().parse(invocation.args);
    let mut args = &invocation.args[invocation.args.len() - parsed.operands.len()..];
    if args.first().is_some_and(|first| first.is("-")) && parsed.before_double_dash.is_none() {
        args = &args[1..];
    }
    if parsed.has("-P") && args.iter().any(hides_command) {
        this.hidden_code(invocation.span, "`print -P` may run the substitutions in its arguments");
    }
    // Its other escapes are not those of `printf`.
    let has_odd_escape =
        |arg: &Word| arg.marked().split('\\').skip(1).any(|rest| !rest.starts_with(['n', 't']));
    let is_plain = parsed.unlisted.is_empty()
        && parsed.options.iter().all(|given| given.definition.role() == Some("plain"))
        && (parsed.has("-r") || !args.iter().any(has_odd_escape))
        && (parsed.open.is_none() || parsed.before_double_dash.is_some());
    let format = match parsed.value("-f") {
        Some(format) => format.clone(),
        None if is_plain => {
            let fields = vec![if parsed.has("-r") { "%s" } else { "%b" }; args.len()];
            let end = if parsed.has("-n") { "" } else { "\n" };
            (fields.join(if parsed.has("-l") { "\n" } else { " " }) + end).into()
        }
        None => Word::from("%s").then(Word::unknown("the options of print")),
    };
    let target = parsed.value("-v").into_iter().flat_map(|name| ["-v".into(), name.clone()]);
    let words: Vec<_> = ["printf".into()].into_iter().chain(target).chain([format]).collect();
    run_as(this, invocation, &words, args, state)
}

impl Options {
    /// Sets an option by zsh's name for it. `false` means that its effect is not followed.
    pub(in crate::eval) fn set_for_zsh(&mut self, name: &str, on: bool) -> bool {
        /// Options that change nothing that is reported, by the start of their names.
        const HARMLESS: &str = "hist append inc share extendedhist prompt list complete menu auto \
            always correct beep notify hup check long monitor interactive pipefail verbose warn zle \
            match badpattern cdsilent pushdsilent rmstar hash login rcs globalrcs flowcontrol \
            ignoreeof bgnice multibyte combiningchars bareglobqual equals multios localtraps \
            bashrematch rematchpcre typesetsilent printexitvalue banghist";
        let name = name.replace(['_', '-'], "").to_ascii_lowercase();
        let (name, on) = match name.strip_prefix("no") {
            Some(rest) if !matches!(rest, "match" | "tify") => (rest, !on),
            _ => (name.as_str(), on),
        };
        match name {
            "errexit" | "allexport" | "xtrace" | "nullglob" | "dotglob" | "extendedglob"
            | "localoptions" | "physical" | "autopushd" => self.set(name, on),
            "glob" | "unset" | "clobber" | "caseglob" => self.set(&format!("no{name}"), !on),
            "globdots" => self.set("dotglob", on),
            "cshnullglob" => self.set("nullglob", on),
            "chaselinks" | "chasedots" => self.set("physical", on),
            "cdablevars" => self.set("cdable_vars", on),
            // Each makes zsh do something as bash does, so from here on both ways count.
            "shwordsplit" | "globsubst" | "ksharrays" | "bsdecho" | "kshglob" | "posixbuiltins" => {
                if on {
                    self.doubt("zsh");
                }
            }
            "nomatch" => {}
            _ => return HARMLESS.split_ascii_whitespace().any(|start| name.starts_with(start)),
        }
        true
    }
}

/// Sets an option by zsh's name for it, or notes a gap.
pub(super) fn set_option(
    this: &mut Evaluator,
    name: &Word,
    on: bool,
    invocation: &Invocation,
    state: &mut State,
) {
    if !name.known().is_some_and(|name| state.shell_mut().options.set_for_zsh(name, on)) {
        this.zsh_gap(invocation.span, format!("option {name}"));
    }
}

fn setopt(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    for (before, name) in invocation.call.argv.iter().zip(invocation.args) {
        if !matches!(name.marked(), "-o" | "+o" | "--") {
            let on = (invocation.name() == "setopt") != before.is("+o");
            set_option(this, name, on, invocation, &mut state);
        }
    }
    if invocation.args.is_empty() {
        state.stdout.push_unknown();
    }
    // An option that is only taken to be harmless may not exist.
    Flow::either(state)
}

fn emulate(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    let parsed = Spec::new("-L -R -o= +o= -c=").parse(invocation.args);
    let [shell] = parsed.operands[..] else { return not_followed(this, invocation, state) };
    if parsed.has("-c") || !parsed.unlisted.is_empty() {
        return not_followed(this, invocation, state);
    }
    let options = &mut state.shell_mut().options;
    options.reset();
    options.set("localoptions", parsed.has("-L"));
    if !shell.is("zsh") {
        options.doubt("zsh");
    }
    for given in &parsed.options {
        if let Some(name) = &given.value {
            set_option(this, name, given.definition.is("-o"), invocation, &mut state);
        }
    }
    Flow::succeeds(state)
}

/// `set -A name words…`, and `set` with zsh's names for options. `false` leaves it to bash's `set`.
pub(super) fn set(this: &mut Evaluator, invocation: &Invocation, state: &mut State) -> bool {
    if let [flag, name, words @ ..] = invocation.args
        && (flag.is("-A") || flag.is("+A"))
    {
        let is_plain = flag.is("-A") && words.first().is_none_or(|first| !first.is("--"));
        let value = if is_plain { list(words) } else { Value::unknown_list() };
        this.assign_named(name, value, invocation.span, state);
        return true;
    }
    let parsed =
        Spec::new("-e +e -a +a -f +f -C +C -u +u -x +x -v +v -m +m -E +E -H +H -B +B -o,+o=")
            .stop_at_operand()
            .parse(invocation.args);
    if !parsed.unlisted.is_empty() && this.expects_zsh(state) {
        this.zsh_gap(invocation.span, "option of `set`");
    }
    for given in &parsed.options {
        let is_on = invocation.args[given.index].prefix().starts_with('-');
        match &given.value {
            Some(name) if is_among(name.marked(), "posix errtrace functrace keyword") => {}
            Some(name) => set_option(this, name, is_on, invocation, state),
            None => {}
        }
    }
    false
}

/// The functions that come with zsh and only set things up are quiet. Any other may be a script.
fn autoload(this: &mut Evaluator, invocation: &Invocation, state: State) -> Flow {
    const STOCK: &str =
        "compinit bashcompinit promptinit colors add-zsh-hook is-at-least zmv zargs";
    let is_quiet = |word: &Word| {
        is_among(word.marked(), STOCK) || word.prefix().starts_with('-') && !word.is("-X")
    };
    let is_moved = ["fpath", "FPATH"].iter().any(|name| state.shell.env.variable(name).is_some());
    if is_moved || !invocation.args.iter().all(is_quiet) {
        this.hidden_code(invocation.span, "`autoload` takes a function from a file on `fpath`");
    }
    Flow::either(state)
}

fn add_hook(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    let [hook, function] = invocation.args else { return not_followed(this, invocation, state) };
    let name = format!("{}_functions", hook.prefix());
    if hook.known().is_none() || !state.shell.functions.contains_key(function.marked()) {
        return not_followed(this, invocation, state);
    }
    let functions = this.appended(&name, list([function.clone()]), &mut state);
    this.store(&name, functions, invocation.span, &mut state);
    Flow::succeeds(state)
}

fn sets_variables(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    if invocation.name() == "zstyle" && invocation.args.iter().any(|arg| arg.is("-e")) {
        return not_followed(this, invocation, state);
    }
    this.forget_values(&mut state);
    Flow::prints_anything(state)
}

/// `functions NAME` only prints, and a few of the modules for `zmodload` only compute values.
fn load_or_list(this: &mut Evaluator, invocation: &Invocation, state: State) -> Flow {
    let is_quiet = |arg: &Word| match invocation.name() {
        "functions" => arg.known().is_some_and(|name| !name.starts_with(['-', '+'])),
        _ => is_among(arg.marked(), "zsh/datetime zsh/mathfunc"),
    };
    match invocation.args.iter().all(is_quiet) {
        true => Flow::prints_anything(state),
        false => not_followed(this, invocation, state),
    }
}

fn not_followed(this: &mut Evaluator, invocation: &Invocation, state: State) -> Flow {
    if !invocation.args.is_empty() || invocation.name().contains(['=', '{']) {
        this.zsh_gap(invocation.span, format!("`{}`", invocation.call.argv[0]));
    }
    Flow::prints_anything(state)
}

/// Notes a gap if zsh gives this call of one of bash's builtins a meaning of its own.
pub(in crate::eval) fn check_options(this: &mut Evaluator, invocation: &Invocation, state: &State) {
    let has = |letters: &[char]| invocation.has_flag(letters);
    let is_own = match invocation.name() {
        "alias" => has(&['g', 's']),
        "declare" | "typeset" | "local" | "export" | "readonly" => {
            has(&['T', 'L', 'R', 'Z', 'E', 'm']) || has(&['f']) && has(&['u', 'U'])
        }
        "unset" => has(&['m']),
        // These are reserved words, which assignments may follow.
        "repeat" | "nocorrect" => {
            let name = invocation.args.get(usize::from(invocation.name() == "repeat"));
            name.is_some_and(|name| name.prefix().contains('='))
        }
        "hash" => invocation.args.iter().any(|arg| arg.marked().contains('=')),
        "shift" => invocation.args.iter().any(|arg| arg.prefix().contains(char::is_alphabetic)),
        "read" => invocation.args.last().is_some_and(|name| name.prefix().contains('?')),
        _ => false,
    };
    if is_own && this.may_be_zsh(state) {
        this.zsh_gap(invocation.span, format!("use of `{}`", invocation.name()));
    }
}
