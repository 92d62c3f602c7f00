//! The list of workloads.

use dbdyno_model::{Params, Problem, Result, WorkloadInfo, WorkloadSpec};

use crate::{
    Workload,
    options::{self, Options},
    sysbench::Sysbench,
    workload::Family,
};

static FAMILIES: [&dyn Family; 1] = [&Sysbench];

pub fn catalogue() -> Vec<WorkloadInfo> {
    FAMILIES.iter().flat_map(|family| family.kinds()).collect()
}

fn find(kind: &str) -> Result<(&'static dyn Family, WorkloadInfo)> {
    let in_family = |family: &'static dyn Family| {
        Some((family, family.kinds().into_iter().find(|info| info.kind == kind)?))
    };
    FAMILIES.into_iter().find_map(in_family).ok_or_else(|| {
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
    Ok(WorkloadSpec { kind: kind.into(), options })
}

pub fn build(spec: &WorkloadSpec) -> Result<Box<dyn Workload>> {
    let WorkloadSpec { kind, options } = resolve(&spec.kind, &spec.options)?;
    let (family, info) = find(&kind)?;
    Ok(family.build(&kind, Options::new(info, options)))
}
