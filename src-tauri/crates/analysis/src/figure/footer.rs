//! The conditions and caveats that travel inside a figure. They name no host and no address.

use dbdyno_model::{
    Cell, Failure, Hardware, LOCAL_MACHINE, RunStatus, TargetRecord, WarningKind,
    text::{counted, duration},
};

use super::{FigureRun, Line};
use crate::{distinct, estimate::RUNS_FOR_AN_INTERVAL};

pub(super) fn conditions(lines: &[Line<'_>]) -> Vec<String> {
    let mut paragraphs = by_line(lines, |run| {
        let cell = run.cell();
        let (warmup, measured) =
            (duration(cell.warmup_seconds.into()), duration(cell.duration_seconds.into()));
        let cache = cache_of(run);
        format!(
            "{}, {}; {cache}, {warmup} warm-up, {measured} measured.",
            cell.kind, run.conditions
        )
    });
    paragraphs.push(by_line(lines, engine).join(" "));
    paragraphs.extend(by_line(lines, placement));
    paragraphs.push(method(lines));
    paragraphs
}

pub(super) fn caveats(lines: &[Line<'_>], left_out: usize) -> Vec<String> {
    let mut caveats = Vec::new();
    let all = || lines.iter().flat_map(|line| &line.runs);
    let kinds = distinct(all().map(|run| &run.cell().kind));
    if distinct(all().map(|run| (&run.cell().kind, &run.conditions))).len() > kinds.len() {
        caveats.push("The lines differ in their workload options.".to_owned());
    }
    if distinct(all().map(|run| servers(run))).len() > 1 {
        caveats.push("The lines were measured on different hardware.".to_owned());
    }
    if distinct(all().filter_map(|run| target(run)?.facts.encrypted)).len() > 1 {
        caveats.push("Some lines pay for TLS and others do not.".to_owned());
    }
    caveats.extend(unequal_wear(lines));
    let finished = || all().filter(|run| run.is(RunStatus::Ok));
    if distinct(finished().map(|run| run.cell().is_cold())).len() > 1 {
        caveats.push("Some runs began with a cold cache and others did not.".to_owned());
    }
    caveats.extend(lines.iter().filter_map(|line| {
        let risks = distinct(
            line.runs.iter().flat_map(|run| run.cell().unsafe_settings.iter().map(String::as_str)),
        );
        (!risks.is_empty()).then(|| {
            format!("{} gives up durability: {}.", line.runs[0].cell().contender, risks.join(", "))
        })
    }));
    caveats = distinct(caveats);
    for (failure, what) in [
        (None, "A run failed"),
        (Some(Failure::Knob), "A knob did not take"),
        (Some(Failure::WrongResult), "A check of the results failed"),
        (Some(Failure::ServerDied), "The server died"),
        (Some(Failure::OutOfMemory), "The server ran out of memory"),
    ] {
        caveats.extend(wherever(lines, what, |run| {
            run.is(RunStatus::Failed) && run.report.run.failure == failure
        }));
    }
    for (kind, what) in [
        (WarningKind::MostlyMisses, "Most statements found no row"),
        (WarningKind::Drained, "The tables drained"),
        (WarningKind::Outage, "Connections were lost"),
        (WarningKind::Stalled, "Whole seconds passed without a transaction"),
        (WarningKind::Unfinished, "Latency leaves out transactions that were stuck at the end"),
        (WarningKind::NotCold, "A run that was to be cold was not"),
        (WarningKind::SettingsChanged, "The server's settings changed along a line"),
        (WarningKind::Errors, "Some transactions failed"),
        (WarningKind::ClientCpu, "The clients' CPU was saturated"),
    ] {
        let warned = |run: &FigureRun<'_>| {
            run.report.summary.warnings.iter().any(|warning| warning.kind == kind)
        };
        caveats.extend(wherever(lines, what, |run| run.is(RunStatus::Ok) && warned(run)));
    }
    if left_out > 0 {
        caveats.push(format!("Left out: {} that did not finish.", counted(left_out as u64, "run")));
    }
    caveats
}

/// Updates leave dead rows and split pages, so the line that began on fresher tables had a head start.
fn unequal_wear(lines: &[Line<'_>]) -> Option<String> {
    let wear = |line: &Line<'_>| {
        line.runs
            .iter()
            .filter_map(|run| Some(run.report.run.dataset.as_ref()?.earlier_writing_runs))
            .min()
    };
    let rivals =
        |line: &Line<'_>, other: &Line<'_>| line.runs[0].cell().kind == other.runs[0].cell().kind;
    let is_more_worn = |line: &&Line<'_>| {
        lines.iter().any(|other| {
            rivals(line, other) && wear(other).is_some_and(|less| Some(less) < wear(line))
        })
    };
    let worn: Vec<_> = lines.iter().filter(is_more_worn).map(|line| line.label.as_str()).collect();
    (!worn.is_empty()).then(|| {
        format!("Began on tables that more runs had already updated: {}.", worn.join(", "))
    })
}

