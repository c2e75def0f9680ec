//! The forms of a command that put it in a class, as in `destroys.database = ["migrate reset"]`.
//!
//! A tool such as aws has thousands of subcommands, so a class is given by globs over the words
//! instead of an entry for each. `docs/programs.md` has the notation. The table keeps a program's
//! forms as one text with a line for each: `destroy:database migrate reset`. In the line of a
//! push, the arguments of `git push` stand in place of the kind, with tabs between them.

use serde::{Deserialize, Serialize};

use super::schema::Program;

/// The keys of `destroys`.
pub(crate) const DESTROY_KINDS: &[&str] =
    &["database", "resource", "repository", "system", "process"];

/// The keys of `publishes`.
pub(crate) const PUBLISH_KINDS: &[&str] =
    &["package", "image", "release", "deployment", "push", "ci"];

/// What the statements of a database client are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Language {
    Sql,
    Mongo,
    Redis,
}

/// What a program does with a secret that it is given: the keys of `on-secret`.
///
/// If a call has the forms of several, the first one here counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum SecretUse {
    /// It takes the secret as a credential, counts or hashes it, or keeps it in files.
    Keeps,
    ListsEnvironment,
    PrintsEnvFile,
    /// It turns the lines of a file into variables.
    Loads,
    /// It prints its arguments.
    Echoes,
    Stages,
    /// It puts its message into a repository.
    Commits,
    /// It prints the lines in which two files or directories differ.
    Compares,
    /// It prints the lines of its input, or some part of them.
    Prints,
    /// It prints its input, with the values of the variables that it names.
    Substitutes,
    /// It prints its input in another form.
    Encodes,
    /// It runs code in another language.
    Interprets,
    /// It sends the values of some options as content, and others as credentials.
    Posts,
    /// It sends its input and its files to another machine.
    Sends,
    /// It sends the files that the `put` commands of its script name.
    Uploads,
    /// It gives its input to a command on another machine.
    Relays,
}

impl Program {
    /// What every call does with a secret, unless it has another form of `on-secret`.
    ///
    /// It is kept apart from the forms, so that the arguments of `cat` need not be read to find it.
    pub(crate) fn usual_secret_use(&self) -> Option<SecretUse> {
        self.on_secret.iter().find(|(_, forms)| forms.contains(&String::new())).map(|it| *it.0)
    }

    /// Its forms as the table keeps them.
    pub(crate) fn form_lines(&self) -> String {
        let mut lines = String::new();
        let mut add = |label: &str, forms: &[String]| {
            for form in forms {
                let terms: Vec<_> = form.split_whitespace().collect();
                lines += &format!("{label} {}\n", terms.join(" "));
            }
        };
        self.destroys.iter().for_each(|(kind, forms)| add(&format!("destroy:{kind}"), forms));
        self.publishes.iter().for_each(|(kind, forms)| add(&format!("publish:{kind}"), forms));
        for (class, pushes) in [("push", &self.pushes), ("may-push", &self.may_push)] {
            for (form, args) in pushes {
                let args: Vec<_> = args.split_whitespace().collect();
                add(&format!("{class}:{}", args.join("\t")), std::slice::from_ref(form));
            }
        }
        add("secret:", &self.prints_secret);
        for (what, forms) in &self.on_secret {
            let forms: Vec<_> = forms.iter().filter(|form| !form.is_empty()).cloned().collect();
            add(&format!("on-secret:{}", serde_json::json!(what)), &forms);
        }
        add("finds-processes:", &self.finds_processes);
        add("except:", &self.except);
        lines
    }

    pub(crate) fn check_forms(&self) -> Result<(), String> {
        for (given, kinds) in [(&self.destroys, DESTROY_KINDS), (&self.publishes, PUBLISH_KINDS)] {
            if let Some(kind) = given.keys().find(|kind| !kinds.contains(&kind.as_str())) {
                return Err(format!("`{kind}` is not a kind; the kinds are {}", kinds.join(", ")));
            }
        }
        let has_forms = |it: &Program| {
            !it.form_lines().is_empty()
                || !it.on_secret.is_empty()
                || it.language.is_some()
                || it.tasks.is_some()
        };
        if self.name().contains(' ') && has_forms(self) || self.subcommands.iter().any(has_forms) {
            return Err(
                "forms, `language` and `tasks` belong to the program, not to a subcommand".into()
            );
        }
        Ok(())
    }
}
