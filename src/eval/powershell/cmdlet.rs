//! Running a cmdlet by its entry in `registry/cmdlets.txt`.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::paths::is_file;
use super::value::{of_words, words};
use super::{Invocation, set};
use crate::answer::Cause;
use crate::call::{Port, Value};
use crate::eval::Evaluator;
use crate::eval::loops::Round;
use crate::eval::state::{Flow, State, list};
use crate::eval::stream::{Source, Stream};
use crate::fs::paths::{is_all_found, listing, one_of_listing};
use crate::programs::{Route, Via};
use crate::registry::cmdlets::{self, Argument, Bound, Cmdlet};
use crate::scan::Role;
use crate::span::Span;
use crate::word::{Shape, Word};

/// What a `Where-Object` searches for, if its text is like `? Name -like '*x*'` or
/// `? { $_ -match 'x' -or $_.Name -eq 'y' }`.
fn search_patterns(written: &str) -> Option<Vec<Word>> {
    static SEARCH: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r#"(?i)^(?:\$_(?:\.name)?|name)\s+-(?:match|like|eq)\s+['"]?\*?([\w|^-]+)\*?['"]?$"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    let test = written.split_once([' ', '{'])?.1.trim_matches(['{', '}', ' ']);
    test.split(" -or ").map(|it| Some(SEARCH.captures(it)?[1].into())).collect()
}

