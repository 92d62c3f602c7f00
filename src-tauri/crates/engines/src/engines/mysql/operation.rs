//! A MySQL or MariaDB server and its replicas.

use async_trait::async_trait;

use super::{MySqlFamily, probes, status_number};
use crate::{
    Connection, DbError, Dialect, Incarnation, Lag, Operable, Places, Probe, TextRow, texts,
};

const SYNTAX_ERROR: &str = "1064";

#[async_trait]
impl Operable for MySqlFamily {
    async fn places(&self, connection: &mut Connection) -> Result<Places, DbError> {
        let sql = "SELECT @@port, @@log_error, if(@@innodb_buffer_pool_load_at_startup, @@innodb_buffer_pool_filename, ''), @@innodb_log_group_home_dir";
        let [port, log, warming, redo] = texts(connection.query(sql).await?.concat());
        Ok(Places {
            process_names: &["mysqld", "mariadbd"],
            port: port.parse().ok(),
            logs: Some(log)
                .filter(|log| !["", "stderr"].contains(&log.as_str()))
                .into_iter()
                .collect(),
            stored_file: self.persists.then(|| "mysqld-auto.cnf".into()),
            wal_folder: Some(redo),
            warming_file: Some(warming).filter(|file| !file.is_empty()),
        })
    }

    /// The second in which it started. The uptime is read between two readings of its clock.
    async fn incarnation(&self, connection: &mut Connection) -> Result<Incarnation, DbError> {
        let [before] = connection.query_numbers("SELECT unix_timestamp()").await?;
        let uptime = status_number(connection, "Uptime").await?;
        let [after] = connection.query_numbers("SELECT unix_timestamp()").await?;
        let seconds = before.unwrap_or(0)..=after.unwrap_or(0);
        Ok(Incarnation(seconds.map(|now| (now - uptime).to_string()).collect()))
    }

    async fn claim(&self, connection: &mut Connection) -> Result<bool, DbError> {
        // By default an idle connection is closed after 8 hours.
        connection.run("SET SESSION wait_timeout = 2147483").await?;
        Ok(connection.query_numbers("SELECT get_lock('dbdyno', 0)").await? != [Some(0)])
    }

    async fn probes(&self, connection: &mut Connection) -> Result<Vec<Probe>, DbError> {
        let mut replica_status = None;
        for sql in ["SHOW REPLICA STATUS", "SHOW SLAVE STATUS"] {
            match connection.query(sql).await {
                Err(error) if error.code == SYNTAX_ERROR => continue,
                rows => replica_status = rows.is_ok_and(|rows| !rows.is_empty()).then_some(sql),
            }
            break;
        }
        Ok(probes::all(!self.persists, replica_status))
    }

    async fn log_position(&self, connection: &mut Connection) -> Result<Option<String>, DbError> {
        let rows =
            newer_or_older(connection, "SHOW BINARY LOG STATUS", "SHOW MASTER STATUS").await?;
        Ok(rows.into_iter().next().map(|row| {
            let [file, offset] = texts(row);
            let offset = offset.parse::<u64>().unwrap_or(0);
            format!("{}, {offset}", Dialect::MySql.literal(&file))
        }))
    }

    async fn lag(&self, replica: &mut Connection, position: &str) -> Result<Lag, DbError> {
        let function = if self.persists { "source_pos_wait" } else { "master_pos_wait" };
        let wait = |function: &str| format!("SELECT {function}({position}, 1)");
        let waited = match replica.query_numbers(wait(function)).await {
            Err(_) => replica.query_numbers(wait("master_pos_wait")).await?,
            Ok(waited) => waited,
        };
        Ok(match waited {
            [None] => Lag::NotReplicating,
            [Some(0..)] => Lag::None,
            [Some(_)] => {
                let row = newer_or_older(replica, "SHOW REPLICA STATUS", "SHOW SLAVE STATUS");
                // The log file and the offset that have been applied.
                let row = row.await?.concat();
                Lag::Behind(format!("{:?} {:?}", row.get(9), row.get(21)))
            }
        })
    }
}

async fn newer_or_older(
    connection: &mut Connection,
    newer: &str,
    older: &str,
) -> Result<Vec<TextRow>, DbError> {
    match connection.query(newer).await {
        Err(error) if error.code == SYNTAX_ERROR => connection.query(older).await,
        rows => rows,
    }
}
