//! Describes options. Each is advanced, and so folded away in a form, unless it is made `basic`.

use dbdyno_model::{OptionDomain, OptionInfo, Scalar};

pub(crate) fn option(
    name: &'static str,
    label: &'static str,
    help: &'static str,
    domain: OptionDomain,
    default: Scalar,
) -> OptionInfo {
    OptionInfo { name, label, help, domain, default, advanced: true, only_when: None }
}

pub(crate) fn only_when(option: OptionInfo, other: &'static str, value: Scalar) -> OptionInfo {
    OptionInfo { only_when: Some((other, value)), ..option }
}

pub(crate) fn flag(
    name: &'static str,
    label: &'static str,
    help: &'static str,
    default: bool,
) -> OptionInfo {
    option(name, label, help, OptionDomain::Flag, Scalar::Flag(default))
}

pub(crate) fn integer(
    name: &'static str,
    label: &'static str,
    help: &'static str,
    default: i64,
    (min, max): (i64, i64),
) -> OptionInfo {
    option(name, label, help, OptionDomain::Integer { min, max }, Scalar::Integer(default))
}

pub(crate) fn decimal(
    name: &'static str,
    label: &'static str,
    help: &'static str,
    default: f64,
    (min, max): (f64, f64),
) -> OptionInfo {
    option(name, label, help, OptionDomain::Decimal { min, max }, Scalar::Decimal(default))
}

/// The first choice is the default.
pub(crate) fn choice(
    name: &'static str,
    label: &'static str,
    help: &'static str,
    choices: Vec<&'static str>,
) -> OptionInfo {
    let default = choices[0].into();
    option(name, label, help, OptionDomain::Choice { choices }, default)
}

pub(crate) fn basic(option: OptionInfo) -> OptionInfo {
    OptionInfo { advanced: false, ..option }
}

pub(crate) fn prepared(default: bool) -> OptionInfo {
    let help = "Prepared statements, or plain text with the values written in.";
    flag("prepared", "Prepared", help, default)
}

pub(crate) fn fresh() -> OptionInfo {
    flag(
        "fresh",
        "Fresh tables",
        "Reloads tables that an earlier run has updated, so that no run inherits dead rows. It costs a load for each writing run.",
        false,
    )
}
