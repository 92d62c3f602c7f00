//! Changes a profile's contenders so that its workloads and figures still hold together.

use dbdyno_model::{FigureSpec, Profile, Scalar, Setting};

/// A contender without a target is left out, with the workloads and figures that were its alone.
pub(super) fn retarget(profile: &mut Profile, target_of: impl Fn(&str) -> Option<String>) {
    let (all_contenders, all_workloads) = (contender_names(profile), workload_names(profile));
    profile.contenders.retain_mut(|contender| {
        target_of(&contender.name).map(|target| contender.target = target).is_some()
    });
    let staying = &profile.contenders;
    profile.workloads.retain(|entry| staying.iter().any(|it| it.takes_part_in(entry)));

    let (contenders, workloads) = (contender_names(profile), workload_names(profile));
    let is_gone = |name: &str, all: &[String], left: &[String]| {
        owner(name, all).is_some_and(|owner| !left.contains(owner))
    };
    let contender_is_gone = |name: &str| is_gone(name, &all_contenders, &contenders);
    let workload_is_gone = |name: &str| is_gone(name, &all_workloads, &workloads);
    let mut figures = profile.figures.take().unwrap_or_default();
    figures.retain_mut(|figure| {
        figure.notes.retain(|note| !contender_is_gone(&note.line));
        figure.baseline.take_if(|line| contender_is_gone(line));
        narrow(figure, "contender", &contender_is_gone)
            && narrow(figure, "workload", &workload_is_gone)
            && has_runs(figure, profile)
    });
    profile.figures = (!figures.is_empty()).then_some(figures);
}

pub(super) fn rename(profile: &mut Profile, old: &str, new: &str) {
    let all = contender_names(profile);
    let rename = |name: &mut String| {
        if owner(name, &all).is_some_and(|owner| owner == old) {
            name.replace_range(..old.len(), new);
        }
    };
    profile.contenders.iter_mut().for_each(|contender| rename(&mut contender.name));
    for figure in profile.figures.iter_mut().flatten() {
        // A label would bring the old name back.
        figure.labels.retain(|line, _| owner(line, &all).is_none_or(|owner| owner != old));
        figure.order.iter_mut().chain(&mut figure.baseline).for_each(&rename);
        figure.notes.iter_mut().for_each(|note| rename(&mut note.line));
        if let Some(only) = figure.only.get_mut("contender") {
            let mut names: Vec<_> = only.values().iter().map(Scalar::to_string).collect();
            names.iter_mut().for_each(&rename);
            *only = Setting::Sweep(names.into_iter().map(Scalar::Text).collect());
        }
    }
}

/// No title may credit `wanted` with what `engine` did.
pub(super) fn retitle(profile: &mut Profile, wanted: &str, engine: &str) {
    let figures = profile.figures.iter_mut().flatten();
    let titles = figures.flat_map(|figure| figure.title.iter_mut().chain(&mut figure.subtitle));
    for title in titles.chain([&mut profile.name]).filter(|title| title.contains(wanted)) {
        *title += &format!(" ({engine} in place of {wanted})");
    }
}

fn is_limit(knob: &str) -> bool {
    knob.ends_with("_limit")
}

pub(super) fn has_limits(profile: &Profile) -> bool {
    let knobs = profile.contenders.iter().flat_map(|it| it.machine_knobs.iter().flatten());
    knobs.map(|(knob, _)| knob.as_str()).any(is_limit)
}

/// No title may then speak of a limit as if it were set.
pub(super) fn lift_limits(profile: &mut Profile) {
    if !has_limits(profile) {
        return;
    }
    for contender in &mut profile.contenders {
        contender.machine_knobs.take_if(|knobs| {
            knobs.retain(|knob, _| !is_limit(knob));
            knobs.is_empty()
        });
    }
    let titles = profile.figures.iter_mut().flatten().filter_map(|figure| figure.title.as_mut());
    for title in titles.chain([&mut profile.name]) {
        if let Some((subject, _)) = title.split_once(" under ") {
            *title = subject.trim_end_matches(',').into();
        }
    }
    profile.name += " (without the study's limits)";
    profile.description = None;
}

/// Returns false if nothing is left of what the figure picks by `key`.
fn narrow(figure: &mut FigureSpec, key: &str, is_gone: &dyn Fn(&str) -> bool) -> bool {
    let Some(only) = figure.only.get_mut(key) else { return true };
    let left: Vec<_> =
        only.values().iter().filter(|name| !is_gone(&name.to_string())).cloned().collect();
    if left.len() < only.values().len() {
        *only = Setting::Sweep(left);
    }
    !only.values().is_empty()
}

/// Its contenders may all stay out of its workloads.
fn has_runs(figure: &FigureSpec, profile: &Profile) -> bool {
    let (contenders, workloads) = (contender_names(profile), workload_names(profile));
    let picks = |key: &str, all: &[String], name: &str| {
        figure.only.get(key).is_none_or(|only| {
            let mut picked = only.values().iter().filter_map(|it| owner(&it.to_string(), all));
            picked.any(|picked| picked == name)
        })
    };
    let mut picked =
        profile.contenders.iter().filter(|it| picks("contender", &contenders, &it.name));
    picked.any(|contender| {
        profile.workloads.iter().filter(|entry| contender.takes_part_in(entry)).any(|entry| {
            [entry.label(), &entry.kind].iter().any(|name| picks("workload", &workloads, name))
        })
    })
}

/// A sweep's lines are called "NAME (knob=value)", and another contender may be called like that.
fn owner<'a>(line: &str, names: &'a [String]) -> Option<&'a String> {
    let fitting =
        names.iter().filter(|name| line == *name || line.starts_with(&format!("{name} (")));
    fitting.max_by_key(|name| name.len())
}

fn contender_names(profile: &Profile) -> Vec<String> {
    profile.contenders.iter().map(|contender| contender.name.clone()).collect()
}

fn workload_names(profile: &Profile) -> Vec<String> {
    profile.workloads.iter().flat_map(|entry| [entry.label().into(), entry.kind.clone()]).collect()
}
