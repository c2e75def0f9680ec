//! Commands that an option makes a tool run besides its own work, as with `tar --to-command`.

use crate::answer::Truth;
use crate::call::Call;
use crate::options::Spec;
use crate::programs::{Code, Launch, Route, Shell, Via, tasks, tools};
use crate::word::{Shape, Word};

/// How the value of an option is run.
#[derive(Clone, Copy)]
enum Helper {
    /// By a shell, with the tool's data as its input.
    Text,
    /// As a program and its arguments, split at blanks. An unknown value is taken as one word.
    Words,
    /// As a program that gets the path of each file.
    OnFiles,
    /// By a shell on another machine.
    Remote,
    /// By a shell, if it starts with `exec=`.
    Action,
}

/// The options of the tool `name` whose value is run.
fn helpers(name: &str) -> &'static [(&'static str, Helper)] {
    use Helper::*;
    match name {
        "rg" => &[("--pre", OnFiles), ("--hostname-bin", Words)],
        "ag" | "ack" => &[("--pager", Text)],
        "sort" => &[("--compress-program", Text)],
        "split" => &[("--filter", Text)],
        "rsync" => &[("--rsh", Words), ("--rsync-path", Remote)],
        "scp" => &[("-S", Words)],
        "wget" => &[("--use-askpass", Words)],
        "tar" => &[
            ("--to-command", Text),
            ("--use-compress-program", Text),
            ("--info-script", Text),
            ("--rsh-command", Words),
            ("--checkpoint-action", Action),
        ],
        _ => &[],
    }
}

pub(super) fn launches(name: &str, call: &Call, launches: &mut Vec<Launch>) {
    let (name, args) = (tools::main_name(name), call.args());
    match name {
        "ssh" | "autossh" | "scp" | "sftp" => launches.extend(ssh_settings(name, args)),
        "terraform" | "tofu" => launches.extend(terraform_destroy(name, args)),
        _ => {}
    }
    let helpers = helpers(name);
    if helpers.is_empty() {
        return;
    }
    let Some(reading) = tools::read(name, call).filter(|reading| !reading.only_helps) else {
        return;
    };
    for &(option, helper) in helpers {
        let values = reading.args.values(option).filter(|value| !value.is(""));
        launches.extend(values.filter_map(|value| helper.launch(value, name, option)));
    }
}

impl Helper {
    fn launch(self, value: &Word, name: &str, option: &str) -> Option<Launch> {
        let code = match self {
            Helper::Text | Helper::Remote => Code::Text(value.clone(), Shell::default()),
            Helper::Action => Code::Text(value.strip_prefix("exec=")?, Shell::default()),
            Helper::Words => {
                let whole = |word: &Word| word.with_open_holes(Shape::Text);
                Code::Argv(tasks::split_words(value).iter().map(whole).collect())
            }
            Helper::OnFiles => Code::Argv(vec![value.clone(), tools::found()]),
        };
        let is_fed = matches!(self, Helper::Text);
        let input = is_fed.then(|| Word::unknown(&format!("what {name} sends")));
        Some(Launch {
            stdin: Some(input.unwrap_or_default()),
            elsewhere: matches!(self, Helper::Remote),
            ..Launch::new(code, Via::new(Route::Wrapper, format!("{name} {option}")))
        })
    }
}

/// The commands in settings such as `-o ProxyCommand=…`.
fn ssh_settings(name: &str, args: &[Word]) -> impl Iterator<Item = Launch> {
    (0..args.len()).filter_map(move |at| {
        let (_, attached) = args[at].strip_prefix("-")?.split_once('o')?;
        let setting = if attached.is("") { args.get(at + 1)? } else { &attached };
        let (key, rest) = setting.prefix().split_once(['=', ' '])?;
        let helper = match key.to_ascii_lowercase().as_str() {
            "proxycommand" | "localcommand" | "knownhostscommand" => Helper::Text,
            "remotecommand" => Helper::Remote,
            _ => return None,
        };
        let text =
            setting.slice(setting.prefix().len() - rest.trim_start_matches(['=', ' ']).len()..);
        helper.launch(Some(&text).filter(|text| !text.is("none"))?, name, &format!("-o {key}"))
    })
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
