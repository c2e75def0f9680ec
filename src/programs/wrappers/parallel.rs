//! GNU `parallel`: a shell command for each combination of its inputs.

use super::{MAX_RUNS, splitting};
use crate::answer::Cause;
use crate::call::Call;
use crate::options::{Parsed, Spec};
use crate::programs::command_line::single_quoted;
use crate::programs::{Code, Launch, Route, Shell, Surroundings, Via};
use crate::text::quote;
use crate::word::{Shape, Word, WordBuilder};

/// Past this many input sources, one unknown source stands for them all.
const MAX_SOURCES: usize = 8;

/// `@many`: a run may get several items, or parts of one. `@custom`: other placeholders or separators.
const SPEC: Spec = Spec::gnu(
    "-j,-P,--jobs,--max-procs= -k,--keep-order -q,--quote -0,--null -d,--delimiter= -a,--arg-file= \
     -I=@replace -i,--replace=?@replace -n,--max-args=@many -N,--max-replace-args=@many -L=@many \
     -l,--max-lines=?@many -m@many -X@many --xargs@many -C,--col-sep,--colsep=@many --header=@many \
     --pipe,--spreadstdin@pipe --pipe-part,--pipepart@pipe --semaphore@pipe --nonall@pipe --onall \
     -S,--sshlogin=@elsewhere --slf,--sshloginfile=@elsewhere --wd,--work-dir,--workdir= --link,--xapply \
     --will-cite --no-notice --gnu --bar --eta --progress --tag --tagstring= -u,--ungroup --group \
     --lb,--line-buffer,--linebuffer -v -t,--verbose -r,--no-run-if-empty -x,--exit -E= -s,--max-chars= \
     --halt,--halt-on-error= --joblog= --results= --resume --resume-failed --retries= --timeout= \
     --delay= --load= --memfree= --nice= --env= --tmpdir= --block,--block-size= --recstart= --recend= \
     --shuf --trim= --tty --fg --bg --id= --ssh= --return= --transfer --cleanup --basefile= \
     --plus@custom --rpl=@custom --arg-sep=@custom --arg-file-sep=@custom -J,--profile=@custom \
     --dry-run,--dryrun,-h,--help,-V,--version,--citation,--wait,--number-of-cores@norun",
)
.stop_at_operand();

pub(super) fn launches(
    name: &str,
    call: &Call,
    surroundings: &dyn Surroundings,
    launches: &mut Vec<Launch>,
) {
    let parsed = SPEC.parse(call.args());
    if parsed.has_role("norun") {
        return;
    }
    let launch = |code| Launch {
        directory: parsed.value("--workdir").cloned(),
        elsewhere: parsed.has_role("elsewhere"),
        ..Launch::new(code, Via::new(Route::Wrapper, name))
    };
    let (own, words) = call.args().split_at(call.args().len() - parsed.operands.len());
    let (command, sources) =
        words.split_at(words.iter().position(is_source).unwrap_or(words.len()));
    let command = if parsed.has("--quote") {
        Word::join(&command.iter().map(single_quoted).collect::<Vec<_>>(), " ")
    } else {
        Word::join(command, " ")
    };
    let unlisted = parsed.unlisted.first().copied();
    let odd =
        unlisted.or_else(|| Some(parsed.with_role("custom").next()?.index)).map(|at| &own[at]);
    if let Some(word) = odd.or(parsed.open.filter(|&open| own.contains(open))) {
        let reason =
            Cause::Unlisted.because(format!("the option {word} of {name} is not followed"));
        launches.push(launch(Code::Hidden(reason)));
    }
    if name == "sem" || parsed.has_role("pipe") {
        let stdin = Some(Word::unknown("a part of the input"));
        return launches.push(Launch { stdin, ..launch(Code::Text(command, Shell::default())) });
    }
    let anything = Word::unknown("an input of parallel");
    let mut inputs = inputs(&parsed, sources, call, surroundings);
    let groups = parsed.with_role("many").any(|given| {
        given.definition.is("-C") || !given.value.as_ref().is_some_and(|count| count.is("1"))
    });
    if groups || inputs.len() > MAX_SOURCES {
        inputs = vec![vec![anything.with_open_holes(Shape::Words)]];
    }
    let is_linked =
        parsed.has("--link") || sources.iter().any(|word| word.is(":::+") || word.is("::::+"));
    let lengths = inputs.iter().map(Vec::len);
    let count =
        if is_linked { lengths.max().unwrap_or(0) } else { lengths.fold(1, usize::saturating_mul) };
    let mut runs: Vec<_> =
        (0..count.min(MAX_RUNS)).map(|n| combination(&inputs, n, is_linked)).collect();
    // Where only some sources are linked, other combinations run too.
    if count > MAX_RUNS || is_linked && inputs.len() > 2 {
        runs.push(vec![anything; inputs.len()]);
    }
    let placeholder = parsed.role_value("replace").and_then(Word::known).unwrap_or("{}");
    let command = command.replace(placeholder, &"{}".into());
    launches.extend(runs.iter().map(|items| {
        let affordable = |item| super::affordable(item, std::slice::from_ref(&command));
        let items: Vec<_> = items.iter().map(affordable).collect();
        let code = fill(&command, &items, parsed.has("--quote"));
        Launch { stdin: Some(Word::default()), ..launch(code) }
    }));
}

