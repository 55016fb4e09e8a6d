//! The parent's side, with shell scripts for children.

use std::fs;
use std::path::Path;

use super::*;

/// A script that a test has just written may be held open by another test's fork, and then cannot
/// be run.
fn extractor(folder: &Path, script: &str) -> Extractor {
    let (source, program) = (folder.join("source"), folder.join("child"));
    fs::write(&source, format!("#!/bin/sh\n{script}\n")).unwrap();
    assert!(
        std::process::Command::new("install")
            .args([&source, &program])
            .status()
            .unwrap()
            .success()
    );
    Extractor::new(program)
}

async fn run(script: &str, bytes: Vec<u8>) -> Result<Extracted> {
    let folder = tempfile::tempdir().unwrap();
    extractor(folder.path(), script)
        .extract(bytes, Hints::default())
        .await
}

#[tokio::test]
async fn the_child_gets_the_flag_the_file_and_no_environment() {
    let script = r#"read hints; printf '{"Ok":{"kind":"%s","text":"%s","hidden_chars":0,"notes":["%s"]}}' "$1" "$(cat)" "$HOME$CARGO""#;
    let found = run(script, b"file".to_vec()).await.unwrap();
    assert_eq!(
        (found.kind.as_str(), found.text.as_str(), found.notes),
        (FLAG, "file", vec![String::new()])
    );
}

#[tokio::test]
async fn each_way_of_failing_is_invalid_input_with_its_cause() {
    for (script, cause) in [
        (r#"echo '{"Err":"It is locked"}'"#, "It is locked"),
        (
            "echo 'memory allocation of 9 bytes failed' >&2; kill -9 $$",
            "limit of 512 MB of memory",
        ),
        (
            "echo 'thread has overflowed its stack' >&2; kill -9 $$",
            "nests deeper",
        ),
        ("exit 101", "stopped the reader"),
        ("exec cat /dev/zero", "MB of output"),
    ] {
        let error = run(script, vec![0; 1 << 20]).await.unwrap_err();
        assert_eq!(error.code, Code::InvalidInput);
        assert!(error.message.contains(cause), "{error}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_child_that_hangs_meets_the_time_limit() {
    let error = run("exec sleep 600", Vec::new()).await.unwrap_err();
    assert!(error.message.contains("limit of 10 s"), "{error}");
}

#[tokio::test]
async fn dropping_the_call_kills_the_child_and_frees_its_turn() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    let extractor = extractor(
        folder.path(),
        &format!("exec sleep 600 > '{}'", pipe.display()),
    );
    // The pipe opens once the child runs, and ends once the child is gone.
    let mut pipe = tokio::select! {
        ended = extractor.extract(Vec::new(), Hints::default()) => panic!("{ended:?}"),
        pipe = tokio::fs::File::open(&pipe) => pipe.unwrap(),
    };
    assert_eq!(pipe.read(&mut [0]).await.unwrap(), 0);
    assert_eq!(extractor.slots.available_permits(), MAX_CHILDREN);
}
