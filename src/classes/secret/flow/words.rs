//! The secrets in words and in the environment.

use super::Flow;
use crate::call::{Call, Port, Value};
use crate::classes::secret::{Secret, Source, advice, variables};
use crate::names::is_among;
use crate::options::Spec;
use crate::programs::Route;
use crate::registry;
use crate::scan::Command;
use crate::span::Span;
use crate::word::{Hole, Origin, Shape, Word};

impl Flow<'_> {
    /// As [`Flow::in_words`], for arguments that `xargs` may have taken from its input.
    pub(super) fn in_arguments<'w>(
        &self,
        words: impl IntoIterator<Item = &'w Word> + Clone,
        command: &Command,
    ) -> Vec<Secret> {
        let mut secrets = self.in_words(words.clone(), &command.call);
        if words.into_iter().any(Word::has_open_hole)
            && command
                .via()
                .iter()
                .any(|via| via.route() == Route::Wrapper && via.name() == "xargs")
        {
            secrets.extend(self.on_input(&command.call));
        }
        let loaded = self.loaded.get(&Some(command.span));
        let names = command.call.args().iter().flat_map(Word::holes).filter_map(Hole::variable);
        secrets.extend(
            loaded
                .into_iter()
                .flat_map(|all| names.clone().flat_map(|it| variables::named(all, it))),
        );
        secrets
    }

    /// The secrets that `words` hold, as known text or in their holes.
    pub(super) fn in_words<'w>(
        &self,
        words: impl IntoIterator<Item = &'w Word> + Clone,
        call: &Call,
    ) -> Vec<Secret> {
        let mut secrets = self.in_holes(words.clone(), call);
        for secret in self.read_by_scan.get_or_init(|| variables::read_by_scan(call)) {
            let lines = words.clone().into_iter().flat_map(|word| word.marked().lines());
            let lines = lines.filter(|line| secret.is_in(line));
            // A word that lacks the name before the value has it from that variable.
            let advice = |line: &str| {
                secret.name().filter(|it| !line.contains(it)).map(advice::for_variable)
            };
            secrets.extend(lines.map(|it| Secret {
                line: it.into(),
                advice: advice(it),
                ..secret.clone()
            }));
        }
        secrets
    }

    /// The secrets in the substitutions and variables that the holes of `words` stand for.
    pub(super) fn in_holes<'w>(
        &self,
        words: impl IntoIterator<Item = &'w Word>,
        call: &Call,
    ) -> Vec<Secret> {
        let mut secrets = Vec::new();
        for hole in words.into_iter().flat_map(Word::holes).filter(|it| it.shape() >= Shape::Text) {
            let held = |origin: &Origin| self.held_at(&Port::Expansion(origin.clone()));
            secrets.extend(hole.origin().into_iter().flat_map(held));
            let Some(name) = hole.variable() else { continue };
            let assigned = values(name, call).flat_map(Word::holes).filter_map(Hole::origin);
            secrets.extend(assigned.flat_map(held));
            secrets.extend(
                self.loaded.get(&None).into_iter().flat_map(|it| variables::named(it, name)),
            );
            secrets.extend(variables::inherited(Some(name), call));
        }
        secrets
    }

    /// The secrets in the variable `name` or in all, as lines `NAME=value`. `span` is the command's.
    pub(super) fn in_environment(
        &self,
        name: Option<&str>,
        with_unexported: bool,
        call: &Call,
        span: Option<Span>,
    ) -> Vec<Secret> {
        let mut secrets = variables::inherited(name, call);
        for loaded in [None, span].iter().filter_map(|scope| self.loaded.get(scope)) {
            secrets.extend(
                name.map_or_else(|| loaded.clone(), |it| variables::named(loaded, it).collect()),
            );
        }
        for (own, _) in call.env.variables().filter(|(own, _)| name.is_none_or(|it| it == *own)) {
            let exported = call.env.get(own);
            let all = exported.iter().chain(values(own, call).filter(|_| with_unexported));
            // A value that the text has not changed may not have been read by the scan.
            let kept = variables::of_process(own, call).into_iter();
            secrets.extend(
                kept.filter(|it| exported.as_ref().is_some_and(|value| it.is_in(value.marked()))),
            );
            let found = self.in_words(&all.cloned().collect::<Vec<_>>(), call).into_iter();
            secrets.extend(found.map(|it| Secret { line: format!("{own}={}", it.line), ..it }));
        }
        secrets
    }

    /// What `env`, `printenv`, `set`, `export` or `declare` prints.
    pub(super) fn listed(&mut self, command: &Command) -> Vec<Secret> {
        let (call, program) =
            (&*command.call, registry::main_name(command.program().unwrap_or("")));
        let args = Spec::new("-i,--ignore-environment -u,--unset= -C= -S= -p -f -F -x -0")
            .stop_at_operand()
            .parse(call.args());
        let with_unexported = is_among(program, "set declare typeset") && !args.has("-x");
        let find = |name| self.in_environment(name, with_unexported, call, Some(command.span));
        let is_assignment = |word: &&Word| word.prefix().contains('=');
        match program {
            "ps" => find(None),
            "go" => {
                let named = |name| call.args().iter().any(|it| it.is(name) || it.has_open_hole());
                let has_names = call.args().iter().any(|it| it.prefix().starts_with("GO"));
                let names = ["GOPROXY", "GOSUMDB", "GOAUTH", "GOFLAGS"].into_iter();
                names.filter(|name| !has_names || named(name)).map(Some).flat_map(find).collect()
            }
            "set" if !call.args().is_empty() => Vec::new(),
            "env"
                if args.has("-i") || args.has("-S") || !args.operands.iter().all(is_assignment) =>
            {
                Vec::new()
            }
            "env" => {
                let is_unset = |secret: &Secret| {
                    args.values("-u")
                        .any(|name| secret.source == Source::Variable(name.marked().into()))
                };
                find(None).into_iter().filter(|secret| !is_unset(secret)).collect()
            }
            _ if args.has("-f")
                || args.has("-F")
                || call.args().iter().any(|it| it.is("--help")) =>
            {
                Vec::new()
            }
            _ if args.operands.is_empty() => find(None),
            "printenv" => {
                let found =
                    args.operands.iter().filter_map(|it| it.known()).flat_map(|it| find(Some(it)));
                found.map(|it| Secret { line: it.value.clone(), ..it }).collect()
            }
            _ if args.has("-p") => args.operands.iter().flat_map(|it| find(it.known())).collect(),
            // `export $(xargs < .env)`
            _ => {
                let secrets = self
                    .in_holes(args.operands.iter().copied().filter(|it| !is_assignment(it)), call);
                self.load(None, secrets);
                Vec::new()
            }
        }
    }
}

/// What the text may have assigned to the variable `name`.
fn values<'a>(name: &str, call: &'a Call) -> impl Iterator<Item = &'a Word> + use<'a> {
    let values = call.env.variable(name).into_iter().flat_map(|variable| variable.values.all());
    values.filter_map(|value| if let Value::Text(word) = value { Some(word) } else { None })
}
