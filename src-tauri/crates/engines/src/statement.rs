//! A statement of a workload, sent prepared or as plain text.

use std::sync::Arc;

use sqlx::{AssertSqlSafe, SqlSafeStr, SqlStr};

use crate::Dialect;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Param<'a> {
    Integer(i64),
    Text(&'a str),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ParamType {
    Integer,
    Text,
}

#[derive(Debug, Clone)]
pub struct Statement {
    dialect: Dialect,
    /// With the wire's own placeholders when prepared, and `?` otherwise.
    sql: Arc<str>,
    pub(crate) types: Vec<ParamType>,
    prepared: bool,
}

impl Param<'_> {
    /// Appends it as a literal.
    pub(crate) fn push_to(&self, sql: &mut String, dialect: Dialect) {
        match self {
            Self::Integer(value) => sql.push_str(itoa::Buffer::new().format(*value)),
            Self::Text(text) => dialect.push_literal(sql, text),
        }
    }
}

impl Statement {
    /// Every `?` in `template` is a parameter.
    pub fn new(dialect: Dialect, template: &str, types: &[ParamType], prepared: bool) -> Self {
        debug_assert_eq!(template.matches('?').count(), types.len());
        let sql = if prepared && dialect == Dialect::Postgres {
            let mut pieces = template.split('?');
            let first = pieces.next().unwrap_or_default().to_owned();
            pieces.zip(1..).fold(first, |sql, (piece, number)| format!("{sql}${number}{piece}"))
        } else {
            template.to_owned()
        };
        Self { dialect, sql: sql.into(), types: types.to_vec(), prepared }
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

    /// The plain text, with the values written in.
    pub(crate) fn render(&self, params: &[Param<'_>]) -> SqlStr {
        if params.is_empty() {
            return self.sql();
        }
        let room = |param: &Param<'_>| match param {
            Param::Integer(_) => 11,
            Param::Text(text) => text.len() + 2,
        };
        let mut sql =
            String::with_capacity(self.sql.len() + params.iter().map(room).sum::<usize>());
        let mut params = params.iter();
        for piece in self.sql.split('?') {
            sql.push_str(piece);
            if let Some(param) = params.next() {
                param.push_to(&mut sql, self.dialect);
            }
        }
        AssertSqlSafe(sql).into_sql_str()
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
        let sql = statement.render(&[Param::Text("who's?"), Param::Integer(-7)]);
        assert_eq!(sql.as_str(), "UPDATE t SET c='who''s?' WHERE id=-7");
    }
}
