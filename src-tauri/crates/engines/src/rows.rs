//! A batch of rows, written straight in the form that an engine's bulk path takes.

use crate::{Dialect, Param};

#[derive(Debug)]
pub struct Rows {
    form: Form,
    text: String,
    empty: bool,
}

#[derive(Debug, Clone, Copy)]
enum Form {
    /// PostgreSQL's COPY text.
    Copy,
    Insert(Dialect),
}

impl Rows {
    pub(crate) fn for_copy() -> Self {
        Self { form: Form::Copy, text: String::new(), empty: true }
    }

    pub(crate) fn for_insert(dialect: Dialect, table: &str) -> Self {
        Self {
            form: Form::Insert(dialect),
            text: format!("INSERT INTO {table} VALUES "),
            empty: true,
        }
    }

    /// Takes a value for every column, in the table's order.
    pub fn push(&mut self, row: &[Param<'_>]) {
        let (open, between, close) = match (self.form, self.empty) {
            (Form::Copy, _) => ("", '\t', '\n'),
            (Form::Insert(_), true) => ("(", ',', ')'),
            (Form::Insert(_), false) => (",(", ',', ')'),
        };
        self.empty = false;
        self.text.push_str(open);
        for (index, value) in row.iter().enumerate() {
            if index > 0 {
                self.text.push(between);
            }
            match (value, self.form) {
                (Param::Integer(value), _) => {
                    self.text.push_str(itoa::Buffer::new().format(*value))
                }
                (Param::Text(text), Form::Insert(dialect)) => {
                    dialect.push_literal(&mut self.text, text)
                }
                (Param::Text(text), Form::Copy) => push_copy_text(&mut self.text, text),
            }
        }
        self.text.push(close);
    }

    pub(crate) fn into_text(self) -> String {
        self.text
    }
}

fn push_copy_text(out: &mut String, text: &str) {
    // A fold, unlike `any`, has no early exit and so vectorises.
    if !text.bytes().fold(false, |found, byte| found | (byte == b'\\') | (byte < b' ')) {
        return out.push_str(text);
    }
    for character in text.chars() {
        match character {
            '\\' => out.push_str("\\\\"),
            '\t' => out.push_str("\\t"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            other => out.push(other),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(mut rows: Rows) -> String {
        rows.push(&[Param::Integer(1), Param::Text("a")]);
        rows.push(&[Param::Integer(2), Param::Text("b\t'\\\n")]);
        rows.into_text()
    }

    #[test]
    fn separators_inside_a_value_stay_inside_it() {
        assert_eq!(filled(Rows::for_copy()), "1\ta\n2\tb\\t'\\\\\\n\n");
        assert_eq!(
            filled(Rows::for_insert(Dialect::Sqlite, "t")),
            "INSERT INTO t VALUES (1,'a'),(2,'b\t''\\\n')"
        );
    }
}
