//! Asks tree-sitter-bash which marks of a skeleton belong to one compound command.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::rc::Rc;

use tree_sitter::{ParseOptions, ParseState, Parser};

use super::skeleton::Skeleton;

/// For each mark of a skeleton, the next mark of the same compound command. A closer has none.
pub(super) type Links = Rc<[Option<usize>]>;

/// The grammar, with the skeletons that one text has already shown it.
#[derive(Debug, Default)]
pub(super) struct Grammar {
    seen: BTreeMap<String, Option<Links>>,
}

thread_local! {
    /// Set up on first use, so that a text without compound commands never pays for it.
    static PARSER: RefCell<Option<Parser>> = const { RefCell::new(None) };
}

impl Grammar {
    /// `None` means that the skeleton is not valid. `steps` is reduced by the work done.
    pub fn links(&mut self, skeleton: Skeleton, steps: &mut usize) -> Option<Links> {
        let marks = skeleton.marks;
        let links = self
            .seen
            .entry(skeleton.text)
            .or_insert_with_key(|text| link(&parse(text, steps)?, &marks));
        links.clone()
    }
}

fn parse(text: &str, steps: &mut usize) -> Option<tree_sitter::Tree> {
    /// A byte of skeleton takes about as long as this many steps elsewhere.
    const STEPS_PER_BYTE: usize = 3;
    *steps = steps.saturating_sub(text.len() * STEPS_PER_BYTE);
    if *steps == 0 {
        return None;
    }
    PARSER.with_borrow_mut(|parser| {
        let parser = parser.get_or_insert_with(|| {
            let mut parser = Parser::new();
            parser
                .set_language(&tree_sitter_bash::LANGUAGE.into())
                .expect("Cargo.toml asks for a tree-sitter that reads this grammar");
            parser
        });
        // Error recovery takes more than linear time, and its result is of no use here.
        let mut stop_at_error = |state: &ParseState| {
            if state.has_error() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut stop_at_error);
        parser.reset();
        let tree = parser.parse_with_options(
            &mut |at, _| text.as_bytes().get(at..).unwrap_or_default(),
            None,
            Some(options),
        );
        tree.filter(|tree| !tree.root_node().has_error())
    })
}

/// Gives each mark to the innermost compound command whose node holds it.
fn link(tree: &tree_sitter::Tree, marks: &[usize]) -> Option<Links> {
    struct Open {
        end: usize,
        last_mark: Option<usize>,
    }
    let mut links = vec![None; marks.len()];
    let mut open: Vec<Open> = Vec::new();
    let mut next_mark = 0;
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        while open.pop_if(|compound| compound.end <= node.start_byte()).is_some() {}
        match node.kind() {
            "subshell" | "compound_statement" | "if_statement" | "while_statement"
            | "for_statement" | "case_statement" => {
                open.push(Open { end: node.end_byte(), last_mark: None });
            }
            // tree-sitter-bash takes a reserved word that is out of place for a command.
            "command" if node.byte_range().len() > 1 => return None,
            _ => {}
        }
        if cursor.goto_first_child() {
            continue;
        }
        if marks.get(next_mark) == Some(&node.start_byte()) {
            if let Some(previous) = open.last_mut()?.last_mark.replace(next_mark) {
                links[previous] = Some(next_mark);
            }
            next_mark += 1;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return (next_mark == marks.len()).then(|| links.into());
            }
        }
    }
}
