//! Finds where a statement of SQL ends, and the variables in it. Quotes and comments depend on the
//! dialect; nothing else of SQL is understood here.

use dbdyno_engines::Dialect;

use super::{
    source::{Flaw, Source},
    value::{Names, Slot, is_name_part, leading_name},
};

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Sql {
    /// The text before each use of a variable, with that use.
    pub pieces: Vec<(String, Use)>,
    pub tail: String,
    /// The first word, in upper case.
    pub verb: String,
    /// Several statements that `\;` joins, sent together.
    pub is_compound: bool,
    pub opens_transaction: bool,
    /// Whether a transaction is open afterwards, if the statement decides that.
    pub leaves_open: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Use {
    pub slot: Slot,
    pub line: usize,
    pub setting: Setting,
}

/// What surrounds a `:name`. Unless it stands alone it may be plain text: `'HH24:MI'`, `a[1:n]`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Setting {
    Alone,
    Attached,
    /// pgbench fills in variables inside quotes too, and scripts rely on it.
    Quoted(Quote),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Quote {
    pub mark: char,
    pub backslash_escapes: bool,
}

impl Sql {
    /// Reads up to and including a semicolon, or up to a meta-command. `None` if that is only comments.
    pub fn read(source: &mut Source<'_>, names: &mut Names) -> Result<Option<Self>, Flaw> {
        let line = source.line;
        let mut reader = Reader {
            source,
            names,
            sql: Self::default(),
            words: Vec::new(),
            parentheses: 0,
            brackets: 0,
            blocks: 0,
            has_content: false,
        };
        while reader.step()? {}
        reader.end_part(line)?;
        let Reader { mut sql, has_content, .. } = reader;
        sql.tail.truncate(sql.tail.trim_end().len());
        Ok(has_content.then_some(sql))
    }
}

struct Reader<'a, 's> {
    source: &'a mut Source<'s>,
    names: &'a mut Names,
    sql: Sql,
    /// Of the part being read, in upper case.
    words: Vec<String>,
    parentheses: usize,
    brackets: usize,
    /// Open BEGIN … END blocks of a routine's body, whose semicolons end nothing.
    blocks: usize,
    has_content: bool,
}

impl Reader<'_, '_> {
    /// Returns whether the statement goes on.
    fn step(&mut self) -> Result<bool, Flaw> {
        let (rest, dialect) = (self.source.rest, self.source.dialect);
        let Some(first) = rest.chars().next() else { return Ok(false) };
        if let Some(length) = self.source.line_comment() {
            self.copy(length);
            return Ok(true);
        }
        match first {
            ';' if self.parentheses == 0 && self.blocks == 0 => {
                self.source.take(1);
                return Ok(false);
            }
            '\\' if rest.starts_with("\\;") || rest.starts_with("\\:") => {
                self.source.take(1);
                if rest.starts_with("\\;") && self.blocks == 0 {
                    self.sql.is_compound = true;
                    self.end_part(self.source.line)?;
                }
                self.copy(1);
            }
            '\\' => return Ok(false),
            '/' if rest.starts_with("/*") => {
                // MySQL and MariaDB run what is in these.
                self.has_content |= rest.starts_with("/*!") || rest.starts_with("/*M!");
                return self.block_comment().map(|()| true);
            }
            '\'' | '"' => self.quoted(first, dialect == Dialect::MySql)?,
            '`' if dialect != Dialect::Postgres => self.quoted(first, false)?,
            'e' | 'E' if dialect == Dialect::Postgres && rest[1..].starts_with('\'') => {
                self.copy(1);
                self.quoted('\'', true)?;
            }
            '$' if dialect == Dialect::Postgres => self.dollar_quoted()?,
            ':' => {
                let is_attached = self.brackets > 0 || self.sql.tail.ends_with(is_name_part);
                self.colon(if is_attached { Setting::Attached } else { Setting::Alone });
            }
            _ if is_name_part(first) => self.word(),
            _ => {
                match first {
                    '(' => self.parentheses += 1,
                    ')' => self.parentheses = self.parentheses.saturating_sub(1),
                    '[' => self.brackets += 1,
                    ']' => self.brackets = self.brackets.saturating_sub(1),
                    _ => {}
                }
                self.copy(1);
            }
        }
        self.has_content |= !first.is_whitespace();
        Ok(true)
    }

    fn copy(&mut self, length: usize) {
        self.sql.tail.push_str(self.source.take(length));
    }

    fn colon(&mut self, setting: Setting) {
        let rest = self.source.rest;
        let name = leading_name(&rest[1..]);
        if name.is_empty() {
            // The second colon of a cast begins no variable.
            return self.copy(rest.len() - rest.trim_start_matches(':').len());
        }
        self.source.take(1 + name.len());
        let used = Use { slot: self.names.slot(name), line: self.source.line, setting };
        self.sql.pieces.push((std::mem::take(&mut self.sql.tail), used));
    }

    fn word(&mut self) {
        let rest = self.source.rest;
        let length = rest.find(|it| !is_name_part(it) && it != '$').unwrap_or(rest.len());
        let follows_end = self.words.last().is_some_and(|word| word == "END")
            && self.sql.tail.trim_end().ends_with(['d', 'D']);
        let word = rest[..length].to_ascii_uppercase();
        self.copy(length);
        if self.parentheses > 0 && !self.words.is_empty() {
            return;
        }
        let is_routine =
            |word: &String| ["FUNCTION", "PROCEDURE", "TRIGGER", "EVENT"].contains(&word.as_str());
        if self.words.first().is_some_and(|verb| verb == "CREATE")
            && self.words.iter().take(7).any(is_routine)
        {
            match (word.as_str(), follows_end) {
                // These end what was not counted, so the END before them is taken back.
                ("BEGIN", _) | ("IF" | "LOOP" | "WHILE" | "REPEAT" | "FOR", true) => {
                    self.blocks += 1
                }
                ("CASE", false) if self.blocks > 0 => self.blocks += 1,
                ("END", _) => self.blocks = self.blocks.saturating_sub(1),
                _ => {}
            }
        }
        self.words.push(word);
    }

    fn quoted(&mut self, mark: char, backslash_escapes: bool) -> Result<(), Flaw> {
        let unclosed = self.source.flaw(format!("the quote {mark} is never closed"));
        self.copy(1);
        loop {
            let mut characters = self.source.rest.chars();
            match (characters.next(), characters.next()) {
                (None, _) => return Err(unclosed),
                (Some('\\'), Some(next)) if backslash_escapes => self.copy(1 + next.len_utf8()),
                (Some(first), Some(next)) if first == mark && next == mark => self.copy(2),
                (Some(first), _) if first == mark => break,
                (Some(':'), _) => self.colon(Setting::Quoted(Quote { mark, backslash_escapes })),
                (Some(first), _) => self.copy(first.len_utf8()),
            }
        }
        self.copy(1);
        Ok(())
    }

    fn dollar_quoted(&mut self) -> Result<(), Flaw> {
        let rest = self.source.rest;
        let length = 1 + leading_name(&rest[1..]).len();
        if !rest[length..].starts_with('$') {
            self.copy(1);
            return Ok(());
        }
        let (tag, body) = rest.split_at(length + 1);
        let unclosed = || self.source.flaw(format!("the quote {tag} is never closed"));
        let after = body.len() - body.find(tag).ok_or_else(unclosed)?;
        self.copy(tag.len());
        while self.source.rest.len() > after {
            let inside = &self.source.rest[..self.source.rest.len() - after];
            match inside.find(':').unwrap_or(inside.len()) {
                0 => self.colon(Setting::Quoted(Quote { mark: '$', backslash_escapes: false })),
                plain => self.copy(plain),
            }
        }
        self.copy(tag.len());
        Ok(())
    }

    fn block_comment(&mut self) -> Result<(), Flaw> {
        let (bytes, nests) =
            (self.source.rest.as_bytes(), self.source.dialect == Dialect::Postgres);
        let (mut at, mut depth) = (2, 1);
        while depth > 0 {
            (at, depth) = match bytes.get(at..at + 2) {
                None => return Err(self.source.flaw("the comment /* is never closed")),
                Some(b"*/") => (at + 2, depth - 1),
                Some(b"/*") if nests => (at + 2, depth + 1),
                Some(_) => (at + 1, depth),
            };
        }
        self.copy(at);
        Ok(())
    }

    fn end_part(&mut self, line: usize) -> Result<(), Flaw> {
        let words = std::mem::take(&mut self.words);
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let has = |word| words.contains(&word);
        let leaves_open = match words[..] {
            ["DELIMITER", ..] => {
                let advice = "Remove it: a routine's BEGIN … END is kept together without it.";
                return Err(Flaw::new(line, "DELIMITER is not supported").advise(advice));
            }
            ["COPY", ..] if has("STDIN") || has("STDOUT") => {
                return Err(Flaw::new(line, "COPY from STDIN or to STDOUT is not supported")
                    .advise("Use INSERT or SELECT."));
            }
            ["BEGIN", ..] | ["START", "TRANSACTION", ..] => Some(true),
            ["ROLLBACK", ..] if has("TO") => None,
            ["COMMIT" | "END" | "ROLLBACK" | "ABORT", ..] => Some(has("CHAIN") && !has("NO")),
            ["PREPARE", "TRANSACTION", ..] => Some(false),
            _ => None,
        };
        if self.sql.verb.is_empty() {
            self.sql.verb = words.first().copied().unwrap_or_default().into();
        }
        self.sql.opens_transaction |= leaves_open == Some(true);
        self.sql.leaves_open = leaves_open.or(self.sql.leaves_open);
        Ok(())
    }
}
