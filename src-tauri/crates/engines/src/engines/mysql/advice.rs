//! What DB Dyno knows about particular variables of MySQL and its kin.

use dbdyno_model::Preset;

use crate::{
    KnobRules,
    knobs::{PRODUCTION_SAFE, RARE_CHECKPOINTS, UNSAFE, is_listed, preset},
};

#[rustfmt::skip]
pub(super) static RULES: KnobRules = KnobRules {
    reserved: &[
        "autocommit", "*read_only", "port", "*_port", "socket", "*_socket", "*_address", "datadir",
        "basedir", "*tmpdir", "*_dir", "*_directory", "*_file", "*_path", "*_basename", "*_filename",
        "log_error", "log_bin_index", "relay_log", "relay_log_index", "skip_networking",
        "skip_grant_tables", "offline_mode", "secure_*", "require_secure_transport", "ssl_*", "tls_*",
        "*_ssl_key", "server_id", "gtid_*", "wsrep_*", "innodb_force_recovery", "innodb_page_size",
        "lower_case_table_names", "persisted_globals_load", "*storage_engine", "debug*",
    ],
    commands: &["init_connect", "init_replica", "init_slave"],
    binding: &[],
    secret: &["*_password", "*_pwd", "*_auth", "*_token", "*_secret", "*_filekey"],
    shaping: &[
        "innodb_default_row_format", "innodb_file_per_table", "innodb_fill_factor",
        "innodb_compression_default", "innodb_compression_algorithm", "innodb_encrypt_tables",
        "innodb_default_encryption_key_id", "default_table_encryption",
    ],
    usual: &[
        "innodb_buffer_pool_size", "innodb_redo_log_capacity", "innodb_log_file_size",
        "innodb_flush_log_at_trx_commit", "log_bin", "sync_binlog", "innodb_doublewrite",
        "innodb_flush_method", "innodb_io_capacity", "innodb_io_capacity_max", "max_connections",
        "max_prepared_stmt_count", "innodb_adaptive_hash_index",
    ],
};

/// Counters and triggers that pose as variables.
#[rustfmt::skip]
const VOLATILE: &[&str] = &[
    "timestamp", "pseudo_thread_id", "rand_seed*", "*insert_id", "identity", "*_count",
    "gtid_executed", "gtid_owned", "gtid_purged", "*_pos", "gtid_binlog_state", "last_gtid", "*_now",
    "*_abort", "in_transaction", "statement_id", "original_commit_timestamp",
];

pub(super) fn is_volatile(name: &str) -> bool {
    is_listed(VOLATILE, name) && !is_listed(&["max_*", "*_max_*", "*_delay_count"], name)
}

/// The catalogue has no units. A time is named only where its unit is certain.
#[rustfmt::skip]
pub(super) fn unit_of(name: &str) -> Option<&'static str> {
    let units: [(&str, &[&str]); 5] = [
        ("ms", &["*_ms", "max_execution_time", "innodb_old_blocks_time", "rpl_semi_sync_master_timeout", "rpl_semi_sync_source_timeout"]),
        ("us", &["*_usec", "binlog_group_commit_sync_delay", "innodb_max_purge_lag_delay", "innodb_thread_sleep_delay"]),
        ("s", &[
            "*_seconds", "wait_timeout", "interactive_timeout", "connect_timeout", "*lock_wait_timeout",
            "net_read_timeout", "net_write_timeout", "long_query_time", "max_statement_time",
            "innodb_flush_log_at_timeout", "thread_pool_idle_timeout",
        ]),
        ("", &["thread_cache_size", "thread_pool_size", "host_cache_size", "performance_schema_*", "*_batch_size", "*_array_size", "*_history_size", "*_token_size", "*_list_size"]),
        ("B", &["*_size", "*_size_max", "*_size_limit", "*_packet", "innodb_redo_log_capacity", "thread_stack", "net_buffer_length", "temptable_max_*"]),
    ];
    let (unit, _) = units.into_iter().find(|(_, names)| is_listed(names, name))?;
    Some(unit).filter(|unit| !unit.is_empty())
}

/// `log_size` is the variable that sizes the redo log.
#[rustfmt::skip]
pub(super) fn presets(log_size: &'static str) -> Vec<Preset> {
    vec![
        preset(PRODUCTION_SAFE, &[
            ("innodb_flush_log_at_trx_commit", "1", "A commit waits until the redo log is flushed."),
            ("sync_binlog", "1", "And until the binary log is, if there is one."),
            ("innodb_doublewrite", "ON", "A page torn by a power cut can be rebuilt."),
        ]),
        preset(RARE_CHECKPOINTS, &[
            (log_size, "8G", "A small redo log forces dirty pages out early. The disk needs the room."),
            ("innodb_max_dirty_pages_pct", "90", "Pages may stay dirty until most of the buffer pool is."),
        ]),
        preset(UNSAFE, &[
            ("innodb_flush_log_at_trx_commit", "0", "The redo log is flushed once a second, not at each commit."),
            ("sync_binlog", "0", "The binary log is left to the operating system."),
            ("innodb_doublewrite", "OFF", "Each page is written once, with no repair of torn pages. It needs a restart."),
        ]),
    ]
}
