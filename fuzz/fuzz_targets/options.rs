//! Any arguments to a program with a table: they are read without fault, and options keep their laws.

#![no_main]

use cmdscan::{Answer, Query, quote, scan};
use cmdscan_fuzz::{checked_scan, context};

const PROGRAMS: &str = "git,git push,git commit,git checkout,git config,gh,gh api,env,sudo,xargs,find,parallel,ssh,docker run,kubectl,tmux,bash,\
    timeout,uv run,npm,make,cp,mv,ln,sed,awk,tar,rsync,curl,grep,python3 -c,node -e,perl -e,ruby -e,printf,declare,read";

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, data)) = data.split_first() else { return };
    let text = String::from_utf8_lossy(data).replace('\0', "");
    // Tabs separate the words, so that one word can hold a program in another language.
    let word = |word: &str| {
        word.split('§').map(quote).collect::<Vec<_>>().join(if word.len().is_multiple_of(2) {
            "\"$X\""
        } else {
            "$X"
        })
    };
    let args = text
        .split(if text.contains('\t') { '\t' } else { ' ' })
        .map(word)
        .collect::<Vec<_>>()
        .join(" ");
    let (programs, context) = (PROGRAMS.split(',').collect::<Vec<_>>(), context(&[]));
    checked_scan(&format!("{} {args}", programs[usize::from(choice) % programs.len()]), &context);

    let removes =
        |text: &str| scan(text, &context).find(&Query::parse("rm -r -f").unwrap()).answer();
    assert_eq!(removes(&format!("rm -rf -- {args}")), Answer::Yes);
    assert_eq!(removes(&format!("rm -r -- {args}")), Answer::No);
    assert_eq!(
        removes(&format!("rm -fr {args}")),
        removes(&format!("rm --recursive --for {args}"))
    );
});
