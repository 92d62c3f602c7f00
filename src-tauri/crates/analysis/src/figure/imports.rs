//! What a figure says of runs that DB Dyno did not make. What their files do not state is not said.

use dbdyno_model::{Origin, WarningKind, text::duration};

use super::{Brief, FigureRun, words::listed};
use crate::distinct;

/// After the name of an imported contender, where others were measured here.
pub(super) const MARK: &str = " †";
const MOST_SOURCES_NAMED: usize = 6;

/// One sentence for each set of sources, with the contenders that come from it. All whom one
/// author quotes share a sentence.
pub(super) fn credits(brief: &Brief<'_>) -> Vec<String> {
    let words = brief.words();
    let imported: Vec<_> = brief.runs.iter().filter(|run| run.is_imported()).collect();
    let sources = |contender: &str| {
        let own = imported.iter().filter(|run| run.cell().contender == contender);
        let mut labels =
            distinct(own.filter_map(|it| Some(it.report.run.origin.as_ref()?.label())));
        let more = labels.len().saturating_sub(MOST_SOURCES_NAMED);
        labels.truncate(MOST_SOURCES_NAMED);
        labels.extend((more > 0).then(|| words.of(&format!("and {more} more"))));
        labels.join("; ").trim_end_matches('.').to_owned()
    };
    let contenders = distinct(imported.iter().map(|run| run.cell().contender.as_str()));
    let each: Vec<_> = contenders.into_iter().map(|name| (name, sources(name))).collect();
    let sets = distinct(each.iter().map(|(_, sources)| sources));
    let names_of = |set: &str| {
        let own = each.iter().filter(|(_, sources)| sources == set).map(|(name, _)| *name);
        Vec::from_iter(own).join(", ")
    };
    let sentence = |set: &String| {
        let Some((_, quoter)) = quotation(set) else {
            let credit = words.of(&format!("Imported from {set}."));
            return match sets.len() == 1 && imported.len() == brief.runs.len() {
                true => credit,
                false => words.about(&names_of(set), &credit),
            };
        };
        let quoted = sets.iter().filter_map(|other| {
            let (whom, _) = quotation(other).filter(|(_, theirs)| *theirs == quoter)?;
            Some(match names_of(other) {
                only if whom.starts_with(&only) => whom.to_owned(),
                names => format!("{whom} for {names}"),
            })
        });
        let quoted = Vec::from_iter(quoted).join("; ");
        words.of(&format!("Imported from {quoter}, who quotes {quoted}."))
    };
    let bundles = distinct(brief.runs.iter().filter_map(|run| run.setup.bundle.as_ref()));
    let bundles = bundles.into_iter().map(|it| words.of(&format!("Imported from {}.", it.file)));
    distinct(sets.iter().map(|set| sentence(set))).into_iter().chain(bundles).collect()
}

/// Who measured it, and who quotes them.
fn quotation(sources: &str) -> Option<(&str, &str)> {
    sources.split_once(Origin::QUOTED_BY).filter(|_| !sources.contains("; "))
}

pub(super) fn timing(run: &FigureRun<'_>) -> Option<String> {
    let seconds = run.report.summary.seconds.filter(|_| !run.cell().is_query_run())?;
    Some(format!("{} measured", duration(seconds.into())))
}

/// `lists_cores`: the figure divides by the cores, and has a sentence of its own for them.
pub(super) fn hardware(run: &FigureRun<'_>, lists_cores: bool) -> String {
    let origin = run.report.run.origin.as_ref();
    let cores = origin.and_then(|it| it.cores).map(|cores| format!("{cores} cores"));
    let stated = origin.and_then(|it| it.hardware.clone()).into_iter();
    match Vec::from_iter(stated.chain(cores.clone().filter(|_| !lists_cores))).join(", ") {
        none if none.is_empty() && cores.is_some() => none,
        none if none.is_empty() => "Hardware not stated.".into(),
        stated => format!("Database on {stated}."),
    }
}

/// Each of the files' own reasons for doubt once, after the contenders that it is about.
pub(super) fn doubts(brief: &Brief<'_>) -> Vec<String> {
    let all = brief.runs.iter().flat_map(|run| {
        let own = run.report.summary.warnings.iter().filter(|it| it.kind == WarningKind::Imported);
        own.map(|warning| (warning.message.as_str(), run.cell().contender.as_str()))
    });
    let all = distinct(all);
    let sentence = |message: &str| {
        let names = all.iter().filter(|(own, _)| *own == message).map(|(_, name)| *name);
        brief.words().about(&listed(&Vec::from_iter(names)), message)
    };
    distinct(all.iter().map(|(message, _)| *message)).into_iter().map(sentence).collect()
}
