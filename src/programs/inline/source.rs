//! Where an interpreter's code comes from: its arguments, its input or a file.

use super::languages::{Family, Interpreter, Reader};
use super::sed;
use crate::call::Call;
use crate::names::is_among;
use crate::options::Given;
use crate::programs::{Code, Launch, Route, Via};
use crate::registry::Role;
use crate::word::Word;

pub(crate) enum Source {
    Text(Word),
    Stdin,
    /// A script, or without a path a module.
    File(Option<Word>),
}

/// Where the code of `call` comes from, if its program runs a general-purpose language.
pub(crate) fn source_of(call: &Call) -> Option<Source> {
    let interpreter = Interpreter::of(call.program()?)?;
    let is_general = matches!(interpreter.reader, Reader::Tokens(_) | Reader::Keywords(_));
    is_general.then(|| interpreter.source(call.args()))
}

/// Whether `call` runs a script or a module, which is a program that no table describes.
pub(crate) fn runs_file(call: &Call) -> bool {
    matches!(source_of(call), Some(Source::File(_)))
}

impl Interpreter<'_> {
    /// The code in `args` or in the standard `input`, if there is any that is worth reading.
    pub fn code(&self, args: &[Word], input: impl FnOnce() -> Option<Word>) -> Option<Word> {
        match self.reader {
            Reader::Sed => sed::script_that_may_run(args),
            Reader::Client(_) => {
                let parsed = self.options.parse(args);
                let values = parsed.with_role(Role::Inline).flat_map(|given| &given.value);
                Some(Word::join(
                    values.chain(parsed.operands.iter().copied()).chain(&input()),
                    "\n",
                ))
            }
            _ => match self.source(args) {
                Source::Text(code) => Some(code),
                Source::Stdin => input(),
                Source::File(_) => None,
            },
        }
    }

    fn source(&self, args: &[Word]) -> Source {
        let (subcommand, args) = match (self.name, args) {
            ("deno" | "bun", [first, rest @ ..]) if first.is("eval") || first.is("run") => {
                (first.known(), rest)
            }
            _ => (None, args),
        };
        let names_code = |given: &&Given| {
            [Role::Given, Role::Inline].iter().any(|role| given.definition.has_role(role.name()))
        };
        let mut parsed = self.options.stop_at_operand().parse(args);
        let mut operand = parsed.operands.first().copied();
        // What looks like a script may be the value of an option that is not listed.
        if !parsed.unlisted.is_empty() && !parsed.options.iter().any(|it| names_code(&it)) {
            parsed = self.options.parse(args);
            operand = parsed.operands.iter().copied().find(|word| word.is("-")).or(operand);
        }
        let is_stdin = |file: &Word| matches!(file.marked(), "-" | "/dev/stdin" | "/dev/fd/0");
        let texts = || parsed.with_role(Role::Inline).flat_map(|given| &given.value);
        let is_awk = self.is(Family::Awk);
        // Only the first such option counts. In `python -m tool -c x`, the `-c` is the tool's.
        match (parsed.options.iter().find(names_code), operand) {
            (Some(first), _) if !first.definition.has_role(Role::Inline.name()) => {
                if first.value.as_ref().is_some_and(is_stdin) {
                    Source::Stdin
                } else {
                    Source::File(None)
                }
            }
            _ if texts().next().is_some() => Source::Text(Word::join(texts(), "\n")),
            // What follows PHP's `--` is for the script, which then comes from standard input.
            _ if self.name == "php" && parsed.before_double_dash == Some(0) => Source::Stdin,
            (first, Some(code)) if first.is_some() || is_awk || subcommand == Some("eval") => {
                Source::Text(code.clone())
            }
            (_, Some(file)) if !is_stdin(file) => Source::File(Some(file.clone())),
            (_, None) if self.name == "bun" || is_awk => Source::File(None),
            _ => Source::Stdin,
        }
    }

    /// `python -m pip install` is `pip install`, and likewise for other modules that are also commands.
    pub fn module_as_program(&self, args: &[Word]) -> Option<Launch> {
        const MODULES: &str = "pip pipx pipenv poetry pdm hatch uv twine pytest black ruff isort mypy \
            tox poethepoet mkdocs semantic_release";
        let parsed = self.is(Family::Python).then(|| self.options.stop_at_operand().parse(args))?;
        let option = parsed.options.iter().find(|given| given.definition.is("-m"))?;
        let module = option.value.as_ref().filter(|value| is_among(value.marked(), MODULES))?;
        let code = Code::Argv([std::slice::from_ref(module), &args[option.end(args)..]].concat());
        let via = Via::new(Route::Wrapper, format!("{} -m", self.name));
        Some(Launch { transparent: true, ..Launch::new(code, via) })
    }
}