impl Evaluator<'_> {
    pub(super) fn cmdlet(
        &mut self,
        name: &str,
        cmdlet: &Cmdlet,
        mut bound: Bound,
        invocation: Invocation,
        mut state: State,
    ) -> Flow {
        let span = invocation.span;
        let mut is_understood = cmdlet.parameters.is_empty()
            || bound.left.is_empty()
                && !invocation.arguments.iter().any(|it| matches!(it, Argument::Unknown));
        // Whatever else it is given, such a cmdlet can only read more, or set a variable.
        if !is_understood && (name.starts_with("Get-") || name.starts_with("Write-")) {
            bound.given.push((cmdlet.parameters[0], words(&Value::Unknown)));
            self.forget_powershell_variables(&mut state);
            is_understood = true;
        }
        for parameter in &cmdlet.parameters {
            let takes_input = parameter.has_role("input") || parameter.has_role("files");
            if takes_input && !bound.has(parameter.key) && state.stdin != Stream::Unfed {
                let objects = self.input(span, &mut state);
                if parameter.has_role("input") || !objects.is_empty() && objects.iter().all(is_file)
                {
                    bound.given.push((*parameter, objects));
                }
            }
        }
        if name == "Where-Object"
            && let Some(patterns) = search_patterns(self.written(span))
        {
            bound.add("Pattern=", patterns);
        }
        self.resolve_paths(&cmdlet.parameters, &mut bound, &mut state);
        let form = if is_understood { cmdlet.form(&bound) } else { "@gap" };
        // Even a look at a path on a server sends the user's credentials there.
        let is_remote =
            |word: &Word| [r"\\", "//", "\0"].iter().any(|start| word.marked().starts_with(start));
        let is_proven = !matches!(form, "@unproven" | "@gap")
            && (name.starts_with("Write-") || !invocation.argv.iter().any(|it| is_remote(&it.0)));
        self.record_as(
            name.into(),
            invocation,
            if is_proven { Role::Cmdlet } else { Role::Program },
            &mut state,
        );
        let mut flow = self.run_form(name, form, &bound, invocation, state);
        for (_, variables) in bound.given.iter().filter(|(it, _)| it.key.ends_with("Variable")) {
            for variable in variables {
                flow = flow.each(|state| match variable.known() {
                    Some(name) => self.assign_powershell(
                        &format!("${}", name.trim_start_matches('+').to_lowercase()),
                        Value::Unknown,
                        span,
                        state,
                    ),
                    None => self.forget_powershell_variables(state),
                });
            }
        }
        flow
    }

    /// Makes unknown every variable but those of the environment.
    fn forget_powershell_variables(&self, state: &mut State) {
        let env = state.shell.env.clone();
        self.spend(env.variables().len());
        let own = env.variables().filter(|(name, _)| name.starts_with('$'));
        own.for_each(|(name, _)| set(state, name, Value::Unknown));
    }

    /// The objects that come down the pipeline. This does not use them up.
    fn input(&mut self, span: Span, state: &mut State) -> Vec<Word> {
        let stdin = state.stdin.clone();
        words(&self.captured("input", span, state, |this, mut state| {
            // Unknown input may hold a secret. Secrets are followed through commands, so add a `cat`.
            if this.text_of(&stdin, "standard input").holes().iter().any(|hole| !hole.is_found()) {
                let call = this.call(vec!["cat".into()], Vec::new(), &mut state);
                this.record(call, span, Role::Program);
            }
            Flow::either(State { stdout: stdin, ..state })
        }))
    }

    pub(super) fn run_form(
        &mut self,
        name: &str,
        form: &str,
        bound: &Bound,
        invocation: Invocation,
        mut state: State,
    ) -> Flow {
        let (span, via) = (invocation.span, Via::new(Route::Wrapper, name));
        let values_of = |key: &str| bound.values(key).cloned().collect::<Vec<_>>();
        let (verb, key) = form.split_once(' ').unwrap_or((form, ""));
        let values = values_of(key.trim_matches(['<', '>']));
        let blocks: Vec<_> = invocation.words().filter(|word| self.is_block(word)).collect();
        if !blocks.is_empty() && !matches!(verb, "@each" | "@invoke" | "@code" | "@print") {
            // The block is a filter or a computed property, so its own output is not printed.
            let items = self.input(span, &mut state);
            let port = std::mem::replace(&mut self.streams.ports.output, Port::Nothing);
            let stdout = std::mem::replace(&mut state.stdout, Stream::Ignored);
            state = State { stdout, ..self.each_input(&blocks, items, span, state) };
            self.streams.ports.output = port;
        }
        match verb {
            "@print" => {
                let call =
                    self.call([&["echo".into()], &values[..]].concat(), Vec::new(), &mut state);
                let (text, is_lines) =
                    (listing(&values), values.iter().all(|it| !it.marked().contains('\n')));
                self.through(via, span, |this| this.record(call, span, Role::Builtin));
                state.stdout.push(|| match values.len() {
                    0 => Stream::Empty,
                    1 => Stream::text(text),
                    _ if is_lines => Stream::new(Source::Listing(text)),
                    _ => Stream::new(Source::Sequence(
                        Stream::text(listing(&values[..1])),
                        Stream::text(listing(&values[1..])),
                    )),
                });
                return Flow::either(state);
            }
            "@code" => {
                let code = match &values[..] {
                    [block] if self.is_block(block) => super::inside_braces(block),
                    lines => self.concat_fields(lines, "\n"),
                };
                let flow = self.scope(Invocation::bare(span), state, |this, state| {
                    this.run_text(&code, Via::new(Route::Shell, name), span, state)
                });
                return flow.each(|state| {
                    if code.has_open_hole() {
                        self.forget_own_variables(state)
                    }
                });
            }
            "@source" => {
                return self.script(&self.path(&values[0]), Invocation::bare(span), state);
            }
            "@each" => return self.for_each(bound, &values, blocks, span, state),
            "@invoke"
                if let [block] = &values[..]
                    && block.prefix().starts_with('{') =>
            {
                let argv: Vec<_> =
                    bound.values("ArgumentList").map(|it| (it.clone(), false)).collect();
                let arguments: Vec<_> =
                    argv.iter().map(|it| Argument::Values(vec![it.0.clone()])).collect();
                let is_sourced = bound.has("NoNewScope");
                let invocation =
                    Invocation { arguments: &arguments, argv: &argv, is_sourced, ..invocation };
                let mut flow = self.scope(invocation, state.clone(), |this, state| {
                    this.run_block(block, span, state)
                });
                // A job has a directory of its own, and may not have run yet.
                flow.join_any(name.ends_with("Job").then(|| Flow::either(state)));
                return flow;
            }
            "@gap" | "@invoke" => self.gap(
                span,
                Cause::Unlisted.because(format!("cmdscan cannot follow this use of {name}")),
            ),
            "@forget" => self.forget_powershell_variables(&mut state),
            // A comparison gives one truth value, unless it is applied to a list, which it filters.
            "@scalar"
                if !name.starts_with('-')
                    || invocation.argv.len() <= 2
                        && invocation.argv.iter().all(|it| it.0.is_single()) =>
            {
                let scalar = Word::hole(self.written(span), Shape::Name);
                state.stdout.push(|| Stream::text(scalar.then("\n")));
                return Flow::either(state);
            }
            _ if verb.is_empty() || verb.starts_with('@') => {}
            _ => return self.as_bash(form, values_of, via, span, state),
        }
        state.stdout.push_unknown();
        Flow::either(state)
    }

    /// Runs a `form`. Each `<Name>` in it becomes an array, so no value is ever parsed. A part in
    /// square brackets is there once for each value of its parameter.
    fn as_bash(
        &mut self,
        form: &str,
        values_of: impl Fn(&str) -> Vec<Word>,
        via: Via,
        span: Span,
        mut state: State,
    ) -> Flow {
        static PLACES: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\[([^\]]*?)<(\w+)>([^\]]*)\]|<(\w+)>").expect("the pattern is valid")
        });
        let mut count = 0;
        let mut array = |values: Vec<Word>| {
            count += 1;
            set(&mut state, &format!("_{count}"), list(values));
            format!("\"${{_{count}[@]}}\"")
        };
        let text = PLACES.replace_all(form, |found: &regex_lite::Captures| match found.get(4) {
            Some(key) => array(values_of(key.as_str())),
            // `[<Force> -f]`
            None if found[1].is_empty() => {
                values_of(&found[2]).first().map_or("", |_| &found[3]).into()
            }
            None => values_of(&found[2])
                .into_iter()
                .map(|it| format!("{}{}{} ", &found[1], array(vec![it]), &found[3]))
                .collect(),
        });
        let session = self.active.powershell.take();
        let flow = self.run_text(&Word::from(&*text), via, span, state);
        self.active.powershell = session;
        flow.each_shell(|shell| (1..=count).for_each(|at| shell.env.remove(&format!("_{at}"))))
    }

    /// `ForEach-Object`, with script `blocks` or the name of a member.
    fn for_each(
        &mut self,
        bound: &Bound,
        process: &[Word],
        blocks: Vec<Word>,
        span: Span,
        mut state: State,
    ) -> Flow {
        let items: Vec<_> = bound.values("InputObject").cloned().collect();
        if let ([member], []) = (process, &blocks[..])
            && let Some(member) = member.known()
        {
            let method = format!(".{}()", member.to_lowercase());
            let is_method = cmdlets::find(&method).is_some()
                || bound.has("ArgumentList")
                || matches!(&*method, ".start()" | ".create()");
            let mut operands = vec![of_words(items)];
            operands.extend(
                bound
                    .values("ArgumentList")
                    .chain(bound.values("RemainingScripts"))
                    .cloned()
                    .map(Value::Text),
            );
            let name = if is_method { &method } else { method.trim_end_matches("()") };
            // A member that the table lacks may be a method too.
            let invocation = Invocation::bare(span);
            self.record_as(name.into(), invocation, Role::Program, &mut state);
            let results = words(&self.apply(name, operands, span, &mut state));
            let mut printed = Bound::default();
            printed.add("Results=", results);
            return self.run_form(
                "ForEach-Object",
                "@print <Results>",
                &printed,
                invocation,
                state,
            );
        }
        let given = ["Process", "RemainingScripts", "Begin", "End", "Parallel"]
            .map(|key| bound.values(key).count());
        if given.iter().sum::<usize>() > blocks.len() {
            self.hidden_code(span, "ForEach-Object is given a script block that is not known");
        }
        let is_exact = process.len() == 1 && blocks.len() == 1;
        Flow::either(self.each_input(
            &blocks,
            if is_exact { items } else { Vec::new() },
            span,
            state,
        ))
    }

    /// Runs `blocks` with each of `items` as `$_`. Without items, they run any number of times, in any order.
    pub(super) fn each_input(
        &mut self,
        blocks: &[Word],
        mut items: Vec<Word>,
        span: Span,
        mut state: State,
    ) -> State {
        const MAX_UNROLLED: usize = 64;
        let (outer, stdin) =
            (state.shell.variable("$_"), std::mem::replace(&mut state.stdin, Stream::Unfed));
        if items.is_empty() || items.len() > MAX_UNROLLED {
            items = vec![Word::unknown("$_")];
        }
        for item in items {
            let value = if is_all_found(&item) {
                one_of_listing(&item)
            } else {
                item.with_open_holes(Shape::Text)
            };
            let run = |this: &mut Self, block: &Word, mut state: State| {
                this.assign_item("$_", value.clone(), &mut state);
                let run = |this: &mut Self, state| this.run_block(block, span, state);
                let mut state = this.scope(Invocation::bare(span), state, run).merged();
                state.shell_mut().restore(&"$_".into(), &outer);
                state
            };
            state = match blocks {
                [block] if item.known().is_some() => run(self, block, state),
                _ => self.repeat(state, |this, state| {
                    let mut again = state.clone();
                    blocks.iter().for_each(|block| again.join(run(this, block, state.clone())));
                    Round { again, leaves: state }
                }),
            };
        }
        State { stdin, ..state }
    }
}
