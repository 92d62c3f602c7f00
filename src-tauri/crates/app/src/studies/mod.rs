//! The published studies, built in, and their profiles for a user's own targets.

mod fit;
mod tailoring;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use dbdyno_formats::{Document, parse_profile};
use dbdyno_model::{
    MappedStudy, Mapping, Problem, Profile, Result, Scale, Study, StudyOrder, StudySize,
    StudyTarget,
};
use serde::Deserialize;

use crate::{App, inventory::find_target, planner};
use fit::Candidate;

macro_rules! files {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../../../profiles/studies/", $name)))),*]
    };
}

const FILES: [(&str, &str); 11] = files![
    "index.json",
    "a-postgres-tidb.json",
    "a-postgres-tidb.laptop.json",
    "b-tpcc-replicas.json",
    "b-tpcc-replicas.laptop.json",
    "c-index-cost.json",
    "c-index-cost.laptop.json",
    "d-cpu-limit.json",
    "d-cpu-limit.laptop.json",
    "e-how-fast.json",
    "e-how-fast.laptop.json"
];

#[derive(Deserialize)]
struct Index {
    studies: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    letter: String,
    title: String,
    question: String,
    credit: String,
    published: String,
    laptop: String,
    targets: Vec<StudyTarget>,
}

pub fn studies() -> Result<Vec<Study>> {
    index().iter().map(Entry::describe).collect()
}

/// By its letter, in either case.
pub fn study(letter: &str) -> Result<Study> {
    find(letter)?.describe()
}

impl App {
    /// Touches no server.
    pub fn map_study(&self, order: &StudyOrder) -> Result<MappedStudy> {
        let known = self.0.inventory.targets(&self.0.inventory.read()?)?;
        for name in order.targets.values().flatten() {
            find_target(&known, name)?;
        }
        let candidates: Vec<_> =
            known.values().map(|target| Candidate::new(target, &order.engines)).collect();
        map(order, &candidates)
    }
}

fn map(order: &StudyOrder, candidates: &[Candidate]) -> Result<MappedStudy> {
    let entry = find(&order.study)?;
    let mut profile = entry.profile(order.scale)?;
    if order.without_limits {
        tailoring::lift_limits(&mut profile);
    }
    let deployments = entry.targets_of(&profile);
    let mut mappings: BTreeMap<_, _> =
        profile.contenders.iter().map(|it| (it.name.clone(), Mapping::default())).collect();
    let (mut renamings, mut stand_ins) = (Vec::new(), BTreeMap::new());
    let places = place(&deployments, &order.targets, candidates);
    for &(name, wanted, chosen) in &places {
        let rival = places.iter().find(|it| it.2.name == chosen.name && it.1.name != wanted.name);
        let shared = rival.map(|(other, ..)| {
            format!("{} is also the target of {other}; in the study each has its own.", chosen.name)
        });
        let warning = chosen.misfit(wanted).or(shared);
        mappings.insert(name.into(), Mapping { target: Some(chosen.name.clone()), warning });
        if let Some(engine) = chosen.other_engine(wanted) {
            renamings.push((name, format!("{engine} in place of {name}")));
            stand_ins.insert(fit::engine_name(&wanted.engine), engine);
        }
    }
    tailoring::retarget(&mut profile, |name| mappings.get(name)?.target.clone());
    for (old, new) in renamings {
        tailoring::rename(&mut profile, old, &new);
    }
    for (wanted, engine) in stand_ins {
        tailoring::retitle(&mut profile, &wanted, &engine);
    }
    Ok(MappedStudy { profile: (!profile.contenders.is_empty()).then_some(profile), mappings })
}

/// Each contender that takes part, with what it asks for and what it gets.
fn place<'a>(
    deployments: &'a [StudyTarget],
    choices: &BTreeMap<String, Option<String>>,
    candidates: &'a [Candidate],
) -> Vec<(&'a str, &'a StudyTarget, &'a Candidate)> {
    let mut places: Vec<(&str, &StudyTarget, &Candidate)> = Vec::new();
    for wanted in deployments {
        // One server under two names would pass for a comparison.
        let is_free = |candidate: &&Candidate| {
            let mut others = deployments.iter().filter(|other| other.name != wanted.name);
            let is_chosen =
                |name: &String| choices.get(name).and_then(Option::as_ref) == Some(&candidate.name);
            !places.iter().any(|(.., placed)| placed.name == candidate.name)
                && !others.any(|other| {
                    (other.name == candidate.name && candidate.is_known_to_fit(other))
                        || other.contenders.iter().any(is_chosen)
                })
        };
        let proposed = fit::best(candidates.iter().filter(is_free), wanted);
        for name in &wanted.contenders {
            let chosen = match choices.get(name) {
                Some(choice) => candidates.iter().find(|it| Some(&it.name) == choice.as_ref()),
                None => proposed,
            };
            places.extend(chosen.map(|chosen| (name.as_str(), wanted, chosen)));
        }
    }
    places
}

impl Entry {
    fn describe(&self) -> Result<Study> {
        Ok(Study {
            letter: self.letter.clone(),
            title: self.title.clone(),
            question: self.question.clone(),
            credit: self.credit.clone(),
            laptop: self.size(Scale::Laptop)?,
            published: self.size(Scale::Published)?,
        })
    }

    fn size(&self, scale: Scale) -> Result<StudySize> {
        let profile = self.profile(scale)?;
        let plan = planner::plan(&profile)?;
        Ok(StudySize {
            runs: plan.cells.len() as u32,
            run_seconds: plan.run_seconds,
            has_limits: tailoring::has_limits(&profile),
            targets: self.targets_of(&profile),
            description: profile.description,
        })
    }

    fn profile(&self, scale: Scale) -> Result<Profile> {
        let name = match scale {
            Scale::Laptop => &self.laptop,
            Scale::Published => &self.published,
        };
        let profile = parse_profile(&Document::parse(name, file(name).as_bytes())?)?;
        Ok(Profile { schema: None, ..profile })
    }

    fn targets_of(&self, profile: &Profile) -> Vec<StudyTarget> {
        let with_contenders = |target: &StudyTarget| {
            let own = profile.contenders.iter().filter(|it| it.target == target.name);
            StudyTarget { contenders: own.map(|it| it.name.clone()).collect(), ..target.clone() }
        };
        self.targets.iter().map(with_contenders).filter(|it| !it.contenders.is_empty()).collect()
    }
}

fn find(letter: &str) -> Result<Entry> {
    let found = index().into_iter().find(|entry| entry.letter.eq_ignore_ascii_case(letter));
    found.ok_or_else(|| {
        Problem::invalid(format!("There is no study \"{letter}\"."))
            .advise("`dbdyno studies` lists their letters.")
    })
}

fn index() -> Vec<Entry> {
    serde_json::from_str::<Index>(file("index.json")).expect("the index is valid").studies
}

fn file(name: &str) -> &'static str {
    FILES.iter().find(|(own, _)| *own == name).expect("the index names only built-in files").1
}
