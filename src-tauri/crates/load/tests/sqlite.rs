//! The load generator against a real SQLite file.

use std::sync::Arc;

use dbdyno_engines::Endpoint;
use dbdyno_load::LoadEvent;
use dbdyno_model::*;
use dbdyno_workloads::{build, dataset::Datasets, resolve};
use tokio_util::sync::CancellationToken;

#[tokio::test]
async fn shards_of_a_counted_load_insert_exactly_what_their_ticks_report() {
    let folder = tempfile::tempdir().unwrap();
    let endpoint = EndpointSpec {
        address: Address::sqlite(folder.path().join("test.db").display().to_string()),
        engine: "sqlite".into(),
        knobs: Params::from([("synchronous".into(), "off".into())]),
    };
    let options = Params::from([("auto_inc".into(), Scalar::Flag(false))]);
    let spec = resolve("oltp_insert", &options).unwrap();
    let (workload, control) = (build(&spec).unwrap(), Endpoint::new(&endpoint, None).unwrap());
    let mut datasets = Datasets::new(control.clone(), 1);
    datasets
        .provide(&workload.dataset(1), workload.effect(), Arc::new(|_, _, _| ()))
        .await
        .unwrap();

    let (mut transactions, mut timed, mut collisions) = (0, 0, 0);
    for index in 0..2 {
        let group = ClientGroup {
            clients: 5,
            workload: spec.clone(),
            part: Part::Main,
            endpoints: vec![endpoint.clone()],
            pacing: Pacing::Closed,
            stop: StopRule::Work { transactions_per_client: 40 },
            shard: Shard { index, count: 2 },
        };
        let load = LoadSpec {
            machine: "local".into(),
            groups: vec![group],
            seed: 1,
            max_retries: 100,
            patience_seconds: 60,
        };
        let count = |event| {
            if let LoadEvent::Tick(tick) = event {
                let operation = &tick.operations["oltp_insert"];
                transactions += operation.transactions;
                timed += operation.latency.buckets.iter().map(|(_, count)| count).sum::<u64>();
                collisions += operation.retries.get("1555").unwrap_or(&0);
            }
        };
        dbdyno_load::run(load, Arc::new(|_| None), &CancellationToken::new(), count).await.unwrap();
    }

    let rows = control.connect().await.unwrap().query_numbers("SELECT count(*) FROM sbtest1").await;
    assert_eq!((transactions, timed, collisions, rows), (200, 200, 0, Ok([Some(200)])));
}
