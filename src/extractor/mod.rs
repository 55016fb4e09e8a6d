//! Reads attachments in a child process of this program, so that a hostile file can cost no more than that process.

mod child;
#[cfg(all(test, unix))]
mod tests;

use std::io;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};
use tokio::sync::Semaphore;

pub use self::child::serve;
use crate::error::{Error, Result};
use crate::mail::attachment::{self, Extracted, Hints, unreadable};

/// As the first argument, makes the program the child.
pub const FLAG: &str = "--extract";

const AT_ONCE: usize = 2;
const TIME_LIMIT: Duration = Duration::from_secs(10);
const MEMORY_LIMIT_MB: u64 = 512;
/// JSON takes up to six bytes for one of text.
const MAX_REPLY: u64 = 7 * attachment::MAX_TEXT as u64;
const MAX_COMPLAINT: u64 = 4096;
/// How Rust's last words begin when it runs out of memory.
const OUT_OF_MEMORY: &str = "memory allocation of";

/// The child's input is a line of [`Hints`] as JSON and then the file. Its output is this, as JSON.
type Reply = Result<Extracted, String>;

pub struct Extractor {
    program: PathBuf,
    turns: Semaphore,
}

impl Extractor {
    pub fn new(program: PathBuf) -> Self {
        // After an upgrade the path leads to another version or to nothing, while this link still leads here.
        let is_running = cfg!(target_os = "linux")
            && std::env::current_exe().is_ok_and(|running| running == program);
        Self {
            program: if is_running {
                "/proc/self/exe".into()
            } else {
                program
            },
            turns: Semaphore::new(AT_ONCE),
        }
    }

    /// Dropping the future kills the child.
    pub async fn extract(&self, bytes: Vec<u8>, hints: Hints) -> Result<Extracted> {
        let _turn = self
            .turns
            .acquire()
            .await
            .map_err(|closed| Error::internal(closed.to_string()))?;
        let failed = |fault| {
            Error::internal(format!(
                "The process that reads attachments failed: {fault}. Restart mailwarden."
            ))
        };
        let mut child = self.command().spawn().map_err(failed)?;
        let exchanged = tokio::time::timeout(TIME_LIMIT, exchange(&mut child, bytes, &hints)).await;
        let (status, reply, complaint) = exchanged
            .map_err(|_| over(format!("{} s", TIME_LIMIT.as_secs())))?
            .map_err(failed)?;
        let complaint = String::from_utf8_lossy(&complaint);
        match serde_json::from_slice::<Reply>(&reply) {
            Ok(reply) if status.success() => reply.map_err(Error::invalid),
            _ if reply.len() as u64 >= MAX_REPLY => {
                Err(over(format!("{} MB of output", MAX_REPLY >> 20)))
            }
            _ if complaint.contains(OUT_OF_MEMORY) => {
                Err(over(format!("{MEMORY_LIMIT_MB} MB of memory")))
            }
            _ if complaint.contains("overflowed its stack") => {
                Err(unreadable("The file nests deeper than the reader's limit"))
            }
            _ => Err(unreadable(format!(
                "The file stopped the reader: it is corrupt, or needs more than the limit of {MEMORY_LIMIT_MB} MB"
            ))),
        }
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.arg(FLAG).env_clear().kill_on_drop(true);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        #[cfg(windows)]
        {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            command.creation_flags(CREATE_NO_WINDOW);
        }
        command
    }
}

/// Gives how the child ended, and what it wrote to stdout and to stderr.
async fn exchange(
    child: &mut Child,
    bytes: Vec<u8>,
    hints: &Hints,
) -> io::Result<(ExitStatus, Vec<u8>, Vec<u8>)> {
    let header = serde_json::to_string(hints)? + "\n";
    let mut input = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let send = async move {
        input.write_all(header.as_bytes()).await?;
        input.write_all(&bytes).await
    };
    // A child that stops listening has died, and how it died says more than the broken pipe.
    let (_, reply, complaint) = tokio::join!(
        send,
        read_up_to(child.stdout.take(), MAX_REPLY),
        read_up_to(child.stderr.take(), MAX_COMPLAINT)
    );
    Ok((child.wait().await?, reply?, complaint?))
}

/// Then closes the pipe, which ends a child that has more to say.
async fn read_up_to(pipe: Option<impl AsyncRead + Unpin>, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.ok_or(io::ErrorKind::BrokenPipe)?
        .take(limit)
        .read_to_end(&mut bytes)
        .await?;
    Ok(bytes)
}

fn over(limit: String) -> Error {
    unreadable(format!(
        "Reading the file took more than the limit of {limit}"
    ))
}
