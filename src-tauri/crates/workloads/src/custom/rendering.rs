//! Puts a client's values into a statement, as text or as parameters.

use dbdyno_engines::{Dialect, Param};

use super::{
    functions::Scope,
    scripts::PREPARED_IN_QUOTES,
    statement::{Quote, Setting, Sql},
    value::{Fault, Names, Slot, Value},
};

/// The variable of each parameter.
pub(super) type Holes = Vec<Slot>;

/// As in pgbench, a name with no value stays as it is where it may be part of the SQL.
pub(super) fn plain(
    sql: &Sql,
    scope: &Scope,
    names: &Names,
    dialect: Dialect,
) -> Result<String, Fault> {
    let length: usize = sql.pieces.iter().map(|(before, _)| before.len() + 12).sum();
    let mut text = String::with_capacity(length + sql.tail.len());
    for (before, used) in &sql.pieces {
        text.push_str(before);
        if used.setting != Setting::Alone && scope.values[used.slot].is_none() {
            text.extend([":", names.name(used.slot)]);
            continue;
        }
        match (scope.value(used.slot, names)?, used.setting) {
            (value, Setting::Quoted(quote)) => push_inside(&mut text, &value.text(), quote),
            (Value::Text(words), _) => dialect.push_literal(&mut text, words),
            (value, _) => {
                let value = value.text();
                // Two minus signs would begin a comment.
                text.extend((text.ends_with('-') && value.starts_with('-')).then_some(' '));
                text.push_str(&value);
            }
        }
    }
    Ok(text + &sql.tail)
}

fn push_inside(text: &mut String, value: &str, Quote { mark, backslash_escapes }: Quote) {
    for character in value.chars() {
        let is_doubled =
            (character == mark && mark != '$') || (character == '\\' && backslash_escapes);
        text.extend(std::iter::repeat_n(character, 1 + usize::from(is_doubled)));
    }
}

/// The text around the parameters.
pub(super) fn template(
    sql: &Sql,
    scope: &Scope,
    names: &Names,
) -> Result<(Vec<String>, Holes), Fault> {
    let (mut pieces, mut holes, mut piece) = (Vec::new(), Vec::new(), String::new());
    for (before, used) in &sql.pieces {
        piece.push_str(before);
        let name = names.name(used.slot);
        match (used.setting, scope.value(used.slot, names)) {
            (Setting::Alone, Err(fault)) => return Err(fault),
            (_, Err(_)) => piece.extend([":", name]),
            (Setting::Quoted(_), Ok(_)) => return Err(format!(":{name} {PREPARED_IN_QUOTES}")),
            (_, Ok(_)) => {
                pieces.push(std::mem::take(&mut piece));
                holes.push(used.slot);
            }
        }
    }
    pieces.push(piece + &sql.tail);
    Ok((pieces, holes))
}

/// PostgreSQL converts text to the type that it expects; the others go by the value's own.
pub(super) fn param(value: &Value, dialect: Dialect) -> Param<'_> {
    match (value, dialect) {
        (Value::Null, _) => Param::Null,
        (Value::Flag(flag), Dialect::Postgres) => Param::Text(if *flag { "true" } else { "false" }),
        (Value::Flag(flag), _) => Param::Integer((*flag).into()),
        (Value::Integer(number), _) => Param::Integer(*number),
        (Value::Double(number), _) => Param::Float(*number),
        (Value::Decimal(text), Dialect::MySql | Dialect::Sqlite) => {
            text.parse().map_or(Param::Text(text), Param::Float)
        }
        (Value::Decimal(text) | Value::Bare(text) | Value::Text(text), _) => Param::Text(text),
    }
}

/// A parameter's value, for people.
pub(super) fn literal(value: &Value, dialect: Dialect) -> String {
    match value {
        Value::Bare(text) | Value::Text(text) => dialect.literal(text),
        other => other.text().into(),
    }
}
