//! PowerShell's values: nothing, one text, or a list. An object is its text, or a hole.
//!
//! A script block is its source. A hash table is the list that splatting it gives a program:
//! `@{Path = 'a'}` is `-Path:a`.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use regex_lite::{Regex, RegexBuilder};

use super::paths::is_file;
use super::{Invocation, set, shared_variable};
use crate::call::{Environment, Port, Value};
use crate::eval::Evaluator;
use crate::eval::function::Function;
use crate::eval::state::{Flow, State, list, unknown_words};
use crate::eval::stream::{Source, Stream};
use crate::fs::paths::{is_all_found, one_of_listing, parent};
use crate::programs::wrappers::split_command_line;
use crate::programs::{Route, Via};
use crate::registry::cmdlets::{self, Argument};
use crate::scan::Role;
use crate::span::Span;
use crate::syntax::{self, Operation, Part};
use crate::word::{Origin, Shape, Word};

/// Longer operands are not split, and no pattern is tried on them.
const MAX_SEARCHED_BYTES: usize = 4096;

pub(super) fn words(value: &Value) -> Vec<Word> {
    match value {
        Value::Unset => Vec::new(),
        Value::Text(word) => vec![word.clone()],
        Value::List(words) => words.to_vec(),
        Value::Inherited | Value::Unknown => vec![unknown_words("a value")],
    }
}

/// What a pipeline gives when it has put out these `words`.
pub(super) fn of_words(mut words: Vec<Word>) -> Value {
    match &words[..] {
        [only] if only.is_single() => Value::Text(words.remove(0)),
        _ => list(words),
    }
}

/// A word of a splatted value as an argument.
pub(super) fn splatted(word: &Word) -> Argument {
    let name = word.strip_prefix("-").filter(|it| it.prefix().starts_with(char::is_alphabetic));
    match name.map(|name| name.split_once(':').ok_or(name)) {
        Some(Ok((name, value))) => Argument::Named(name.marked().into(), value),
        Some(Err(name)) => Argument::Name(name.marked().into()),
        None if word.may_split() => Argument::Unknown,
        None => Argument::Values(vec![word.clone()]),
    }
}

