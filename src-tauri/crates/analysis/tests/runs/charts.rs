//! Each chart, against values that are worked out by hand.

use dbdyno_analysis::{Tally, Timeline, runs_to_replay};
use dbdyno_model::*;
use serde_json::{from_value, json};

use crate::{
    bench::{Bench, PG, TI, sweep, texts, tune, values},
    cpu_tick, load_tick,
};

/// PG peaks at 4 clients and runs out of memory at 64. Ti is still rising there.
pub(crate) fn two_curves() -> Bench {
    let mut bench = Bench::new();
    for (clients, pg, ti) in [(1, 100.0, 50.0), (4, 400.0, 160.0), (16, 320.0, 640.0)] {
        bench.add(PG, clients, pg);
        bench.add(TI, clients, ti);
    }
    let died = &mut bench.add(PG, 64, 9999.0).run;
    (died.status, died.failure) = (RunStatus::Failed, Some(Failure::OutOfMemory));
    bench.add(TI, 64, 800.0);
    bench
}

#[test]
fn a_peak_is_the_best_throughput_and_its_latency_is_the_one_there() {
    let data = two_curves().draw(json!({ "chart": "peaks" }));
    assert_eq!(values(&data.plots[0]), json!([["PG", [400.0]], ["Ti", [800.0]]]));
    assert_eq!(data.plots[0].lines[0].points[0].tag.as_deref(), Some("4 clients"));
    assert!(data.caveats.contains(&"Still rising at the highest load tried: Ti.".into()));

    let data = two_curves().draw(json!({ "chart": "peaks", "measure": "latency_p95" }));
    assert_eq!(values(&data.plots[0]), json!([["PG", [10.0]], ["Ti", [80.0]]]));
}

#[test]
fn a_load_that_misses_its_latency_limit_is_no_peak() {
    let mut bench = Bench::new();
    for (warehouses, met) in [(10, true), (20, true), (30, false)] {
        let report = bench.add(PG, 8, warehouses.into());
        sweep(report, "warehouses", warehouses);
        let limit = json!({ "operation": "new_order", "limit_ms": 5000, "met": met });
        report.summary.p90_limits.push(from_value(limit).unwrap());
    }
    let data = bench.draw(json!({ "chart": "peaks" }));
    assert_eq!(values(&data.plots[0]), json!([["PG", [20.0]]]));
}

#[test]
fn workloads_get_a_plot_each_or_a_group_of_bars() {
    let mut bench = two_curves();
    bench.add(TI, 1, 7.0).run.cell.workload = "v".into();
    let data = bench.draw(json!({}));
    assert_eq!(Vec::from_iter(data.plots.iter().map(|it| &it.title)), ["w", "v"]);
    assert_eq!(data.plots[0].lines[1].look, data.plots[1].lines[0].look);

    let plot = &bench.draw(json!({ "chart": "peaks" })).plots[0];
    assert_eq!(values(plot), json!([["PG", [400.0]], ["Ti", [800.0, 7.0]]]));
    let plot = &bench.draw(json!({ "chart": "peaks", "group": "contender" })).plots[0];
    assert_eq!(values(plot), json!([["w", [400.0, 800.0]], ["v", [7.0]]]));
    assert_eq!((plot.x_names.join(" "), plot.lines[1].points[0].x), ("PG Ti".into(), 1.0));
}

#[test]
fn a_knob_or_the_size_of_the_cluster_joins_contenders_into_a_line() {
    let mut bench = Bench::new();
    for (size, tps) in [("1GB", 30.0), ("64MB", 10.0)] {
        tune(bench.add((&format!("PG (work_mem={size})"), "pg"), 4, tps), "work_mem", size);
    }
    bench.add(TI, 4, 5.0);
    let data = bench.draw(json!({ "against": "knobs.work_mem" }));
    assert_eq!(values(&data.plots[0]), json!([["PG", [10.0, 30.0]]]));
    assert_eq!(data.plots[0].x_names, ["64MB", "1GB"]);
    assert!(data.caveats.contains(&"Left out: 1 run without this measure.".into()));

    let mut bench = Bench::new();
    sweep(bench.add(("Three", "pg3"), 12, 25.0), "warehouses", 30);
    sweep(bench.add(("One", "pg"), 4, 10.0), "warehouses", 10);
    let plot = &bench.draw(json!({ "against": "target.machines" })).plots[0];
    assert_eq!(values(plot), json!([["PostgreSQL", [10.0, 25.0]]]));
    assert_eq!((plot.x_label.as_str(), &plot.x_values[..]), ("Machines", &[1.0, 3.0][..]));
}

