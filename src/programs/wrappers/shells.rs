//! Shells: where their code comes from, and the options that they start with.

use smol_str::SmolStr;

use crate::answer::Cause;
use crate::names::is_among;
use crate::options::{Parsed, Spec};
use crate::programs::{Code, Launch, Route, Shell, Via};
use crate::registry::{self, Entry, Role};
use crate::word::Word;

/// The options of the shell `name`.
fn spec(name: &str) -> Spec<'static> {
    registry::find(name).map_or(Spec::new(""), Entry::spec).stop_at_operand()
}

pub(super) fn launches(name: &str, args: &[Word], launches: &mut Vec<Launch>) {
    launches.extend(read(name, args).into_iter().map(|code| {
        let is_text = matches!(code, Code::Text(..));
        let name = if is_text { smol_str::format_smolstr!("{name} -c") } else { name.into() };
        Launch { transparent: true, ..Launch::new(code, Via::new(Route::Shell, name)) }
    }));
}

/// What the shell `name` runs when it is given `args`.
pub(super) fn read(name: &str, args: &[Word]) -> Vec<Code> {
    let parsed = spec(name).parse(args);
    let mut codes = Vec::new();
    let operands = match parsed.operands.as_slice() {
        [dash, rest @ ..] if dash.is("-") && parsed.before_double_dash.is_none() => rest,
        operands => operands,
    };
    let own = &args[..args.len() - operands.len()];
    if let Some(word) = parsed.open.filter(|&open| own.contains(open)) {
        codes.push(Code::Hidden(word.reason()));
    }
    if name != "zsh" && has_bundled_value(&parsed, args) {
        let text = format!("{name} is given letters after -o, which change what its operands mean");
        codes.push(Code::Hidden(Cause::Unlisted.because(text)));
    }
    // The other letters and long options of zsh set options, such as `-4` and `--glob-dots`.
    let is_harmless = |&at: &usize| {
        is_among(args[at].marked(), "--no-rcs --no-globalrcs --login --interactive")
            || args[at].marked().chars().all(|letter| "-cdefilsuvx".contains(letter))
    };
    if name == "zsh" && !parsed.unlisted.iter().all(is_harmless) {
        codes.push(Code::not_followed("an option of zsh"));
    }
    let mut options = options(name, &parsed);
    let only_reads = options.iter().any(|option| option == "noexec") && !parsed.has("-i");
    if only_reads || parsed.has_role(Role::NoRun) {
        return codes;
    }
    options.retain(|option| option != "noexec");
    let operands = &args[own.len()..];
    let shell = |args: &[Word]| Shell { args: args.to_vec(), options: options.clone() };
    if let Some(file) = parsed.value("--rcfile").filter(|_| parsed.has("-i")) {
        codes.push(Code::File(file.clone(), shell(&[])));
    }
    let texts = parsed.with_role(Role::Code).filter_map(|given| given.value.clone());
    codes.extend(texts.map(|text| Code::Text(text, shell(&[]))));
    match operands {
        _ if parsed.has("--command") => {}
        [text, rest @ ..] if parsed.has("-c") => codes.push(Code::Text(text.clone(), shell(rest))),
        [] if parsed.has("-c") => {}
        [file, rest @ ..] if !parsed.has("-s") => codes.push(Code::File(file.clone(), shell(rest))),
        rest => codes.push(Code::Stdin(shell(rest))),
    }
    codes
}

/// The script that the shell `name` runs when it is given `args`.
pub(crate) fn script(name: &str, args: &[Word]) -> Option<Word> {
    if let Code::File(file, _) = read(name, args).pop()? { Some(file) } else { None }
}

/// In `-oc pipefail`, bash takes the value from the next word and `c` as an option.
fn has_bundled_value(parsed: &Parsed, args: &[Word]) -> bool {
    parsed.options.iter().any(|given| {
        matches!(given.definition.name(), "-o" | "+o" | "-O" | "+O")
            && given.value.is_some()
            && given.value.as_ref() != args.get(given.index + 1)
    })
}

/// How the shell is started for a file with this first line. `None` means that it is not for a shell.
pub(crate) fn shebang_options(first_line: &str) -> Option<Vec<SmolStr>> {
    let Some(shebang) = first_line.strip_prefix("#!") else { return Some(Vec::new()) };
    let names =
        shebang.split_ascii_whitespace().map(|word| word.rsplit('/').next().unwrap_or(word));
    let mut words = names.skip_while(|word| {
        matches!(*word, "env" | "busybox") || word.starts_with('-') || word.contains('=')
    });
    let shell = words.next().filter(|name| {
        matches!(*name, "sh" | "bash" | "dash" | "zsh" | "ksh" | "ash" | "mksh" | "nix-shell")
    })?;
    Some(options(shell, &spec("sh").parse(&words.map(Word::from).collect::<Vec<_>>())))
}

/// The names of the `set -o` and `shopt` options that are on, and `zsh` or `ksh` for those shells.
fn options(name: &str, parsed: &Parsed) -> Vec<SmolStr> {
    let mut options: Vec<SmolStr> = Vec::new();
    if !matches!(name, "bash" | "rbash") {
        options.push("expand_aliases".into());
    }
    if matches!(name, "zsh" | "ksh" | "ksh93") {
        options.push(name[..3].into());
    }
    for given in &parsed.options {
        let flag = given.definition.name();
        let option = match (&flag[1..], given.value.as_ref().and_then(Word::known)) {
            ("o" | "O", Some("posix")) | ("i" | "-posix", _) => "expand_aliases",
            ("o" | "O", Some(option)) => option,
            // Like `setopt sh_word_split`, this makes zsh do things as bash does.
            ("-emulate", _) if name == "zsh" => "shwordsplit",
            ("e", _) => "errexit",
            ("x", _) => "xtrace",
            ("a", _) => "allexport",
            ("u", _) => "nounset",
            ("C", _) => "noclobber",
            ("P", _) => "physical",
            ("n", _) => "noexec",
            ("f", _) if !matches!(name, "zsh" | "csh" | "tcsh") => "noglob",
            _ => continue,
        };
        if let Some(at) = options.iter().take(64).position(|other| other == option) {
            options.remove(at);
        }
        if flag.starts_with('-') {
            options.push(option.into());
        } else if name == "zsh" && given.value.is_some() {
            options.push(smol_str::format_smolstr!("no{option}"));
        }
    }
    options
}
