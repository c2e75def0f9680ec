//! The many ways in which kubectl's operands name a kind of resource.

use crate::options::{Given, Spec};
use crate::programs::ParsedArguments;
use crate::registry;
use crate::word::Word;

/// Past this many pairs of a kind and a name, one unknown resource stands for the rest.
const MAX_RESOURCES: usize = 64;

/// Puts values of a made-up option in the place of the operands that name resources.
///
/// `ns a` and `namespace/a` both give each name of the kind, `a`, and each `kind/a`. So they compare
/// equal, and a pattern's glob such as `ns*` or `ns/prod-*` finds the spelling that it is about.
pub(crate) fn spell_out_resources(parsed: &mut ParsedArguments) {
    let Some(definition) = Spec::new("--resource=").find("--resource") else { return };
    let args = &mut parsed.args;
    // The value of an option that is not listed may stand before the kind.
    let is_built_in =
        |word: &&Word| word.prefix().split([',', '/']).next().and_then(names).is_some();
    let start = args.operands.iter().take(1 + args.unlisted.len()).position(is_built_in);
    let Some(start) = start.or(args.unlisted.is_empty().then_some(0)) else { return };
    // Labels and other settings follow the resources.
    let count =
        args.operands[start..].iter().take_while(|word| !word.marked().contains('=')).count();
    let words: Vec<_> = args.operands.drain(start..start + count).collect();
    let mut resources = pairs(&words);
    let mut values: Vec<_> = resources.by_ref().take(MAX_RESOURCES).flat_map(spellings).collect();
    values.extend(resources.next().map(|_| Word::unknown("one of very many resources")));
    let index = words.first().and_then(|first| parsed.words.element_offset(first)).unwrap_or(0);
    let given = |value| Given { definition, negated: false, value: Some(value), index };
    args.options.extend(values.into_iter().map(given));
}

/// The kind and the name of each resource in `pod/a ns/b`, `pod a b` or `pods,services`.
fn pairs<'a>(words: &'a [&Word]) -> impl Iterator<Item = (Word, Option<Word>)> + 'a {
    let resource = |(at, word): (usize, &&Word)| match word.split_once('/') {
        Some((kind, name)) => Some((kind, Some(name))),
        None if at > 0 => Some((words[0].clone(), Some((*word).clone()))),
        None => (words.len() == 1).then(|| ((*word).clone(), None)),
    };
    let each_kind = |(kinds, name): (Word, Option<Word>)| {
        kinds.split(',').into_iter().map(move |kind| (kind, name.clone()))
    };
    words.iter().enumerate().filter_map(resource).flat_map(each_kind)
}

fn spellings((kind, name): (Word, Option<Word>)) -> Vec<Word> {
    let kinds = match kind.known().and_then(names) {
        Some(names) => names.split(',').map(Word::from).collect(),
        None => vec![kind],
    };
    let whole =
        name.iter().flat_map(|name| kinds.iter().map(move |kind| kind.then("/").then(name)));
    whole.chain(kinds.iter().cloned()).chain(name.clone()).collect()
}

/// All the names of the built-in kind that is called `ns`, `Namespace` or `deploy.apps`.
fn names(kind: &str) -> Option<&'static str> {
    let (name, group) = kind.split_once('.').unwrap_or((kind, ""));
    let is_built_in = group.ends_with(".k8s.io")
        || matches!(
            group.rsplit('.').next(),
            Some("" | "apps" | "batch" | "policy" | "autoscaling")
        );
    Some(registry::find("kubectl")?.type_named(name).filter(|_| is_built_in)?.0)
}
