//! Reads the variables of MySQL and MariaDB, which describe them in different tables.

use std::collections::HashMap;

use dbdyno_model::{KnobDomain, KnobInfo, KnobScope};

use super::advice::{RULES, is_volatile, unit_of};
use crate::{Connection, DbError, Knob, Recovery, TextRow, texts};

/// These have a session value that cannot be set.
pub(super) const ONLY_SET_GLOBALLY: [&str; 3] =
    ["max_allowed_packet", "net_buffer_length", "max_user_connections"];

/// Name, type, least, most, choices, description and, where the server tells it, our scope.
const DESCRIPTIONS: [&str; 2] = [
    // MariaDB.
    "SELECT variable_name, variable_type, numeric_min_value, numeric_max_value, enum_value_list, variable_comment,
            CASE WHEN read_only = 'YES' THEN if(command_line_argument IS NULL, 'fixed', 'restart')
                 WHEN variable_scope = 'GLOBAL' THEN 'server' ELSE 'connection' END
     FROM information_schema.system_variables",
    // MySQL 9.
    "SELECT variable_name, data_type, min_value, max_value, '', documentation FROM performance_schema.variables_metadata",
];
const TRANSIENT: [&str; 2] = [
    "SELECT variable_name FROM information_schema.system_variables WHERE global_value_origin = 'SQL'",
    "SELECT variable_name FROM performance_schema.variables_info WHERE variable_source = 'DYNAMIC'",
];
const PERSISTED: [&str; 1] =
    ["SELECT variable_name, variable_value FROM performance_schema.persisted_variables"];

pub(super) async fn read(connection: &mut Connection) -> Result<Vec<Knob>, DbError> {
    let global = by_name(connection, &["SHOW GLOBAL VARIABLES"]).await?;
    let mut values = by_name(connection, &["SHOW SESSION VARIABLES"]).await?;
    let mut descriptions = by_name(connection, &DESCRIPTIONS).await?;
    let transient = by_name(connection, &TRANSIENT).await?;
    let persisted = by_name(connection, &PERSISTED).await?;
    values.extend(global);
    values.retain(|name, _| !is_volatile(name));

    let knob = |(name, row): (String, TextRow)| {
        let [_, live] = texts(row);
        let [_, kind, min, max, choices, description, scope] =
            texts(descriptions.remove(&name).unwrap_or_default());
        let domain = domain(&kind.to_lowercase(), (&min, &max), &choices, &live);
        let is_secret = RULES.redacted(&name, &live) != live;
        Knob {
            stored: persisted.get(&name).map(|row| row[1].clone().unwrap_or_default()),
            follows_stored: false,
            awaits_restart: None,
            transient: transient.contains_key(&name) && !is_secret,
            pinned_by: None,
            info: KnobInfo {
                value: String::new(),
                unit: (unit_of(&name).filter(|_| matches!(domain, KnobDomain::Number { .. })))
                    .map(Into::into),
                domain,
                description: Some(description).filter(|text| !text.is_empty()),
                scope: match scope.as_str() {
                    "connection" if !ONLY_SET_GLOBALLY.contains(&name.as_str()) => {
                        KnobScope::Connection
                    }
                    "restart" | "fixed" => KnobScope::Restart,
                    _ => KnobScope::Server,
                },
                refusal: (scope == "fixed" && name != "log_bin")
                    .then(|| "it only reports something, and cannot be set".into()),
                name,
            },
            live,
        }
        .under(&RULES)
    };
    let mut knobs: Vec<_> = values.into_iter().map(knob).collect();
    knobs.sort_by(|one, other| one.info.name.cmp(&other.info.name));
    Ok(knobs)
}

fn domain(kind: &str, (min, max): (&str, &str), choices: &str, live: &str) -> KnobDomain {
    let is_number = kind.contains("int") || ["double", "numeric"].contains(&kind);
    match kind {
        "boolean" => KnobDomain::Flag,
        "enum" if !choices.is_empty() => {
            KnobDomain::Choice { choices: choices.split(',').map(Into::into).collect() }
        }
        _ if is_number || (kind.is_empty() && live.parse::<f64>().is_ok()) => {
            // MySQL reports the bounds of a fraction as the bits of its float.
            let whole = !live.contains('.');
            let bound = |text: &str| text.parse().ok().filter(|_| whole && min != max);
            KnobDomain::Number { min: bound(min), max: bound(max), whole }
        }
        _ => KnobDomain::Text,
    }
}

/// The rows of the first query that the server answers, by their first value in lower case.
async fn by_name(
    connection: &mut Connection,
    queries: &[&str],
) -> Result<HashMap<String, TextRow>, DbError> {
    for query in queries {
        match connection.query(*query).await {
            Ok(rows) => {
                let named = |row: TextRow| (row[0].clone().unwrap_or_default().to_lowercase(), row);
                return Ok(rows.into_iter().map(named).collect());
            }
            Err(error) if error.recovery == Recovery::Reconnect => return Err(error),
            Err(_) => {}
        }
    }
    Ok(HashMap::new())
}
