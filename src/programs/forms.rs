//! Tests a call against the forms in its program's entry, such as `compose down --volumes`.
//!
//! The options of a form may stand anywhere. Its other terms are matched in order against the
//! subcommand and the operands. Entries list few options, so a word that follows an unlisted one may
//! be its value, and is tried both ways.

use foldhash::HashSet;
use smallvec::{SmallVec, smallvec};

use super::invocation::Invocation;
use super::{entries, inline};
use crate::answer::{Known, Truth};
use crate::call::{Call, program_name};
use crate::registry::{Language, Role, SecretUse};
use crate::word::Word;

/// A call as one entry reads it.
pub(crate) struct Reading<'a>(pub(super) Invocation<'a>, pub(super) &'a Call);

/// The call as read by each entry that has forms or a language.
///
/// An interpreter stands for its script or module: `python manage.py flush` is `manage.py flush`.
pub(crate) fn readings(call: &Call) -> Vec<Reading<'_>> {
    let read = move |at: usize| {
        let name = call.argv.get(at).and_then(program_name).unwrap_or_default();
        let entries = entries(name, call.context()).filter(|entry| entry.has_forms());
        entries.map(move |entry| Reading(Invocation::read(entry, &call.argv[at + 1..]), call))
    };
    let is_script = |word: &Word| !word.prefix().starts_with('-') && !word.marked().contains('=');
    let script = call.args().iter().position(is_script).filter(|_| inline::runs_file(call));
    read(0).chain(script.into_iter().flat_map(move |at| read(at + 1))).collect()
}

/// Those of `all` the kinds of `class` whose forms the call has, or why it may have one.
/// A dry run has none.
pub(crate) fn kinds<'k>(readings: &[Reading], class: &str, all: &[&'k str]) -> Vec<Known<&'k str>> {
    let mut found = Vec::new();
    for reading in readings {
        for (kind, form) in reading.0.program.forms(class) {
            match reading.has_form(form).and(|| (!reading.is_harmless()).into()) {
                Truth::Yes => found.extend(all.iter().copied().find(|it| *it == kind).map(Ok)),
                Truth::Unknown(reason) => found.push(Err(reason)),
                Truth::No => {}
            }
        }
    }
    if found.iter().any(Result::is_ok) {
        found.retain(Result::is_ok);
    }
    found.dedup();
    found
}

/// What the entries of a call's program say about secrets.
pub(crate) struct Secrets {
    /// Whether it prints a token or another secret of its own, as `gh auth token` does.
    pub prints_own: Truth,
    /// What it does with one that it is given.
    pub given: Option<SecretUse>,
}

pub(crate) fn secrets(call: &Call) -> Secrets {
    let readings = readings(call);
    let by_form = readings.iter().find_map(|reading| {
        let mut forms = reading.0.program.forms("on-secret");
        serde_json::from_str(forms.find(|(_, form)| reading.has_form(form) == Truth::Yes)?.0).ok()
    });
    let entries = entries(call.program().unwrap_or_default(), call.context());
    let given = by_form.or_else(|| entries.filter_map(|it| it.usual_secret_use()).max());
    let own = kinds(&readings, "secret", &[""]);
    Secrets {
        prints_own: Truth::any(own.into_iter().map(|one| one.map(|_| true).into())),
        given: if given == Some(SecretUse::Sends) && readings.iter().any(Reading::is_harmless) {
            Some(SecretUse::Keeps)
        } else {
            given
        },
    }
}

/// Whether `call` searches among all processes and prints their ids, as `pgrep node` does.
pub(crate) fn finds_processes(call: &Call) -> bool {
    kinds(&readings(call), "finds-processes", &[""]).iter().any(Result::is_ok)
}

/// The paths of the operands that an entry of `call` says it reads.
pub(crate) fn read_operands(call: &Call) -> Vec<Word> {
    let entries = entries(call.program().unwrap_or_default(), call.context());
    let uses = entries.flat_map(|entry| Invocation::read(entry, call.args()).uses);
    let read = uses.filter(|one| one.is_operand && one.role == Role::Reads);
    read.filter_map(|one| Some(call.path(&one.value?))).collect()
}

/// Whether `call` may take database statements from its standard input.
pub(crate) fn has_language(call: &Call) -> bool {
    let name = call.program().unwrap_or_default();
    entries(name, call.context()).any(|entry| entry.language().is_some())
}

