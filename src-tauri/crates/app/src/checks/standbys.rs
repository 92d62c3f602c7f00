//! Whether a target has standbys for the analytical clients that are to run on them.

use dbdyno_model::{Cell, Check, CheckTopic, Plan, Problem, ProblemCode, Result, text::counted};

use super::{Findings, FoundTarget};
use crate::{arrangement::Arrangement, deployment::Server};

pub(super) async fn check(
    name: &str,
    found: &FoundTarget,
    plan: &Plan,
    arrangement: &Arrangement,
) -> Vec<Check> {
    let mut findings = Findings::about(name);
    let cells = plan.cells.iter().filter(|cell| {
        cell.target == name
            && cell.scoring.analytics_on_standby
            && cell.scoring.analytical_clients > 0
            && found.objection_to(cell).is_none()
    });
    let cells: Vec<_> = cells.collect();
    let Some(place) = cells.first().and_then(|cell| arrangement.place_of(cell)) else {
        return Vec::new();
    };
    let servers = arrangement.deployments[place].servers.iter().enumerate();
    let standbys: Vec<_> =
        servers.filter(|(_, it)| it.is_replica() && it.endpoint.is_some()).collect();
    if standbys.is_empty() {
        let message = format!(
            "{} is to run its queries on a standby, and the target has none with a URL.",
            cells[0].workload
        );
        let advice = "Add a node with the role \"standby\" and its URL, or set \"analytics_on\" to \"primary\".";
        findings.fail(CheckTopic::Replicas, Problem::invalid(message).advise(advice));
    }
    for standby in &standbys {
        let room = has_room(*standby, standbys.len() as u32, &cells, arrangement).await;
        if let Some(message) = findings.require(CheckTopic::Connections, room) {
            findings.pass(CheckTopic::Connections, message);
        }
    }
    findings.checks
}

/// The clients are dealt out over the standbys. A contender's knobs may give one more room.
async fn has_room(
    (index, server): (usize, &Server),
    standbys: u32,
    cells: &[&Cell],
    arrangement: &Arrangement,
) -> Result<String> {
    let mut connection = server.connect().await?;
    let limits = connection.engine().limits(&mut connection).await;
    connection.close().await;
    let limit = limits.map_err(|error| error.explain("read a standby's limits"))?.connections;
    let Some(limit) = limit else { return Ok(format!("{} answers.", server.spec.name)) };
    let cases = cells.iter().map(|cell| {
        let goals = arrangement.recipes.get(&cell.contender).and_then(|it| it.servers.get(index));
        let goal = goals.into_iter().flatten().find(|goal| goal.name == limit.setting);
        let value = goal.and_then(|goal| goal.value.parse().ok()).unwrap_or(limit.value);
        let needed = cell.scoring.analytical_clients.div_ceil(standbys);
        (u64::from(needed), (limit.free + value).saturating_sub(limit.value))
    });
    let tightest = cases.min_by_key(|(needed, free)| i128::from(*free) - i128::from(*needed));
    let (needed, free) = tightest.unwrap_or_default();
    let message = format!(
        "The queries need {} to {}; {} leaves {free}.",
        counted(needed, "connection"),
        server.spec.name,
        limit.setting
    );
    match needed <= free {
        true => Ok(message),
        false => Err(Problem::new(ProblemCode::Limit, message)
            .advise("Raise it there, or use fewer analytical clients.")),
    }
}
