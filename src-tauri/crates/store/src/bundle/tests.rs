use std::io::Write;

use dbdyno_model::{Problem, ProblemCode, RunStatus, Sample, SessionStatus, Tick};
use serde_json::{Value, from_value, json};

use super::*;
use crate::Store;

struct Untouched;

impl Censor for Untouched {
    fn is_masking(&self) -> bool {
        false
    }
    fn record(&self, _: &mut Value) {}
    fn tick(&self, _: &mut Tick) {}
}

fn run(id: &str) -> Run {
    from_value(json!({
        "id": id, "attempt": 1, "source": "native", "status": "failed", "contender": "甲", "target": "t", "workload": "w",
        "kind": "w", "variant": "", "clients": 1, "repeat": 1, "warmup_seconds": 0, "duration_seconds": 1, "params": {},
    }))
    .unwrap()
}

async fn write(store: &Store) -> dbdyno_model::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let figure = json!({ "id": "7", "name": "f", "spec": { "runs": ["s.2"] } });
    let (figures, failed) =
        (vec![from_value(figure).unwrap()], |error: &_| Problem::io("write", error));
    store.write_bundle("s", figures, &Untouched, &mut bytes, &failed).await.map(|()| bytes)
}

/// Its first run was tried twice, and it has left a change behind.
async fn sender(folder: &tempfile::TempDir) -> Store {
    let store = Store::open(folder.path()).await.unwrap();
    let session = json!({ "session": "s", "name": "n", "status": "running", "started_at": "now", "tags": ["t"], "notes": "注" });
    let profile = json!({ "version": 1, "name": "n", "contenders": [], "workloads": [] });
    let setup = json!({ "dbdyno_version": "0", "profile": profile, "targets": {}, "machines": {} });
    let (session, setup) = (from_value(session).unwrap(), from_value(setup).unwrap());
    store.create_session(&session, &setup, &[run("s.1"), run("s.2")]).await.unwrap();
    let again = Run { attempt: 2, status: RunStatus::Ok, ..run("s.1-2") };
    store.reopen_session("s", &[(again, Some("s.1".into()))]).await.unwrap();
    store.keep_settings("s", "k", &[("fsync".into(), "on".into())].into()).await.unwrap();
    let output = ToolOutput { machine: "m".into(), output: "tps = 1\n".into() };
    store.keep_tool_output("s.2", &output).await.unwrap();
    store.journal("s", &"rm JOURNALLED").await.unwrap();
    let mut writer = store.tick_writer("s.2");
    for second in 1..=62 {
        let tick = Tick::new(TickSource::Machine("m".into()), second, second * 1000, 1000);
        let samples = vec![Sample::new("x", &[("k", "v")], second as f64 / 3.0)];
        writer.write(Tick { samples, ..tick }).await.unwrap();
    }
    assert_eq!(write(&store).await.unwrap_err().code, ProblemCode::Busy);
    store.end_session("s", SessionStatus::Failed, Some("why"), Some("later")).await.unwrap();
    store
}

async fn sound_file() -> Vec<u8> {
    write(&sender(&tempfile::tempdir().unwrap()).await).await.unwrap()
}

fn lines_of(file: &[u8]) -> String {
    String::from_utf8(zstd::decode_all(&file[MAGIC.len() + 2..]).unwrap()).unwrap()
}

fn refusal_of(lines: &str) -> String {
    let mut file = format!("{MAGIC}1\n").into_bytes();
    file.write_all(&zstd::bulk::compress(lines.as_bytes(), 1).unwrap()).unwrap();
    Bundle::read(&file[..]).err().expect("a refusal").message
}

async fn ticks_of(store: &Store) -> Vec<Tick> {
    let mut ticks = Vec::new();
    store.tick_cursor("s.2").read(|tick| ticks.push(tick.clone())).await.unwrap();
    ticks
}

