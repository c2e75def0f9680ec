//! `terraform apply -destroy` also counts as `terraform destroy`, which patterns can then match.

use crate::answer::Truth;
use crate::options::Spec;
use crate::programs::{Code, Launch, Route, Via};
use crate::word::Word;

pub(super) fn destroy(name: &str, args: &[Word]) -> Option<Launch> {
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
