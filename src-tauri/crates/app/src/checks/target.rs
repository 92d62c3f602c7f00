//! Whether a target can be reached and used for its part of the plan.

use std::collections::BTreeMap;

use dbdyno_engines::{Connection, Endpoint, Engine, Inspection};
use dbdyno_model::{
    Cell, CheckTopic, Contender, Plan, Problem, ProblemCode, Profile, Result, Secret, TargetNeed,
    TargetRecord, pointer_step, text::counted,
};
use dbdyno_workloads::{Workload, build, dataset};

use super::{Findings, Machines, capacity};
use crate::{App, inventory::ResolvedTarget};

pub(crate) struct FoundTarget {
    pub target: ResolvedTarget,
    pub password: Option<Secret>,
    pub identity: String,
    pub record: TargetRecord,
    /// How many connections the server can spare.
    pub free_connections: Option<u64>,
    /// Why it cannot run a contender's workload, by the labels of both.
    objections: BTreeMap<(String, String), String>,
}

impl FoundTarget {
    pub fn objection_to(&self, cell: &Cell) -> Option<&String> {
        self.objections.get(&(cell.contender.clone(), cell.workload_label()))
    }
}

/// One contender's cells of one workload, by the one with the most clients.
pub(super) struct Demand<'a> {
    pub cell: &'a Cell,
    pub workload: Box<dyn Workload>,
}

pub(super) async fn check(
    app: &App,
    target: ResolvedTarget,
    need: &TargetNeed,
    (profile, plan): (&Profile, &Plan),
    machines: &Machines,
) -> (Findings, Option<FoundTarget>) {
    let mut findings = Findings::about(&target.name);
    let Some((inspection, password)) =
        findings.require(CheckTopic::Reachability, app.inspect(&target).await)
    else {
        return (findings, None);
    };
    let Inspection { facts, identity, mut connection, endpoint } = inspection;
    let engine = endpoint.engine();
    let encrypted = if facts.encrypted == Some(true) { ", over TLS" } else { "" };
    findings.pass(
        CheckTopic::Reachability,
        format!(
            "{} {}, {:.2} ms away{encrypted}.",
            facts.engine_name, facts.version, facts.round_trip_ms
        ),
    );

    let privileges = engine.check_privileges(&mut connection, &target.address).await;
    if findings
        .require(CheckTopic::Privileges, privileges.map_err(|error| error.explain("create tables")))
        .is_some()
    {
        findings.pass(CheckTopic::Privileges, "May create, fill and drop tables.");
    }
    let mut demands =
        findings.require(CheckTopic::Workload, demands(plan, &target.name)).unwrap_or_default();
    let objections = remove_impossible(&mut demands, engine, &mut findings);
    let all_loaded = tables(&mut connection, &demands, &mut findings).await;
    let free_connections = capacity::of_server(&mut connection, &demands, &mut findings).await;
    connection.close().await;
    knobs(&endpoint, profile, &target.name, &mut findings).await;

    let link = target.machines.first().and_then(|name| machines.get(name)).map(|(link, _)| link);
    let disk_bytes = if all_loaded { 0 } else { need.disk_bytes };
    let volume =
        capacity::of_disk(link, facts.data_directory.as_deref(), disk_bytes, &mut findings).await;
    let record = TargetRecord {
        url: target.address.to_string(),
        machines: target.machines.clone(),
        facts,
        volume,
    };
    (
        findings,
        Some(FoundTarget { target, password, identity, record, free_connections, objections }),
    )
}

fn demands<'a>(plan: &'a Plan, target: &str) -> Result<Vec<Demand<'a>>> {
    let mut heaviest: BTreeMap<_, &Cell> = BTreeMap::new();
    for cell in plan.cells.iter().filter(|cell| cell.target == target) {
        let known = heaviest.entry((&cell.contender, cell.workload_label())).or_insert(cell);
        if cell.clients > known.clients {
            *known = cell;
        }
    }
    heaviest
        .into_values()
        .map(|cell| Ok(Demand { cell, workload: build(&cell.workload_spec())? }))
        .collect()
}

fn remove_impossible(
    demands: &mut Vec<Demand<'_>>,
    engine: &dyn Engine,
    findings: &mut Findings,
) -> BTreeMap<(String, String), String> {
    let mut objections = BTreeMap::new();
    demands.retain(|Demand { cell, workload }| {
        let Some(reason) = workload
            .dataset(cell.seed())
            .iter()
            .find_map(|table| engine.objection_to(&table.table))
        else {
            return true;
        };
        let message = format!("{} will skip {}: {reason}", cell.contender, cell.workload_label());
        findings.warn(CheckTopic::Workload, Problem::new(ProblemCode::Unsupported, message));
        objections.insert((cell.contender.clone(), cell.workload_label()), reason);
        false
    });
    objections
}

/// Returns whether every dataset is already there.
async fn tables(
    connection: &mut Connection,
    demands: &[Demand<'_>],
    findings: &mut Findings,
) -> bool {
    let mut wanted = BTreeMap::new();
    for table in demands.iter().flat_map(|demand| demand.workload.dataset(demand.cell.seed())) {
        wanted.insert((table.table.name.clone(), table.fingerprint.clone()), table);
    }
    let wanted: Vec<_> = wanted.into_values().collect();
    let Some(reusable) =
        findings.require(CheckTopic::Tables, dataset::count_reusable(connection, &wanted).await)
    else {
        return false;
    };
    let message = match wanted.len() - reusable {
        0 => "The dataset is already loaded.".to_owned(),
        missing => {
            format!("{} to load; no one else's is in the way.", counted(missing as u64, "table"))
        }
    };
    findings.pass(CheckTopic::Tables, message);
    reusable == wanted.len()
}

/// Each contender's knobs, every swept value too, are tried on a connection of their own.
async fn knobs(endpoint: &Endpoint, profile: &Profile, target: &str, findings: &mut Findings) {
    let here =
        profile.contenders.iter().enumerate().filter(|(_, contender)| contender.target == target);
    for (index, Contender { name: contender, knobs, .. }) in here {
        let Some(knobs) = knobs.as_ref().filter(|knobs| !knobs.is_empty()) else { continue };
        let trying = async {
            let mut connection =
                endpoint.connect().await.map_err(|error| endpoint.explain(&error))?;
            for (name, setting) in knobs {
                for value in setting.values() {
                    endpoint.engine().try_knob(&mut connection, name, value).await.map_err(
                        |error| {
                            let problem =
                                error.explain(&format!("set {name} to {value} for {contender}"));
                            problem
                                .at(pointer_step(name))
                                .at(format_args!("/contenders/{index}/knobs"))
                        },
                    )?;
                }
            }
            connection.close().await;
            Ok(())
        };
        if findings.require(CheckTopic::Knobs, trying.await).is_some() {
            findings.pass(
                CheckTopic::Knobs,
                format!("{contender}: {} accepted.", counted(knobs.len() as u64, "knob")),
            );
        }
    }
}
