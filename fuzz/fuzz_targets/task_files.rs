//! Any task file: following it ends, and cannot hide what the text itself runs.

#![no_main]

use cmdscan::{Answer, Cause};
use cmdscan_fuzz::{checked_scan, context, pushes};

const RUNNERS: [(&str, &str); 4] = [
    ("Makefile", "make; make a"),
    ("package.json", "npm test; pnpm a; yarn a b; npm install --workspaces"),
    ("justfile", "just; just a b"),
    ("mise.toml", "mise run a b"),
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for (file, command) in RUNNERS {
        let scan = checked_scan(&format!("{command}\ngit push"), &context(&[(file, data)]));
        let is_cut_short = scan.gaps().iter().any(|gap| gap.reason().cause() == Cause::Limit);
        assert!(pushes(&scan) == Answer::Yes || is_cut_short, "{file} hid the push");
    }
});
