use dbdyno_model::{ColumnRole, DecimalMark, Facts, Failure, RunStatus, TableLayout, TimeUnit};

use super::{assembled, contents, found, only, refusal};
use crate::import::FoundRun;

fn with(text: &str, layout: TableLayout) -> Vec<FoundRun> {
    contents(text.as_bytes(), 64, &layout).runs.unwrap()
}

/// "contender/workload/clients=TPS" of each run.
fn brief(runs: &[FoundRun]) -> Vec<String> {
    let brief = |FoundRun { facts, origin, .. }: &FoundRun| {
        let [contender, workload] =
            [&facts.contender, &facts.workload].map(|it| it.as_deref().unwrap_or(""));
        let tps = origin.stated.totals.tps.unwrap_or(f64::NAN);
        format!("{contender}/{workload}/{}={tps}", facts.clients.unwrap_or(0))
    };
    runs.iter().map(brief).collect()
}

#[test]
fn one_result_reads_alike_in_every_layout() {
    for text in [
        "db,threads,tps\nA,8,1200.5\nA,16,2100\nB,8,900\n",
        "Results of May\n\nDatabase;Connections;TPS\nA;8;1.200,5\n;16;2100\nB;8;900\nTotal;;4200,5\n",
        "并发数\t数据库\t每秒事务数\n8\tA\t1,200.5\n16\tA\t2.1k\n8\tB\t900\n",
        "Some prose.\n\n| TPS | 8 | 16 |\n|---|--:|--:|\n| A | 1200.5 | **2,100** |\n| B | 900 | – |\n",
        "threads,tps,busy,db\n8,1200.5,85%,A\n16,2100,97.5 %,A\n8,900,60%,B\n",
        "threads,A TPS,B (TPS)\n8,1200.5,900\n16,2100,\n",
        "system,clients,metric,value\nA,8,TPS,1200.5\nA,16,TPS,2100\nB,8,TPS,900\nB,8,p95 (ms),4\n",
    ] {
        let mut runs = brief(&found(text));
        runs.sort();
        assert_eq!(runs, ["A//16=2100", "A//8=1200.5", "B//8=900"], "{text}");
    }
}

#[test]
fn intervals_are_parted_by_an_option_and_not_by_what_was_measured_beside_them() {
    for (text, runs) in [
        ("time,tps,busy\n1,50,85%\n2,60,90%\n3,55,91%\n4,52,88%\n", 1),
        ("time,busy,tps\n1,85%,50\n2,90%,60\n3,91%,55\n4,88%,52\n", 1),
        ("scaled,tps,time\n0.5,50,1\n0.6,60,2\n0.55,55,3\n0.52,52,4\n", 1),
        ("batch,time,tps\n1,1,50\n1,2,60\n1,3,55\n9,1,70\n9,2,75\n9,3,72\n", 2),
    ] {
        assert_eq!(found(text).len(), runs, "{text}");
    }
}

#[test]
fn a_percentage_that_is_left_out_is_named_and_can_be_made_an_option() {
    let text = "db,tps,writes\nA,900,10%\nA,500,50%\n";
    let notes = |layout: &TableLayout| contents(text.as_bytes(), 64, layout).notes.join(" ");
    assert!(notes(&TableLayout::default()).contains("\"writes\" is left out"));
    let columns = [("writes".into(), ColumnRole::Param)].into();
    let layout = TableLayout { columns, ..TableLayout::default() };
    assert!(!notes(&layout).contains("left out"));
    let runs = with(text, layout);
    assert_ne!(runs[0].params, runs[1].params);
}

#[test]
fn a_wide_table_must_say_what_it_measures_and_may_end_with_cores() {
    let text = "workload,A,B,speedup\nreads,5000,4000,1.25\nwrites,700,OOM,\ncores,16,32,\n";
    assert!(refusal(text).contains("--measure"));
    let runs = with(text, TableLayout { measure: Some(ColumnRole::Qps), ..TableLayout::default() });
    let seen =
        runs.iter().map(|it| (it.origin.stated.totals.qps, it.facts.cores.unwrap(), it.failure));
    assert_eq!(
        seen.collect::<Vec<_>>(),
        [
            (Some(5000.0), 16.0, None),
            (Some(4000.0), 32.0, None),
            (Some(700.0), 16.0, None),
            (None, 32.0, Some(Failure::OutOfMemory)),
        ]
    );
    assert!(runs.iter().all(|run| run.origin.stated.totals.tps.is_none()));
    assert_eq!(runs[3].status, RunStatus::Failed);
    assert_eq!(found(&format!("QPS by workload\n{text}"))[0].origin.stated, runs[0].origin.stated);
    assert!(refusal(format!("QPS in thousands\n{text}")).contains("--measure"));
}

#[test]
fn the_user_s_mapping_beats_the_headings() {
    let columns =
        [("#1", ColumnRole::Contender), ("Rate", ColumnRole::Tps), ("#3", ColumnRole::Clients)];
    let columns = columns.map(|(key, role)| (key.to_owned(), role)).into();
    let runs = with("x,rate,y\n=1+1,50,2\n", TableLayout { columns, ..TableLayout::default() });
    assert_eq!(brief(&runs), ["=1+1//2=50"]);
}

