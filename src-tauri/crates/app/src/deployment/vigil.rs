//! Finds out whether a server died during a run, even if it has come back by itself.

use std::time::Duration;

use dbdyno_engines::Incarnation;
use dbdyno_machines::server::{LogMark, oom_kills};
use dbdyno_model::{Failure, Problem, ProblemCode};

use super::{Deployment, Server};
use crate::blocking;

/// What each server was like before the run.
pub(crate) struct Vigil(Vec<Option<Watch>>);

struct Watch {
    incarnation: Incarnation,
    log: Option<LogMark>,
    oom_kills: Option<u64>,
}

impl Vigil {
    pub async fn begin(deployment: &Deployment) -> Self {
        let mut watches = Vec::new();
        for server in &deployment.servers {
            let watch = async {
                let incarnation = server.incarnation().await?;
                Some(Watch {
                    incarnation,
                    log: server.mark_log().await,
                    oom_kills: kills(server).await,
                })
            };
            watches.push(if server.is_embedded() { None } else { watch.await });
        }
        Self(watches)
    }

    /// Clients that kept their connections vouch for the primary.
    pub async fn end(
        self,
        deployment: &Deployment,
        clients_vouch: bool,
    ) -> Option<(Failure, Problem)> {
        let watched = deployment.servers.iter().zip(self.0).skip(clients_vouch.into());
        for (server, watch) in watched.filter_map(|(server, watch)| Some((server, watch?))) {
            let is_up = server.await_answer(Duration::ZERO, Duration::from_secs(1)).await.is_ok();
            let now = server.incarnation().await;
            if is_up && now.is_none_or(|now| now.continues(&watch.incarnation)) {
                continue;
            }
            let (failure, fate) = match (watch.oom_kills, kills(server).await) {
                (Some(before), Some(after)) if after > before => {
                    (Failure::OutOfMemory, "ran out of memory and was killed")
                }
                _ if is_up => (Failure::ServerDied, "crashed or was restarted"),
                _ => (Failure::ServerDied, "went down"),
            };
            let message = format!(
                "{} {fate} during the run, and its connections were lost.",
                server.spec.name
            );
            let problem = Problem::new(ProblemCode::Unreachable, message);
            return Some((failure, server.with_log(problem, watch.log.as_ref()).await));
        }
        None
    }
}

async fn kills(server: &Server) -> Option<u64> {
    let link = server.link.clone()?;
    blocking(move || oom_kills(&link)).await
}
