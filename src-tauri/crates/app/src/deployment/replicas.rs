//! Waits until replicas have applied all that their primary has written.

use std::time::{Duration, Instant};

use dbdyno_engines::{DbError, Lag};
use dbdyno_model::{Phase, Problem, ProblemCode, Result};

use super::{Deployment, Report};

/// Without any progress. A replica that makes some is waited for however long it takes.
const PATIENCE: Duration = Duration::from_secs(60);

impl Deployment {
    pub fn replicas(&self) -> impl Iterator<Item = &super::Server> {
        self.servers.iter().filter(|server| server.is_replica())
    }

    pub async fn await_replicas(&self, report: Report<'_>) -> Result<()> {
        let Some(position) = self.log_position().await? else { return Ok(()) };
        let (mut last, mut since) = (Vec::new(), Instant::now());
        loop {
            let mut lags = self.lags(&position).await?;
            lags.retain(|(_, lag)| matches!(lag, Some(Lag::Behind(_) | Lag::NotReplicating)));
            let Some((name, lag)) = lags.first() else { return Ok(()) };
            if lags == last && since.elapsed() > PATIENCE {
                let state = match lag {
                    Some(Lag::NotReplicating) => "is not replicating",
                    _ => "is behind and has made no progress",
                };
                let message = format!("{name} {state}, after {} s of waiting.", PATIENCE.as_secs());
                return Err(Problem::new(ProblemCode::Database, message).advise("See its log."));
            }
            if lags != last {
                (last, since) = (lags, Instant::now());
            }
            report(Phase::CatchingUp);
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    /// `None` if there are no replicas.
    pub async fn log_position(&self) -> Result<Option<String>> {
        if self.replicas().next().is_none() {
            return Ok(None);
        }
        let mut primary = self.primary().connect().await?;
        let position = self.engine().log_position(&mut primary).await.map_err(unknown)?;
        primary.close().await;
        let no_log = || {
            Problem::invalid(format!("{} lists replicas, but keeps no log for them.", self.target))
        };
        position.ok_or_else(no_log).map(Some)
    }

    /// By name. `None` is a lag that cannot be seen.
    pub async fn lags(&self, position: &str) -> Result<Vec<(String, Option<Lag>)>> {
        let (engine, mut lags) = (self.engine(), Vec::new());
        for replica in self.replicas() {
            let asked = if replica.endpoint.is_some() { replica } else { self.primary() };
            let mut connection = asked.connect().await?;
            let lag = match replica.endpoint {
                Some(_) => engine.lag(&mut connection, position).await.map(Some),
                None => {
                    engine.lag_seen_from(&mut connection, position, self.replicas().count()).await
                }
            };
            connection.close().await;
            lags.push((replica.spec.name.clone(), lag.map_err(unknown)?));
        }
        Ok(lags)
    }
}

fn unknown(error: DbError) -> Problem {
    error.explain("see how far the replicas are")
}
