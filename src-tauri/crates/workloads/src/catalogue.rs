//! The list of workloads.

use dbdyno_model::{Params, Problem, Result, WorkloadInfo, WorkloadSpec};

use crate::{
    Workload,
    custom::Custom,
    htap::Htap,
    index_insert::IndexInsert,
    options::{self, Options},
    pgbench::Pgbench,
    sysbench::Sysbench,
    tpcc::Tpcc,
    tpch::Tpch,
    workload::Family,
};

static FAMILIES: &[&dyn Family] =
    &[&Sysbench, &Pgbench, &IndexInsert, &Tpcc, &Tpch, &Htap, &Custom];

pub fn catalogue() -> Vec<WorkloadInfo> {
    FAMILIES.iter().flat_map(|family| family.kinds()).collect()
}

fn find(kind: &str) -> Result<(&'static dyn Family, WorkloadInfo)> {
    let in_family = |family: &'static dyn Family| {
        Some((family, family.kinds().into_iter().find(|info| info.kind == kind)?))
    };
    FAMILIES.iter().copied().find_map(in_family).ok_or_else(|| {
        Problem::unknown("workload", kind, catalogue().iter().map(|info| info.kind)).at("/kind")
    })
}

pub fn describe_kind(kind: &str) -> Result<WorkloadInfo> {
    Ok(find(kind)?.1)
}

/// Checks the given options and fills in the defaults. A problem points at its option.
pub fn resolve(kind: &str, given: &Params) -> Result<WorkloadSpec> {
    let (family, info) = find(kind)?;
    let mut options = options::resolve(&info, given)?;
    family.settle(kind, &mut options)?;
    Ok(WorkloadSpec { kind: kind.into(), options, sql: None })
}

/// Lets workloads of one kind that will run on one target use one dataset, where they can.
pub fn share_dataset(kind: &str, options: &mut [&mut Params]) -> Result<()> {
    find(kind)?.0.share_dataset(options);
    Ok(())
}

pub fn build(spec: &WorkloadSpec) -> Result<Box<dyn Workload>> {
    let WorkloadSpec { kind, options, .. } = resolve(&spec.kind, &spec.options)?;
    let (family, info) = find(&kind)?;
    if spec.sql.is_some() && !family.takes_own_sql() {
        return Err(Problem::invalid(format!("The workload {kind} takes no SQL of your own."))
            .advise("Use the kind \"custom\" for that.")
            .at("/kind"));
    }
    family.build(&kind, Options::new(info, options, spec.sql.clone()))
}
