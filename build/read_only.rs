//! Checks the lists in `registry/read-only/` and compiles them for `src/registry/read_only.rs`.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;

use serde::Deserialize;

use crate::options::{Spec, Takes};
use crate::read_only_vocabulary::{Check, Property, Role, operands};
use crate::schema::one_or_more;
use crate::table::{Text, hash};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct File {
    /// Sets of options that several forms share, by name.
    options: BTreeMap<String, String>,
    harmless_variables: Vec<String>,
    special_variables: Vec<String>,
    program: Vec<Form>,
}

/// `docs/read-only.md` explains the keys.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Form {
    #[serde(deserialize_with = "one_or_more")]
    name: Vec<String>,
    options: String,
    extends: Vec<String>,
    values: BTreeMap<String, String>,
    needs: String,
    operands: Option<String>,
    unless_files: Vec<String>,
    traits: Vec<Property>,
    check: Option<Check>,
    subcommand: Vec<Form>,
    yes: Vec<String>,
    not: Vec<String>,
}

#[derive(Default)]
struct Output {
    text: String,
    stored: BTreeMap<String, Text>,
    /// The source of each record. The subcommands of one form are next to each other.
    records: Vec<String>,
}

pub fn source() -> Result<String, Box<dyn Error>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir("registry/read-only")? {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.sort();
    let (mut output, mut index) = (Output::default(), Vec::new());
    let (mut harmless, mut special) = (Vec::new(), Vec::new());
    for path in paths {
        let fail = |problem: String| format!("{}: {problem}", path.display());
        let file: File =
            toml::from_str(&fs::read_to_string(&path)?).map_err(|it| fail(it.to_string()))?;
        let first = output.add(&file.program, &Form::default(), &file).map_err(fail)?;
        for (at, program) in (first..).zip(&file.program) {
            if program.yes.is_empty() || program.not.is_empty() {
                return Err(fail(format!("{:?} needs `yes` and `not`", program.name)).into());
            }
            index.extend(program.name.iter().map(|name| (hash(&[name]), at)));
        }
        harmless.extend(file.harmless_variables);
        special.extend(file.special_variables);
    }
    index.sort_unstable();
    let prefixes: Vec<_> = special.iter().filter_map(|name| name.strip_suffix('*')).collect();
    Ok(format!(
        "static TEXT: &str = {:?};\nstatic RECORDS: &[Record] = &[{}];\n\
         static INDEX: &[(u64, usize)] = &{index:?};\n\
         const HARMLESS_VARIABLES: &str = {:?};\nconst SPECIAL_VARIABLES: &str = {:?};\n\
         const SPECIAL_PREFIXES: &str = {:?};\n",
        output.text,
        output.records.join(",\n"),
        harmless.join(" "),
        special.join(" "),
        prefixes.join(" "),
    ))
}

impl Output {
    fn store(&mut self, text: &str) -> Text {
        *self.stored.entry(text.to_owned()).or_insert_with(|| {
            self.text.push_str(text);
            Text((self.text.len() - text.len()) as u32, self.text.len() as u32)
        })
    }

    /// Adds `forms`, which get the options and values of `inherited`, and gives the first's place.
    fn add(&mut self, forms: &[Form], inherited: &Form, file: &File) -> Result<usize, String> {
        let first = self.records.len();
        self.records.resize(first + forms.len(), String::new());
        for (at, form) in (first..).zip(forms) {
            let record = self.record(form, inherited, file);
            self.records[at] = record.map_err(|problem| format!("{:?}: {problem}", form.name))?;
        }
        Ok(first)
    }

    fn record(&mut self, form: &Form, inherited: &Form, file: &File) -> Result<String, String> {
        let mut options = form.options.clone();
        for name in &form.extends {
            let set = file.options.get(name).ok_or(format!("`{name}` is no set of options"))?;
            options = format!("{options} {set}");
        }
        let options = [&options, &inherited.options].map(|text| text.split_ascii_whitespace());
        let options = options.into_iter().flatten().collect::<Vec<_>>().join(" ");
        let mut values = inherited.values.clone();
        values.extend(form.values.clone());
        form.check(Spec::new(&options))?;

        let lines: Vec<_> = values.iter().map(|(name, globs)| format!("{name} {globs}")).collect();
        let texts = [
            ("names", &form.name.join("\n")),
            ("options", &options),
            ("values", &lines.join("\n")),
            ("needs", &form.needs),
            ("operands", &form.operands.clone().unwrap_or_default()),
            ("unless_files", &form.unless_files.join("\n")),
        ];
        let texts = texts.map(|(key, text)| format!("{key}: {:?}", self.store(text))).join(", ");
        let mut passed_on = Form::default();
        if form.traits.contains(&Property::GlobalOptions) || !inherited.options.is_empty() {
            (passed_on.options, passed_on.values) = (options, values);
        }
        let first = self.add(&form.subcommand, &passed_on, file)?;
        Ok(format!(
            "Record {{ {texts}, subcommands: ({first}, {}), is_complete: {}, traits: {}, check: {} }}",
            first + form.subcommand.len(),
            form.subcommand.is_empty() || form.operands.is_some(),
            form.traits.iter().fold(0, |bits, one| bits | one.bit()),
            form.check.map_or("None".into(), |check| format!("Some(Check::{check:?})")),
        ))
    }
}

impl Form {
    fn check(&self, spec: Spec) -> Result<(), String> {
        let are_roles =
            |roles: &str| roles.split_terminator('+').all(|it| Role::named(it).is_some());
        for option in spec.definitions() {
            let is_named =
                option.names().all(|name| name.len() > 1 && name.starts_with(['-', '+']));
            if !is_named || !are_roles(option.role().unwrap_or("")) {
                return Err(format!("`{}` has a wrong name or role", option.name()));
            }
        }
        for operand in operands(self.operands.as_deref().unwrap_or("")) {
            if !are_roles(operand.roles) || operand.roles.is_empty() && operand.globs.is_none() {
                return Err("each operand needs a role, or globs in brackets".into());
            }
        }
        let takes_value =
            |name: &str| spec.find(name).is_some_and(|it| it.takes() != Takes::Nothing);
        let needed = self.needs.split_ascii_whitespace().filter(|name| spec.find(name).is_none());
        let limited = self.values.keys().filter(|name| *name != "*" && !takes_value(name));
        match needed.chain(limited.map(String::as_str)).next() {
            Some(name) => Err(format!("`{name}` is not among its options")),
            None if self.name.is_empty() => Err("it needs a `name`".into()),
            None => Ok(()),
        }
    }
}
