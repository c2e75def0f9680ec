//! Scripts and tasks that are merely out of sight.
//!
//! `docker exec api ./test.sh` and `git pull && make` run code that cannot be read from here, just
//! as `eval "$X"` does. But it is the project's own code, and no more suspect than `cargo test`.
//! Such a gap has [`Cause::OutOfSight`], which a policy lets pass by default. A file that the text
//! itself writes or downloads never counts as out of sight.

use super::Evaluator;
use super::disk::Inputs;
use super::stream::Stream;
use crate::answer::{Cause, Reason};
use crate::call::Call;
use crate::fs::effect::{Access, Effect, Makes};
use crate::fs::{Writer, paths};
use crate::names::is_among;
use crate::programs::{self, Code, Launch, Route};
use crate::scan::Command;
use crate::word::Word;

impl Evaluator<'_> {
    /// What the listed program of `call` runs. If a checkout may replace its task files first,
    /// that is a gap, and what the present files run is added in doubt.
    pub(super) fn listed_launches(&self, call: &Call, stdin: &Stream) -> Vec<Launch> {
        let mut launches = programs::launches(call, &self.inputs(call, stdin));
        let unseen = launches.iter().find_map(|launch| match &launch.code {
            Code::Hidden(reason) if reason.cause() == Cause::OutOfSight => Some(reason.clone()),
            _ => None,
        });
        if let Some(reason) = unseen {
            let inputs = Inputs { before_checkouts: true, ..self.inputs(call, stdin) };
            let mut present = programs::launches(call, &inputs);
            present.retain(|launch| !launches.contains(launch));
            launches.extend(present.into_iter().map(|launch| in_doubt(launch, &reason)));
        }
        for launch in launches.iter_mut().filter(|launch| launch.via.route() == Route::Task) {
            if let Code::Hidden(reason) = &mut launch.code {
                let is_its =
                    |name: &str| is_task_file(name) || programs::keeps_tasks_in(call, name);
                *reason = self.why_unread(reason.clone(), &is_its);
            }
        }
        launches
    }

    /// The reason to report for the script at `path`, which cannot be read for `reason`.
    pub(super) fn why_script_is_unread(&self, reason: Reason, path: &Word) -> Reason {
        match path.file_name() {
            Some(name) => self.why_unread(reason, &|other| other == name),
            // In `ssh host 'sh "$X"'`, it is not even known which script is run.
            None if reason.cause() == Cause::OutOfSight => path.reason(),
            None => reason,
        }
    }

    /// Where a file's place is not known, any file of its name that the text makes may be it.
    fn why_unread(&self, reason: Reason, is_its_name: &dyn Fn(&str) -> bool) -> Reason {
        if !matches!(reason.cause(), Cause::OutOfSight | Cause::Directory) {
            return reason;
        }
        self.spend(self.commands.len() / 8);
        if self.has_steps() && !self.commands.iter().any(|it| may_make(it, is_its_name)) {
            reason.with_cause(Cause::OutOfSight)
        } else {
            reason.with_cause(Cause::File)
        }
    }
}

/// `launch`, which is what runs unless its file is replaced for `reason`.
pub(super) fn in_doubt(mut launch: Launch, reason: &Reason) -> Launch {
    launch.doubt.get_or_insert_with(|| reason.clone());
    launch
}

/// Whether `command` may compute, unpack or download a file with such a name, in any directory.
fn may_make(command: &Command, is_its_name: &dyn Fn(&str) -> bool) -> bool {
    let writes = |effect: &Effect| {
        let is_copy = effect.origin.is_some();
        effect.access == Access::Write
            && !matches!(effect.makes, Makes::Directory | Makes::SameContents)
            && (effect.recursive && !is_copy
                || effect.path.file_name().map_or(!is_copy, is_its_name))
    };
    // A program that no entry describes may download what it is given the address of.
    let is_its_url =
        |word: &Word| word.is_url() && paths::last_segment(word).known().is_some_and(is_its_name);
    let is_by_text = command.call.writer() == Writer::Text;
    let redirected = || command.call.redirections.iter().flat_map(Effect::of_redirection);
    redirected().any(|effect| writes(&effect))
        || is_by_text
            && (command.effects().iter().any(writes) || command.argv().iter().any(is_its_url))
}

fn is_task_file(name: &str) -> bool {
    const NAMES: &str = "makefile gnumakefile package.json justfile .justfile";
    is_among(&name.to_ascii_lowercase(), NAMES)
        || [".mk", ".just"].iter().any(|end| name.ends_with(end))
}