#[test]
fn latency_stands_at_its_throughput_in_the_order_of_the_load() {
    let data = two_curves().draw(json!({ "chart": "latency_throughput" }));
    let path = data.plots[0].lines[0].points.iter().map(|it| (it.x, it.y.unwrap()));
    assert_eq!(Vec::from_iter(path), [(100.0, 10.0), (400.0, 10.0), (320.0, 50.0)]);
}

#[test]
fn percentiles_merge_the_repeats_and_end_where_too_few_lie_beyond() {
    let mut bench = Bench::new();
    for (count, ms) in [(970, 1), (30, 100)] {
        let run = bench.add(PG, 4, 1.0).run.clone();
        let mut tally = Tally::new(&run, &bench.setup);
        tally.add(&load_tick(1, count, ms, 0));
        bench.sources.latencies.insert(run.id, tally.latencies());
    }
    let plot = &bench.draw(json!({ "chart": "percentiles" })).plots[0];
    assert_eq!(plot.x_names, ["p50", "p75", "p90", "p95", "p99"]);
    // A mean of the two runs' own would be 10 or 50 throughout.
    let curve = plot.lines[0].points.iter().map(|point| point.y.unwrap().round());
    assert_eq!(Vec::from_iter(curve), [1.0, 1.0, 1.0, 1.0, 100.0]);
}

#[test]
fn types_are_shown_at_the_highest_count_at_which_all_finished() {
    let mut bench = two_curves();
    for RunReport { run, summary } in &mut bench.reports {
        for (name, times) in [("new_order", 2), ("payment", 1)] {
            let p90 = Some(f64::from(run.cell.clients * times));
            let totals =
                Totals { latency_ms: Latency { p90, ..Latency::default() }, ..Totals::default() };
            summary.operations.insert(name.into(), totals);
        }
    }
    let data = bench.draw(json!({ "chart": "types" }));
    assert_eq!(data.subtitle, "p90 latency by type of transaction with 16 clients · w");
    assert_eq!(values(&data.plots[0]), json!([["PG", [32.0, 16.0]], ["Ti", [32.0, 16.0]]]));

    let data = bench.draw(json!({ "operation": "new_order", "measure": "latency_p90" }));
    assert_eq!(values(&data.plots[0])[1], json!(["Ti", [2.0, 8.0, 32.0, 128.0]]));
}

#[test]
fn time_counts_from_the_warm_up_s_end_and_only_the_runs_drawn_are_read() {
    let mut bench = two_curves();
    let spec = json!({ "chart": "time", "panels": ["throughput", "cpu"] });
    let wanted = runs_to_replay(&bench.runs(), &from_value(spec.clone()).unwrap()).unwrap();
    assert_eq!(wanted, ["s.4", "s.5"]);
    for RunReport { run, .. } in &bench.reports[4..6] {
        let mut timeline = Timeline::new(run, &bench.setup);
        for tick in [load_tick(0, 5, 1, 0), load_tick(1, 7, 1, 0), cpu_tick(0, 2000, 75.0)] {
            timeline.add(&tick);
        }
        bench.sources.timelines.insert(run.id.clone(), timeline.take_update());
    }
    let data = bench.draw(spec);
    let titles = Vec::from_iter(data.plots.iter().map(|it| it.title.as_str()));
    assert_eq!(
        titles,
        ["Throughput · PG", "Throughput · Ti", "CPU · local · PG", "CPU · local · Ti"]
    );
    assert_eq!(data.plots[0].lines[0].trace, [(0.0, Some(5.0)), (1.0, Some(7.0))]);
    assert!(data.plots.iter().all(|plot| plot.x_values == [-1.0, 1.0]));
    assert_eq!(data.plots[3].time.as_ref().unwrap().run.as_deref(), Some("Ti"));

    let only = json!({ "contender": "Ti", "clients": 16 });
    let lone = bench.draw(json!({ "chart": "time", "only": only }));
    assert_eq!(lone.subtitle, "Second by second with 16 clients · Ti · w");

    let data = bench.draw(json!({ "chart": "time", "panels": ["cpu"], "group": "together" }));
    let tops = data.plots[0].lines.iter().map(|it| (it.label.as_str(), it.trace.clone()));
    let top = vec![(1.0, Some(25.0))];
    assert_eq!(Vec::from_iter(tops), [("PG", top.clone()), ("Ti", top)]);
}

