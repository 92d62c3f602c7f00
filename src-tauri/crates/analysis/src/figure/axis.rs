//! What runs along a line. Whatever else differs between runs parts them into lines.

use dbdyno_model::{
    Cell, PEAK, Quantity, Scalar, Searched,
    text::{counted, grouped},
};

use crate::distinct;

pub(super) const CLIENTS: &str = "clients";
/// A param that only figures have: how many machines the target runs on.
pub(super) const CLUSTER_SIZE: &str = "target.machines";
const UNKNOWN: &str = "unknown";

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Axis {
    Clients,
    /// An option of the workload, the rate, a knob or the size of the cluster.
    Option(String),
    /// Both client counts of a mixed workload.
    Mix,
    /// The queries within each run.
    Queries,
    /// One place for whatever each search found.
    Peak,
}

impl Axis {
    /// Clients, each option that all of the cells have and that differs among them, and each knob
    /// that has several values.
    pub fn choices(cells: &[&Cell]) -> Vec<Self> {
        let names = cells.first().map(|cell| cell.workload_spec().options).unwrap_or_default();
        let options =
            names.into_keys().chain([Cell::RATE.into()]).map(Self::Option).filter(|axis| {
                cells.iter().all(|cell| axis.place(cell).is_some()) && axis.places(cells).len() > 1
            });
        let peak = cells.iter().all(|cell| Self::Peak.place(cell).is_some()).then_some(Self::Peak);
        let dotted = cells.iter().flat_map(|it| it.params.keys()).filter(|it| it.contains('.'));
        let tunings = (distinct(dotted).into_iter().map(|name| Self::Option(name.clone())))
            .filter(|axis| axis.places(cells).len() > 1);
        [Self::Clients].into_iter().chain(options).chain(tunings).chain(peak).collect()
    }

    /// Whether its places are different contenders.
    pub fn is_of_contenders(&self) -> bool {
        self.option().is_some_and(|name| name.contains('.'))
    }

    /// Whether some contender has several places on one workload.
    pub fn is_swept(&self, cells: &[&Cell]) -> bool {
        let lines = distinct(cells.iter().map(|it| (&it.contender, &it.workload)));
        distinct(cells.iter().map(|it| (&it.contender, &it.workload, self.place(it)))).len()
            > lines.len()
    }

    /// The swept number with the most values; clients where there is a tie.
    pub fn natural(cells: &[&Cell]) -> Self {
        let is_swept_number = |axis: &Self| {
            *axis == Self::Clients
                || (cells.iter().any(|cell| axis.rest_of_variant(cell) != cell.variant)
                    && axis.places(cells).iter().all(|place| place.as_f64().is_some()))
        };
        let probed = cells.first().filter(|cell| cell.is_probe()).and_then(|it| it.search.as_ref());
        match probed.map(|search| search.over) {
            Some(Searched::Clients) => return Self::Clients,
            Some(over) => return Self::Option(over.key().into()),
            None => {}
        }
        // All that searches found counts as one value.
        let asked = |axis: &Self| {
            let is_found = |cell: &Cell| {
                cell.search.as_ref().is_some_and(|it| Some(it.over.key()) == axis.param())
            };
            distinct(cells.iter().map(|cell| axis.place(cell).filter(|_| !is_found(cell)))).len()
        };
        let choices = Self::choices(cells);
        match choices
            .iter()
            .filter(|axis| is_swept_number(axis))
            .rev()
            .max_by_key(|axis| asked(axis))
        {
            Some(axis) if asked(axis) > 1 => axis.clone(),
            _ if choices.contains(&Self::Peak) => Self::Peak,
            _ => Self::Clients,
        }
    }

    pub fn param(&self) -> Option<&str> {
        match self {
            Self::Clients => Some(CLIENTS),
            Self::Peak => Some(PEAK),
            Self::Option(name) => Some(name),
            Self::Mix | Self::Queries => None,
        }
    }

    /// The workload's option that changes along a line.
    pub fn option(&self) -> Option<&str> {
        match self {
            Self::Option(name) => Some(name),
            Self::Mix => Some(Cell::ANALYTICAL_CLIENTS),
            Self::Clients | Self::Queries | Self::Peak => None,
        }
    }

    pub fn spans_clients(&self) -> bool {
        matches!(self, Self::Clients | Self::Mix)
    }

    /// "analytical clients".
    pub fn noun(&self) -> String {
        noun(self.param().unwrap_or("query"))
    }

    pub fn label(&self) -> String {
        if self.option() == Some(Cell::RATE) {
            return "Offered TPS".into();
        }
        heading(self.param().unwrap_or("query"))
    }

