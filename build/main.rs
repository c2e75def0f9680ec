//! Makes the binary start sooner on Linux. It changes nothing for the library.
//!
//! A hook is a cold process, and most of its time goes to the loader and to page faults. Each
//! option is tried on an empty program first, and left out if this linker does not take it.

use std::env::{var, var_os};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The functions that a hook call runs, the commonest first. `docs/performance.md` has how to renew it.
const HOOK_FUNCTIONS: &str = "build/hook-functions.txt";

fn main() {
    println!("cargo::rerun-if-changed={HOOK_FUNCTIONS}");
    let is = |name, value: &str| var(name).is_ok_and(|found| found == value);
    if !(is("CARGO_FEATURE_CLI", "1")
        && is("PROFILE", "release")
        && is("CARGO_CFG_TARGET_OS", "linux")
        && is("CARGO_CFG_TARGET_ENV", "gnu"))
    {
        return;
    }
    let out = PathBuf::from(var_os("OUT_DIR").unwrap());
    let sections: String = fs::read_to_string(HOOK_FUNCTIONS)
        .unwrap()
        .lines()
        .map(|function| format!("*(.text*.{function})\n"))
        .collect();
    // This puts those functions on neighbouring pages.
    let script = out.join("hook.ld");
    fs::write(
        &script,
        format!(
            "SECTIONS {{ .text.hook : {{\n*crt*.o(.text)\n{sections}}} }} INSERT BEFORE .text;\n"
        ),
    )
    .unwrap();
    // Found before the real one, this links the unwinder statically and spares loading a library.
    fs::write(out.join("libgcc_s.so"), "INPUT(-lgcc_eh -lgcc)").unwrap();
    for option in [format!("-Wl,-T,{}", script.display()), format!("-L{}", out.display())] {
        if links_with(&option, &out) {
            println!("cargo::rustc-link-arg-bins={option}");
        }
    }
}

fn links_with(option: &str, out: &Path) -> bool {
    fs::write(out.join("probe.rs"), "fn main() {}").unwrap();
    let mut rustc = Command::new(var_os("RUSTC").unwrap());
    rustc.current_dir(out).args([
        "probe.rs",
        "--target",
        &var("TARGET").unwrap(),
        &format!("-Clink-arg={option}"),
    ]);
    rustc.args(var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default().split_terminator('\x1f'));
    rustc.args(var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.output().is_ok_and(|output| output.status.success())
}
