//! What differs between the sides of a comparison, beside what it is about. It names no host.

use dbdyno_model::{Aspect, Cell, Difference, Searched, VerdictKind, is_standby, text::counted};

use super::{
    FigureRun,
    footer::{servers, target},
    words::listed,
};
use crate::distinct;

#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub label: &'a str,
    pub runs: &'a [&'a FigureRun<'a>],
}

/// `None` where it is not known.
type Fact = fn(&FigureRun<'_>) -> Option<String>;

const FACTS: [(Aspect, &str, Fact); 7] = [
    (Aspect::Replicas, "Replicas differ", replicas),
    (Aspect::Isolation, "Isolation differs", isolation),
    (Aspect::Protocol, "Encryption differs", encryption),
    (Aspect::Cache, "The cache's state differs", cache),
    (Aspect::Hardware, "Hardware differs", hardware),
    (Aspect::Load, "The pace differs", pace),
    (Aspect::Load, "The load was made by different programs", driver),
];

/// With the options of workloads that belong to each. The last takes all others.
const OPTIONS: [(Aspect, &str, &[&str]); 4] = [
    (Aspect::Protocol, "The protocol differs", &["prepared"]),
    (Aspect::KeyDistribution, "The key distribution differs", &["distribution", "keys"]),
    (Aspect::DataSize, "The size of the data differs", &["tables", "rows", "scale", "warehouses"]),
    (Aspect::Options, "Other workload options differ", &[]),
];

/// `swept` is the option on the axis, which differs on purpose.
pub(super) fn differences(sides: &[Side<'_>], swept: Option<&str>) -> Vec<Difference> {
    let mut found = Vec::from_iter(sides.iter().filter_map(durability));
    for (aspect, heading, fact) in FACTS {
        found.extend(spelled_out(sides, aspect, heading, &fact));
    }
    let runs = || sides.iter().flat_map(|side| side.runs);
    for kind in distinct(runs().map(|run| &run.cell().kind)) {
        let option = |run: &FigureRun<'_>, name: &str| {
            let options = (run.cell().kind == *kind).then(|| run.cell().workload_spec().options)?;
            Some(format!("{name} {}", options.get(name)?))
        };
        let names = distinct(runs().flat_map(|run| run.cell().workload_spec().options.into_keys()));
        let differing = (names.iter().map(String::as_str))
            .filter(|name| Some(*name) != swept)
            .filter(|name| by_value(sides, &|run| option(run, name)).len() > 1);
        let mut left: Vec<_> = differing.collect();
        for (aspect, heading, own) in OPTIONS {
            let names: Vec<_>;
            (names, left) = left.into_iter().partition(|it| own.is_empty() || own.contains(it));
            let values = |run: &FigureRun<'_>| {
                names
                    .iter()
                    .filter_map(|it| option(run, it))
                    .reduce(|all, it| format!("{all}, {it}"))
            };
            let is_labelled = |name: &&str| {
                let has_it =
                    |side: &&Side<'_>| side.runs.iter().any(|it| option(it, name).is_some());
                sides.iter().filter(has_it).all(|side| side.label.contains(&format!("{name}=")))
            };
            if !names.is_empty() && names.iter().all(is_labelled) {
                let message = format!("{heading}: {}, as labelled.", names.join(", "));
                found.push(Difference { aspect, message });
            } else {
                found.extend(spelled_out(sides, aspect, heading, &values));
            }
        }
    }
    for workload in distinct(runs().map(|run| &run.cell().workload)) {
        let own = || runs().map(|run| run.cell()).filter(|cell| cell.workload == *workload);
        let queries = own().map(|cell| &cell.scoring.queries).filter(|all| !all.is_empty());
        for (differs, what) in [
            (distinct(queries).len() > 1, "The queries are not the same ones"),
            (distinct(own().filter_map(|cell| cell.sql.as_ref())).len() > 1, "The SQL differs"),
            (
                distinct(own().filter_map(|cell| cell.ddl.as_ref())).len() > 1,
                "The profiles' own DDL differs",
            ),
        ] {
            let message = format!("{what}: {workload}.");
            found.extend(differs.then_some(Difference { aspect: Aspect::Options, message }));
        }
    }
    found.extend([rates(sides, swept), wear(sides), unstated(sides)].into_iter().flatten());
    distinct(found)
}