#[test]
fn what_could_be_read_in_two_ways_is_asked() {
    let text = "db;tps\nA;1.234\n";
    assert!(refusal(text).contains("\"1.234\" may have a decimal mark"));
    let layout = TableLayout { decimal_mark: Some(DecimalMark::Comma), ..TableLayout::default() };
    assert_eq!(brief(&with(text, layout)), ["A//0=1234"]);

    let text = "query,time\nQ1,1500\n";
    assert!(refusal(text).contains("--time-unit"));
    let layout = TableLayout { time_unit: Some(TimeUnit::Ms), ..TableLayout::default() };
    assert_eq!(with(text, layout)[0].origin.stated.queries, [("Q1".into(), Some(1.5))]);
}

#[test]
fn a_bad_cell_is_named_with_its_line() {
    for (rows, said) in [
        ("A,8,5\n\nB,8,12x\n", "line 4: \"12x\" under \"tps\""),
        ("A,8,-5\n", "line 2: \"-5\""),
        ("A,2.5,5\n", "\"2.5\" under \"clients\""),
        ("A,8,900 qps\n", "in the column's unit"),
        ("A,8,5\nA,8,1,200\n", "line 3: It has 4 cells"),
        ("A,8,5\nA,1", "Line 3 is cut off"),
    ] {
        let refusal = refusal(format!("db,clients,tps\n{rows}"));
        assert!(refusal.contains(said), "{said}: {refusal}");
    }
}

#[test]
fn latencies_keep_their_rank_and_their_unit() {
    let run = only(
        "tps,avg latency (us),p99.9 (ms),95th percentile (s),p50,min latency\n1,250,70,0.02,3 ms,1\n",
    );
    let latency = run.origin.stated.totals.latency_ms;
    assert_eq!((latency.mean, latency.p50), (Some(0.25), Some(3.0)));
    assert_eq!((latency.p95, latency.p99), (Some(20.0), None));
}

#[test]
fn a_row_of_units_belongs_to_the_headings() {
    let run = only("db,tps,p95\n,-,us\nA,5,1500\n");
    assert_eq!(run.facts.contender.as_deref(), Some("A"));
    assert_eq!(run.origin.stated.totals.latency_ms.p95, Some(1.5));
}

#[test]
fn a_query_that_comes_again_is_of_the_next_repeat() {
    let row = |query: u32| format!("{query},'{query}000 ms'\n{query},'{query}500 ms'\n");
    let facts = Facts { scale: Some(10.0), ..Facts::default() };
    let runs = assembled(&(1..=22).map(row).collect::<String>(), facts);
    let seen = runs.iter().map(|run| {
        let last = run.origin.as_ref().unwrap().stated.queries[21].clone();
        (run.cell.kind.as_str(), run.cell.repeat, run.cell.scoring.scale, last)
    });
    let q22 = |seconds| ("Q22".to_owned(), Some(seconds));
    assert_eq!(
        seen.collect::<Vec<_>>(),
        [("tpch", 1, Some(10.0), q22(22.0)), ("tpch", 2, Some(10.0), q22(22.5))]
    );
    let wide = found("query,A (s),B (s)\nQ1,1.5,timeout\nQ2,2,3\n");
    assert_eq!(wide[1].origin.stated.queries, [("Q1".into(), None), ("Q2".into(), Some(3.0))]);
}

#[test]
fn rising_times_are_intervals_and_equal_ones_durations() {
    let series = only("Time (seconds),Throughput (requests/second)\n0,40.5\n5,42\n10,41\n");
    assert_eq!(
        series.intervals.ticks().map(|it| it.end_ms).collect::<Vec<_>>(),
        [5000, 10_000, 15_000]
    );
    assert_eq!(series.origin.stated.totals.tps, None);
    let sweep = found("threads,time,tps\n1,60,10\n2,120,19\n4,180,35\n");
    assert_eq!((sweep.len(), sweep[1].origin.stated.seconds), (3, Some(120.0)));
}

#[test]
fn options_that_differ_make_variants_and_not_repeats() {
    let runs = assembled("db,pool size,tps\nA,10,5\nA,20,6\nA,20,7\n", Facts::default());
    let seen = runs.iter().map(|run| (run.cell.variant.as_str(), run.cell.repeat));
    assert_eq!(
        seen.collect::<Vec<_>>(),
        [("pool_size=10", 1), ("pool_size=20", 1), ("pool_size=20", 2)]
    );
}

#[test]
fn the_time_beside_a_failed_query_is_no_answer() {
    let run = only("query,seconds,status\nQ1,2.5,ok\nQ2,0.02,error\nQ3,300,timeout\n");
    let times: Vec<_> = run.origin.stated.queries.iter().map(|(_, seconds)| *seconds).collect();
    assert_eq!(times, [Some(2.5), None, None]);
}