fn is_source(word: &Word) -> bool {
    matches!(word.marked(), ":::" | ":::+" | "::::" | "::::+")
}

/// The items of each input source.
fn inputs(
    parsed: &Parsed,
    sources: &[Word],
    call: &Call,
    surroundings: &dyn Surroundings,
) -> Vec<Vec<Word>> {
    let separator = match parsed.value("--delimiter") {
        Some(text) => text.known().and_then(super::separator),
        None => Some(if parsed.has("--null") { '\0' } else { '\n' }),
    };
    let read = |file: &Word| {
        let text = if file.is("-") {
            surroundings.stdin()
        } else {
            super::contents(file, call, surroundings)
        };
        separator.map_or_else(
            || vec![Word::unknown("an input of parallel")],
            |separator| splitting::items(&text.with_open_holes(Shape::Text), separator),
        )
    };
    let mut inputs: Vec<_> = parsed.values("--arg-file").map(read).collect();
    for source in sources.chunk_by(|_, next| !is_source(next)) {
        if source[0].marked().starts_with("::::") {
            inputs.extend(source[1..].iter().map(read));
        } else {
            inputs.push(source[1..].iter().map(|word| word.with_open_holes(Shape::Text)).collect());
        }
    }
    if inputs.is_empty() {
        inputs.push(read(&"-".into()));
    }
    if inputs.len() > 1 {
        inputs
            .iter_mut()
            .filter(|items| items.is_empty())
            .for_each(|items| items.push(Word::default()));
    }
    inputs
}

/// One item from each source for the run `number`.
fn combination(inputs: &[Vec<Word>], mut number: usize, is_linked: bool) -> Vec<Word> {
    let pick = |items: &Vec<Word>| {
        let item = items[number % items.len()].clone();
        number /= if is_linked { 1 } else { items.len() };
        item
    };
    let mut items: Vec<_> = inputs.iter().rev().map(pick).collect();
    items.reverse();
    items
}

/// The command with `items` at its placeholders, or at its end if it has none.
fn fill(command: &Word, items: &[Word], in_quotes: bool) -> Code {
    // With no command, or with a placeholder for a program, the items are the code.
    if command.is("") || command.is("{}") {
        return Code::Text(Word::join(items, " "), Shell::default());
    }
    let mut shell = Shell { args: vec!["sh".into()], ..Shell::default() };
    // Items are quoted, so an unknown one is an argument and not code: it goes in as a parameter.
    let mut quoted = |item: Word| match item.known() {
        Some(text) => quote(text).into_owned(),
        None => {
            let (number, marks) = (shell.args.len(), if item.may_split() { "" } else { "\"" });
            shell.args.push(item);
            format!("{marks}${{{number}}}{marks}")
        }
    };
    let (mut text, mut is_filled) = (WordBuilder::default(), false);
    for (index, piece) in command.split('{').iter().enumerate() {
        let split = piece.split_once('}').filter(|_| index > 0);
        match split.and_then(|(inside, after)| Some((select(inside.known()?, items)?, after))) {
            Some((selected, after)) => {
                let edge = if in_quotes { "'" } else { "" };
                let words: Vec<_> = selected.into_iter().map(&mut quoted).collect();
                text.push_str(&format!("{edge}{}{edge}", words.join(" ")));
                text.push(&after);
                is_filled = true;
            }
            None => {
                text.push_str(if index > 0 { "{" } else { "" });
                text.push(piece);
            }
        }
    }
    for item in items.iter().filter(|_| !is_filled) {
        text.push_str(&format!(" {}", quoted(item.clone())));
    }
    Code::Text(text.finish(), shell)
}

/// What the placeholder `{inside}` stands for, if it is one.
fn select(inside: &str, items: &[Word]) -> Option<Vec<Word>> {
    let modifier = inside.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
    let unknown = || Word::unknown(&format!("{{{inside}}}"));
    let selected = match &inside[..inside.len() - modifier.len()] {
        "" => items.to_vec(),
        number => {
            let item =
                number.parse().ok().and_then(|number: usize| items.get(number.checked_sub(1)?));
            vec![item.map_or_else(unknown, |item| item.with_open_holes(Shape::Text))]
        }
    };
    match modifier {
        "" => Some(selected),
        "#" | "%" => Some(vec![Word::hole("a job's number", Shape::Number)]),
        "." | "/" | "//" | "/." => Some(
            selected
                .iter()
                .map(|item| item.known().map_or_else(unknown, |path| part(path, modifier).into()))
                .collect(),
        ),
        _ => (modifier.starts_with('=') && modifier.ends_with('=')).then(|| vec![unknown()]),
    }
}

/// `path` without its extension (`.`), its directory (`/`), both (`/.`) or its name (`//`).
fn part<'a>(path: &'a str, modifier: &str) -> &'a str {
    let (directory, name) = path.rsplit_once('/').unwrap_or((".", path));
    let extension = name.rfind('.').map_or(0, |dot| name.len() - dot);
    match modifier {
        "." => &path[..path.len() - extension],
        "/" => name,
        "//" => directory,
        _ => &name[..name.len() - extension],
    }
}
