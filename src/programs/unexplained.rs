//! The words of a call that its entry does not explain. They are no proof that a file is untouched.

use super::invocation::Invocation;
use super::readings::Unsure;
use crate::options::Given;
use crate::registry::{Handler, Role, Runs, Trait};
use crate::word::Word;

impl<'a> Invocation<'a> {
    /// The arguments whose meaning the entry does not give. Any of them may name a file.
    pub fn unexplained(&self) -> Vec<&'a Word> {
        if self.entry.has(Trait::NoFiles) || self.only_helps() {
            return Vec::new();
        }
        let (words, mut found) = (self.words, self.without_role.to_vec());
        for &index in &self.unlisted {
            // Where no operand is a file, a value that is taken for one would go unnoticed.
            let takes_urls = matches!(self.handler(), Some(Handler::Curl | Handler::Wget));
            let may_be_new = takes_urls && words[index].prefix().starts_with("--");
            if !self.lists_values() || may_be_new || words[index].marked().contains('=') {
                found.push(&words[index]);
                found.extend(Unsure::value(words, index).map(|_| &words[index + 1]));
            }
        }
        for given in self.options.iter().filter(|given| self.leaves_value_open(given)) {
            let end = given.end(words);
            found.extend(&words[(given.index + 1).min(end - 1)..end]);
        }
        if let Some((start, _)) = self.unlisted_subcommand {
            found.extend(self.written.iter().filter(|word| self.index_of(word) >= start));
        }
        // A wrapper passes these on to its command, and `perl -p` reads them.
        let roles =
            [Role::Rest, Role::Split, Role::Program, Role::CodePrefix, Role::Loop, Role::Edit];
        let passes_on =
            self.entry.runs() != Runs::Nothing || roles.iter().any(|&role| self.has_role(role));
        if !passes_on || self.has_role(Role::NoRun) {
            found.extend(&self.rest);
        }
        found.sort_unstable_by_key(|word| self.index_of(word));
        found.dedup_by_key(|word| self.index_of(word));
        found
    }

    /// Whether `given` has a value that may name a file which no role tells of.
    fn leaves_value_open(&self, given: &Given) -> bool {
        let is_complete =
            self.entry.has(Trait::AllOptions) || self.handler() == Some(Handler::Find);
        given.value.as_ref().is_some_and(|value| {
            given.definition.role().is_none() && !is_complete || value.prefix().starts_with("file:")
        })
    }
}
