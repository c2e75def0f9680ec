//! Calls that get something from the network.

use smol_str::SmolStr;

use super::inline::{self, Source};
use super::invocation::Invocation;
use crate::call::Call;
use crate::registry::{self, Handler};
use crate::word::Word;

/// Which program gets something, and from where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fetch {
    /// `None` if a runner is given the URL as its command: `uv run URL`.
    pub program: Option<SmolStr>,
    pub url: Word,
}

impl Fetch {
    /// What `call` prints or saves, if it is a downloader.
    pub fn of(call: &Call) -> Option<Fetch> {
        let name = call.program()?;
        let entry = registry::find(name)?;
        let url = match entry.handler()? {
            Handler::Curl | Handler::Wget => {
                let args = Invocation::read(entry, call.args());
                let urls = || args.values("--url").chain(args.operands.iter().copied());
                let url = urls().find(|word| word.is_url()).or_else(|| urls().next())?;
                Some(url.clone()).filter(|url| !url.prefix().starts_with("file:"))?
            }
            Handler::Gh if call.args().first()?.is("api") => {
                call.args().iter().find(|word| word.marked().contains('/'))?.clone()
            }
            _ => return None,
        };
        Some(Fetch { program: Some(name.into()), url })
    }

    /// The code that `call` names by its URL, as `deno run URL` does.
    pub fn of_code(call: &Call) -> Option<Fetch> {
        let url = call.argv.iter().find(|word| word.is_url())?.clone();
        if call.argv[0] == url {
            return Some(Fetch { program: None, url });
        }
        let name = call.program()?;
        let is_script = matches!(inline::source_of(call)?, Source::File(Some(file)) if file == url);
        (is_script && registry::find(name)?.handler() == Some(Handler::Deno))
            .then(|| Fetch { program: Some(name.into()), url })
    }
}
