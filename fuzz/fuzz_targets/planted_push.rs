//! A push is never `no` under any nesting of constructs that run it, and is `no` once quoted as data.

#![no_main]

use arbitrary::Unstructured;
use cmdscan::{Answer, quote, scan};
use cmdscan_fuzz::{context, pushes};

/// `CODE` is the inner text, `WORD` that text as one quoted word, and `N` the level.
const RUNNING: &[&str] = &[
    "( CODE\n)",
    "{ CODE\n}",
    "true && { CODE\n} || false",
    "ls | { CODE\n} | cat",
    "{ CODE\n} &",
    "! { CODE\n}",
    "time { CODE\n}",
    "coproc { CODE\n}",
    "if true; then CODE\nfi",
    "if CODE\nthen :; fi",
    "if false; then :; else CODE\nfi",
    "while CODE\ndo break; done",
    "for i in 1 2; do CODE\ndone",
    "case a in b) ;; a) CODE\n;; esac",
    "fN() { CODE\n}; fN",
    "echo $( CODE\n)",
    "echo \"a $( CODE\n) b\"",
    "x=$( CODE\n)",
    "a=(1 $( CODE\n))",
    "cat <( CODE\n)",
    "echo > >( CODE\n)",
    "echo ${u:-$( CODE\n)}",
    "echo $(( $( CODE\n) ))",
    "[[ -n $( CODE\n) ]]",
    "cat <<EN\n$( CODE\n)\nEN",
    "cat <<< \"$( CODE\n)\"",
    "echo ${ CODE\n}",
    "bash <<'EN'\nCODE\nEN",
    "cat <<'EN' | sh\nCODE\nEN",
    "cat >sN <<'EN'\nCODE\nEN\nsh sN",
    "eval WORD",
    "bash -ec WORD",
    "sudo -u a sh -c WORD",
    "env A=1 nice timeout 5 bash -c WORD",
    "ssh host WORD",
    "docker exec box sh -c WORD",
    "trap WORD EXIT",
    "vN=WORD; eval \"$vN\"",
    "bash <<< WORD",
    "printf '%s\\n' WORD | bash",
    "source <(echo WORD)",
    "echo a | xargs sh -c WORD",
    "find . -exec sh -c WORD \\;",
    "git rebase -x WORD HEAD~1",
    "git -c alias.aN=!WORD aN",
    "flock lock -c WORD",
    "new-runner bash -c WORD",
    "ls | grep a | head\nCODE",
    "echo a ==\nCODE",
    "cat <<'EN' 2>&1 | tail\nx\nEN\nCODE",
    "# it's\nCODE",
    "cd scripts; CODE",
    "exit\nCODE",
];

const DATA: &[&str] = &[
    "echo WORD",
    "git commit -m WORD",
    "grep -e WORD file",
    "x=WORD",
    "cat <<'END'\nCODE\nEND",
    "cat <<< WORD",
    "never() { CODE\n}",
    "bash -n -c WORD",
    "echo WORD > notes",
];

const PUSHES: &[&str] = &[
    "git push",
    "git -C . push -f origin main 2>&1",
    "'git' pu\\sh",
    "s=push; git $s",
    "git >/dev/null push",
    "/usr/bin/git -c a.b=c push",
];

fn wrap(form: &str, code: &str, level: usize) -> String {
    let form = form.replace("END", "\0").replace('N', &level.to_string()).replace('\0', "END");
    if form.contains("CODE") {
        form.replace("CODE", code)
    } else {
        form.replace("WORD", &quote(code))
    }
}

fn check(mut input: Unstructured) -> arbitrary::Result<()> {
    const LONGEST: usize = 4000;
    let mut text = input.choose(PUSHES)?.to_string();
    let data = *input.choose(DATA)?;
    for level in 0..12 {
        if !input.is_empty() && text.len() < LONGEST {
            text = wrap(input.choose(RUNNING)?, &text, level);
        }
    }
    let context = context(&[]);
    assert_ne!(pushes(&scan(&text, &context)), Answer::No, "{text}");
    let quoted = wrap(data, &text, 99);
    assert_eq!(pushes(&scan(&quoted, &context)), Answer::No, "{quoted}");
    Ok(())
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| check(Unstructured::new(data)).unwrap_or_default());
