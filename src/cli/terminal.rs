//! Writing for a person. A closed pipe, as with `| head`, is no fault.

use std::io::{ErrorKind, IsTerminal, Write};

use crate::error::{Error, Result};
use crate::output;

pub fn say(text: &str) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

/// For a result, which may be on its way into a file: a full disk must not pass for success.
pub fn deliver(text: &str) -> Result<()> {
    let mut stdout = std::io::stdout();
    match writeln!(stdout, "{}", text.trim_end()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::internal(format!(
            "The work was done, but its result could not be written: {cause}."
        ))),
        _ => Ok(()),
    }
}

/// One line on standard error, which may hold outside text.
pub fn aside(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}", output::line(line));
}

pub fn complain(message: &str) {
    aside(&format!("mailwarden: {message}"));
}

/// Colour, where standard output is a terminal that can show it and `NO_COLOR` is not set.
#[derive(Clone, Copy)]
pub struct Style {
    colored: bool,
}

impl Style {
    pub fn new(no_color: bool) -> Self {
        // A Windows console shows escape codes as text until it is told otherwise.
        let colored = !no_color
            && std::io::stdout().is_terminal()
            && anstyle_query::windows::enable_ansi_colors() != Some(false);
        Self { colored }
    }

    pub fn bold(self, text: &str) -> String {
        self.paint("1", text)
    }

    pub fn dim(self, text: &str) -> String {
        self.paint("2", text)
    }

    pub fn accent(self, text: &str) -> String {
        self.paint("36", text)
    }

    fn paint(self, code: &str, text: &str) -> String {
        if self.colored {
            format!("\x1b[{code}m{text}\x1b[0m")
        } else {
            text.to_owned()
        }
    }
}

/// One line on standard error that is written over, and only if that is a terminal. It uses no escape codes.
#[derive(Default)]
pub struct StatusLine {
    width: usize,
}

impl StatusLine {
    pub fn show(&mut self, text: &str) {
        let mut stderr = std::io::stderr();
        if stderr.is_terminal() {
            let _ = write!(stderr, "{text:width$}\r", width = self.width);
            self.width = text.chars().count();
        }
    }
}

impl Drop for StatusLine {
    fn drop(&mut self) {
        if self.width > 0 {
            self.show("");
        }
    }
}
