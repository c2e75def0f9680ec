//! Any git config, refs and arguments: every fact can be worked out, and no alias hides a built-in.

#![no_main]

use cmdscan::{Answer, scan};
use cmdscan_fuzz::{checked_scan, context, parts, pushes};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [command, config, packed, head] = parts(data);
    let mut files = vec![(".git/config", config), (".git/packed-refs", packed)];
    files.extend((!head.is_empty()).then_some((".git/HEAD", head)));
    let context = context(&files);
    checked_scan(&String::from_utf8_lossy(command), &context);
    checked_scan("git p; git push; git push --all; gh pr create", &context);
    assert_eq!(pushes(&scan("git push", &context)), Answer::Yes);
    assert_eq!(pushes(&scan("git status", &context)), Answer::No);
});
