//! The list of engines.

mod mariadb;
mod mysql;
mod postgres;
mod sqlite;

use dbdyno_model::{EffectiveSettings, Problem, ProblemCode, Result, Wire};

use crate::Engine;

/// In the order of detection. Each wire's plain engine comes last.
static ENGINES: [&dyn Engine; 4] =
    [&postgres::Postgres, &mariadb::MARIADB, &mysql::MYSQL, &sqlite::Sqlite];

pub(crate) fn by_id(id: &str) -> Result<&'static dyn Engine> {
    let unknown =
        || Problem::new(ProblemCode::Unsupported, format!("The engine \"{id}\" is not known."));
    ENGINES.into_iter().find(|engine| engine.id() == id).ok_or_else(unknown)
}

/// For a plan, which knows no engine yet. No two engines mean different things by these names.
pub fn any_shapes_data(knob: &str) -> bool {
    ENGINES.iter().any(|engine| engine.rules().shapes_data(knob))
}

/// For a plan, like [`any_shapes_data`].
pub fn unsafe_on_any(settings: &EffectiveSettings) -> Vec<String> {
    let mut found: Vec<_> = ENGINES.iter().flat_map(|it| it.unsafe_among(settings)).collect();
    found.sort();
    found.dedup();
    found
}

pub(crate) fn plain(wire: Wire) -> &'static dyn Engine {
    ENGINES.into_iter().rfind(|engine| engine.wire() == wire).expect("every wire has an engine")
}

/// An engine that nobody recognises is treated as the plain one, with its whole banner as its
/// version, so that no result passes for the plain engine's.
pub(crate) fn detect(wire: Wire, banner: &str) -> (&'static dyn Engine, String) {
    (ENGINES.into_iter().filter(|engine| engine.wire() == wire))
        .find_map(|engine| Some((engine, engine.recognise(banner)?)))
        .unwrap_or_else(|| (plain(wire), format!("(compatible: {banner})")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn banners_give_the_engine_and_its_version() {
        for (wire, banner, expected) in [
            (
                Wire::Postgres,
                "PostgreSQL 15.18 (Debian 15.18-0+deb12u1) on x86_64",
                "PostgreSQL 15.18",
            ),
            (
                Wire::Postgres,
                "CockroachDB CCL v23.1.2",
                "PostgreSQL (compatible: CockroachDB CCL v23.1.2)",
            ),
            (Wire::MySql, "10.11.6-MariaDB-0+deb12u1-log", "MariaDB 10.11.6"),
            (Wire::MySql, "5.7.44-log", "MySQL 5.7.44"),
            (Wire::MySql, "8.0.36-0ubuntu0.22.04.1", "MySQL 8.0.36"),
            (Wire::MySql, "8.0.11-TiDB-v8.5.0", "MySQL (compatible: 8.0.11-TiDB-v8.5.0)"),
            (Wire::Sqlite, "SQLite 3.50.2", "SQLite 3.50.2"),
        ] {
            let (engine, version) = detect(wire, banner);
            assert_eq!(format!("{} {version}", engine.name()), expected);
        }
    }
}
