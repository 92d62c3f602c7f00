//! Which series are looked back on, and how closely. A rule that reads another must add it here.

use dbdyno_model::{NodeRecord, Series, TickSource, series::*};

use super::{P99_MS, TPS};

/// Verdicts are about the primary. Of other servers and machines only a few series are read.
pub(super) fn is_read(source: &TickSource, name: &str, primary: &NodeRecord) -> bool {
    match source {
        TickSource::Load(_) => true,
        TickSource::Engine(node) => *node == primary.name || name == REPLICA_LAG_SECONDS,
        TickSource::Machine(machine) if primary.machine.as_ref() == Some(machine) => {
            name != CORE_BUSY_PERCENT
        }
        TickSource::Machine(_) => {
            matches!(name, CPU_PERCENT | NETWORK_BYTES_PER_SECOND | FREE_BYTES)
        }
    }
}

/// For medians, bad seconds and the trend of what leaps. Of the others only means and gaps are asked for.
pub(super) fn is_read_by_the_second(series: &Series) -> bool {
    let has = |key: &str, value: &str| series.labels.get(key).is_some_and(|own| own == value);
    match series.name.as_str() {
        TPS | P99_MS | ROUND_TRIP_MS => true,
        CHECKPOINT_RUNNING | CHECKPOINTS_PER_SECOND | CHECKPOINT_AGE_BYTES | VACUUM_WORKERS => true,
        WAL_TIME_MS_PER_SECOND | WAL_WRITES_PER_SECOND => true,
        PRESSURE_PERCENT => has(RESOURCE, "io") && has(SCOPE, "full"),
        REPLICA_LAG_SECONDS => has(STATE, "replay"),
        _ => false,
    }
}
