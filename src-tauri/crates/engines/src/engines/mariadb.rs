//! MariaDB, as its differences from MySQL.

use super::mysql::MySqlFamily;

pub(super) static MARIADB: MySqlFamily = MySqlFamily {
    id: "mariadb",
    name: "MariaDB",
    recognise: |banner| Some(banner.split_once("-MariaDB")?.0.to_owned()),
    // 1020: with innodb_snapshot_isolation, a row changed since the snapshot was taken.
    further_conflicts: &["1020"],
    persists: false,
    log_size_knob: "innodb_log_file_size",
    time_limit: |limit| format!("SET max_statement_time = {}", limit.as_secs_f64()),
};
