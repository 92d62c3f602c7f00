//! A private PostgreSQL, and its streaming standbys.

use dbdyno_model::Wire;

use super::{BENCH, Layout, Recipe, Upstream};

/// The default of both max_wal_senders and max_replication_slots.
const DEFAULT_SENDERS: usize = 10;

pub(super) const POSTGRES: Recipe = Recipe {
    engine: "postgres",
    engine_name: "PostgreSQL",
    wire: Wire::Postgres,
    programs: &["postgres"],
    usual_folders: &[
        "/usr/lib/postgresql/*/bin",
        "/usr/pgsql-*/bin",
        "/usr/local/pgsql/bin",
        "/opt/homebrew/opt/postgresql*/bin",
        "/usr/local/opt/postgresql*/bin",
        "/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
        "/Applications/Postgres.app/Contents/Versions/*/bin",
    ],
    version_arguments: "--version",
    recognise: |printed| printed.split_once("(PostgreSQL) ")?.1.split_whitespace().next(),
    // Before it, a standby was set up in recovery.conf.
    oldest_version: "12",
    account: "postgres",
    configuration_file: "instance.conf",
    configuration,
    option_file: None,
    script: include_str!("postgres.sh"),
    standbys_query: Some(
        "SELECT application_name, (state = 'streaming')::int::text FROM pg_stat_replication",
    ),
};

fn configuration(Layout { listen, port, standbys, upstream, .. }: &Layout) -> String {
    let mut lines = vec![
        format!("listen_addresses = '{listen}'"),
        format!("port = {port}"),
        // A socket's path has at most 107 bytes, and nothing here needs one.
        "unix_socket_directories = ''".into(),
    ];
    // A base backup takes two more senders. A standby may not have fewer than its primary.
    let senders = standbys.len() + 2;
    if senders > DEFAULT_SENDERS {
        lines.push(format!("max_wal_senders = {senders}"));
        lines.push(format!("max_replication_slots = {senders}"));
    }
    let synchronous: Vec<_> =
        standbys.iter().filter_map(|(name, synchronous)| synchronous.then_some(*name)).collect();
    match upstream {
        Some(Upstream { host, port, member }) => lines.extend([
            // The password stays out of it, since every run records the settings.
            format!(
                "primary_conninfo = 'host={host} port={port} user={BENCH} \
                 application_name={member} passfile=../run/pgpass'"
            ),
            format!("primary_slot_name = '{member}'"),
            // By default, a restarted primary would wait up to 5 s for its standbys.
            "wal_retrieve_retry_interval = 250ms".into(),
        ]),
        None if synchronous.is_empty() => {}
        None => lines.push(format!(
            "synchronous_standby_names = 'FIRST {} ({})'",
            synchronous.len(),
            synchronous.join(", ")
        )),
    }
    lines.join("\n") + "\n"
}
