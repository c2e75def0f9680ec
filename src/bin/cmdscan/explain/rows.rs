//! Drawing a tree of lines.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

pub const STRUCTURE: Style = AnsiColor::Blue.on_default();
pub const COMMAND: Style = Style::new().bold();
pub const FACT: Style = AnsiColor::Cyan.on_default();
pub const CLASS: Style = AnsiColor::Red.on_default();
pub const DOUBT: Style = AnsiColor::Yellow.on_default();
pub const ASIDE: Style = Style::new().dimmed();

/// One line, with what hangs below it. Its text is already styled and safe to print.
#[derive(Debug, Default)]
pub struct Row {
    pub text: String,
    /// Lines about this row, shown before its children.
    pub notes: Vec<String>,
    pub children: Vec<Row>,
}

pub fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn print(rows: &[Row], out: &mut impl Write) -> io::Result<()> {
    rows.iter().try_for_each(|row| print_row(row, "", "", out))
}

fn print_row(row: &Row, lead: &str, indent: &str, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}{}", paint(ASIDE, lead), row.text)?;
    for note in &row.notes {
        let bar = if row.children.is_empty() { ' ' } else { '│' };
        writeln!(out, "{}{note}", paint(ASIDE, format_args!("{indent}{bar}   ")))?;
    }
    for (at, child) in row.children.iter().enumerate() {
        let (branch, bar) =
            if at + 1 == row.children.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        print_row(child, &format!("{indent}{branch}"), &format!("{indent}{bar}"), out)?;
    }
    Ok(())
}