#[tokio::test]
async fn a_session_arrives_whole_and_only_once_and_without_its_journal() {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let (ours, theirs) = (sender(&folders[0]).await, Store::open(folders[1].path()).await.unwrap());
    let file = write(&ours).await.unwrap();
    assert!(is_bundle(&file) && !lines_of(&file).contains("JOURNALLED"));
    let bundle = Bundle::read(&file[..]).unwrap();
    theirs.keep_bundle(&bundle).await.unwrap();

    assert_eq!(theirs.sessions().await.unwrap(), ours.sessions().await.unwrap());
    let runs = theirs.runs("s", 0).await.unwrap();
    let order: Vec<_> = runs.iter().map(|it| (it.run.id.as_str(), it.is_superseded)).collect();
    assert_eq!(order, [("s.1", true), ("s.1-2", false), ("s.2", false)]);
    assert_eq!(theirs.settings("s").await.unwrap()["k"]["fsync"], "on");
    assert_eq!(theirs.tool_outputs("s.2").await.unwrap()[0].output, "tps = 1\n");
    assert_eq!(ticks_of(&theirs).await.len(), 62);
    assert_eq!(ticks_of(&theirs).await, ticks_of(&ours).await);
    assert_eq!(theirs.figures().await.unwrap()[0].spec.runs, ["s.2"]);
    assert!(theirs.keep_bundle(&bundle).await.unwrap_err().message.contains("here already"));
}

#[tokio::test]
async fn a_file_that_is_cut_or_changed_anywhere_is_refused_or_reads_the_same() {
    let file = sound_file().await;
    for at in 0..file.len() {
        assert!(Bundle::read(&file[..at]).is_err(), "cut at {at}");
        let mut changed = file.clone();
        changed[at] ^= 1 << (at % 8);
        // A few bits of zstd's headers mean nothing.
        if Bundle::read(&changed[..]).is_ok() {
            assert_eq!(lines_of(&changed), lines_of(&file), "changed at {at}");
        }
    }
    let newer = Bundle::read(&b"DB Dyno bundle 2\n"[..]).err().unwrap();
    assert_eq!(newer.code, ProblemCode::Unsupported);
}

#[tokio::test]
async fn well_packed_nonsense_is_refused_with_its_cause() {
    let lines = lines_of(&sound_file().await);
    let counted = r#""span_ms":1000,"operations":{"a":{"transactions":18446744073709551615}}"#;
    let aged = r#""span_ms":1000,"oldest_unfinished_ms":18446744073709551615"#;
    for (sound, unsound, cause) in [
        (r#""session":"s""#, r#""session":"../s""#, "no valid id"),
        (r#""id":"s.2""#, r#""id":"other.2""#, "not of its session"),
        (r#""id":"s.2""#, r#""id":"s.1""#, "twice"),
        (r#""status":"ok""#, r#""status":"running""#, "has not ended"),
        (r#""duration_seconds":1"#, r#""duration_seconds":4294967295"#, "impossibly long"),
        (r#""clients":1"#, r#""clients":4294967295"#, "impossibly many"),
        (r#""end_ms":1000,"#, r#""end_ms":9000000000000000,"#, "128 million"),
        (r#""span_ms":1000"#, counted, "impossible count"),
        (r#""span_ms":1000"#, aged, "impossible count"),
        (r#""is_superseded":false"#, r#""is_superseded":true"#, "no run"),
        (r#"["s.2"]"#, r#"["other.2"]"#, "another session"),
        (r#"{"end":{}}"#, r#"{"change":"rm"}"#, "unknown variant"),
        ("{\"end\":{}}\n", "", "cut off"),
        ("{\"end\":{}}\n", "{\"end\":{}}\nmore", "follows its end"),
    ] {
        let refusal = refusal_of(&lines.replace(sound, unsound));
        assert!(refusal.contains(cause), "{unsound}: {refusal}");
    }
    assert!(refusal_of(&" ".repeat(17_000_000)).contains("over 16 MB"));
}