/// Says `what` once, with the lines and client counts that it applies to.
fn wherever(
    lines: &[Line<'_>],
    what: &str,
    applies: impl Fn(&FigureRun<'_>) -> bool,
) -> Option<String> {
    let place = |line: &Line<'_>| {
        let mut clients =
            distinct(line.runs.iter().filter(|run| applies(run)).map(|run| run.cell().clients));
        clients.sort_unstable();
        let most = clients.pop()?;
        let fewer: String = clients.iter().map(|count| format!("{count}, ")).collect();
        Some((line.label.clone(), format!("at {fewer}{}", counted(most, "client"))))
    };
    let places: Vec<_> = lines.iter().filter_map(place).collect();
    let with_lines = |clients: &String| {
        let labels: Vec<_> = places
            .iter()
            .filter(|(_, own)| own == clients)
            .map(|(label, _)| label.as_str())
            .collect();
        format!(
            "{} {clients}",
            if labels.len() == lines.len() && lines.len() > 1 {
                "every line".into()
            } else {
                labels.join(", ")
            }
        )
    };
    let parts: Vec<_> =
        distinct(places.iter().map(|(_, clients)| clients)).into_iter().map(with_lines).collect();
    (!parts.is_empty()).then(|| format!("{what}: {}.", parts.join("; ")))
}

/// Each distinct description once, after the lines that it is true of unless it is true of all.
fn by_line(lines: &[Line<'_>], describe: impl Fn(&FigureRun<'_>) -> String) -> Vec<String> {
    let described: Vec<_> = lines.iter().map(|line| (line, describe(line.example()))).collect();
    let texts = distinct(described.iter().map(|(_, text)| text));
    let paragraph = |text: &&String| {
        let (ours, others): (Vec<_>, Vec<_>) = described.iter().partition(|(_, own)| own == *text);
        let contender = |line: &Line<'_>| line.runs[0].cell().contender.clone();
        let contenders = distinct(ours.iter().map(|(line, _)| contender(line)));
        // The shorter name will do where it cannot mean another line.
        let names = match others.iter().any(|(line, _)| contenders.contains(&contender(line))) {
            true => ours.iter().map(|(line, _)| line.label.clone()).collect(),
            false => contenders,
        };
        let self_evident =
            others.is_empty() || (names.len() == 1 && text.starts_with(&format!("{} ", names[0])));
        if self_evident { (*text).clone() } else { format!("{}: {text}", names.join(", ")) }
    };
    texts.iter().map(paragraph).collect()
}

fn target<'a>(run: &FigureRun<'a>) -> Option<&'a TargetRecord> {
    run.setup.targets.get(&run.cell().target)
}

