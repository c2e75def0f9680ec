//! What a tool prints, where that is known.

use super::listings;
use crate::answer::Truth;
use crate::call::Call;
use crate::fs::paths::{inside, last_segment, some_of_listing};
use crate::names::is_among;
use crate::options::Given;
use crate::programs::Surroundings;
use crate::programs::find;
use crate::programs::invocation::Invocation;
use crate::registry::{Entry, Handler, Role};
use crate::word::{HoleKind, Shape, Word, WordBuilder};

/// All that `call` prints when it succeeds, if anything is known about it.
pub(crate) fn output(program: Entry, call: &Call, surroundings: &dyn Surroundings) -> Option<Word> {
    let (name, words) = (program.program_name(), call.args());
    if let Some(directory) = own_directory(name, call) {
        return Some(directory.then("\n"));
    } else if program.handler() == Some(Handler::Find) {
        return find::output(words);
    }
    let args = Invocation::read(program, words);
    let operands = &args.operands[..];
    let flags: Vec<_> = args.unlisted.iter().map(|&index| words[index].marked()).collect();
    let is_plain = flags.is_empty() && args.options.is_empty();
    if words.iter().any(Word::may_split) && !matches!(name, "seq" | "tee")
        || flags.contains(&"--help")
    {
        return None;
    }
    let read = |file: &Word| match file.marked() {
        "-" | "/dev/stdin" => Some(surroundings.stdin()),
        _ => surroundings.read(&call.path(file)).ok()?,
    };
    let input = || match operands {
        [] => Some(surroundings.stdin()),
        [file] => read(file),
        _ => None,
    };
    let has_flag = |any: &str| matches!(flags[..], [only] if is_among(only, any));
    let line = |word: Word| Some(word.then("\n"));
    let made_up = |shape| Word::hole(&format!("$({name})"), shape);
    match (name, operands) {
        ("cat", []) if is_plain => input(),
        ("cat", files) if is_plain => {
            Some(Word::join(&files.iter().map(|file| read(file)).collect::<Option<Vec<_>>>()?, ""))
        }
        ("echo", _) if words.iter().all(is_printed_as_is) => line(Word::join(words, " ")),
        ("tee", _) => Some(surroundings.stdin()),
        ("head" | "tail", _) if flags.is_empty() && !args.has("--bytes") => {
            let input = input()?;
            let Some(text) = input.known() else { return some_of_listing(&input) };
            some_lines(name, &args, text)
        }
        ("sort" | "uniq", []) if flags.is_empty() && !args.has_role(Role::Writes) => {
            some_of_listing(&input()?)
        }
        ("grep", [_]) if flags.is_empty() && args.options.iter().all(keeps_whole_lines) => {
            some_of_listing(&surroundings.stdin())
        }
        _ if program.handler() == Some(Handler::Search) => listings::of_search(&args, &flags, call),
        _ if program.handler() == Some(Handler::Fd) => listings::of_fd(&args),
        ("ls", _) => listings::of_ls(operands, &flags, call, surroundings),
        ("rev", _) if is_plain => {
            let reverse = |line: &str| line.chars().rev().collect::<String>();
            Some(input()?.known()?.split('\n').map(reverse).collect::<Vec<_>>().join("\n").into())
        }
        ("base64", _) if flags.is_empty() && args.options.len() == 1 && args.has("--decode") => {
            let text = String::from_utf8(from_base64(input()?.known()?)?).ok();
            text.filter(|text| !text.contains('\0')).map(Word::from)
        }
        ("dirname", [path]) if is_plain => line(directory_of(path)?),
        ("basename", [path, suffix @ ..]) if is_plain && suffix.len() < 2 => {
            let name = last_segment(path);
            let suffix = suffix.first().map_or(Some(""), |suffix| suffix.known())?;
            let stem = name.marked().strip_suffix(suffix).filter(|stem| !stem.is_empty());
            let is_sure = name.known().is_some() || stem.is_some();
            line(name.slice(..stem.unwrap_or(name.marked()).len()))
                .filter(|_| is_sure && !name.is(""))
        }
        ("realpath", [path]) if flags.is_empty() || has_flag("-e -m -P") => line(real(path, call)?),
        ("readlink", [path]) if has_flag("-f -e -m") => line(real(path, call)?),
        ("mktemp", [] | [_]) => line(temporary(&args, call)),
        ("date", [format]) => line(date(format.known()?.strip_prefix('+')?)),
        ("whoami", []) => line(call.env.get("USER").unwrap_or_else(|| made_up(Shape::Name))),
        ("id", []) if has_flag("-u -g") => line(made_up(Shape::Number)),
        ("uname", []) if flags.is_empty() || has_flag("-s -m -r -n") => line(made_up(Shape::Name)),
        ("hostname", []) if flags.is_empty() || has_flag("-s -f") => line(made_up(Shape::Name)),
        ("uuidgen", []) => line(made_up(Shape::Name)),
        ("nproc", []) => line(made_up(Shape::Number)),
        ("wc", []) if args.options.len() == 1 && !args.has_role(Role::List) => {
            line(made_up(Shape::Number))
        }
        // Only digits are left, and those stay as they are.
        ("tr", [set])
            if flags == ["-d"] && matches!(set.marked(), " " | "[:space:]" | "[:blank:]") =>
        {
            Some(surroundings.stdin())
                .filter(|input| input.marked() == "\0\n" && !input.has_open_hole())
        }
        ("seq", [_, ..]) if is_plain => Some(sequence(operands).unwrap_or_else(|| {
            // Two numbers stand for any count of them.
            made_up(Shape::Number).then("\n").then(made_up(Shape::Number)).then("\n")
        })),
        _ => None,
    }
}

