//! `record OUT KEPT...`: turns data folders that the lab kept into the recorded runs of
//! `analysis/tests/recorded`, without host names, paths or histograms.

use std::{collections::BTreeMap, error::Error, fs, path::PathBuf};

use dbdyno_model::{Hardware, Sample, Series, Tick, TickSource, series};
use dbdyno_store::Store;
use serde_json::json;

const UNUSED: [&str; 3] =
    [series::CORE_BUSY_PERCENT, series::NETWORK_PACKETS_PER_SECOND, series::FREE_BYTES];

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let out = paths.next().ok_or("usage: record OUT KEPT...")?;
    for kept in paths {
        let store = Store::open(&kept).await?;
        let session = store.sessions().await?.first().ok_or("no session")?.session.id.clone();
        let (_, mut setup) = store.session(&session).await?;
        let mut run = store.runs(&session, 0).await?.pop().ok_or("no run")?.run;
        (run.tuning, run.dataset, run.top_statements) = (None, None, Vec::new());
        for target in setup.targets.values_mut() {
            (target.url, target.volume, target.facts.data_directory) = (String::new(), None, None);
        }
        for machine in setup.machines.values_mut() {
            *machine =
                Hardware { cores: machine.cores, limits: machine.limits, ..Hardware::default() };
        }

        let mut sources: BTreeMap<TickSource, Vec<Tick>> = BTreeMap::new();
        store
            .tick_cursor(&run.id)
            .read(|tick| sources.entry(tick.source.clone()).or_default().push(tick.clone()))
            .await?;
        let mut lines =
            vec![json!([fs::read_to_string(kept.join("planted"))?.trim(), run, setup]).to_string()];
        for mut ticks in sources.into_values() {
            let (count, mut columns) = (ticks.len(), BTreeMap::<Series, Vec<Option<f64>>>::new());
            for (row, tick) in ticks.iter_mut().enumerate() {
                tick.missing.clear();
                tick.operations
                    .values_mut()
                    .for_each(|operation| operation.latency.buckets.clear());
                for Sample { series, value } in std::mem::take(&mut tick.samples) {
                    columns.entry(series).or_insert_with(|| vec![None; count])[row] = Some(value);
                }
            }
            columns.retain(|series, _| !UNUSED.contains(&series.name.as_str()));
            lines.push(json!([ticks, Vec::from_iter(columns)]).to_string());
        }
        let name = kept.file_name().ok_or("no name")?;
        fs::write(out.join(name).with_extension("jsonl"), lines.join("\n") + "\n")?;
    }
    Ok(())
}
