//! Commands that also count as another spelling of themselves, which patterns can then match.

use super::MOST_RUNS;
use crate::answer::{Cause, Truth};
use crate::call::Call;
use crate::options::Spec;
use crate::programs::tools::{self, kubectl};
use crate::programs::{Code, Launch, Route, Via};
use crate::word::Word;

pub(super) fn launches(name: &str, call: &Call, launches: &mut Vec<Launch>) {
    match name {
        "terraform" | "tofu" => launches.extend(terraform_destroy(name, call.args())),
        "kubectl" | "oc" => launches.extend(kubectl_resources(name, call).unwrap_or_default()),
        _ => {}
    }
}

/// `terraform apply -destroy` is also `terraform destroy`.
fn terraform_destroy(name: &str, args: &[Word]) -> Option<Launch> {
    const APPLY: Spec = Spec::single_dash("-destroy -var= -var-file= -target= -replace= -state=");
    let at = args.iter().position(|word| !word.prefix().starts_with('-'))?;
    let rest = args[at..].split_first().filter(|(verb, _)| verb.is("apply"))?.1;
    let doubt = match APPLY.parse(rest).truth("-destroy") {
        Truth::No => return None,
        Truth::Yes => None,
        Truth::Unknown(reason) => Some(reason),
    };
    let argv = [&[name.into()], &args[..at], &["destroy".into()], rest].concat();
    let via = Via::new(Route::Wrapper, format!("{name} apply -destroy"));
    Some(Launch { doubt, ..Launch::new(Code::Argv(argv), via) })
}

/// `kubectl delete ns/a` is also `kubectl delete ns a`, and `kubectl delete ns,pods` is each of them.
fn kubectl_resources(name: &str, call: &Call) -> Option<Vec<Launch>> {
    let spell_out = |word: &Word| {
        let (kinds, object) = word.split_once('/').unzip();
        let kinds = kinds.as_ref().unwrap_or(word).known()?;
        let is_list = kinds.chars().all(|c| c.is_ascii_alphanumeric() || ".,-".contains(c));
        let is_compound = (object.is_some() || kinds.contains(',')) && !word.marked().contains('=');
        let words = |kind: &str| [kind.into()].into_iter().chain(object.clone()).collect();
        (is_list && is_compound).then(|| kinds.split(',').map(words).collect::<Vec<Vec<Word>>>())
    };
    call.args().iter().find(|word| word.prefix().contains(['/', ',']))?;
    let reading = tools::read(name, call)?;
    let operands = kubectl::resources(&reading)?.iter();
    let compounds =
        operands.filter_map(|word| Some((call.argv.element_offset(word)?, spell_out(word)?)));
    let (places, spellings): (Vec<_>, Vec<_>) = compounds.unzip();
    let (before, after) = call.argv.split_at(*places.first()?);
    let others = (before.len()..).zip(after).filter(|(at, _)| places.binary_search(at).is_err());
    let after: Vec<_> = others.map(|(_, word)| word.clone()).collect();
    let spellings = spellings.concat();
    let mut codes: Vec<_> = spellings
        .iter()
        .take(MOST_RUNS)
        .map(|words| Code::Argv([before, words, &after].concat()))
        .collect();
    if spellings.len() > MOST_RUNS {
        codes.push(Code::Hidden(
            Cause::Limit.because(format!("{name} is given too many resources")),
        ));
    }
    Some(codes.into_iter().map(|code| Launch::new(code, Via::new(Route::Wrapper, name))).collect())
}
