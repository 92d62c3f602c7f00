//! What a plan asks of each target, found by playing its runs through against empty ones.

use std::collections::{BTreeMap, HashMap, btree_map::Entry};

use dbdyno_model::{Cell, Result, TargetNeed};
use dbdyno_workloads::{Effect, build, dataset::DatasetTable};

#[derive(Default)]
struct Database {
    /// Each table's fingerprint, unless it is spent, and its size.
    tables: HashMap<String, (Option<String>, u64)>,
    most_bytes: u64,
    loads: u32,
}

pub(super) fn of(cells: &[Cell]) -> Result<Vec<TargetNeed>> {
    let mut workloads = BTreeMap::new();
    let mut databases: BTreeMap<&str, Database> = BTreeMap::new();
    for cell in cells {
        let (dataset, effect) = match workloads.entry((&cell.contender, cell.workload_label())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let workload = build(&cell.workload_spec())?;
                place.insert((workload.dataset(cell.seed()), workload.effect()))
            }
        };
        databases.entry(&cell.target).or_default().play(dataset, *effect);
    }
    let need = |(target, database): (&str, Database)| TargetNeed {
        target: target.into(),
        disk_bytes: database.most_bytes,
        loads: database.loads,
    };
    Ok(databases.into_iter().map(need).collect())
}

impl Database {
    fn play(&mut self, dataset: &[DatasetTable], effect: Effect) {
        let has = |wanted: &DatasetTable| {
            self.tables
                .get(&wanted.table.name)
                .is_some_and(|(has, _)| has.as_ref() == Some(&wanted.fingerprint))
        };
        let ready = dataset.iter().all(has);
        if ready && effect != Effect::Spends {
            return;
        }
        self.loads += u32::from(!ready);
        for table in dataset {
            let fingerprint = (effect != Effect::Spends).then(|| table.fingerprint.clone());
            self.tables.insert(table.table.name.clone(), (fingerprint, table.estimated_bytes));
        }
        self.most_bytes = self.most_bytes.max(self.tables.values().map(|(_, bytes)| bytes).sum());
    }
}
