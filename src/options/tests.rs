use super::Spec;
use crate::word::{Shape, Word};

const OPTIONS: &str = "-f,--force --force-with-lease=? -n,--no-verify -m,--message= -u,--untracked=? --arg== \
    -D>--delete+--force -d,--delete --hard#mode --soft#mode -NUM -#,--bar -C,--chdir=@dir +o= -name=";

/// Shows options as `name=value` (`!name` when negated), unlisted ones as `?word`, then the operands.
fn read(spec: Spec, line: &str) -> String {
    let args: Vec<Word> = line.split(' ').map(Word::from).collect();
    let parsed = spec.parse(&args);
    let options = parsed.options.iter().map(|given| {
        let value = given.value.as_ref().map(|value| format!("={value}")).unwrap_or_default();
        format!("{}{}{value}", if given.negated { "!" } else { "" }, given.definition.name())
    });
    let unlisted = parsed.unlisted.iter().map(|&index| format!("?{}", args[index]));
    let operands = parsed.operands.iter().map(|word| format!("[{word}]"));
    options.chain(unlisted).chain(operands).collect::<Vec<_>>().join(" ")
}

#[test]
fn arguments_are_sorted() {
    let git = Spec::git(OPTIONS);
    for (spec, line, expected) in [
        (git, "-fnm a b", "--force --no-verify --message=a [b]"),
        (git, "-mn -uno -u x", "--message=n --untracked=no --untracked [x]"),
        (git, "--message --force --message=a=b", "--message=--force --message=a=b"),
        (git, "a --mess x -- -f", "--message=x [a] [-f]"),
        (git, "--forc --force-w --force", "--force-with-lease --force ?--forc"),
        (
            git,
            "--no-force --verify --no-veri --no-message a",
            "!--force !--no-verify --no-verify !--message [a]",
        ),
        (git, "--arg a b c -12 -# +o x -name y -", "--arg=b -NUM=12 --bar +o=x -name=y [c] [-]"),
        (git, "-zf", "--force ?-zf"),
        (git.stop_at_operand(), "-f a -n", "--force [a] [-n]"),
        (Spec::new(OPTIONS), "--mess --no-force", "?--mess ?--no-force"),
        (Spec::pflag(OPTIONS), "-m=a --force=false", "--message=a !--force=false"),
        (Spec::single_dash("-chdir= -f"), "--chdir a -chdir=b -f -ff", "-chdir=a -chdir=b -f ?-ff"),
    ] {
        assert_eq!(read(spec, line), expected, "{line}");
    }
}

#[test]
fn later_options_cancel_earlier_ones() {
    let force_and_hard = |line: &str| {
        let args: Vec<Word> = line.split(' ').map(Word::from).collect();
        let parsed = Spec::git(OPTIONS).parse(&args);
        (parsed.has("--force"), parsed.has("--hard"))
    };
    assert_eq!(force_and_hard("-D --soft --hard"), (true, true));
    assert_eq!(force_and_hard("-f --no-force --hard --soft"), (false, false));
}

#[test]
fn holes_hide_options_only_where_one_could_stand() {
    let is_open = |args: &[Word]| Spec::git(OPTIONS).parse(args).open.is_some();
    let text = Word::unknown("$X");
    assert!(is_open(&["a".into(), text.clone()]));
    assert!(is_open(&[Word::from("-f").then(&text)]));
    assert!(is_open(&["-m".into(), Word::hole("$X", Shape::Words)]));
    assert!(!is_open(&["-m".into(), text.clone()]));
    assert!(!is_open(&[
        Word::from("--message=").then(&text),
        Word::from("./").then(&text),
        "--".into(),
        text
    ]));
}
