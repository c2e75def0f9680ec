//! The structure of a text, with each command as it will really run under the place that runs it.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use cmdscan::syntax::{self, Connector, Kind, List, Node};
use cmdscan::{Class, Command, Mask, Route, Scan, Span, Via, Word, shortened};

use super::rows::{ASIDE, CLASS, COMMAND, DOUBT, FACT, Row, STRUCTURE, paint};
use crate::output::counted;
use crate::source::shown;

/// More of a word or of a list of files would not be read.
const MAX_TEXT_LENGTH: usize = 100;
const MAX_FILES: usize = 6;

pub fn of(scan: &Scan, source: &str) -> Vec<Row> {
    let mut commands: BTreeMap<Span, Vec<&Command>> = BTreeMap::new();
    for command in scan.commands() {
        commands.entry(command.span()).or_default().push(command);
    }
    let start = scan.context().directory().and_then(|directory| directory.to_str());
    let mut outline = Outline { source, start, commands, mask: scan.mask() };
    let mut rows = outline.all(scan.tree().list.nodes());
    // Commands in rewritten text, such as escaped backticks, have the span of the whole of it.
    while let Some((&span, _)) = outline.commands.first_key_value() {
        rows.extend(outline.run_at(span));
    }
    rows
}

struct Outline<'a> {
    source: &'a str,
    /// The directory that goes without saying.
    start: Option<&'a str>,
    mask: Mask,
    /// Those not shown yet.
    commands: BTreeMap<Span, Vec<&'a Command>>,
}

fn heading(text: impl std::fmt::Display, children: Vec<Row>) -> Row {
    Row { text: paint(STRUCTURE, text), children, ..Row::default() }
}

