use dbdyno_formats::{ServerConfig, parse_server_config};
use dbdyno_model::Wire;
use proptest::{prelude::*, test_runner::RngSeed};

const POSTGRES: &str = r#"# A comment
huge_pages = on
Shared_Buffers 128GB		# min 128kB
log_line_prefix = '%t # it''s \'%u\'\t\303\251' # quoted
pg_stat_statements.max=5000
random_page_cost = 1.1
log_min_duration_statement = -1
search_path = '"$user", public'
timezone = Etc/UTC
include_dir 'conf.d'
work_mem = 1.5GB
max_wal_size = {{ wal }}GB
primary_conninfo = 'host=a password = hunter2'
cluster_name = 'open hunter2
huge_pages = try"#;

const MYSQL: &str = r#"; A comment
[client]
password = hunter2
port = 1
[MySQLd] # the server
loose-innodb-lru-scan-depth = 16K # a count
skip-name-resolve
skip-innodb-doublewrite
disable_performance_schema = 0
enable-slow-query-log
innodb_file_per_table
log-bin = binlog
init_connect = "SET @a = '#\"x'"
plugin-dir=C:\Program Files\MariaDB\slib
sql_mode =
optimizer_switch = mrr=on,index_merge=off
optimizer_switch = 'mrr=off'
innodb_buffer_pool_size = {{SIZE}}G
wsrep_sst_auth = root:hunter2
maximum-max_heap_table_size = 32M
!includedir /etc/mysql/conf.d/
[mysqld-5.7]
query_cache_size = 0
[mariadb]
disconnect_on_expired_password = OFF
"#;

fn read(text: impl AsRef<[u8]>, wire: Wire) -> ServerConfig {
    parse_server_config("f", text.as_ref(), wire).unwrap()
}

fn assert_reads(config: &ServerConfig, entries: &[(&str, &str)], left_out: &[(u32, &str, &str)]) {
    let found: Vec<_> = config.entries.iter().map(|it| (&*it.name, &*it.value)).collect();
    assert_eq!(found, entries);
    assert_eq!(config.left_out.len(), left_out.len(), "{:?}", config.left_out);
    for (found, (line, name, reason)) in config.left_out.iter().zip(left_out) {
        assert_eq!((found.line, &*found.name), (*line, *name));
        assert!(found.reason.contains(reason), "{found:?}");
    }
    assert!(!format!("{config:?}").contains("hunter2"));
}

#[test]
fn a_postgresql_conf_is_read_as_the_server_reads_it() {
    assert_reads(
        &read(POSTGRES, Wire::Postgres),
        &[
            ("shared_buffers", "128GB"),
            ("log_line_prefix", "%t # it's '%u'\té"),
            ("pg_stat_statements.max", "5000"),
            ("random_page_cost", "1.1"),
            ("log_min_duration_statement", "-1"),
            ("search_path", "\"$user\", public"),
            ("timezone", "Etc/UTC"),
            ("huge_pages", "try"),
        ],
        &[
            (2, "huge_pages", "Line 15 sets it again"),
            (10, "include_dir", "not followed"),
            (11, "work_mem", "needs single quotes"),
            (12, "max_wal_size", "placeholder"),
            (13, "primary_conninfo", "password"),
            (14, "cluster_name", "never closed"),
        ],
    );
}

#[test]
fn a_my_cnf_is_read_as_the_server_reads_it() {
    assert_reads(
        &read(MYSQL, Wire::MySql),
        &[
            ("innodb_lru_scan_depth", "16K"),
            ("skip_name_resolve", "ON"),
            ("innodb_doublewrite", "OFF"),
            ("performance_schema", "ON"),
            ("slow_query_log", "ON"),
            ("innodb_file_per_table", "ON"),
            ("log_bin", "ON"),
            ("init_connect", "SET @a = '#\"x'"),
            ("plugin_dir", r"C:\Program Files\MariaDB lib"),
            ("sql_mode", ""),
            ("optimizer_switch", "index_merge=off,mrr=off"),
            ("disconnect_on_expired_password", "OFF"),
        ],
        &[
            (2, "[client]", "does not read"),
            (16, "optimizer_switch", "Line 17"),
            (18, "innodb_buffer_pool_size", "placeholder"),
            (19, "wsrep_sst_auth", "password"),
            (20, "maximum_max_heap_table_size", "does not give"),
            (21, "!includedir", "not followed"),
            (22, "[mysqld-5.7]", "one version"),
        ],
    );
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for (text, wire) in [(POSTGRES, Wire::Postgres), (MYSQL, Wire::MySql)] {
        let (first, rest) = text.split_at(2);
        for saved in [
            format!("\u{feff}{}", text.replace('\n', " \r\n")).into_bytes(),
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            [first.as_bytes(), b"caf\xe9 ", rest.as_bytes()].concat(),
        ] {
            assert_eq!(read(saved, wire), read(text, wire));
        }
    }
}

#[test]
fn a_file_of_another_kind_is_refused() {
    for (bytes, wire, cause) in [
        (MYSQL.as_bytes(), Wire::Postgres, "is for MySQL or MariaDB"),
        (POSTGRES.as_bytes(), Wire::MySql, "is for PostgreSQL"),
        (POSTGRES.as_bytes(), Wire::Sqlite, "no configuration file"),
        (b"[client]\npassword=hunter2", Wire::MySql, "no [mysqld] section"),
        (b"[mysqld\nport=1", Wire::MySql, "line 1 has no closing ]"),
        (b"{\n\"password\": \"hunter2\"\n}", Wire::Postgres, "not a postgresql.conf"),
        (b"\x7fELF\x02\x01\0", Wire::Postgres, "not UTF-8 text"),
        (b"\x1f\x8b\x08", Wire::MySql, "not text"),
        (b" \n", Wire::Postgres, "empty"),
    ] {
        let message = parse_server_config("f", bytes, wire).unwrap_err().to_string();
        assert!(message.starts_with("f: ") && message.contains(cause), "{message}");
        assert!(!message.contains("hunter2"));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_quoted_value_comes_back_whole(value in r#"[a-z0-7 #;='"\\库]{0,12}"#) {
        let escaped = value.replace('\\', r"\\");
        for (text, wire) in [
            (format!("name = '{}' # note", escaped.replace('\'', "''")), Wire::Postgres),
            (format!("[mysqld]\nname = \"{}\" # note", escaped.replace('"', "\\\"")), Wire::MySql),
        ] {
            prop_assert_eq!(&read(text, wire).entries[0].value, &value);
        }
    }

    #[test]
    fn every_line_is_taken_or_accounted_for(line in r#"[a_x0.\-][a_x0.\-= '"\\#$é]{0,10}"#) {
        for (start, wire) in [("work_mem = 1", Wire::Postgres), ("[mysqld]", Wire::MySql)] {
            let config = read(format!("{start}\n{line}"), wire);
            let taken = config.entries.iter().map(|entry| entry.line);
            let lines = taken.chain(config.left_out.iter().map(|left_out| left_out.line));
            prop_assert_eq!(lines.filter(|line| *line == 2).count(), 1);
        }
    }
}

#[test]
fn a_prefix_alone_is_no_setting() {
    let config = parse_server_config("my.cnf", b"[mysqld]\nloose-\nskip-\nport=1\n", Wire::MySql);
    assert_eq!(Vec::from_iter(config.unwrap().entries.into_iter().map(|it| it.name)), ["port"]);
}
