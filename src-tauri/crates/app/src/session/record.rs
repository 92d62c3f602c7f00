//! Reads back the state in which a run begins.

use dbdyno_engines::Endpoint;
use dbdyno_model::{EffectiveSettings, Result, Run};
use dbdyno_store::Store;

use crate::{deployment::Deployment, recipe::Recipe};

/// Stores every server's settings, the primary's as a client with `endpoint` sees them.
pub(super) async fn settings(
    run: &mut Run,
    (deployment, recipe): (&Deployment, &Recipe),
    endpoint: &Endpoint,
    (store, session): (&Store, &str),
) -> Result<()> {
    let client = endpoint.with_knobs(recipe.connection_knobs());
    let mut all = vec![effective(&client).await?];
    for server in &deployment.servers[1..] {
        all.push(match &server.endpoint {
            Some(endpoint) => effective(endpoint).await?,
            None => EffectiveSettings::new(),
        });
    }
    run.cell.unsafe_settings = deployment.unsafe_among(&run.cell, &all);

    let (tuning, primary) = (run.tuning.get_or_insert_default(), &deployment.primary().spec.name);
    for goal in &recipe.connection {
        tuning.knobs.retain(|knob| {
            knob.name != goal.name || knob.on != *primary || knob.asked != goal.asked
        });
        tuning.knobs.push(goal.applied(primary, all[0].get(&goal.name).unwrap_or(&goal.value)));
    }
    for (server, settings) in deployment.servers.iter().zip(&all).filter(|(_, it)| !it.is_empty()) {
        let key = format!("{:016x}", dbdyno_workloads::digest(&dbdyno_formats::to_json(settings)));
        store.keep_settings(session, &key, settings).await?;
        tuning.settings.insert(server.spec.name.clone(), key);
    }
    Ok(())
}

async fn effective(endpoint: &Endpoint) -> Result<EffectiveSettings> {
    let mut connection = endpoint.open().await?;
    let settings = endpoint.engine().effective(&mut connection).await;
    connection.close().await;
    settings.map_err(|error| error.explain("read the server's settings"))
}
