//! A list in place of a value is a sweep.

use dbdyno_model::{Params, Problem, Result, Settings, pointer_step};

/// Every combination, each once.
pub(super) fn expand(settings: &Settings) -> Result<Vec<Params>> {
    let mut combinations = vec![Params::new()];
    for (name, setting) in settings {
        let values = setting.values();
        super::refuse_beyond_limit(combinations.len() * values.len())?;
        let twice =
            values.iter().enumerate().find(|(index, value)| values[..*index].contains(value));
        let fault = match twice {
            Some((_, value)) => Some(format!("\"{name}\" lists {value} twice.")),
            None => values.is_empty().then(|| format!("The list of \"{name}\" is empty.")),
        };
        if let Some(fault) = fault {
            return Err(Problem::invalid(fault).at(pointer_step(name)));
        }
        let extend = |base: Params| {
            values.iter().map(move |value| {
                base.clone().into_iter().chain([(name.clone(), value.clone())]).collect()
            })
        };
        combinations = combinations.into_iter().flat_map(extend).collect();
    }
    Ok(combinations)
}

/// "name=value" for each of `own` that some other has with another value.
pub(super) fn distinguishing<'a>(
    own: &Params,
    all: impl IntoIterator<Item = &'a Params> + Clone,
) -> String {
    let varies = |(name, value): &(&String, &_)| {
        all.clone().into_iter().any(|other| other.get(*name).is_some_and(|theirs| theirs != *value))
    };
    own.iter()
        .filter(varies)
        .map(|(name, value)| format!("{name}={value}"))
        .collect::<Vec<_>>()
        .join(", ")
}
