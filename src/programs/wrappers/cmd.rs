//! Writes the line of `cmd /c` as PowerShell, in which its built-ins are the cmdlets `cmd\NAME`.

use crate::call::Call;
use crate::names::is_among;
use crate::registry::cmdlets;
use crate::word::Word;

/// What `cmd` runs when it is given `args`. Git Bash's users write `//c`.
pub(super) fn as_powershell(call: &Call, args: &[Word]) -> Option<Word> {
    let line = args.iter().enumerate().find_map(|(at, word)| {
        let option = word.strip_prefix("//").or_else(|| word.strip_prefix("/"));
        let first = match option {
            Some(option) if option.prefix().starts_with(['c', 'C', 'k', 'K', 'r', 'R']) => {
                option.slice(1..)
            }
            None if word.known().is_none() => word.clone(),
            _ => return None,
        };
        let first = Some(first).filter(|first| !first.is(""));
        Some([first.as_slice(), &args[at + 1..]].concat())
    })?;
    // The caller quotes each argument that has a blank, and cmd drops the quotes around a whole line.
    let quoted = |word: &Word| match word.marked().contains(' ') && line.len() > 1 {
        true => Word::from("\"").then(word).then("\""),
        false => word.clone(),
    };
    let line = Word::join(&line.iter().map(quoted).collect::<Vec<_>>(), " ");
    let mut text = with_variables(line.marked(), call);
    // After `/v:on`, `!NAME!` is replaced when its command runs.
    if args.iter().any(|word| word.marked().to_ascii_lowercase().ends_with("/v:on")) {
        text = text.replace('!', &VARIABLE.to_string());
    }
    if let Some((inner, after)) = text.strip_prefix('"').and_then(|rest| rest.rsplit_once('"')) {
        let is_program =
            [".exe", ".cmd", ".bat"].iter().any(|it| inner.to_lowercase().ends_with(it));
        if inner.contains('"') || !is_program {
            text = [inner, after].concat();
        }
    }
    Some(translate(&text).into())
}

/// Marks the name of a variable whose value is not known.
const VARIABLE: char = '\u{1}';

/// `line` with each `%NAME%` replaced, which cmd does before it reads anything else.
fn with_variables(line: &str, call: &Call) -> String {
    let (mut pieces, mut text) = (line.split('%').peekable(), String::new());
    text.extend(pieces.next());
    while let Some(name) = pieces.next() {
        let Some(after) = pieces.next_if(|_| !name.is_empty() && !name.contains(' ')) else {
            text.extend(["%", name]);
            continue;
        };
        let name = name.to_uppercase();
        let value = if name == "CD" { Some(call.cwd.clone()) } else { call.env.get(&name) };
        match value.filter(|value| value.known().is_some()) {
            Some(value) => text.push_str(value.marked()),
            None => text.extend([VARIABLE].into_iter().chain(name.chars()).chain([VARIABLE])),
        }
        text.push_str(after);
    }
    text
}

fn translate(line: &str) -> String {
    let (mut chars, mut code) = (line.chars().peekable(), String::new());
    let (mut words, mut word, mut is_quoted, mut groups) = (Vec::new(), None::<String>, false, 0);
    while let Some(c) = chars.next() {
        let takes_group = |name: &String| is_among(&name.to_lowercase(), "if else");
        let opens = c == '(' && word.is_none() && words.first().is_none_or(takes_group);
        let operator = match c {
            '"' => {
                is_quoted ^= true;
                word.get_or_insert_default();
                continue;
            }
            _ if is_quoted => None,
            '^' => {
                word.get_or_insert_default().extend(chars.next());
                continue;
            }
            ' ' | '\t' => Some(""),
            '>' | '<' => {
                let stream = word.take_if(|it| it == "1" || it == "2").unwrap_or_default();
                let more: String = std::iter::from_fn(|| chars.next_if(|c| *c == '>')).collect();
                words.extend(word.take());
                match chars.next_if_eq(&'&') {
                    Some(_) => drop(chars.next()),
                    None => words.push(format!("{VARIABLE}{stream}{c}{more}")),
                }
                continue;
            }
            '&' | '|' if chars.next_if_eq(&c).is_some() => {
                Some(if c == '&' { " && " } else { " || " })
            }
            '|' => Some(" | "),
            '&' | '\n' => Some("; "),
            '(' if opens => Some(" . { "),
            ')' if groups > 0 => Some(" } "),
            _ => None,
        };
        let Some(operator) = operator else {
            word.get_or_insert_default().push(c);
            continue;
        };
        words.extend(word.take());
        groups += i32::from(opens) - i32::from(c == ')');
        if !operator.is_empty() {
            code += &command(&std::mem::take(&mut words));
            code += operator;
        }
    }
    words.extend(word);
    code + &command(&words)
}