pub(super) fn is_client_limited(run: &FigureRun<'_>) -> bool {
    run.report.summary.verdict.as_ref().is_some_and(|it| it.kind == VerdictKind::LoadGenerator)
}

pub(super) fn was_crowded_out(run: &FigureRun<'_>) -> bool {
    run.is_good() && run.report.summary.verdict.as_ref().is_some_and(|it| it.is_crowded_out)
}

/// The labels of `some` sides. A contender's name stands for its sides if all are among them.
pub(super) fn briefly<'a>(some: &[Side<'a>], all: &[Side<'a>]) -> Vec<&'a str> {
    let contender = |side: &Side<'a>| side.runs.first().map(|run| run.cell().contender.as_str());
    let name = |side: &Side<'a>| {
        let count =
            |sides: &[Side<'a>]| sides.iter().filter(|it| contender(it) == contender(side)).count();
        let will_do = |name: &&str| {
            count(some) == count(all) && (count(all) > 1 || side.label.starts_with(name))
        };
        contender(side).filter(will_do).unwrap_or(side.label)
    };
    distinct(some.iter().map(name))
}

/// Each value that a side has, with the sides that have it.
fn by_value<'a>(
    sides: &[Side<'a>],
    fact: &dyn Fn(&FigureRun<'_>) -> Option<String>,
) -> Vec<(String, Vec<&'a str>)> {
    let value_of = |side: &Side<'a>| {
        let mut values =
            distinct(side.runs.iter().filter(|it| it.is_good()).filter_map(|it| fact(it)));
        values.sort();
        (!values.is_empty()).then(|| (values.join(" and "), *side))
    };
    let known: Vec<_> = sides.iter().filter_map(value_of).collect();
    let with_sides = |value: &String| {
        let own = known.iter().filter(|(own, _)| own == value).map(|(_, side)| *side);
        (value.clone(), briefly(&Vec::from_iter(own), sides))
    };
    distinct(known.iter().map(|(value, _)| value)).into_iter().map(with_sides).collect()
}

fn spelled_out(
    sides: &[Side<'_>],
    aspect: Aspect,
    heading: &str,
    fact: &dyn Fn(&FigureRun<'_>) -> Option<String>,
) -> Option<Difference> {
    let values = by_value(sides, fact);
    // A cold run that could not be made cold spoils even a lone side.
    let is_mixed = aspect == Aspect::Cache && values.iter().any(|(it, _)| it.contains(" and "));
    let parts = values.iter().map(|(value, sides)| format!("{} = {value}", listed(sides)));
    let message = format!("{heading}: {}.", Vec::from_iter(parts).join("; "));
    (values.len() > 1 || is_mixed).then_some(Difference { aspect, message })
}

/// Said even where all sides give up the same.
fn durability(side: &Side<'_>) -> Option<Difference> {
    let risks = side.runs.iter().flat_map(|run| &run.cell().unsafe_settings);
    let risks = distinct(risks.map(String::as_str)).join(", ");
    let name = match distinct(side.runs.iter().map(|run| run.cell().contender.as_str()))[..] {
        [only] if side.label.starts_with(&format!("{only} [")) => only,
        _ => side.label,
    };
    let message = format!("{name} gives up durability: {risks}.");
    (!risks.is_empty()).then_some(Difference { aspect: Aspect::Durability, message })
}

fn replicas(run: &FigureRun<'_>) -> Option<String> {
    let count = target(run)?.nodes.iter().filter(|node| is_standby(&node.role)).count() as u64;
    let awaited = run.report.run.tuning.as_ref().and_then(|tuning| tuning.awaits_replicas);
    Some(match (count, awaited) {
        (0, Some(true)) => "synchronous".into(),
        (0, _) => "none listed".into(),
        (_, Some(true)) => format!("{}, synchronous", counted(count, "replica")),
        (_, Some(false)) => format!("{}, asynchronous", counted(count, "replica")),
        (_, None) => counted(count, "replica"),
    })
}

fn isolation(run: &FigureRun<'_>) -> Option<String> {
    let found = run.report.run.tuning.as_ref().and_then(|tuning| tuning.isolation);
    Some(found.or(run.cell().isolation())?.name().into())
}

fn encryption(run: &FigureRun<'_>) -> Option<String> {
    Some(if target(run)?.facts.encrypted? { "TLS" } else { "no TLS" }.into())
}

fn cache(run: &FigureRun<'_>) -> Option<String> {
    run.cell().params.get(Cell::CACHE).map(ToString::to_string)
}

fn hardware(run: &FigureRun<'_>) -> Option<String> {
    if let Some(origin) = &run.report.run.origin {
        return origin.hardware.clone().or(origin.cores.map(|cores| format!("{cores} cores")));
    }
    let all = servers(run);
    let counted_kind = |kind: &String| match all.iter().filter(|it| *it == kind).count() {
        1 => kind.clone(),
        count => format!("{count} machines of {kind}"),
    };
    let kinds = distinct(all.iter().map(counted_kind)).join(" and ");
    Some(if kinds.is_empty() { "unknown hardware".into() } else { kinds })
}

fn pace(run: &FigureRun<'_>) -> Option<String> {
    match run.cell().has_rate() {
        true => Some("at a rate".into()),
        false => (!run.is_imported()).then(|| "flat out".into()),
    }
}

fn driver(run: &FigureRun<'_>) -> Option<String> {
    (!run.is_imported()).then(|| run.cell().driver().name().into())
}

/// Unless the axis or the sides' names say so, or a search found them.
fn rates(sides: &[Side<'_>], swept: Option<&str>) -> Option<Difference> {
    let untold = |run: &FigureRun<'_>| {
        let cell = run.cell();
        let is_told = swept == Some(Cell::RATE)
            || cell.searches(Searched::Rate)
            || cell.variant.split(", ").any(|part| part.starts_with("rate="));
        cell.rate().filter(|_| !is_told).map(|rate| format!("{rate} a second"))
    };
    spelled_out(sides, Aspect::Load, "They ran at different rates", &untold)
}

/// Updates leave dead rows and split pages, so the side that began on fresher tables had a head start.
fn wear(sides: &[Side<'_>]) -> Option<Difference> {
    let wear = |side: &Side<'_>, kind: &str| {
        let own = side.runs.iter().filter(|run| run.cell().kind == kind);
        own.filter_map(|run| Some(run.report.run.dataset.as_ref()?.earlier_writing_runs)).min()
    };
    let is_more_worn = |side: &&Side<'_>| {
        distinct(side.runs.iter().map(|run| &run.cell().kind)).into_iter().any(|kind| {
            sides.iter().filter_map(|other| wear(other, kind)).any(|it| Some(it) < wear(side, kind))
        })
    };
    let worn = listed(&briefly(&Vec::from_iter(sides.iter().filter(is_more_worn).copied()), sides));
    let message = format!("Began on tables that more runs had already updated: {worn}.");
    (!worn.is_empty()).then_some(Difference { aspect: Aspect::Wear, message })
}

fn unstated(sides: &[Side<'_>]) -> Option<Difference> {
    let imported = || sides.iter().flat_map(|side| side.runs).filter(|run| run.is_imported());
    let lacks = |names: &[&str]| {
        imported().any(|run| names.iter().all(|name| !run.cell().params.contains_key(*name)))
    };
    let [protocol, keys, size, _] = OPTIONS.map(|(_, _, names)| lacks(names));
    let aspects = [
        ("durability", true),
        ("replicas", true),
        ("isolation", imported().any(|run| isolation(run).is_none())),
        ("protocol", protocol),
        ("key distribution", keys),
        ("data size", size),
        ("cache state", lacks(&[Cell::CACHE])),
        ("hardware", imported().any(|run| hardware(run).is_none())),
    ];
    let aspects = aspects.iter().filter(|(_, is_unstated)| *is_unstated).map(|(name, _)| *name);
    let message = format!(
        "Not stated by every source, and may differ: {}.",
        Vec::from_iter(aspects).join("; ")
    );
    (sides.len() > 1 && imported().next().is_some())
        .then_some(Difference { aspect: Aspect::Unstated, message })
}
