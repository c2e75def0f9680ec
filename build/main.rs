//! Makes the binary start sooner on Linux. It changes nothing for the library.
//!
//! A hook is a cold process, and most of its time goes to the loader and to page faults. Each set
//! of options is tried on an empty program first, and left out if this linker does not take it.

use std::env::{var, var_os};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The functions that a hook call runs, the commonest first. `docs/performance.md` has how to renew it.
const HOOK_FUNCTIONS: &str = "build/hook-functions.txt";

/// The shared libraries that Rust links with glibc, and the archives that take their place.
const ARCHIVES: [(&str, &str); 7] = [
    ("c", "-l:libc.a -lgcc_eh -lgcc"),
    ("gcc_s", "-lgcc_eh -lgcc"),
    ("m", "-l:libm.a"),
    ("dl", "-l:libdl.a"),
    ("pthread", "-l:libpthread.a"),
    ("rt", "-l:librt.a"),
    ("util", "-l:libutil.a"),
];

fn main() {
    println!("cargo::rerun-if-changed={HOOK_FUNCTIONS}");
    let is = |name, value: &str| var(name).is_ok_and(|found| found == value);
    if !(is("CARGO_FEATURE_CLI", "1")
        && is("PROFILE", "release")
        && is("CARGO_CFG_TARGET_OS", "linux"))
    {
        return;
    }
    let out = PathBuf::from(var_os("OUT_DIR").unwrap());
    link_with(&neighbouring_pages(&out), &out);
    // Whoever sets `crt-static`, either way, has made the choice.
    if is("CARGO_CFG_TARGET_ENV", "gnu") && !rust_flags().contains("crt-static") {
        link_with(&static_glibc(&out), &out);
    }
}

/// Puts the C library and the hook's functions side by side.
fn neighbouring_pages(out: &Path) -> Vec<String> {
    let functions = fs::read_to_string(HOOK_FUNCTIONS).unwrap();
    let sections: String =
        functions.lines().map(|function| format!("*(.text*.{function})\n")).collect();
    let script = out.join("hook.ld");
    let layout = format!(".text.hook : {{\n*crt*.o(.text*) *libc.a:*(.text*)\n{sections}}}");
    fs::write(&script, format!("SECTIONS {{ {layout} }} INSERT BEFORE .text;\n")).unwrap();
    vec![format!("-Wl,-T,{}", script.display())]
}

/// Does what `-C target-feature=+crt-static` does, which a package cannot ask of `cargo install`.
/// The linker finds these scripts before the libraries whose names they have.
fn static_glibc(out: &Path) -> Vec<String> {
    let scripts = out.join("static");
    fs::create_dir_all(&scripts).unwrap();
    for (name, archives) in ARCHIVES {
        fs::write(scripts.join(format!("lib{name}.so")), format!("GROUP({archives})")).unwrap();
    }
    vec![format!("-L{}", scripts.display()), "-static-pie".into()]
}

fn link_with(options: &[String], out: &Path) {
    fs::write(out.join("probe.rs"), "fn main() {}").unwrap();
    let mut rustc = Command::new(var_os("RUSTC").unwrap());
    rustc.current_dir(out).args(["probe.rs", "--target", &var("TARGET").unwrap()]);
    rustc.args(options.iter().map(|option| format!("-Clink-arg={option}")));
    rustc.args(rust_flags().split_terminator('\x1f'));
    rustc.args(var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    if rustc.output().is_ok_and(|output| output.status.success()) {
        options.iter().for_each(|option| println!("cargo::rustc-link-arg-bins={option}"));
    }
}

fn rust_flags() -> String {
    var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default()
}