impl Evaluator<'_> {
    pub(super) fn powershell_value(&mut self, word: &syntax::Word, state: &mut State) -> Value {
        if let [only] = word.parts() {
            return self.evaluate_part(only, state);
        }
        let mut texts = Vec::new();
        for part in word.parts() {
            let values = self.powershell_words(part, state);
            texts.push(self.concat_fields(&values, " "));
        }
        Value::Text(self.concat(&texts, ""))
    }

    pub(super) fn evaluate_text(&mut self, word: &syntax::Word, state: &mut State) -> Word {
        let value = self.powershell_value(word, state);
        self.concat_fields(&words(&value), " ")
    }

    pub(in crate::eval) fn powershell_words(
        &mut self,
        part: &Part,
        state: &mut State,
    ) -> Vec<Word> {
        words(&self.evaluate_part(part, state))
    }

    fn evaluate_part(&mut self, part: &Part, state: &mut State) -> Value {
        self.spend(1);
        let value = match part {
            _ if !self.has_steps() => Value::Unknown,
            Part::Text(text) | Part::Quoted(text) => Value::Text(self.place.origin.literal(text)),
            Part::Parameter(parameter) => self.powershell_variable(&parameter.name, state),
            Part::Array(elements) => {
                let element = |element: &syntax::Word| match self.powershell_value(element, state) {
                    Value::Text(word) => word,
                    Value::Unset => unknown_words("$null"),
                    _ => {
                        self.session().has_nested_lists = true;
                        unknown_words(self.written(element.span))
                    }
                };
                list(elements.iter().map(element).collect::<Vec<_>>())
            }
            Part::Substitution(it) => self.captured("output", it.span, state, |this, state| {
                let (via, skipped) =
                    (Via::new(Route::Substitution, "(…)"), Flow::either(state.clone()));
                let run = |this: &mut Self| {
                    this.returnable(state, |this, state| this.list(&it.body, state))
                };
                this.through(via, it.span, run).unwrap_or(skipped)
            }),
            Part::Block(body) => {
                let text = smol_str::SmolStr::from(self.written(body.span));
                let text = if text.starts_with('{') { text } else { format!("{{{text}}}").into() };
                let origin = self.place.origin.clone();
                let function = Function { body: body.clone(), origin, exported: false };
                self.spend(text.len() / 32);
                self.session().blocks.insert(text.clone(), function);
                Value::Text(text.into())
            }
            Part::Operation(it) => {
                self.deeper(it.span, |this| this.operation(it, state)).unwrap_or(Value::Unknown)
            }
            Part::Arithmetic(_) => Value::Unknown,
        };
        self.spend(if let Value::List(words) = &value { words.len() } else { 0 });
        value
    }

    fn powershell_variable(&mut self, name: &str, state: &mut State) -> Value {
        let script = self.place.origin.script().cloned();
        let value = match name {
            "$null" => Value::Unset,
            "$true" => Value::Text("True".into()),
            "$false" => Value::Text("False".into()),
            "$home" => Value::Text(self.session().home.clone()),
            "$pwd" => Value::Text(self.cwd(state)),
            "$pscommandpath" => script.map_or(Value::Unknown, Value::Text),
            "$psscriptroot" => script.map_or(Value::Unknown, |path| Value::Text(parent(&path))),
            "$lastexitcode" | "$pid" | "$?" => Value::Text(Word::hole(name, Shape::Number)),
            "$input" | "$error" => Value::Unknown,
            // In a function, a variable of its own may hide the script's.
            _ if let Some(name) = shared_variable(name) => match self.session().callers[..] {
                [] => self.powershell_variable(&name, state),
                _ => Value::Unknown,
            },
            _ => self.value(name, state),
        };
        match value {
            Value::Unknown if name == "USERPROFILE" => Value::Text(self.session().home.clone()),
            Value::Unknown if name.starts_with('$') => list([unknown_words(name)]),
            Value::Unknown => Value::Text(
                Word::unknown(&format!("$env:{name}")).with_origin(Origin::Variable(name.into())),
            ),
            value => value,
        }
    }

    /// The arguments of a command as PowerShell binds them, and as a program gets them.
    pub(super) fn arguments(
        &mut self,
        written: &[syntax::Word],
        state: &mut State,
    ) -> (Vec<Argument>, Vec<(Word, bool)>) {
        let (mut arguments, mut argv) = (Vec::new(), Vec::new());
        for word in written {
            let mut values = words(&self.powershell_value(word, state));
            match word.parts() {
                [Part::Operation(it)] if it.name == "@" => {
                    arguments.extend(values.iter().map(splatted))
                }
                [Part::Text(text)] if text == "--" => {}
                [Part::Text(text)]
                    if text.starts_with('-') && text[1..].starts_with(char::is_alphabetic) =>
                {
                    arguments.push(Argument::Name(text[1..].into()))
                }
                _ => arguments.push(Argument::Values(values.clone())),
            }
            // A program gets `a,b` as it is written.
            if let [Part::Array(elements)] = word.parts() {
                let is_spaced =
                    elements.windows(2).any(|it| it[0].span.end() + 1 < it[1].span.start());
                let last = values.pop();
                values = values.iter().map(|value| value.then(",")).chain(last).collect();
                if !is_spaced {
                    values = vec![self.concat(&values, "")];
                }
            }
            let is_quoted = matches!(word.parts().last(), Some(Part::Quoted(_)));
            argv.extend(values.into_iter().map(|value| (value, !is_quoted)));
        }
        (arguments, argv)
    }

    /// Runs `walk` for the objects that it puts out. The `label` tells apart two captures at one span.
    pub(super) fn captured(
        &mut self,
        label: &str,
        span: Span,
        state: &mut State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Value {
        let origin =
            Origin::Substitution(FixedState::default().hash_one((label, self.written(span))));
        let port =
            std::mem::replace(&mut self.streams.ports.output, Port::Expansion(origin.clone()));
        let before = std::mem::replace(&mut state.stdout, Stream::Empty);
        *state = walk(self, state.clone()).merged();
        self.streams.ports.output = port;
        let output = std::mem::replace(&mut state.stdout, before);
        let hole = Word::unknown(self.written(span)).with_origin(origin);
        let mut texts = self.texts(&output, &hole);
        let text =
            self.combinations.choose(texts.len()).map_or(hole.clone(), |at| texts.swap_remove(at));
        self.spend(text.marked().len() / 8);
        if text.is("") {
            return list([]);
        }
        let text = text.replace("\r\n", &"\n".into());
        let text = text.slice(..text.marked().strip_suffix('\n').unwrap_or(text.marked()).len());
        let mut lines = text.split('\n');
        // The stream does not tell one text of several lines from several texts, so both are tried.
        // If it may be a mix of the two, so is an unknown value.
        if lines.len() > 1 && output.listing().is_none() {
            match self.combinations.choose(2 + usize::from(has_mixed_lines(&output, false))) {
                Some(0) => {}
                Some(1) => lines = vec![text],
                _ => lines = vec![hole.clone()],
            }
        }
        let origin = hole.holes()[0].origin();
        let widened = |line: Word| match line.holes().iter().find(|it| it.origin() == origin) {
            // Unknown output may be many lines, of which only the last has the text after it.
            Some(own) => own.with_shape(Shape::Words).into(),
            None if is_all_found(&line) => one_of_listing(&line),
            None => line,
        };
        of_words(lines.into_iter().map(widened).collect())
    }

    fn operation(&mut self, operation: &Operation, state: &mut State) -> Value {
        let Operation { span, name, operands } = operation;
        let mut values = Vec::new();
        for operand in operands {
            let skipped = state.clone();
            values.push(self.powershell_value(operand, state));
            if values.len() > 1 && matches!(name.as_str(), "-and" | "-or" | "??" | ":") {
                state.join(skipped);
            }
        }
        if name == "="
            && let Some(target) = operands.first()
        {
            // A default for `-Encoding` changes nothing that is followed.
            let written = self.written(target.span).to_ascii_lowercase();
            if !(written.starts_with("$psdefault") && written.contains(":encoding")) {
                self.forget_target(target, state);
            }
            // `$key, $value = $line -split '=', 2`
            if let ([Part::Array(targets)], [_, Value::List(items)]) = (target.parts(), &values[..])
                && targets.len() == items.len()
                && items.iter().all(is_plain_item)
            {
                for (target, item) in targets.iter().zip(items.iter()) {
                    if let [Part::Parameter(it)] = target.parts() {
                        self.assign_powershell(&it.name, Value::Text(item.clone()), it.span, state);
                    }
                }
            }
        }
        self.apply(name, values, *span, state)
    }

    /// After `$i++`, `$a, $b = …` or `$table.key = …`.
    fn forget_target(&mut self, target: &syntax::Word, state: &mut State) {
        match target.parts() {
            [Part::Parameter(it)] => {
                let variable = state.shell.variable(&it.name);
                variable
                    .values
                    .all()
                    .iter()
                    .for_each(|changed| self.forget_holders(changed, it.span, state));
                self.assign_powershell(&it.name, Value::Unknown, it.span, state)
            }
            [Part::Array(all)] => all.iter().for_each(|target| self.forget_target(target, state)),
            [Part::Operation(it)] => {
                it.operands.iter().take(1).for_each(|it| self.forget_target(it, state))
            }
            _ => {}
        }
    }

    /// Forgets each variable that may hold the very list or table which has just been `changed`.
    fn forget_holders(&mut self, changed: &Value, span: Span, state: &mut State) {
        let Value::List(_) = changed else { return };
        let scopes = self.session().callers.iter().chain([&state.shell.env]);
        let variables: Vec<_> = scopes.flat_map(Environment::variables).collect();
        let holders =
            variables.iter().filter(|(_, variable)| variable.values.all().contains(changed));
        let holders: Vec<_> = holders
            .filter_map(|(name, _)| Some(format!("$script:{}", name.strip_prefix('$')?)))
            .collect();
        let count = variables.len();
        self.spend(count / 4);
        holders.iter().for_each(|name| self.assign_powershell(name, Value::Unknown, span, state));
    }

    /// The operator, cast, property or method `name`, with the `values` of its operands.
    pub(super) fn apply(
        &mut self,
        name: &str,
        mut values: Vec<Value>,
        span: Span,
        state: &mut State,
    ) -> Value {
        let all: Vec<_> = values.iter().flat_map(words).collect();
        // In a list, `$null` keeps its place.
        let item = |value: &Value| {
            if *value == Value::Unset { vec![unknown_words("$null")] } else { words(value) }
        };
        let listed = || values.iter().flat_map(item).collect::<Vec<_>>();
        let has_block = all.iter().any(|word| self.is_block(word));
        let is_short =
            all.iter().map(|word| word.marked().len()).sum::<usize>() <= MAX_SEARCHED_BYTES;
        match (name, &values[..]) {
            // Splatting a text gives its characters, unless a parameter's type has made it a list.
            ("@", [Value::Text(text)]) => match (text.known(), self.combinations.choose(2)) {
                (Some(_), Some(0)) => values.remove(0),
                (Some(text), Some(_)) => {
                    list(text.chars().map(|c| c.to_string().into()).collect::<Vec<Word>>())
                }
                _ => list([unknown_words(self.written(span))]),
            },
            ("()" | "@" | "[object]" | "[ordered]" | "[hashtable]" | "[scriptblock]", [_]) => {
                values.remove(0)
            }
            ("@()", _) => list(listed()),
            ("@{}" | "[array]" | "[string[]]" | "[object[]]", _) => list(all),
            ("[scriptblock]::create()", _) => {
                Value::Text(Word::from("{").then(self.concat_fields(&all, " ")).then("}"))
            }
            ("[void]", _) => Value::Unset,
            ("$", [_, Value::Text(name)]) => self.powershell_variable(name.marked(), state),
            (">", [Value::Unset]) => Value::Text("/dev/null".into()),
            (">", _) => list(self.matches(self.path(&self.concat_fields(&all, " ")), false, state)),
            ("--%", [Value::Text(line)]) => {
                let known = |word: Word| {
                    if word.marked().contains('%') { unknown_words(word.marked()) } else { word }
                };
                list(split_command_line(line).into_iter().map(known).collect::<Vec<_>>())
            }
            (key, _) if key.starts_with('-') && key.ends_with(':') && !has_block => {
                list(all.iter().map(|value| Word::from(key).then(value)).collect::<Vec<_>>())
            }
            ("[string]", [_]) | (".tostring()", [Value::Text(_)]) if !has_block => {
                Value::Text(self.concat_fields(&all, " "))
            }
            (".trim()", [Value::Text(text)]) if !text.has_open_hole() => {
                let (start, end) =
                    (text.marked().trim_start().len(), text.marked().trim_end().len());
                Value::Text(text.slice((text.marked().len() - start).min(end)..end))
            }
            ("-join", [left, Value::Text(between)])
                if between.known().is_some() && all.iter().all(is_one_text) =>
            {
                Value::Text(self.concat(&words(left), between.marked()))
            }
            (".fullname" | ".path" | ".providerpath" | ".source", _) if all.iter().all(is_file) => {
                values.remove(0)
            }
            ("+", [Value::Unset, _]) => values.remove(1),
            // What is wholly unknown may be `$null` or a list, and then the items stay apart.
            ("+", [Value::Text(left), Value::List(items)])
                if left.marked() == "\0" && items.len() > 1 =>
            {
                Value::Unknown
            }
            // `'3' + 'x'` is a text, but `3 + 'x'` is an error, after which a variable keeps its value.
            ("+", [Value::Text(left), _]) if is_integer(left) && !all.iter().all(is_integer) => {
                Value::Unknown
            }
            ("+", [Value::Text(left), _]) if left.is("") || !all.iter().all(may_be_number) => {
                Value::Text(left.then(self.concat_fields(&all[1..], " ")))
            }
            // What is not known may be a list, a text or a number.
            ("+", [Value::List(left), _]) if matches!(&left[..], [only] if only.may_split()) => {
                match &all[..] {
                    [left, right] if !is_integer(right) => list([self.concat([left, right], "")]),
                    _ => self.described(name, &values, span, state),
                }
            }
            ("+", [Value::List(_), _]) => list(listed()),
            ("[]", [Value::List(items), Value::Text(at)])
                if let Ok(at) = at.marked().parse::<usize>()
                    && items.iter().all(is_plain_item) =>
            {
                items.get(at).cloned().map_or(Value::Unset, Value::Text)
            }
            ("-split" | ".split()", [Value::Text(_), ..])
                if is_short && let Some(parts) = split(&all) =>
            {
                list(parts)
            }
            // .NET's patterns differ in details, so the result and `$matches` stay unknown. The
            // pattern is tried only to tell whether they hold a secret.
            ("-replace", [text, rule])
                if is_short
                    && !has_block
                    && let Some(left) = replaced(&words(text), &words(rule)) =>
            {
                self.described(name, &[of_words(left)], span, state)
            }
            ("-match" | "-notmatch", [Value::Text(text), Value::Text(pattern)])
                if is_short && let Some((text, pattern)) = text.known().zip(regex(pattern)) =>
            {
                let found = pattern.find(text).map_or("", |found| found.as_str());
                let matches = self.described(name, &[Value::Text(found.into())], span, state);
                set(state, "$matches", matches);
                Value::Text(Word::hole(self.written(span), Shape::Name))
            }
            ("-match" | "-notmatch", _) => {
                let matches = self.described(name, &values, span, state);
                set(state, "$matches", matches.clone());
                matches
            }
            _ => self.described(name, &values, span, state),
        }
    }

    /// As [`Evaluator::apply`], for what has an entry in the table of cmdlets and no code here.
    fn described(&mut self, name: &str, values: &[Value], span: Span, state: &mut State) -> Value {
        let arguments: Vec<_> = values.iter().map(|it| Argument::Values(words(it))).collect();
        let argv: Vec<_> = values.iter().flat_map(words).map(|word| (word, false)).collect();
        let invocation =
            Invocation { arguments: &arguments, argv: &argv, ..Invocation::bare(span) };
        let (cmdlet, is_method) = (cmdlets::find(name), name.ends_with(')'));
        let mut bound = cmdlet.map(|(_, it)| it.bind(&arguments)).unwrap_or_default();
        self.resolve_paths(&[], &mut bound, state);
        let form = cmdlet.map_or(if is_method { "@gap" } else { "" }, |(_, it)| it.form(&bound));
        // .NET may do more than its entry says, and a cast may call a constructor. So each counts
        // as a program, which keeps the text from being approved.
        if is_method
            || name == "="
            || name.starts_with('[') && name.ends_with(']') && name != "[]" && cmdlet.is_none()
        {
            let args = if form == "@gap" { &argv[..] } else { &[] };
            self.record_as(
                name.into(),
                Invocation { argv: args, ..invocation },
                Role::Program,
                state,
            );
        }
        if let ("@change", Some(changed)) = (form, values.first()) {
            self.forget_holders(changed, span, state);
        }
        let stdin = std::mem::replace(&mut state.stdin, Stream::Unfed);
        let result = self.captured("output", span, state, |this, state| {
            this.run_form(name, form, &bound, invocation, state)
        });
        state.stdin = stdin;
        // A property of one object, or a text that is made from it, is taken for one value.
        let is_one = matches!(form.split(' ').next(), Some("" | "@unproven" | "column"))
            && argv.iter().all(|(word, _)| word.is_single())
            && !name.contains("split")
            && name != "..";
        match &words(&result)[..] {
            [only] if is_one => Value::Text(only.with_open_holes(Shape::Text)),
            _ => result,
        }
    }
}