/// A directory of the tool's own, such as `go env GOPATH` prints. It is not the project.
fn own_directory(name: &str, call: &Call) -> Option<Word> {
    let words: Vec<_> = match name {
        "go" | "brew" | "npm" | "rustc" => call.args().iter().map(Word::marked).collect(),
        _ => return None,
    };
    let from_environment = match (name, &words[..]) {
        ("go", ["env", variable @ ("GOPATH" | "GOMODCACHE" | "GOROOT" | "GOCACHE")]) => {
            call.env.get(variable)
        }
        ("brew", ["--prefix"] | ["--prefix", _])
        | ("npm", ["root" | "prefix", "-g"])
        | ("rustc", ["--print", "sysroot"]) => None,
        _ => return None,
    };
    let unknown = || Word::hole(&format!("$({name} {})", words.join(" ")), Shape::Name);
    Some(from_environment.unwrap_or_else(|| Word::from("/").then(unknown())))
}

/// Whether `echo` takes `word` for neither an option nor an escape.
fn is_printed_as_is(word: &Word) -> bool {
    word.starts_with('-') == Truth::No && !word.marked().contains('\\')
}

/// Whether an option of grep's only chooses among the lines of its input.
fn keeps_whole_lines(option: &Given) -> bool {
    ["-v", "-i", "-E", "-F", "-P", "-w", "-x", "-m"].iter().any(|name| option.definition.is(name))
}

fn some_lines(name: &str, args: &Invocation, text: &str) -> Option<Word> {
    let count = match &args.options[..] {
        [] => "10",
        [given] if given.definition.is("-n") || given.definition.is("-NUM") => {
            given.value.as_ref()?.known()?
        }
        _ => return None,
    };
    let (lines, number) = (text.split_inclusive('\n'), count.parse::<usize>().ok()?);
    let skipped = match name {
        "head" => return Some(lines.take(number).collect::<String>().into()),
        _ if count.starts_with('+') => number.saturating_sub(1),
        _ => lines.clone().count().saturating_sub(number),
    };
    Some(lines.skip(skipped).collect::<String>().into())
}

pub(crate) fn from_base64(text: &str) -> Option<Vec<u8>> {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let digits = text.trim_end_matches(['=', '\n']).bytes().filter(|&byte| byte != b'\n');
    let (mut bytes, mut bits, mut count) = (Vec::new(), 0, 0);
    for digit in digits {
        (bits, count) = (bits << 6 & 0xfff | memchr::memchr(digit, DIGITS)?, count + 6);
        if count >= 8 {
            count -= 8;
            bytes.push((bits >> count) as u8);
        }
    }
    Some(bytes)
}

fn directory_of(path: &Word) -> Option<Word> {
    let text = path.marked().trim_end_matches('/');
    let name = text.rfind('/').map_or(0, |slash| slash + 1);
    if path.slice(name..).has_open_hole() {
        return None;
    }
    Some(match text[..name].trim_end_matches('/').len() {
        0 if path.prefix().starts_with('/') => "/".into(),
        0 => ".".into(),
        length => path.slice(..length),
    })
}

/// `path` without links, if that is known.
fn real(path: &Word, call: &Call) -> Option<Word> {
    Some(call.files().real(&call.path(path))).filter(|real| real.known().is_some())
}

/// The path that `mktemp` makes up.
pub(super) fn temporary(args: &Invocation, call: &Call) -> Word {
    let template = args.operands.first().map_or("tmp.XXXXXXXXXX".into(), |&word| word.clone());
    let end = template.marked().rfind("XXX").map_or(template.marked().len(), |at| at + 3);
    let start = template.marked()[..end].trim_end_matches('X').len();
    let unique = Word::hole_of(HoleKind::Unique, "$(mktemp)", Shape::Name);
    let suffix = args.value("--suffix").cloned().unwrap_or_default();
    let name = template.slice(..start).then(unique).then(template.slice(end..)).then(suffix);
    let chosen = args.value("-p").or(args.value("--tmpdir")).cloned();
    let usual = || call.env.get("TMPDIR").filter(|path| !path.is("")).unwrap_or("/tmp".into());
    match chosen {
        Some(directory) => inside(&directory, &name),
        None if args.operands.is_empty() || args.has("-t") || args.has("--tmpdir") => {
            inside(&usual(), &name)
        }
        None => name,
    }
}

fn date(format: &str) -> Word {
    let format = format.replace("%F", "%Y-%m-%d").replace("%T", "%H:%M:%S");
    let mut text = WordBuilder::default();
    let mut parts = format.split('%');
    text.push_str(parts.next().unwrap_or(""));
    for part in parts {
        match part.strip_prefix(|c| "YymdHMSsNjuUVwWCGgI".contains(c)) {
            Some(rest) => {
                text.push(&Word::hole_of(HoleKind::Padded, "$(date)", Shape::Number).then(rest))
            }
            None => text.push(&Word::unknown("$(date)")),
        }
    }
    text.finish()
}

/// The output of `seq` for a short, rising run of whole numbers.
fn sequence(operands: &[&Word]) -> Option<Word> {
    const MAX_LENGTH: u32 = 20;
    let numbers: Option<Vec<u32>> =
        operands.iter().map(|word| word.known()?.parse().ok()).collect();
    let (first, step, last) = match numbers?[..] {
        [last] => (1, 1, last),
        [first, last] => (first, 1, last),
        [first, step, last] if step > 0 => (first, step, last),
        _ => return None,
    };
    let lines = (first..=last).step_by(step as usize).map(|number| format!("{number}\n"));
    (last.saturating_sub(first) / step < MAX_LENGTH).then(|| lines.collect::<String>().into())
}
