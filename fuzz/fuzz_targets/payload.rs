//! Any hook payload gets one valid reply in its host's format, and never by way of a panic.

#![no_main]

use cmdscan::hook::{Hook, Host, Logging};
use cmdscan_fuzz::context;
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let hook = Hook::new().with_logging(Logging::Off);
    let named = Host::ALL[data.len() % Host::ALL.len()];
    for hook in [hook.clone(), hook.for_host(named)] {
        let reply = hook.answer(data, &context(&[]));
        // A message may quote the command, and the fuzzer learns these words.
        let is_quoted = String::from_utf8_lossy(data).contains("internal error");
        assert!(is_quoted || !reply.stdout.contains("internal error"), "{reply:?}");
        let objects: Vec<Value> =
            reply.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert!(objects.iter().all(Value::is_object));
        // Copilot's notes for the person are lines of their own.
        assert!(objects.iter().filter(|object| object["type"] != "progress").count() <= 1);
        assert!(
            reply.status == 0 || reply.status == 2 && reply.stdout.contains("deny"),
            "{reply:?}"
        );
        if serde_json::from_slice::<Value>(data).is_err()
            && !data.starts_with(b"\xef")
            && !data.contains(&b'{')
        {
            assert!(
                reply.stdout.contains("ask") || reply.stdout.contains("deny"),
                "a bad payload passed"
            );
        }
    }
});
