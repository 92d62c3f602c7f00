//! Why a knob is refused, in the same words on every engine.

use dbdyno_model::ProblemCode;

use crate::DbError;

/// `reserved` knobs would undermine the run; `of_tables` ones would silently do nothing.
pub(crate) fn refuse_listed_knob(
    name: &str,
    reserved: &[&str],
    of_tables: &[&str],
) -> Result<(), DbError> {
    let reason = match name.to_lowercase().as_str() {
        name if reserved.contains(&name) => "DB Dyno depends on this setting",
        name if of_tables.contains(&name) => {
            "it acts only on new tables, and datasets are loaded without knobs"
        }
        _ => return Ok(()),
    };
    Err(DbError::refusal(ProblemCode::Unsupported, reason))
}

pub(crate) fn server_wide_knob() -> DbError {
    let reason = "it is a setting of the whole server, and DB Dyno sets only those of a connection";
    DbError::refusal(ProblemCode::Unsupported, reason)
}