impl Reading<'_> {
    /// The language of the statements that it runs. A dry run has none.
    pub fn language(&self) -> Option<Language> {
        self.0.program.language().filter(|_| !self.is_harmless())
    }

    pub fn has_role(&self, role: Role) -> bool {
        self.0.has_role(role)
    }

    pub fn role_values(&self, role: Role) -> impl Iterator<Item = &Word> {
        self.0.role_values(role)
    }

    /// Only what is written out counts: `kubectl delete pod $X` is not taken for a dry run.
    pub(super) fn is_harmless(&self) -> bool {
        let call = &self.0;
        let asks_for_help = call.unlisted.last().is_some_and(|&at| {
            at + 1 == call.words.len()
                && matches!(call.words[at].marked(), "-h" | "-help" | "--help")
        });
        asks_for_help
            || call.only_helps()
            || call.has_role(Role::NoRun)
            || call.program.forms("except").any(|(_, form)| {
                // `yarn npm publish` has a dry run, though `yarn publish`, its main name, has none.
                self.has_form(form) == Truth::Yes
                    || self.has_form_with(form, &call.written) == Truth::Yes
            })
    }

    pub(super) fn has_form(&self, form: &str) -> Truth {
        self.has_form_with(form, &self.0.subcommand.iter().collect::<SmallVec<[_; 4]>>())
    }

    fn has_form_with(&self, form: &str, subcommand: &[&Word]) -> Truth {
        let is_option = |term: &&str| term.trim_start_matches('!').starts_with(['-', '<']);
        let (options, words): (SmallVec<[_; 4]>, SmallVec<[_; 4]>) =
            form.split_ascii_whitespace().partition(is_option);
        self.has_words(&words, subcommand).and(|| {
            Truth::all(options.iter().map(|term| match term.strip_prefix('!') {
                Some(term) => (self.has_option(term) != Truth::Yes).into(),
                None if *term == "<" => {
                    self.1.input.as_ref().and_then(Word::known).is_some().into()
                }
                None => self.has_option(term).or(|| self.may_hide_options()),
            }))
        })
    }

    /// Whether the subcommand and the operands start with `terms`.
    fn has_words(&self, terms: &[&str], subcommand: &[&Word]) -> Truth {
        let call = &self.0;
        let values = self.possible_values();
        let (terms, must_end) = terms.strip_suffix(&["$"]).map_or((terms, false), |it| (it, true));
        // For each number of terms, whether the words so far match exactly that many.
        let mut matched: SmallVec<[Truth; 4]> = smallvec![Truth::No; terms.len() + 1];
        let reach = |matched: &mut [Truth], count: usize, truth: Truth| {
            let optional = terms[count..].iter().take_while(|term| term.ends_with("...")).count();
            for slot in &mut matched[count..=count + optional] {
                *slot = slot.clone().or(|| truth.clone());
            }
        };
        reach(&mut matched, 0, Truth::Yes);
        for word in subcommand.iter().copied().chain(call.operands.iter().map(|word| &**word)) {
            let may_be_value = values.contains(word);
            let mut next =
                if may_be_value { matched.clone() } else { smallvec![Truth::No; matched.len()] };
            if !must_end {
                next[terms.len()] = matched[terms.len()].clone();
            }
            for (count, term) in terms.iter().enumerate() {
                let globs = term.trim_end_matches("...");
                let truth = matched[count].clone().and(|| fits(word, globs));
                if truth == Truth::Yes || !may_be_value {
                    reach(&mut next, count + usize::from(globs == *term), truth);
                }
            }
            matched = next;
            if matched.iter().all(|truth| *truth == Truth::No) {
                break;
            }
        }
        matched.swap_remove(terms.len())
    }

    /// Whether the option in a term such as `-o,--output=json|yaml` is given, listed or not.
    pub(super) fn has_option(&self, term: &str) -> Truth {
        let call = &self.0;
        let (names, globs) = term.split_once('=').map_or((term, None), |(a, b)| (a, Some(b)));
        let test = |attached: Option<&Word>, next: Option<&Word>| match globs {
            Some(globs) => attached.or(next).map_or(Truth::No, |value| fits(value, globs)),
            None => (!attached.is_some_and(|value| value.is("false") || value.is("none"))).into(),
        };
        let listed = names.split(',').map(|name| match globs {
            Some(_) => Truth::any(call.values(name).map(|value| test(Some(value), None))),
            None => call.get(name).map_or(Truth::No, |given| test(given.value.as_ref(), None)),
        });
        let unlisted = call.unlisted.iter().filter_map(|&at| {
            let pair = call.words[at].split_once('=');
            let name = pair.as_ref().map_or(&call.words[at], |(name, _)| name);
            let value = pair.as_ref().map(|(_, value)| value);
            names.split(',').any(|own| name.is(own)).then(|| test(value, call.words.get(at + 1)))
        });
        Truth::any(listed.chain(unlisted))
    }

    /// The words that follow an unlisted option.
    fn possible_values(&self) -> HashSet<&Word> {
        let call = &self.0;
        let takes_value =
            |at: &&usize| !call.lists_values() && !call.words[**at].marked().contains('=');
        call.unlisted.iter().filter(takes_value).filter_map(|at| call.words.get(at + 1)).collect()
    }

    /// `$FLAGS` may be options. `"$NAME"`, `pulls/$ID` and the `$TAG` of `-t $TAG` are taken for
    /// what they seem to be.
    fn may_hide_options(&self) -> Truth {
        let values = self.possible_values();
        let is_open =
            |word: &&Word| word.may_split() && word.prefix().is_empty() && !values.contains(word);
        let operand = self.0.operands.iter().copied().find(is_open);
        let option = self.0.open.filter(|word| word.prefix().starts_with('-'));
        operand.or(option).map_or(Truth::No, |word| Truth::Unknown(word.reason()))
    }
}

/// Whether `word`, in any case, matches globs such as `rm|delete-*`, or none of them after a `!`.
fn fits(word: &Word, globs: &str) -> Truth {
    if let Some(globs) = globs.strip_prefix('!') {
        return !fits(word, globs);
    }
    let has_capital = |text: &&str| text.bytes().any(|byte| byte.is_ascii_uppercase());
    let lower = |text: Option<&str>| text.filter(has_capital).map(str::to_ascii_lowercase);
    let (lower_word, lower_globs) = (lower(word.known()).map(Word::from), lower(Some(globs)));
    let (word, globs) =
        (lower_word.as_ref().unwrap_or(word), lower_globs.as_deref().unwrap_or(globs));
    Truth::from(globs.is_empty()).or(|| Truth::any(globs.split(['|']).map(|it| word.matches(it))))
}
