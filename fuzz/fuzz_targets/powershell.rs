//! Any PowerShell, and any line of `cmd`: the scan ends, and its spans and JSON are sound. A push
//! before the text is never `no`, and the text as a quoted string runs nothing.

#![no_main]

use cmdscan::{Answer, Dialect, quote, scan};
use cmdscan_fuzz::{checked_scan, context, pushes};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let (bash, powershell) = (context(&[]), context(&[]).with_dialect(Dialect::PowerShell));
    let after_push = checked_scan(&format!("git push;\n{text}"), &powershell);
    assert_ne!(pushes(&after_push), Answer::No);
    if !text.contains(['\0', '‘', '’', '‚', '‛']) {
        let string = format!("Write-Host '{}'", text.replace('\'', "''"));
        assert_eq!(pushes(&scan(&string, &powershell)), Answer::No);
    }
    scan(&format!("cmd /c {}", quote(&text)), &bash);
});
