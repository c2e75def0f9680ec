//! The command text that `explain` and `query` are given, and showing a part of it.

use std::error::Error;
use std::io::{self, Read};

use annotate_snippets::renderer::DecorStyle;
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use cmdscan::{Context, Dialect, Finding, Gap, printable, redact};

#[derive(clap::Args)]
pub struct ShellOption {
    /// The shell that reads the text: bash, zsh or powershell [default: bash or zsh, by $SHELL]
    #[arg(long, value_name = "SHELL")]
    shell: Option<Dialect>,
}

impl ShellOption {
    pub fn apply(&self, context: &Context) -> Context {
        self.shell.into_iter().fold(context.clone(), Context::with_dialect)
    }
}

/// `argument` itself, or standard input for `-`.
pub fn read(argument: String, context: &Context) -> Result<String, Box<dyn Error>> {
    if argument != "-" {
        return Ok(argument);
    }
    // One byte past the limit is enough for the scan to refuse it.
    let mut bytes = Vec::new();
    let most = context.limits().text_bytes as u64 + 1;
    let read = io::stdin().take(most).read_to_end(&mut bytes);
    read.map_err(|error| format!("cannot read standard input: {error}"))?;
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    Ok(String::from_utf8_lossy(text).into_owned())
}

/// Someone's text, on one line of a terminal.
pub fn shown(text: &str) -> String {
    printable(&redact(text)).into_owned()
}

/// The gap's reason, the line of `source` with its span underlined, and what to do about it.
pub fn underline(gap: &Gap, source: &str) -> String {
    point_at(gap, &Finding::Unknown(gap.clone()).to_string(), Some(gap.advice()), source)
}

/// That the `outcome` is due to `gap`, and the line of `source` with its span underlined.
pub fn blame(outcome: &str, gap: &Gap, source: &str) -> String {
    point_at(gap, &format!("{outcome} because {gap}"), None, source)
}

/// `title`, the line of `source` with the gap's span underlined, and any `help`.
fn point_at(gap: &Gap, title: &str, help: Option<&str>, source: &str) -> String {
    const MAX_SHOWN_LENGTH: usize = 2000;
    let span = gap.span().range();
    let start = source[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
    let end = source[span.start..].find('\n').map_or(source.len(), |length| span.start + length);
    let line = &source[start..end];
    // Hiding credentials and escaping change the length, so the underline is placed afterwards.
    let text = shown(line);
    let place = |offset: usize| {
        let before = shown(&line[..offset.min(end) - start]);
        let shared = before.bytes().zip(text.bytes()).take_while(|(one, other)| one == other);
        text.floor_char_boundary(shared.count())
    };
    let (from, to) = (place(span.start), place(span.end));
    let first = text.floor_char_boundary(from.saturating_sub(MAX_SHOWN_LENGTH));
    let last = text.floor_char_boundary(from + MAX_SHOWN_LENGTH);
    let snippet = Snippet::source(&text[first..last])
        .line_start(1 + source[..start].matches('\n').count())
        .annotation(AnnotationKind::Primary.span(from - first..to.min(last) - first));
    let title = Level::WARNING.no_name().primary_title(title);
    let report = title.element(snippet).elements(help.map(|help| Level::HELP.message(help)));
    Renderer::styled().decor_style(DecorStyle::Ascii).render(&[report])
}