fn engine(run: &FigureRun<'_>) -> String {
    let mut parts = Vec::new();
    if let Some(TargetRecord { facts, .. }) = target(run) {
        parts.push(format!("{} {}", facts.engine_name, facts.version));
        parts.extend((facts.encrypted == Some(true)).then(|| "TLS".to_owned()));
    }
    let cell = run.cell();
    let replicas = target(run)
        .into_iter()
        .flat_map(|target| &target.nodes)
        .filter(|node| ["standby", "replica"].contains(&node.role.as_str()));
    parts.extend(
        Some(replicas.count() as u64)
            .filter(|count| *count > 0)
            .map(|count| counted(count, "replica")),
    );
    let settings = [cell.knobs(), cell.machine_knobs(), cell.table_options()].into_iter().flatten();
    parts.extend(settings.map(|(name, value)| format!("{name}={value}")));
    parts.extend(cell.isolation().map(|level| level.name().to_owned()));
    parts.join(", ") + "."
}

fn cache_of(run: &FigureRun<'_>) -> &'static str {
    match run.cell().params.get(Cell::CACHE).map(ToString::to_string).as_deref() {
        Some("cold") => "cold cache",
        Some("restarted") => "server restarted, page cache warm",
        _ => "warm cache",
    }
}

fn servers(run: &FigureRun<'_>) -> Vec<String> {
    let machines = target(run).into_iter().flat_map(|target| &target.machines);
    machines.filter_map(|name| run.setup.machines.get(name)).map(hardware).collect()
}

fn placement(run: &FigureRun<'_>) -> String {
    let (servers, local) = (servers(run), run.setup.machines.get(LOCAL_MACHINE));
    let volume = target(run).and_then(|target| target.volume.as_ref());
    let file_system = volume.map(|volume| format!(", {}", volume.file_system)).unwrap_or_default();
    let shared = run.setup.runs_on(&run.cell().target, LOCAL_MACHINE);
    let clients = local.map_or_else(|| "unknown hardware".into(), hardware);
    match (servers.join(" and "), shared) {
        (servers, true) => {
            format!("Database and clients share one machine: {servers}{file_system}.")
        }
        (servers, false) if servers.is_empty() => {
            format!("Database on unknown hardware; clients on {clients}.")
        }
        (servers, false) => format!("Database on {servers}{file_system}; clients on {clients}."),
    }
}

fn hardware(machine: &Hardware) -> String {
    let memory =
        machine.memory_bytes.map(|bytes| format!("{:.0} GiB", bytes as f64 / (1u64 << 30) as f64));
    let parts = [
        machine.cpu_model.clone(),
        machine.cores.map(|cores| counted(cores, "logical core")),
        memory,
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn method(lines: &[Line<'_>]) -> String {
    let repeats_at_each_point = lines.iter().flat_map(|line| {
        let finished =
            || line.runs.iter().filter(|run| run.is(RunStatus::Ok)).map(|run| run.cell().clients);
        finished().map(move |clients| finished().filter(|other| *other == clients).count())
    });
    let (fewest, most) = repeats_at_each_point
        .fold((usize::MAX, 0), |(fewest, most), count| (fewest.min(count), most.max(count)));
    let runs = if fewest == most { most.to_string() } else { format!("{fewest} to {most}") };
    let statistics = match most {
        0 | 1 => "One run per point: indicative only.".to_owned(),
        _ if most < RUNS_FOR_AN_INTERVAL => format!(
            "Points are geometric means of {runs} runs, each a dot: too few for an interval."
        ),
        _ => format!(
            "Points are geometric means of {runs} runs, each a dot; whiskers are 95% t-intervals."
        ),
    };
    let first_runs = || lines.iter().map(|line| line.runs[0]);
    let versions = distinct(first_runs().map(|run| run.setup.dbdyno_version.as_str()));
    let days = distinct(first_runs().filter_map(|run| run.session.started_at.get(..10)));
    format!("{statistics} DB Dyno {}, {}.", versions.join(" and "), days.join(" and "))
}