/// Whether a text of several lines is only a part of the output. `is_part` says so of `stream`.
fn has_mixed_lines(stream: &Stream, is_part: bool) -> bool {
    let Stream::From(source, _) = stream else { return false };
    match &**source {
        Source::Text(text) => is_part && text.marked().lines().count() > 1,
        Source::Sequence(one, other) => [one, other].iter().any(|it| has_mixed_lines(it, true)),
        Source::Either(one, other) => [one, other].iter().any(|it| has_mixed_lines(it, is_part)),
        _ => false,
    }
}

/// `text -split '='` or `text.Split('=', 2)`, at a character that is not special in a pattern.
fn split(operands: &[Word]) -> Option<Vec<Word>> {
    let [text, separator, rest @ ..] = operands else { return None };
    let count = match rest {
        [] => usize::MAX,
        [count] => count.known()?.parse().ok().filter(|&count| count > 0)?,
        _ => return None,
    };
    let separator = separator.known().filter(|it| it.len() == 1 && "=:;,/ ".contains(it))?;
    Some(text.known()?.splitn(count, separator).map(Word::from).collect())
}

/// `texts -replace pattern, replacement`, if all are known and only numbered groups are used.
fn replaced(texts: &[Word], rule: &[Word]) -> Option<Vec<Word>> {
    const MAX_MATCHES: usize = 64;
    let (pattern, to) = (regex(rule.first()?)?, rule.get(1).map_or(Some(""), Word::known)?);
    let group =
        |rest: &str| Some(format!("${{{}}}{}", rest.get(..1)?.parse::<u8>().ok()?, &rest[1..]));
    let mut pieces = to.split('$');
    let to = pieces.next()?.to_owned() + &pieces.map(group).collect::<Option<String>>()?;
    texts
        .iter()
        .map(|text| Some(Word::from(&*pattern.replacen(text.known()?, MAX_MATCHES, &to))))
        .collect()
}

fn regex(pattern: &Word) -> Option<Regex> {
    RegexBuilder::new(pattern.known()?).case_insensitive(true).size_limit(1 << 13).build().ok()
}

fn is_one_text(word: &Word) -> bool {
    word.is_single() && !is_all_found(word)
}

/// Whether `word` takes exactly one place in a list, and that list is no hash table.
fn is_plain_item(word: &Word) -> bool {
    is_one_text(word) && !matches!(splatted(word), Argument::Named(..))
}

fn is_integer(word: &Word) -> bool {
    word.marked().parse::<u32>().is_ok()
}

fn may_be_number(word: &Word) -> bool {
    word.marked().chars().all(|c| c.is_ascii_digit() || "-.\0".contains(c)) && word.marked() != "."
}
