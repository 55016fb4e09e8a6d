//! A conversation with the person at the terminal.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use tokio::sync::mpsc;

use crate::output;

const MAX_LINE_BYTES: u64 = 16 * 1024;

pub struct Dialogue {
    /// Whether a person can be asked a question.
    pub is_terminal: bool,
    /// Opened on first use, so that a command that asks nothing takes no input from a script around it.
    input: Option<mpsc::Receiver<String>>,
    print: Box<dyn Fn(String) + Send + Sync>,
}

impl Dialogue {
    pub fn on_stdio() -> Self {
        // A closed pipe must not stop a sign-in half way.
        let print = Box::new(|line| drop(writeln!(io::stdout(), "{line}")));
        Self {
            is_terminal: io::stdin().is_terminal(),
            input: None,
            print,
        }
    }

    /// Also returns the keyboard that a test types on, and the screen that it reads.
    #[cfg(test)]
    pub fn scripted(
        is_terminal: bool,
    ) -> (Self, mpsc::Sender<String>, mpsc::UnboundedReceiver<String>) {
        let (keyboard, input) = mpsc::channel(8);
        let (printed, screen) = mpsc::unbounded_channel();
        (
            Self {
                is_terminal,
                input: Some(input),
                print: Box::new(move |line| drop(printed.send(line))),
            },
            keyboard,
            screen,
        )
    }

    /// Prints one line, which may hold outside text.
    pub fn say(&self, line: impl AsRef<str>) {
        (self.print)(output::line(line.as_ref()));
    }

    /// `None` at the end of input.
    pub async fn hear(&mut self) -> Option<String> {
        self.input.get_or_insert_with(read_stdin).recv().await
    }

    /// Anything but a yes is a no.
    pub async fn agrees(&mut self, question: &str) -> bool {
        self.say(format!("{question} [y/N]"));
        self.hear()
            .await
            .is_some_and(|answer| matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
    }
}

fn read_stdin() -> mpsc::Receiver<String> {
    let (lines, input) = mpsc::channel(1);
    // A task of tokio's would keep the process alive for as long as stdin stays open.
    std::thread::spawn(move || {
        while let Some(line) = read_line() {
            if lines.blocking_send(line).is_err() {
                break;
            }
        }
    });
    input
}

fn read_line() -> Option<String> {
    let mut line = Vec::new();
    let mut stdin = io::stdin().lock().take(MAX_LINE_BYTES);
    match stdin.read_until(b'\n', &mut line) {
        Ok(0) | Err(_) => None,
        Ok(_) => Some(String::from_utf8_lossy(&line).into_owned()),
    }
}