#[test]
fn runs_on_different_machines_share_a_row_and_an_idle_one_is_left_out() {
    let mut bench = two_curves();
    let places = [vec![("db1", 75.0)], vec![("db2", 50.0), ("spare", 100.0)]];
    for (RunReport { run, .. }, places) in bench.reports[4..6].iter().zip(places) {
        let cpu_of = |(machine, idle): (&str, f64)| {
            let mut timeline = Timeline::new(run, &bench.setup);
            timeline.add(&cpu_tick(0, 2000, idle));
            let mut panels = timeline.take_update().panels.into_iter();
            let panel = panels.find(|it| it.topic == PanelTopic::Cpu).unwrap();
            let mut lines = panel.lines.clone();
            lines[0].points = vec![(2.0, Some(100.0 - idle))];
            lines.truncate(1);
            Panel { id: format!("cpu@{machine}"), machine: Some(machine.into()), lines, ..panel }
        };
        let mut update = Timeline::new(run, &bench.setup).take_update();
        update.panels = places.into_iter().map(cpu_of).collect();
        bench.sources.timelines.insert(run.id.clone(), update);
    }
    let titles = |panels| {
        let plots = bench.draw(json!({ "chart": "time", "panels": panels })).plots;
        Vec::from_iter(plots.into_iter().map(|plot| plot.title))
    };
    assert_eq!(titles(json!(["cpu"])), ["CPU · db1 · PG", "CPU · db2 · Ti"]);
    assert_eq!(titles(json!(["cpu@spare"]))[1], "CPU · spare · Ti");
}

#[test]
fn a_scatter_gives_r_and_its_fit_and_buckets_add_up() {
    let mut bench = Bench::new();
    for (megabytes, tps, fast) in [(1.0, 10.0, 0.9), (2.0, 30.0, 0.7), (3.0, 20.0, 0.5)] {
        let summary = &mut bench.add(PG, 4, tps).summary;
        summary.measures.insert("WAL bytes".into(), megabytes * 1e6);
        let buckets = vec![("fast".into(), fast), ("slow".into(), 1.0 - fast)];
        let latency = Some(WalLatency { title: "Write latency".into(), buckets });
        summary.wal = Some(WalTable { latency, ..WalTable::default() });
    }
    let plot = &bench.draw(json!({ "chart": "scatter" })).plots[0];
    assert_eq!(plot.title, "WAL bytes: r = 0.500 over 3 runs");
    assert_eq!(plot.fit, Some([(1.0, 15.0), (3.0, 25.0)]));
    let plot = &bench.draw(json!({ "chart": "buckets" })).plots[0];
    assert_eq!(values(plot), json!([["fast", [70.0]], ["slow", [30.0]]]));
}

#[test]
fn tables_name_a_failure_and_leave_out_what_no_run_has() {
    let bench = two_curves();
    assert_eq!(
        texts(&bench.draw(json!({ "chart": "table" })).table),
        ["Contender|1|4|16|64", "PG|100|400|320|out of memory", "Ti|50.0|160|640|800"]
    );
    let results = texts(&bench.draw(json!({ "chart": "results" })).table);
    assert_eq!(results[0], "Contender|Clients|Runs|TPS|p95, ms|Limited by");
    assert_eq!(results[3..5], ["PG|16|1|320|50.0|", "PG|64|0|||out of memory"]);
}

#[test]
fn settings_are_marked_against_their_own_engine_and_addresses_are_no_difference() {
    let mut bench = Bench::new();
    for (contender, found) in [
        (PG, json!({ "max_wal_size": "1GB", "fsync": "on", "port": "1", "jit": "on" })),
        (
            ("Tuned", "pg"),
            json!({ "max_wal_size": "20GB", "fsync": "off", "port": "2", "jit": "on" }),
        ),
        (TI, json!({ "port": "3" })),
    ] {
        let settings = [("node".to_owned(), contender.0.to_owned())].into();
        bench.add(contender, 4, 1.0).run.tuning = Some(Tuning { settings, ..Tuning::default() });
        bench.sources.settings.insert(contender.0.into(), from_value(found).unwrap());
    }
    let table = bench.draw(json!({ "chart": "settings" })).table;
    assert_eq!(texts(&table)[2..], ["fsync|on|off|", "max_wal_size|1GB|20GB|"]);
    let marked = table.rows.iter().flatten().filter(|cell| cell.tone == Tone::Marked);
    assert_eq!(Vec::from_iter(marked.map(|cell| &cell.text)), ["off", "20GB"]);
}

#[test]
fn a_session_proposes_what_its_runs_call_for() {
    let names = Vec::from_iter(two_curves().proposed().into_iter().map(|it| it.name)).join("; ");
    assert!(names.starts_with("Throughput against clients; Throughput at the peak;"), "{names}");
    assert!(
        names.contains("Throughput per core") && names.ends_with("Results; Settings"),
        "{names}"
    );
    assert!(!names.contains("type of transaction") && !names.contains("WAL"), "{names}");
}

#[test]
fn a_figure_that_could_not_be_read_is_refused() {
    let mut bench = Bench::new();
    (0..61).for_each(|number| _ = bench.add((&number.to_string(), "pg"), 1, 1.0));
    let refusal = bench.try_draw(json!({})).unwrap_err().message;
    assert_eq!(refusal, "This figure would have 61 lines in a plot, and the limit is 60.");
}
