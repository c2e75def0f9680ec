//! Any policy text: it loads or is refused with a line, the same however it was saved, and decides.

#![no_main]

use std::path::Path;

use cmdscan::policy::{Decision, Policy, Request};
use cmdscan_fuzz::{PROJECT, context};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let context = context(&[]);
    let load =
        |text: &str| Policy::parse(text, Path::new("policy.toml"), Path::new(PROJECT), &context);
    let policy = load(text);
    if !text.contains(['\r', '\u{feff}']) {
        assert_eq!(
            policy.is_ok(),
            load(&format!("\u{feff}{}", text.replace('\n', "\r\n"))).is_ok()
        );
    }
    let policy = match policy {
        Ok(policy) => policy,
        Err(error) => {
            return assert!(
                error.line().is_some_and(|line| line <= text.split('\n').count()),
                "{error}"
            );
        }
    };
    for command in ["git push origin main", "cat .env > /etc/x", "with-secrets git commit -n"] {
        assert!(
            policy
                .decide(&Request::shell(command), &context)
                .is_none_or(|verdict| !verdict.message.is_empty())
        );
    }
    let decision = |command: &str| {
        policy.decide(&Request::shell(command), &context).map(|verdict| verdict.decision)
    };
    assert_ne!(decision("$UNKNOWN"), Some(Decision::Allow));
    assert_eq!(decision("echo > policy.toml"), Some(Decision::Deny));
});