impl Outline<'_> {
    fn written(&self, span: Span) -> String {
        shortened(&shown(&self.source[span.range()]), MAX_TEXT_LENGTH)
    }

    fn hidden(&self, fact: impl std::fmt::Display) -> String {
        self.mask.hide(&fact.to_string()).into_owned()
    }

    fn all<'n>(&mut self, nodes: impl IntoIterator<Item = Node<'n>>) -> Vec<Row> {
        nodes.into_iter().flat_map(|node| self.rows(node)).collect()
    }

    fn list(&mut self, title: &str, list: &List) -> Row {
        heading(title, self.all(list.nodes()))
    }

    fn rows(&mut self, outer: Node) -> Vec<Row> {
        let node = outer.innermost();
        let title = match node {
            Node::Statement(statement) if statement.background => "in the background".into(),
            Node::Statement(_) => "list".into(),
            Node::Pipeline(pipeline) if pipeline.negated => "negated pipeline".into(),
            Node::Pipeline(_) => "pipeline".into(),
            Node::Substitution(_) => "substitution".into(),
            Node::Redirect(redirect) if node.code() == "heredoc" => {
                let lines = self.source[redirect.word().span.range()].lines().count();
                format!("heredoc, {}", counted(lines as u64, "line"))
            }
            _ => String::new(),
        };
        let mut rows = match node {
            Node::Command(command) => self.command(command),
            _ => self.all(node.children()),
        };
        if let Node::Substitution(substitution) = node {
            rows.extend(self.run_at(substitution.span));
        }
        if !title.is_empty() {
            rows = vec![heading(title, rows)];
        }
        if let (Node::Pipeline(syntax::Pipeline { connector: Some(connector), .. }), Some(first)) =
            (outer, rows.first_mut())
        {
            let sign = if *connector == Connector::And { "&& " } else { "|| " };
            first.text.insert_str(0, &paint(STRUCTURE, sign));
        }
        rows
    }

    fn command(&mut self, command: &syntax::Command) -> Vec<Row> {
        let (node, mut parts) = (Node::Command(command), Vec::new());
        match &command.kind {
            Kind::Simple { .. } => return self.simple(command),
            Kind::If { branches, otherwise } => {
                for branch in branches {
                    parts.push(self.list("test", &branch.condition));
                    parts.push(self.list("then", &branch.body));
                }
                parts.extend(otherwise.iter().map(|list| self.list("else", list)));
            }
            Kind::While(branch) | Kind::Until(branch) => {
                parts = vec![self.list("test", &branch.condition), self.list("do", &branch.body)];
            }
            Kind::Case { subject, arms } => {
                parts = self.rows(Node::Word(subject));
                for arm in arms {
                    let patterns =
                        Vec::from_iter(arm.patterns.iter().map(|it| self.written(it.span)));
                    let nodes = arm.patterns.iter().map(Node::Word).chain(arm.body.nodes());
                    parts.push(heading(format!("{})", patterns.join("|")), self.all(nodes)));
                }
            }
            _ => {
                let is_own = |child: &Node| !matches!(child, Node::Redirect(_));
                parts = self.all(node.children().into_iter().filter(is_own));
            }
        }
        parts.extend(self.all(command.redirects.iter().map(Node::Redirect)));
        parts.extend(self.run_at(command.span));
        let title = match &command.kind {
            Kind::Case { subject, .. } => format!("case {}", self.written(subject.span)),
            Kind::For { name, .. } => format!("{} {}", node.code(), self.written(name.span)),
            Kind::Function { name, .. } => format!("function {}", shown(name)),
            Kind::Test(_) | Kind::Arithmetic(_) => self.written(command.span),
            _ => node.code().to_owned(),
        };
        vec![heading(title, parts)]
    }

    fn simple(&mut self, command: &syntax::Command) -> Vec<Row> {
        let mut rows = self.run_at(command.span);
        if rows.is_empty() {
            let assigns = matches!(&command.kind, Kind::Simple { words, .. } if words.is_empty());
            let text = self.written(command.span) + if assigns { "" } else { "  (not run)" };
            rows.push(Row { text: paint(ASIDE, text), ..Row::default() });
        }
        rows[0].children.splice(0..0, self.all(Node::Command(command).children()));
        rows
    }

    /// The commands at `span`, each under the one that led to it. Repeats are shown once.
    fn run_at(&mut self, span: Span) -> Vec<Row> {
        let commands = self.commands.remove(&span).unwrap_or_default();
        let (mut roots, mut seen) = (Vec::new(), HashSet::new());
        // The last row at each level, with the length of its command's chain.
        let mut open: Vec<(usize, Row)> = Vec::new();
        let mut close = |open: &mut Vec<(usize, Row)>, depth: usize| {
            while let Some((_, row)) = open.pop_if(|(own, _)| *own >= depth) {
                open.last_mut().map_or(&mut roots, |(_, parent)| &mut parent.children).push(row);
            }
        };
        for command in commands {
            let depth = command.via().len();
            close(&mut open, depth);
            let row = self.run(command, open.last().map_or(0, |(depth, _)| *depth));
            if seen.insert((command.argv(), command.via(), row.text.clone(), row.notes.clone())) {
                open.push((depth, row));
            }
        }
        close(&mut open, 0);
        roots
    }

    /// `cwd`, as a relative path if it is near the start.
    fn directory(&self, cwd: &Word) -> String {
        let near = |(start, cwd): (&str, &str)| {
            let bases = [(Path::new(start), "."), (Path::new(start).parent()?, "..")];
            bases.into_iter().find_map(|(base, name)| {
                Some(Path::new(name).join(Path::new(cwd).strip_prefix(base).ok()?))
            })
        };
        let near = self.start.zip(cwd.known()).and_then(near);
        self.hidden(near.map_or(cwd.clone(), |path| path.components().as_path().into()))
    }

    /// One command, whose first `shown_steps` steps the rows above it already show.
    fn run(&self, command: &Command, shown_steps: usize) -> Row {
        let words = command.argv().iter().map(|it| shortened(&self.hidden(it), MAX_TEXT_LENGTH));
        let words = words.reduce(|all, word| all + " " + &word);
        let mut text = paint(COMMAND, words.as_deref().unwrap_or("redirection"));
        let is_shown = |via: &&Via| shown_steps == 0 && via.route() == Route::Substitution;
        let steps = command.via().into_iter().skip(shown_steps).skip_while(is_shown);
        let steps: Vec<_> = steps.map(ToString::to_string).collect();
        if !steps.is_empty() {
            text += &paint(ASIDE, format_args!("  via {}", self.hidden(steps.join(" > "))));
        }
        if command.cwd().known() != self.start {
            text += &paint(ASIDE, format_args!("  in {}", self.directory(command.cwd())));
        }
        Row { text, notes: self.notes(command), children: Vec::new() }
    }

    /// Where `command` pushes, which files it touches, and its classes.
    fn notes(&self, command: &Command) -> Vec<String> {
        let places =
            [command.push().map(|it| it.to_string()), command.gh().map(|it| it.to_string())];
        let places = places.iter().flatten().map(|it| paint(FACT, self.mask.hide_secrets(it)));
        let (mut notes, effects) = (Vec::from_iter(places), command.effects());
        notes.extend(
            effects.iter().take(MAX_FILES).map(|it| paint(FACT, self.mask.hide_in_effect(it))),
        );
        if effects.len() > MAX_FILES {
            notes.push(paint(FACT, format_args!("and {} more paths", effects.len() - MAX_FILES)));
        }
        for class in Class::ALL {
            notes.extend(command.evidence(class).iter().map(|evidence| match evidence {
                Ok(_) if class == Class::ReadOnly => paint(FACT, class),
                Err(why) if class == Class::ReadOnly => {
                    paint(ASIDE, format_args!("not proven {class}: {}", self.hidden(why)))
                }
                Ok(it) => paint(CLASS, format_args!("{class}:{}: {it}", it.kind())),
                Err(why) => paint(DOUBT, format_args!("may be {class}: {}", self.hidden(why))),
            }));
        }
        let doubt = command.doubt().map(|doubt| format!("may not run: {}", self.hidden(doubt)));
        notes.extend(doubt.map(|doubt| paint(DOUBT, doubt)));
        notes
    }
}
