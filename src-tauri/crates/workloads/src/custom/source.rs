//! A script's text while it is read, and what can be wrong with a line of it.

use dbdyno_engines::Dialect;
use dbdyno_model::Problem;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Flaw {
    /// From 1.
    pub line: usize,
    /// The end of a sentence.
    pub fault: String,
    pub advice: Option<String>,
}

impl Flaw {
    pub fn new(line: usize, fault: impl Into<String>) -> Self {
        Self { line, fault: fault.into(), advice: None }
    }

    pub fn advise(self, advice: impl Into<String>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }

    /// It points at its line, for a script that is written as a list of lines.
    pub fn within(self, script: &str) -> Problem {
        let problem = Problem::invalid(format!("Line {} of {script}: {}.", self.line, self.fault));
        Problem { advice: self.advice, ..problem }.at(format_args!("/{}", self.line - 1))
    }
}

pub(super) struct Source<'a> {
    pub rest: &'a str,
    pub line: usize,
    pub dialect: Dialect,
}

impl<'a> Source<'a> {
    pub fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        self.line += taken.matches('\n').count();
        taken
    }

    pub fn flaw(&self, fault: impl Into<String>) -> Flaw {
        Flaw::new(self.line, fault)
    }

    /// The length of the comment that begins here and ends with the line.
    pub fn line_comment(&self) -> Option<usize> {
        let begins = match (self.dialect, self.rest.strip_prefix("--")) {
            // In MySQL, 1--1 is 2.
            (Dialect::MySql, Some(after)) => after.chars().next().is_none_or(char::is_whitespace),
            (Dialect::MySql, None) => self.rest.starts_with('#'),
            (_, after) => after.is_some(),
        };
        begins.then(|| self.line_length())
    }

    /// Between statements.
    pub fn skip_blanks_and_comments(&mut self) {
        loop {
            self.take(self.rest.len() - self.rest.trim_start().len());
            if !self.rest.starts_with("--") && self.line_comment().is_none() {
                return;
            }
            self.take(self.line_length());
        }
    }

    /// With the lines that a final backslash joins to it.
    pub fn take_line(&mut self) -> String {
        let mut joined = String::new();
        loop {
            let line = self.take(self.line_length()).trim_end();
            match line.strip_suffix('\\').filter(|_| !self.rest.is_empty()) {
                Some(continued) => joined.extend([continued, " "]),
                None => return joined + line,
            }
            self.take(1);
        }
    }

    fn line_length(&self) -> usize {
        self.rest.find('\n').unwrap_or(self.rest.len())
    }
}
