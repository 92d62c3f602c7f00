//! What MySQL and MariaDB tell of themselves, with no plugin.

use std::collections::HashMap;

use dbdyno_model::series::*;

use crate::{
    Probe, TextRow,
    observer::{Readings, numbers},
    texts,
};

/// The place of Seconds_Behind_Source in a replica's status.
const SECONDS_BEHIND: usize = 32;
const DISK_TABLES: &str = "Created_tmp_disk_tables";

#[rustfmt::skip]
const STATUS: [&str; 17] = [
    "Threads_running", "Innodb_row_lock_current_waits", "Innodb_data_pending_reads", "Innodb_os_log_written",
    "Innodb_log_writes", "Innodb_os_log_fsyncs", "Innodb_checkpoint_age", "Innodb_checkpoint_max_age",
    "Innodb_redo_log_logical_size", "Innodb_redo_log_capacity_resized", "Innodb_buffer_pool_read_requests",
    "Innodb_buffer_pool_reads", "Innodb_buffer_pool_bytes_dirty", "Innodb_row_lock_waits", "Innodb_deadlocks",
    "Innodb_history_list_length", DISK_TABLES,
];

/// `replica_status` is the statement that a replica answers, and absent on any other server.
pub(super) fn all(is_mariadb: bool, replica_status: Option<&str>) -> Vec<Probe> {
    // Together, since a thread's state does not show that it waits for a row or a page.
    let state = format!(
        "SELECT command, state, left(info, 6) = 'COMMIT', count(*) FROM information_schema.processlist
         WHERE id <> connection_id() AND db = database() AND (command IN ('Query', 'Execute')
               OR user = substring_index(user(), '@', 1) AND NOT id <=> is_used_lock('dbdyno'))
         GROUP BY 1, 2, 3; SHOW GLOBAL STATUS WHERE variable_name IN ('{}');
         SHOW SESSION STATUS LIKE '{DISK_TABLES}'",
        STATUS.join("', '")
    );
    let prefixes =
        [SESSIONS, "threads", "wal.", "wal_io", "checkpoint_age", "cache", "dirty", "contention"];
    let mut probes = vec![Probe::new(&prefixes, state, read_state)];
    probes.push(Probe::new(
        &[WAL_TIME_MS_PER_SECOND],
        "SELECT sum_timer_write / 1e9, sum_timer_misc / 1e9 FROM performance_schema.file_summary_by_event_name
         WHERE event_name = 'wait/io/file/innodb/innodb_log_file' AND sum_timer_write > 0",
        |rows, readings| {
            let [write_ms, sync_ms] = numbers(&rows.concat());
            readings.counter(WAL_TIME_MS_PER_SECOND, &[(STATE, "write")], write_ms);
            readings.counter(WAL_TIME_MS_PER_SECOND, &[(STATE, "sync")], sync_ms);
            if rows.is_empty() {
                readings.lacks(WAL_TIME_MS_PER_SECOND, "performance_schema does not time the redo log on this server.");
            }
        },
    ));
    probes.extend((!is_mariadb).then(|| {
        Probe::new(
            &[HISTORY_LENGTH],
            "SELECT sum(if(name = 'lock_deadlocks', 0, count)), sum(if(name = 'lock_deadlocks', count, 0))
             FROM information_schema.innodb_metrics WHERE name IN ('trx_rseg_history_len', 'lock_deadlocks')",
            |rows, readings| {
                let [history, deadlocks] = numbers(&rows.concat());
                readings.gauge(HISTORY_LENGTH, &[], history);
                readings.counter(DEADLOCKS_PER_SECOND, &[], deadlocks);
            },
        )
    }));
    probes.extend(replica_status.map(|sql| {
        Probe::new(&["replica"], sql, |rows, readings| {
            match numbers(rows.concat().get(SECONDS_BEHIND..).unwrap_or_default()) {
                [None] => readings.lacks("replica", "It is not replicating."),
                [behind] => readings.gauge(REPLICA_LAG_SECONDS, &[(STATE, "replay")], behind),
            }
        })
    }));
    probes
}

