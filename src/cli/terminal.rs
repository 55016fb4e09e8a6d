//! Writing for a person. A closed pipe, as with `| head`, is no fault.

use std::io::{IsTerminal, Write};

use crate::output;

pub fn say(text: &str) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

pub fn complain(message: &str) {
    let _ = writeln!(std::io::stderr(), "mailwarden: {}", output::line(message));
}

/// Colour, where standard output is a terminal and `NO_COLOR` is not set.
#[derive(Clone, Copy)]
pub struct Style(bool);

impl Style {
    pub fn new(no_color: bool) -> Self {
        Self(!no_color && std::io::stdout().is_terminal())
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
        if self.0 { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_owned() }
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
