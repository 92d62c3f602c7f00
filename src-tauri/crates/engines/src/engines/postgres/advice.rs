//! What DB Dyno knows about particular settings of PostgreSQL.

use dbdyno_model::Preset;

use crate::{
    KnobRules,
    knobs::{PRODUCTION_SAFE, RARE_CHECKPOINTS, UNSAFE, preset},
};

#[rustfmt::skip]
pub(super) static RULES: KnobRules = KnobRules {
    reserved: &[
        "search_path", "role", "session_authorization", "application_name", "client_encoding",
        "default_transaction_read_only", "transaction_read_only", "port", "listen_addresses",
        "unix_socket_*", "ssl", "ssl_*", "krb_*", "*_directory", "*_file", "*_path", "log_filename",
        "log_file_mode", "allow_*", "recovery_target*", "primary_slot_name", "hot_standby",
        "password_encryption", "oauth_*",
    ],
    commands: &["*_command"],
    binding: &[
        "max_connections", "max_prepared_transactions", "max_locks_per_transaction",
        "max_wal_senders", "max_worker_processes",
    ],
    secret: &["*_conninfo", "*_password", "*_secret", "*_key", "*_token"],
    shaping: &["default_tablespace", "default_table_access_method", "default_toast_compression"],
    usual: &[
        "shared_buffers", "max_wal_size", "checkpoint_timeout", "synchronous_commit", "fsync",
        "full_page_writes", "wal_compression", "wal_buffers", "wal_sync_method", "max_connections",
        "work_mem", "huge_pages", "synchronous_standby_names", "autovacuum",
    ],
};

/// A connection can set these, but they act where no client is: at log-in, in autovacuum, or in
/// the background writers.
#[rustfmt::skip]
pub(super) const BEYOND_CONNECTIONS: &[&str] = &[
    "*_preload_libraries", "vacuum_*", "maintenance_*", "max_parallel_maintenance_workers",
    "default_statistics_target", "track_*",
];

#[rustfmt::skip]
pub(super) fn presets() -> Vec<Preset> {
    vec![
        preset(PRODUCTION_SAFE, &[
            ("fsync", "on", "Writes are forced to the disk."),
            ("synchronous_commit", "on", "A commit waits until its WAL is flushed."),
            ("full_page_writes", "on", "A page torn by a power cut can be rebuilt."),
            ("autovacuum", "on", "Dead rows are cleaned up, as they must be in production."),
        ]),
        preset(RARE_CHECKPOINTS, &[
            ("max_wal_size", "20GB", "A checkpoint starts only after this much WAL. The disk needs the room."),
            ("checkpoint_timeout", "30min", "Or after this long. Each one causes a new wave of full-page images."),
            ("checkpoint_completion_target", "0.9", "Its writes are spread over most of that time."),
        ]),
        preset(UNSAFE, &[
            ("fsync", "off", "Nothing waits for the disk."),
            ("synchronous_commit", "off", "A commit returns before its WAL is written."),
            ("full_page_writes", "off", "Far less WAL, and no repair of torn pages."),
        ]),
    ]
}
