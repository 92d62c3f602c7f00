//! Knobs that outlast their connection: journalled before they are set, and put back afterwards.

use std::{path::Path, time::Duration};

use dbdyno_engines::{Connection, Endpoint};
use dbdyno_model::{Address, Params, Problem, ProblemCode, Result, Scalar, Wire};
use serde::{Deserialize, Serialize};

use crate::{App, checks::FoundTarget, inventory::ResolvedTarget};

/// For just after a run, whose connections may take a second to let go of the database.
pub(crate) const PATIENTLY: u32 = 10;
pub(crate) const ONCE: u32 = 1;
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Change {
    Knob { target: String, identity: String, address: Address, name: String, previous: Scalar },
}

impl App {
    pub(crate) async fn apply_lasting_knobs(
        &self,
        session: &str,
        FoundTarget { target, identity, .. }: &FoundTarget,
        endpoint: &Endpoint,
        knobs: &Params,
    ) -> Result<()> {
        if knobs.is_empty() {
            return Ok(());
        }
        let mut connection = endpoint.connect().await.map_err(|error| endpoint.explain(&error))?;
        for (name, value) in knobs {
            let previous = endpoint.engine().lasting_value(&mut connection, name).await;
            let Some(previous) =
                previous.map_err(|error| error.explain(&format!("read {name}")))?
            else {
                continue;
            };
            if previous != *value {
                let change = Change::Knob {
                    target: target.name.clone(),
                    identity: identity.clone(),
                    address: target.address.clone(),
                    name: name.clone(),
                    previous,
                };
                self.store().journal(session, &change).await?;
                set(&mut connection, name, value, PATIENTLY).await?;
            }
        }
        connection.close().await;
        Ok(())
    }

    /// Whatever cannot be undone now stays in the journal for the next try.
    pub(crate) async fn undo(&self, session: &str, attempts: u32) -> Result<()> {
        for entry in self
            .store()
            .journal_entries()
            .await?
            .into_iter()
            .filter(|entry| entry.session == session)
        {
            let Change::Knob { target, address, name, previous, .. } = entry.change;
            let deleted = address.wire == Wire::Sqlite && !Path::new(&address.database).exists();
            if !deleted {
                let target = ResolvedTarget {
                    name: target,
                    address,
                    password: None,
                    machines: Vec::new(),
                    built_in: false,
                };
                let mut connection = self.inspect(&target).await?.0.connection;
                set(&mut connection, &name, &previous, attempts)
                    .await
                    .map_err(|problem| problem.about(&target.name))?;
                connection.close().await;
            }
            self.store().strike_from_journal(entry.id).await?;
        }
        Ok(())
    }

    /// A run must not take a change that was never undone for the target's own setting.
    pub(crate) async fn refuse_if_changed(&self, found: &FoundTarget) -> Result<()> {
        for entry in self.store().journal_entries().await? {
            let Change::Knob { identity, name, previous, .. } = entry.change;
            if identity == found.identity {
                let message = format!(
                    "An earlier run changed {name} on \"{}\", and it could not be put back to {previous}.",
                    found.target.name
                );
                return Err(Problem::new(ProblemCode::Busy, message)
                    .advise("Close other programs that use the database, and try again."));
            }
        }
        Ok(())
    }
}

async fn set(
    connection: &mut Connection,
    name: &str,
    value: &Scalar,
    mut attempts: u32,
) -> Result<()> {
    loop {
        match connection.engine().set_knob(connection, name, value).await {
            Err(error) if error.cause == ProblemCode::Busy && attempts > 1 => attempts -= 1,
            result => {
                return result.map_err(|error| error.explain(&format!("set {name} to {value}")));
            }
        }
        tokio::time::sleep(PAUSE).await;
    }
}
