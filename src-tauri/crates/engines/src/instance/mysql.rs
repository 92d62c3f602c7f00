//! A private MySQL or MariaDB. They differ in how the first tables are made.

use dbdyno_model::Wire;

use super::{Layout, Recipe};

pub(super) const MYSQL: Recipe = Recipe {
    engine: "mysql",
    engine_name: "MySQL",
    programs: &["mysqld"],
    usual_folders: &[
        "/usr/sbin",
        "/usr/libexec",
        "/usr/local/mysql/bin",
        "/opt/homebrew/opt/mysql*/bin",
        "/usr/local/opt/mysql*/bin",
        "/home/linuxbrew/.linuxbrew/opt/mysql*/bin",
    ],
    recognise: |printed| version(printed, false),
    oldest_version: "8",
    // The first opens a second port; the second names a folder that may not exist.
    configuration: |layout| common(layout, "loose_mysqlx = OFF\nsecure_file_priv = NULL\n"),
    script: concat!(include_str!("mysql_family.sh"), include_str!("mysql.sh")),
    ..MARIADB
};

pub(super) const MARIADB: Recipe = Recipe {
    engine: "mariadb",
    engine_name: "MariaDB",
    wire: Wire::MySql,
    programs: &["mariadbd", "mysqld"],
    usual_folders: &[
        "/usr/sbin",
        "/usr/libexec",
        "/usr/local/mysql/bin",
        "/opt/homebrew/opt/mariadb*/bin",
        "/usr/local/opt/mariadb*/bin",
        "/home/linuxbrew/.linuxbrew/opt/mariadb*/bin",
    ],
    version_arguments: "--no-defaults --version",
    recognise: |printed| version(printed, true),
    oldest_version: "10.4",
    account: "mysql",
    configuration_file: "my.cnf",
    configuration: |layout| common(layout, ""),
    option_file: Some("conf.d/dbdyno.cnf"),
    script: concat!(include_str!("mysql_family.sh"), include_str!("mariadb.sh")),
    standbys_query: None,
};

/// From `/usr/sbin/mysqld  Ver 10.11.6-MariaDB-0+deb12u1 for debian-linux-gnu`.
fn version(printed: &str, of_mariadb: bool) -> Option<&str> {
    let version = printed.rsplit_once(" Ver ")?.1.split_whitespace().next()?;
    version.split('-').next().filter(|_| version.contains("MariaDB") == of_mariadb)
}

fn common(Layout { folder, listen, port, .. }: &Layout, own: &str) -> String {
    let quoted = folder.replace('"', "\\\"");
    // The socket is named from the data folder, because its path has at most 107 bytes.
    format!(
        "[mysqld]
datadir = \"{quoted}/data\"
tmpdir = \"{quoted}/run\"
pid_file = \"{quoted}/run/server.pid\"
socket = ../run/server.sock
bind_address = {listen}
port = {port}
skip_name_resolve
{own}!includedir {folder}/conf.d
"
    )
}
