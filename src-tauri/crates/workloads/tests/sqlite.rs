//! Datasets and transactions on a real SQLite file.

use std::sync::Arc;

use dbdyno_engines::{Connection, Endpoint};
use dbdyno_model::*;
use dbdyno_workloads::{Crew, build, catalogue, dataset, resolve};

struct File {
    spec: EndpointSpec,
    _folder: tempfile::TempDir,
}

impl File {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let address = Address::sqlite(folder.path().join("test.db").display().to_string());
        Self {
            spec: EndpointSpec { address, engine: "sqlite".into(), knobs: Params::new() },
            _folder: folder,
        }
    }

    fn endpoint(&self) -> Endpoint {
        Endpoint::new(&self.spec, None).unwrap()
    }

    async fn connect(&self) -> Connection {
        self.endpoint().connect().await.unwrap()
    }

    async fn provide(&self, spec: &WorkloadSpec) -> Result<DatasetUse> {
        let workload = build(spec).unwrap();
        let mut datasets = dataset::Datasets::new(self.endpoint(), 4);
        datasets.provide(&workload.dataset(1), workload.effect(), Arc::new(|_, _, _| ())).await
    }

    async fn contents(&self) -> Vec<Vec<Option<String>>> {
        self.connect().await.query("SELECT * FROM sbtest1 ORDER BY id").await.unwrap()
    }
}

fn spec(kind: &str, rows: u32) -> WorkloadSpec {
    resolve(kind, &Params::from([("rows".into(), rows.into())])).unwrap()
}

#[tokio::test]
async fn each_workload_sends_sysbench_s_number_of_queries() {
    let file = File::new();
    for (info, queries) in catalogue().iter().zip([1, 16, 20, 6, 1, 1, 1, 1, 1, 1]) {
        let workload = spec(info.kind, 500);
        file.provide(&workload).await.unwrap();
        let group = ClientGroup {
            clients: 1,
            workload,
            part: Part::Main,
            endpoints: vec![file.spec.clone()],
            pacing: Pacing::Closed,
            stop: StopRule::Work { transactions_per_client: 1 },
            shard: Shard::WHOLE,
        };
        let mut client = Crew::new(&group, &|_| None).unwrap().client(0, 1);
        client.connect().await.unwrap();
        let (counts, result) = client.attempt(0).await;
        client.close().await;
        assert_eq!((counts.queries, counts.misses, result), (queries, 0, Ok(())), "{}", info.kind);
    }
}

#[tokio::test]
async fn shards_together_load_the_same_rows_as_one_loader() {
    let (file, workload) = (File::new(), spec("oltp_point_select", 4321));
    file.provide(&workload).await.unwrap();
    let whole = file.contents().await;
    assert_eq!(whole.len(), 4321);

    file.connect().await.run("DELETE FROM sbtest1").await.unwrap();
    let progress: dataset::Progress = Arc::new(|_, _, _| ());
    for index in [3, 1, 0, 2] {
        let (tables, shard) = (build(&workload).unwrap().dataset(1), Shard { index, count: 4 });
        dataset::load_rows(&file.endpoint(), &tables, shard, 1, &progress).await.unwrap();
    }
    assert!(file.contents().await == whole);
}

#[tokio::test]
async fn a_dataset_is_reused_until_it_is_spent_changed_or_tampered_with() {
    let file = File::new();
    let reused = async |kind, rows| file.provide(&spec(kind, rows)).await.unwrap().reused;
    assert!(!reused("oltp_read_write", 100).await);
    assert!(reused("oltp_delete", 100).await);
    assert!(!reused("oltp_point_select", 100).await);
    assert!(!reused("oltp_point_select", 200).await);
    assert!(reused("oltp_point_select", 200).await);
    file.connect().await.run("DELETE FROM sbtest1 WHERE id = 50").await.unwrap();
    assert!(!reused("oltp_point_select", 200).await);
    file.connect().await.run("DROP INDEX k_1").await.unwrap();
    assert!(!reused("oltp_point_select", 200).await);
}

#[tokio::test]
async fn a_table_that_replaced_ours_or_was_renamed_is_not_ours() {
    let file = File::new();
    file.provide(&spec("oltp_point_select", 10)).await.unwrap();
    let mut connection = file.connect().await;
    connection
        .run("ALTER TABLE sbtest1 RENAME TO kept; CREATE TABLE sbtest1 (id INTEGER)")
        .await
        .unwrap();

    let problem = file.provide(&spec("oltp_point_select", 10)).await.unwrap_err();
    assert_eq!(problem.code, ProblemCode::ForeignTable);
    assert_eq!(dataset::clean(&mut connection).await.unwrap(), ["dbdyno_datasets"]);
}

#[test]
fn sysbench_s_own_spelling_of_an_option_points_to_ours() {
    let problem =
        resolve("oltp_insert", &Params::from([("table-size".into(), 5.into())])).unwrap_err();
    assert_eq!(
        problem.to_string(),
        "Unknown oltp_insert option \"table-size\". Did you mean \"rows\"?"
    );
    assert_eq!(problem.field.as_deref(), Some("/table-size"));
}
