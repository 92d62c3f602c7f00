//! A statement of a workload, sent prepared or as plain text.

use std::sync::Arc;

use sqlx::{AssertSqlSafe, SqlSafeStr, SqlStr};

use crate::Dialect;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Param<'a> {
    Null,
    Integer(i64),
    /// Finite.
    Float(f64),
    Text(&'a str),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ParamType {
    Integer,
    Float,
    Text,
}

#[derive(Debug, Clone)]
pub struct Statement {
    dialect: Dialect,
    /// With the wire's own placeholders when prepared, and `?` otherwise.
    sql: Arc<str>,
    /// Where each parameter's `?` is, when it is not prepared.
    places: Vec<usize>,
    pub(crate) types: Vec<ParamType>,
    prepared: bool,
    /// So that only the server's count says whether it found a row.
    pub(crate) may_write: bool,
}

impl Param<'_> {
    /// Appends it as a literal.
    pub(crate) fn push_to(&self, sql: &mut String, dialect: Dialect) {
        match self {
            Self::Integer(value) => sql.push_str(itoa::Buffer::new().format(*value)),
            Self::Float(value) => sql.push_str(&format!("{value:?}")),
            Self::Text(text) => dialect.push_literal(sql, text),
            Self::Null => sql.push_str("NULL"),
        }
    }
}

impl Statement {
    /// Every `?` in `template` is a parameter.
    pub fn new(dialect: Dialect, template: &str, types: &[ParamType], prepared: bool) -> Self {
        Self::from_pieces(dialect, &template.split('?').collect::<Vec<_>>(), types, prepared)
    }

    /// With a parameter between each two pieces, which may hold any text.
    fn from_pieces(
        dialect: Dialect,
        pieces: &[impl AsRef<str>],
        types: &[ParamType],
        prepared: bool,
    ) -> Self {
        debug_assert_eq!(pieces.len(), types.len() + 1);
        let (mut sql, mut places) = (String::new(), Vec::new());
        for (number, piece) in pieces.iter().enumerate() {
            if number > 0 && prepared && dialect == Dialect::Postgres {
                sql += &format!("${number}");
            } else if number > 0 {
                places.push(sql.len());
                sql.push('?');
            }
            sql += piece.as_ref();
        }
        let may_write = !["SELECT ", "BEGIN", "COMMIT"].iter().any(|word| sql.starts_with(word));
        Self { dialect, sql: sql.into(), places, types: types.to_vec(), prepared, may_write }
    }

    /// Plain text with no parameters.
    pub fn plain(dialect: Dialect, sql: &str) -> Self {
        Self::from_pieces(dialect, &[sql], &[], false)
    }

    /// BEGIN or COMMIT. MySQL refuses to prepare BEGIN, so on its wire both go as text.
    pub fn control(dialect: Dialect, sql: &str, prepared: bool) -> Self {
        Self::new(dialect, sql, &[], prepared && dialect != Dialect::MySql)
    }

    pub fn is_prepared(&self) -> bool {
        self.prepared
    }

    pub(crate) fn sql(&self) -> SqlStr {
        AssertSqlSafe(Arc::clone(&self.sql)).into_sql_str()
    }

    /// What is sent. Plain text has its values written in, in a buffer that is used again.
    pub(crate) fn text(&self, params: &[Param<'_>], buffer: &mut Arc<String>) -> SqlStr {
        if self.prepared || params.is_empty() {
            return self.sql();
        }
        let sql = Arc::make_mut(buffer);
        sql.clear();
        let mut done = 0;
        for (place, param) in self.places.iter().zip(params) {
            sql.push_str(&self.sql[done..*place]);
            param.push_to(sql, self.dialect);
            done = place + 1;
        }
        sql.push_str(&self.sql[done..]);
        AssertSqlSafe(Arc::clone(buffer)).into_sql_str()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const UPDATE: &str = "UPDATE t SET c=? WHERE id=?";
    const TYPES: [ParamType; 2] = [ParamType::Text, ParamType::Integer];

    #[test]
    fn postgres_placeholders_are_numbered() {
        let statement = Statement::new(Dialect::Postgres, UPDATE, &TYPES, true);
        assert_eq!(statement.sql().as_str(), "UPDATE t SET c=$1 WHERE id=$2");
    }

    #[test]
    fn a_question_mark_in_a_value_is_not_a_parameter() {
        let statement = Statement::new(Dialect::Postgres, UPDATE, &TYPES, false);
        let sql = statement
            .text(&[Param::Text("who's?"), Param::Integer(-7)], &mut Arc::new("earlier".into()));
        assert_eq!(sql.as_str(), "UPDATE t SET c='who''s?' WHERE id=-7");
    }
}