    pub fn place(&self, cell: &Cell) -> Option<Scalar> {
        match self {
            Self::Clients => Some(cell.known_clients().map_or(UNKNOWN.into(), Scalar::from)),
            Self::Option(name) => cell.params.get(name).cloned(),
            Self::Mix => Some(Scalar::Text(mix(cell))),
            Self::Peak => (cell.search.is_some() && !cell.is_probe()).then(|| PEAK.into()),
            Self::Queries => None,
        }
    }

    pub fn places(&self, cells: &[&Cell]) -> Vec<Scalar> {
        let mut places = distinct(cells.iter().filter_map(|cell| self.place(cell)));
        sort(&mut places);
        places
    }

    /// "64 clients", "rate=500".
    pub fn phrase(&self, place: &Scalar) -> String {
        match (self, place) {
            (Self::Option(name), _) if name == CLUSTER_SIZE => machines(&place.to_string()),
            (Self::Option(name), _) => format!("{}={}", unprefixed(name), name_of(place)),
            (_, Scalar::Integer(count)) => counted(*count as u64, "client"),
            _ => format!("{place} clients"),
        }
    }

    /// " at 1, 4 clients", or nothing where a run has no place.
    pub fn at(&self, cells: &[&Cell]) -> String {
        let places: Vec<_> = self.places(cells).iter().map(name_of).collect();
        match (self, places.join(", ")) {
            (Self::Queries | Self::Peak, _) => String::new(),
            (Self::Option(name), places) if name == CLUSTER_SIZE => {
                format!(" at {}", machines(&places))
            }
            (Self::Option(name), places) => format!(" at {}={places}", unprefixed(name)),
            (_, places) if places == UNKNOWN => String::new(),
            (_, places) if places == "1" => format!(" at {}", counted(1u32, "client")),
            (_, places) => format!(" at {places} clients"),
        }
    }

    /// The workload's label, without what changes along a line.
    pub fn workload_label(&self, cell: &Cell) -> String {
        match self.rest_of_variant(cell).as_str() {
            "" => cell.workload.clone(),
            rest => format!("{} ({rest})", cell.workload),
        }
    }

    pub fn rest_of_variant(&self, cell: &Cell) -> String {
        let is_along =
            |part: &&str| part.split_once('=').is_some_and(|(name, _)| Some(name) == self.option());
        cell.variant.split(", ").filter(|part| !is_along(part)).collect::<Vec<_>>().join(", ")
    }
}

/// "knobs.work_mem" gives "work_mem".
pub(super) fn unprefixed(param: &str) -> &str {
    param.split_once('.').map_or(param, |(_, name)| name)
}

fn machines(counts: &str) -> String {
    format!("{counts} machine{}", if counts == "1" { "" } else { "s" })
}

fn noun(param: &str) -> String {
    match param {
        CLUSTER_SIZE => "machines".into(),
        _ if param.contains('.') => unprefixed(param).into(),
        _ => param.replace('_', " "),
    }
}

/// A knob keeps its spelling.
pub(super) fn heading(param: &str) -> String {
    let noun = noun(param);
    if param.contains('.') && param != CLUSTER_SIZE {
        return noun;
    }
    let mut letters = noun.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Numbers, sizes and times rise; other values come last, and keep their order.
pub(super) fn sort(places: &mut [Scalar]) {
    let number = |place: &Scalar| match Quantity::parse(&place.to_string()) {
        Some(Quantity::Plain(it) | Quantity::Bytes(it) | Quantity::Microseconds(it)) => it,
        None => f64::INFINITY,
    };
    places.sort_by(|one, other| number(one).total_cmp(&number(other)));
}

/// The count as a profile has it: a number, or "peak".
pub(super) fn asked_clients(cell: &Cell) -> Scalar {
    match cell.known_clients() {
        _ if cell.searches(Searched::Clients) => PEAK.into(),
        Some(count) => count.into(),
        None => UNKNOWN.into(),
    }
}

/// Transactional and analytical clients: "8+2".
pub(super) fn mix(cell: &Cell) -> String {
    format!("{}+{}", cell.clients, cell.scoring.analytical_clients)
}

pub(super) fn name_of(place: &Scalar) -> String {
    match place {
        Scalar::Integer(whole @ 0..) => grouped(*whole as u64),
        other => other.to_string(),
    }
}

/// Whether rising values span a wide range, and are spaced more evenly on a log scale.
pub(super) fn needs_log_scale(values: &[f64]) -> bool {
    let [first, _, .., last] = *values else { return false };
    let narrowest = |scale: fn(f64) -> f64| {
        values.windows(2).map(|pair| scale(pair[1]) - scale(pair[0])).fold(f64::MAX, f64::min)
            / (scale(last) - scale(first))
    };
    first > 0.0 && last >= 8.0 * first && narrowest(f64::ln) > narrowest(|value| value)
}
