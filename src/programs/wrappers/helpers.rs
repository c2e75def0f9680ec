//! Commands that an option makes a tool run besides its own work, as with `tar --to-command`.

use crate::call::Call;
use crate::options::{Given, Spec};
use crate::programs::command_line::{split_known_text, split_words};
use crate::programs::paths::found;
use crate::programs::{Code, Launch, Route, Shell, Via, tools};
use crate::word::Word;

/// How the value of an option is run.
#[derive(Clone, Copy)]
enum Helper {
    /// By a shell, with the tool's data as its input.
    Text,
    /// As a program and its arguments, split at blanks. An unknown value is taken as one word.
    Words,
    /// As [`Helper::Words`], followed by a program that the tool has built or comes with.
    OnBinary,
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
        "go" => launches.extend(go_programs(call)),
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
            Helper::Words => Code::Argv(split_known_text(value)),
            // The name is made up: a hole would make `-exec sudo` run anything.
            Helper::OnBinary => {
                Code::Argv([split_known_text(value), vec!["a.out".into()]].concat())
            }
            Helper::OnFiles => Code::Argv(vec![value.clone(), found()]),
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
    const SEPARATORS: [char; 3] = ['=', ' ', '\t'];
    (0..args.len()).filter_map(move |at| {
        let (_, attached) = args[at].strip_prefix("-")?.split_once('o')?;
        let setting = if attached.is("") { args.get(at + 1)? } else { &attached };
        let (key, rest) = setting.prefix().trim_start().split_once(SEPARATORS)?;
        let helper = match key.to_ascii_lowercase().as_str() {
            "proxycommand" | "localcommand" | "knownhostscommand" => Helper::Text,
            "remotecommand" => Helper::Remote,
            _ => return None,
        };
        let text =
            setting.slice(setting.prefix().len() - rest.trim_start_matches(SEPARATORS).len()..);
        helper.launch(Some(&text).filter(|text| !text.is("none"))?, name, &format!("-o {key}"))
    })
}

/// The programs through which go runs a binary or its own tools.
fn go_programs(call: &Call) -> Vec<Launch> {
    const FLAGS: Spec = Spec::single_dash(
        "-exec=@runs -toolexec=@runs -vettool=@runs -C= -o= -p= -asmflags= -buildmode= -compiler= \
         -covermode= -coverpkg= -gccgoflags= -gcflags= -installsuffix= -ldflags= -mod= -modfile= \
         -overlay= -pgo= -pkgdir= -tags= -run= -skip= -bench=",
    );
    let inherited =
        call.env.set_by_text("GOFLAGS").map(|flags| split_words(&flags)).unwrap_or_default();
    let may_run = |word: &Word| {
        let text = word.prefix();
        text.starts_with('-') && (text.contains("exec") || text.contains("vettool"))
    };
    if !call.args().iter().chain(&inherited).any(may_run) {
        return Vec::new();
    }
    let (args, leading) = (call.args(), FLAGS.stop_at_operand());
    // What follows the package of `go run`, or `-args`, belongs to the binary.
    let own = match &args[args.len() - leading.parse(args).operands.len()..] {
        [verb, rest @ ..] if verb.is("run") => leading.parse(rest),
        words => FLAGS.parse(words.split(|word| word.is("-args")).next().unwrap_or_default()),
    };
    let launch = |given: &Given| {
        let value = given.value.as_ref().filter(|value| !value.is(""))?;
        Helper::OnBinary.launch(value, "go", given.definition.name())
    };
    FLAGS
        .parse(&inherited)
        .with_role("runs")
        .chain(own.with_role("runs"))
        .filter_map(launch)
        .collect()
}
