//! Checks a workload's options against its own description of them.

use dbdyno_model::{
    OptionDomain, OptionInfo, OwnSql, Params, Problem, Result, Scalar, WorkloadEntry, WorkloadInfo,
    pointer_step, text::grouped,
};

/// Other tools' names for our options. They are suggested, never accepted: one word per thing.
const FOREIGN_NAMES: [(&str, &str); 10] = [
    ("table_size", "rows"),
    ("rand_type", "distribution"),
    ("db_ps_mode", "prepared"),
    ("mysql_storage_engine", "storage_engine"),
    ("rand_pareto_h", "pareto_h"),
    ("rand_spec_iter", "gaussian_samples"),
    ("rand_spec_pct", "special_percent"),
    ("rand_spec_res", "special_share"),
    ("threads", "clients"),
    ("time", "duration"),
];

/// Options that have no effect in this combination are left out, so that params tell the truth.
pub(crate) fn resolve(info: &WorkloadInfo, given: &Params) -> Result<Params> {
    let mut all: Params =
        info.options.iter().map(|option| (option.name.into(), option.default.clone())).collect();
    for (name, value) in given {
        let option = info.options.iter().find(|option| option.name == name);
        let checked =
            option.ok_or_else(|| unknown(info, name)).and_then(|option| check(option, value));
        all.insert(name.clone(), checked.map_err(|problem| problem.at(pointer_step(name)))?);
    }
    for option in &info.options {
        if option.only_when.as_ref().is_some_and(|(other, value)| all.get(*other) != Some(value)) {
            all.remove(option.name);
        }
    }
    Ok(all)
}

fn unknown(info: &WorkloadInfo, name: &str) -> Problem {
    let known = info.options.iter().map(|option| option.name).chain(WorkloadEntry::OWN_KEYS);
    let problem = Problem::unknown(&format!("{} option", info.kind), name, known);
    match FOREIGN_NAMES.iter().find(|(foreign, _)| *foreign == name.replace('-', "_")) {
        Some((_, ours)) => problem.advise(format!("Did you mean \"{ours}\"?")),
        None => problem,
    }
}

fn check(option: &OptionInfo, value: &Scalar) -> Result<Scalar> {
    let text = value.to_string().to_lowercase();
    let expected = match (&option.domain, value) {
        (OptionDomain::Flag, _) => match text.as_str() {
            "true" | "on" => return Ok(Scalar::Flag(true)),
            "false" | "off" => return Ok(Scalar::Flag(false)),
            _ => "true or false".to_owned(),
        },
        (&OptionDomain::Integer { min, max }, _) => match text.parse() {
            Ok(number) if (min..=max).contains(&number) => return Ok(Scalar::Integer(number)),
            _ => format!("a whole number from {} to {}", grouped(min as u64), grouped(max as u64)),
        },
        (&OptionDomain::Decimal { min, max }, _) => match text.parse() {
            Ok(number) if (min..=max).contains(&number) => return Ok(Scalar::Decimal(number)),
            _ => format!("a number from {min} to {max}"),
        },
        (OptionDomain::Text, _) => return Ok(Scalar::Text(value.to_string())),
        (OptionDomain::Choice { choices }, _) if choices.contains(&text.as_str()) => {
            return Ok(Scalar::Text(text));
        }
        (OptionDomain::Choice { choices }, _) => format!("one of {}", choices.join(", ")),
    };
    Err(Problem::invalid(format!("\"{}\" must be {expected}, not {value}.", option.name)))
}

/// Resolved options. One that is absent, because it has no effect, reads as zero, false or empty.
pub(crate) struct Options {
    info: WorkloadInfo,
    values: Params,
    pub sql: Option<OwnSql>,
}

impl Options {
    pub fn new(info: WorkloadInfo, values: Params, sql: Option<OwnSql>) -> Self {
        Self { info, values, sql }
    }

    pub fn flag(&self, name: &str) -> bool {
        self.values.get(name) == Some(&Scalar::Flag(true))
    }

    pub fn decimal(&self, name: &str) -> f64 {
        self.values.get(name).and_then(Scalar::as_f64).unwrap_or_default()
    }

    pub fn count(&self, name: &str) -> u32 {
        self.decimal(name) as u32
    }

    pub fn text(&self, name: &str) -> String {
        self.values.get(name).map(Scalar::to_string).unwrap_or_default()
    }

    pub fn protocol(&self) -> &'static str {
        if self.flag("prepared") { "prepared statements" } else { "plain-text statements" }
    }

    /// "name=value" for each advanced option that is not at its default.
    pub fn departures(&self) -> impl Iterator<Item = String> {
        self.info.options.iter().filter(|option| option.advanced).filter_map(|option| {
            let value = self.values.get(option.name).filter(|value| **value != option.default)?;
            Some(format!("{}={value}", option.name))
        })
    }
}