fn read_state(rows: &[TextRow], readings: &mut Readings) {
    let (variables, threads): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.len() == 2);
    let named = |row: &&TextRow| Some((row[0].clone()?, numbers::<1>(&row[1..])[0]?));
    let mut status = HashMap::new();
    for (name, count) in variables.iter().filter_map(named) {
        // The one that comes twice is this session's, since MariaDB lists its threads on disk.
        status.entry(name).and_modify(|all| *all -= count).or_insert(count);
    }
    let value = |name: &str| status.get(name).copied();

    let mut working = 0.0;
    for row in threads {
        let ([command, state], [is_commit, count]) = (texts(row.clone()), numbers(&row[2..]));
        let (count, words) = (count.unwrap_or(0.0), state.to_lowercase());
        let class = match command.as_str() {
            "Query" | "Execute" if words.contains("semi-sync") => "replication",
            "Query" | "Execute" if words.starts_with("waiting for") && words.ends_with("lock") => {
                "lock"
            }
            "Query" | "Execute" if words.contains("to net") || words.contains("to client") => {
                "client"
            }
            "Query" | "Execute" if words.contains("commit") || is_commit == Some(1.0) => "log",
            "Query" | "Execute" if words == "user sleep" => "other",
            "Query" | "Execute" => {
                working += count;
                continue;
            }
            _ => "client",
        };
        readings.sessions(
            class,
            if class == "log" {
                "commit"
            } else if state.is_empty() {
                "idle"
            } else {
                &state
            },
            count,
        );
    }
    for (class, event, name) in [
        ("lock", "row lock", "Innodb_row_lock_current_waits"),
        ("read", "page read", "Innodb_data_pending_reads"),
    ] {
        let waiting = value(name).unwrap_or(0.0).min(working);
        working -= waiting;
        readings.sessions(class, event, waiting);
    }
    readings.sessions("cpu", "CPU", working);

    // The thread that asks is running too.
    readings.gauge(
        THREADS_RUNNING,
        &[],
        value("Threads_running").map(|count| (count - 1.0).max(0.0)),
    );
    for (series, names) in [
        (CHECKPOINT_AGE_BYTES, &["Innodb_checkpoint_age", "Innodb_redo_log_logical_size"][..]),
        (
            CHECKPOINT_AGE_LIMIT_BYTES,
            &["Innodb_checkpoint_max_age", "Innodb_redo_log_capacity_resized"],
        ),
        (CACHE_DIRTY_BYTES, &["Innodb_buffer_pool_bytes_dirty"]),
        (HISTORY_LENGTH, &["Innodb_history_list_length"]),
    ] {
        readings.gauge(series, &[], names.iter().find_map(|name| value(name)));
    }
    for (series, name) in [
        (WAL_BYTES_PER_SECOND, "Innodb_os_log_written"),
        (WAL_WRITES_PER_SECOND, "Innodb_log_writes"),
        (WAL_SYNCS_PER_SECOND, "Innodb_os_log_fsyncs"),
        (CACHE_MISSES_PER_SECOND, "Innodb_buffer_pool_reads"),
        (ROW_LOCK_WAITS_PER_SECOND, "Innodb_row_lock_waits"),
        (DEADLOCKS_PER_SECOND, "Innodb_deadlocks"),
        (TEMP_FILES_PER_SECOND, DISK_TABLES),
    ] {
        readings.counter(series, &[], value(name));
    }
    let requests = value("Innodb_buffer_pool_read_requests").zip(value("Innodb_buffer_pool_reads"));
    readings.counter(CACHE_HITS_PER_SECOND, &[], requests.map(|(all, misses)| all - misses));
    if value("Innodb_os_log_fsyncs").is_none() {
        readings.lacks(WAL_SYNCS_PER_SECOND, "MariaDB has not counted the log's syncs since 10.8.");
    }
}
