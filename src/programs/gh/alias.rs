//! The user's aliases and extensions.

use serde_json::Value;

use super::{Gh, command_words, variable};
use crate::answer::{Cause, Known, Truth};
use crate::call::Call;
use crate::programs::command_line::split_words;
use crate::programs::document::Format;
use crate::programs::{Code, Launch, Route, Shell, Surroundings, Via};
use crate::word::Word;

/// What a word that is no built-in command stands for.
pub(super) fn launches(gh: &Gh, surroundings: &dyn Surroundings, launches: &mut Vec<Launch>) {
    let (call, typed) = (gh.call, Word::join(gh.subcommand(), " "));
    let path: Vec<_> = command_words(call.args()).take(gh.subcommand().len()).collect();
    if let [(0, _)] = path[..]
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
    let is_argument = |index: &usize| path.iter().all(|(at, _)| at != index);
    let args: Vec<_> =
        (0..call.args().len()).filter(is_argument).map(|at| call.args()[at].clone()).collect();
    for (name, expansion) in aliases.as_object().into_iter().flatten() {
        let doubt = match typed.equals(name) {
            Truth::No => continue,
            Truth::Yes => None,
            Truth::Unknown(reason) => Some(reason),
        };
        let via = Via::new(Route::Alias, format!("gh {name}"));
        let launch = Launch::new(expand(&expansion.as_str().unwrap_or("").into(), &args), via);
        launches.push(Launch { doubt, transparent: true, ..launch });
    }
}

fn expand(expansion: &Word, args: &[Word]) -> Code {
    if let Some(code) = expansion.strip_prefix("!") {
        let args = std::iter::once("--".into()).chain(args.iter().cloned()).collect();
        return Code::Text(code, Shell { args, ..Shell::default() });
    }
    if expansion.marked().contains('$') {
        return Code::not_followed("a gh alias with placeholders");
    }
    let words = split_words(expansion).into_iter().chain(args.iter().cloned());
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

/// The table of aliases in `config.yml`. Shell code starts with `!`.
fn aliases(call: &Call, surroundings: &dyn Surroundings) -> Known<Value> {
    let home = variable(call, "GH_CONFIG_DIR")
        .map(|directory| call.path(&directory))
        .or_else(|| Some(directory(call, "XDG_CONFIG_HOME", ".config")?.then("/gh")))
        .ok_or_else(|| Cause::File.because("the location of gh's configuration is not known"))?;
    let changes_aliases =
        |gh: Gh| ["set", "import", "delete"].iter().any(|it| gh.is(&["alias", it]));
    for earlier in call.history.calls(call.context().limits())? {
        if Gh::of(earlier.call).is_some_and(changes_aliases) {
            return Err(Cause::File.because("an earlier command changes gh's aliases"));
        }
    }
    let text = surroundings.read(&home.then("/config.yml"))?;
    let text = text.unwrap_or_else(|| "aliases: { co: pr checkout }".into());
    let invalid = || Cause::File.because("gh's config.yml cannot be understood");
    Ok(Format::Yaml.parse(text.require()?).ok_or_else(invalid)?["aliases"].clone())
}