/// One command. What `if` and `else` guard follows `||`, and so may or may not run.
fn command(words: &[String]) -> String {
    const MAY_FAIL: &str = r"; cmd\ver || ";
    let Some((first, rest)) = words.split_first() else { return String::new() };
    let first = first.trim_start_matches('@');
    let lower = first.to_lowercase();
    // `rd/s/q` and `echo.`
    let (name, attached) = lower.split_at(lower.find(['/', '.', '\\']).unwrap_or(lower.len()));
    let is_any = |word: &String, all: &[&str]| all.iter().any(|it| word.eq_ignore_ascii_case(it));
    let skip = |all: &[&str]| rest.iter().take_while(|it| is_any(it, all)).count();
    let args: String = match name {
        _ if words.len() > 256 => return r"cmd\goto".into(),
        "if" => {
            let rest = &rest[skip(&["/i", "not"])..];
            let length = match rest.first() {
                Some(test) if is_any(test, &["exist", "defined", "errorlevel"]) => 2,
                Some(test) if test.contains("==") => 1,
                _ => 3,
            };
            return MAY_FAIL.to_string() + &command(rest.get(length..).unwrap_or_default());
        }
        "else" => return MAY_FAIL.to_string() + &command(rest),
        "call" => return command(rest),
        "start" => {
            let options = rest.iter().take_while(|it| it.is_empty() || it.starts_with('/'));
            return command(&rest[options.count()..]);
        }
        "set" if let Some((name, value)) = rest.join(" ").split_once('=') => {
            let name = name.to_uppercase().replace(|c: char| !c.is_alphanumeric(), "_");
            return format!("$(${{env:{name}}} = {})", string(value));
        }
        _ if cmdlets::find(&format!(r"cmd\{name}")).is_none()
            || attached.starts_with('.') && name != "echo" && name != "cd" =>
        {
            let args: String = rest.iter().map(|it| argument(it)).collect();
            return format!("& {} {args}", string(first));
        }
        "echo" => rest.iter().map(|it| argument(it)).collect(),
        _ => {
            let attached =
                (!attached.is_empty()).then(|| first.get(name.len()..).unwrap_or("").to_string());
            let is_switch = |it: &str| {
                it.trim_start_matches('-').split(':').next().is_some_and(|it| it.len() < 2)
            };
            let each = |word: &String| match word.strip_prefix('/') {
                Some(all) if !all.is_empty() && all.split('/').all(is_switch) => {
                    let letters =
                        all.split('/').filter_map(|it| it.chars().find(char::is_ascii_alphabetic));
                    letters.map(|letter| format!("-{letter} ")).collect()
                }
                _ if word.contains([',', ';']) && is_among(name, "rd rmdir del erase") => {
                    word.split([',', ';']).chain([word.as_str()]).map(argument).collect()
                }
                _ => argument(word),
            };
            attached.iter().chain(rest).map(each).collect()
        }
    };
    format!(r"cmd\{name} {args}")
}

fn argument(word: &str) -> String {
    match word.strip_prefix(VARIABLE).filter(|rest| !rest.contains(VARIABLE)) {
        // PowerShell has no `<`, so the file becomes an argument.
        Some("<") => String::new(),
        Some(redirection) => format!("{redirection} "),
        None if word.eq_ignore_ascii_case("nul") => "$null ".into(),
        None => string(word) + " ",
    }
}

fn string(word: &str) -> String {
    let escaped = |c: char| if "$`\"“”„{}".contains(c) { format!("`{c}") } else { c.into() };
    let piece = |(at, piece): (usize, &str)| {
        let text: String = piece.chars().map(escaped).collect();
        if at % 2 == 0 { text } else { format!("${{env:{text}}}") }
    };
    format!("\"{}\"", word.split(VARIABLE).enumerate().map(piece).collect::<String>())
}
