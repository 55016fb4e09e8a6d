//! Has the linker put the code that runs at start in one place.
//!
//! Linux maps a program in pieces of up to 2 MB, so a megabyte of start-up code that is strewn over the binary makes
//! nearly all of it resident. The order affects only memory: a list that is out of date still links.

use std::env;

fn main() {
    let setting = |name: &str| env::var(name).unwrap_or_default();
    let script = format!("{}/scripts/link/startup.ld", setting("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed=scripts/link/startup.ld");
    // GNU ld and lld read such a script, but a linker that the user has chosen, such as mold, may not.
    let flags = setting("CARGO_ENCODED_RUSTFLAGS");
    let usual_linker = setting("RUSTC_LINKER").is_empty()
        && !["link", "fuse-ld"].iter().any(|word| flags.contains(word));
    if setting("CARGO_CFG_TARGET_OS") == "linux" && setting("PROFILE") == "release" && usual_linker
    {
        println!("cargo::rustc-link-arg-bins=-T{script}");
    }
}
