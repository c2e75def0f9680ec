//! The user's aliases and extensions.

use super::{Gh, command_words, variable};
use crate::answer::{Cause, Known, Truth};
use crate::call::{Call, Outcome};
use crate::programs::command_line::split_words;
use crate::programs::{Code, Launch, Route, Shell, Surroundings, Via, yaml};
use crate::word::Word;

struct Alias {
    /// One word, or a group and a word: `pr mine`.
    name: Word,
    /// Starts with `!` when it is shell code.
    expansion: Word,
}

/// What a word that is no built-in command stands for.
pub(super) fn launches(gh: &Gh, surroundings: &dyn Surroundings, launches: &mut Vec<Launch>) {
    let (call, typed) = (gh.call, Word::join(gh.subcommand(), " "));
    let Some((at, _)) = command_words(call.args()).nth(gh.subcommand().len() - 1) else { return };
    if at == 0
        && let Some(extension) = extension(call, call.args(), surroundings)
    {
        return launches.push(extension);
    }
    let aliases = match aliases(call, surroundings) {
        Ok(aliases) => aliases,
        Err(reason) => {
            let via = Via::new(Route::Alias, format!("gh {typed}"));
            return launches.push(Launch::new(Code::Hidden(reason), via));
        }
    };
    let path: Vec<_> = command_words(call.args()).take(gh.subcommand().len()).collect();
    let is_argument = |index: &usize| path.iter().all(|(at, _)| at != index);
    let args: Vec<_> =
        (0..call.args().len()).filter(is_argument).map(|at| call.args()[at].clone()).collect();
    for Alias { name, expansion } in aliases {
        let doubt = match name.known().map(|name| typed.equals(name)) {
            Some(Truth::No) => continue,
            Some(Truth::Yes) => None,
            Some(Truth::Unknown(reason)) => Some(reason),
            None => Some(name.reason()),
        };
        let via = Via::new(Route::Alias, format!("gh {}", name.prefix()));
        launches.push(Launch {
            doubt,
            transparent: true,
            ..Launch::new(expand(&expansion, &args), via)
        });
    }
}

fn expand(expansion: &Word, args: &[Word]) -> Code {
    if let Some(code) = expansion.strip_prefix("!") {
        let args = std::iter::once("--".into()).chain(args.iter().cloned()).collect();
        return Code::Text(code, Shell { args, ..Shell::default() });
    }
    if expansion.starts_with('!') != Truth::No {
        return Code::Hidden(expansion.reason());
    }
    // Arguments fill `$1`, `$2` and so on, and those left once no `$` remains are appended.
    const MAX_LENGTH: usize = 1 << 16;
    let (mut text, mut used) = (expansion.clone(), 0);
    while let Some(arg) = args.get(used).filter(|_| text.marked().contains('$')) {
        used += 1;
        let place = format!("${used}");
        if text.marked().len() + text.marked().matches(&place).count() * arg.marked().len()
            > MAX_LENGTH
        {
            return Code::Hidden(Cause::Limit.because("the alias expands to too much text"));
        }
        text = text.replace(&place, arg);
    }
    let words = split_words(&text).into_iter().chain(args[used..].iter().cloned());
    Code::Argv(std::iter::once("gh".into()).chain(words).collect())
}

/// The installed extension that the first of `args` names.
pub(super) fn extension(call: &Call, args: &[Word], disk: &dyn Surroundings) -> Option<Launch> {
    let (name, args) = args.split_first()?;
    let name = name.known()?;
    let data = directory(call, "XDG_DATA_HOME", ".local/share")?;
    let program = data.then(format!("/gh/extensions/gh-{name}/gh-{name}"));
    disk.entry(&program).ok()??;
    let argv = std::iter::once(program).chain(args.iter().cloned()).collect();
    Some(Launch::new(Code::Argv(argv), Via::new(Route::Wrapper, format!("gh {name}"))))
}

/// The directory in the variable `name`, or else the one `under_home`.
fn directory(call: &Call, name: &str, under_home: &str) -> Option<Word> {
    let usual = || Some(variable(call, "HOME")?.then("/").then(under_home));
    Some(call.path(&variable(call, name).or_else(usual)?))
}

/// The aliases that may be in force: those of `config.yml`, as the text has changed them.
fn aliases(call: &Call, surroundings: &dyn Surroundings) -> Known<Vec<Alias>> {
    let home = variable(call, "GH_CONFIG_DIR")
        .map(|directory| call.path(&directory))
        .or_else(|| Some(directory(call, "XDG_CONFIG_HOME", ".config")?.then("/gh")))
        .ok_or_else(|| Cause::File.because("the place of gh's configuration is not known"))?;
    let mut aliases = match surroundings.read(&home.then("/config.yml"))? {
        Some(text) => parse(text.require()?)?,
        None => vec![Alias { name: "co".into(), expansion: "pr checkout".into() }],
    };
    for earlier in call.history.calls(call.context().limits())? {
        let Some(gh) = Gh::of(earlier.call).filter(|gh| !gh.parsed.only_helps) else { continue };
        let mut forget = |name: &Word| {
            if earlier.outcome == Outcome::Succeeded && name.known().is_some() {
                aliases.retain(|alias| alias.name != *name);
            }
        };
        match gh.args().operands[..] {
            [name, text] if gh.is(&["alias", "set"]) => {
                forget(name);
                let adds_mark = gh.args().has("--shell") && !text.prefix().starts_with('!');
                let text =
                    if text.is("-") { Word::unknown("standard input") } else { text.clone() };
                let expansion = if adds_mark { Word::from("!").then(text) } else { text };
                aliases.push(Alias { name: name.clone(), expansion });
            }
            [name] if gh.is(&["alias", "delete"]) => forget(name),
            _ if gh.is(&["alias", "set"]) || gh.is(&["alias", "import"]) => {
                return Err(Cause::File.because("an earlier command changes gh's aliases"));
            }
            _ => {}
        }
    }
    Ok(aliases)
}

fn parse(text: &str) -> Known<Vec<Alias>> {
    let invalid = || Cause::File.because("gh's config.yml cannot be understood");
    let items = yaml::section(text, "aliases").ok_or_else(invalid)?;
    let alias = |[name, text]: &[String; 2]| Alias {
        name: name.as_str().into(),
        expansion: text.as_str().into(),
    };
    Ok(items.as_chunks().0.iter().map(alias).collect())
}
