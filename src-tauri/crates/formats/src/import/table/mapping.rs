//! What each column is: as the user says, or else as its heading and its cells tell.

use std::collections::{HashMap, HashSet};

use dbdyno_model::{ColumnRole, ColumnRole::*, Problem, Result, TableLayout, TimeUnit};

use super::{
    grid::Grid,
    numbers::{Unit, excuse, is_number, is_percentage, parse_either},
    vocabulary::*,
};

const MAP_THEM: &str = "Say what its columns are, in the preview or with --column HEADING=ROLE.";

pub(super) struct Column {
    pub heading: String,
    pub role: ColumnRole,
    pub unit: Option<TimeUnit>,
}

pub(super) struct Mapping {
    pub columns: Vec<Column>,
    /// Of the `Value` columns, unless a heading or a row names its own.
    pub measure: Option<ColumnRole>,
    pub headings: Option<ColumnRole>,
    /// The title's.
    pub unit: Option<TimeUnit>,
    pub notes: Vec<String>,
}

impl Mapping {
    pub fn new(name: &str, grid: &Grid, layout: &TableLayout) -> Result<Self> {
        let told: Vec<_> = grid.headings.iter().map(|text| Heading::of(text)).collect();
        let mut roles: Vec<_> =
            told.iter().enumerate().map(|(at, it)| own_role(grid, at, it.role)).collect();
        // Of "database" and "config", the second tells variants apart.
        for at in 0..roles.len() {
            if matches!(roles[at], Some(Contender | Workload)) && roles[..at].contains(&roles[at]) {
                roles[at] = Some(Param);
            }
        }
        let mut is_chosen = vec![false; roles.len()];
        for (key, role) in &layout.columns {
            let at = find_column(grid, key)?;
            (roles[at], is_chosen[at]) = (Some(*role), true);
        }
        settle_times(grid, &mut roles, &is_chosen);
        let roles = settle_rest(grid, roles, layout.measure.is_some());
        let column = |((heading, told), role): ((&String, Heading), _)| Column {
            heading: heading.clone(),
            role,
            unit: if role == Value { bracketed_unit(heading) } else { told.unit },
        };
        let mut mapping = Self {
            columns: grid.headings.iter().zip(told).zip(roles).map(column).collect(),
            measure: None,
            headings: None,
            unit: bracketed_unit(&grid.title),
            notes: Vec::new(),
        };
        mapping.settle_values(name, grid, layout);
        for (Column { heading, role, .. }, is_chosen) in mapping.columns.iter().zip(&is_chosen) {
            let read_as = match (role, heading.to_lowercase().as_str()) {
                (Tps, "throughput" | "吞吐" | "吞吐量") => "TPS",
                (Param, _) if Heading::of(heading).role.is_none() => "an option of the runs",
                (QueryTotal, _) => "the total time of TPC-H's 22 queries",
                _ => continue,
            };
            mapping
                .notes
                .extend((!is_chosen).then(|| format!("\"{heading}\" is read as {read_as}.")));
        }
        mapping.mention_ignored_shares(grid, &is_chosen);
        Ok(mapping)
    }

    /// A share of writes and a share of CPU look alike, and only the first tells runs apart.
    fn mention_ignored_shares(&mut self, grid: &Grid, is_chosen: &[bool]) {
        if self.has(Elapsed) || self.has(Value) {
            return;
        }
        for (at, Column { heading, role, .. }) in self.columns.iter().enumerate() {
            if *role == Ignored && !is_chosen[at] && mostly(grid, at, is_percentage) {
                self.notes.push(format!(
                    "\"{heading}\" is left out. If it is an option of the runs, say so, or rows \
                     that differ only in it count as repeats."
                ));
            }
        }
    }

    pub fn has(&self, role: ColumnRole) -> bool {
        self.columns.iter().any(|column| column.role == role)
    }

    fn values(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().filter(|it| it.role == Value).map(|it| it.heading.as_str())
    }

    fn settle_values(&mut self, name: &str, grid: &Grid, layout: &TableLayout) {
        if !self.has(Value) {
            return;
        }
        let all = |is_so: &dyn Fn(&str) -> bool| self.values().all(|it| is_so(&without_figure(it)));
        self.headings = layout.headings.or(Some(match () {
            () if all(&|it| query_number(it).is_some()) => Query,
            () if all(&|it| repeat_number(it).is_some()) => Repeat,
            () if all(&is_number) && !self.has(Clients) => Clients,
            () if self.has(Contender) && !self.has(Workload) => Workload,
            () => Contender,
        }));
        let of_queries = (self.has(Query) || self.headings == Some(Query)).then_some(QueryTime);
        self.measure = layout.measure.or(of_queries);
        let is_needed = !self.has(Metric) && self.values().any(|it| mentioned_figure(it).is_none());
        if self.measure.is_some() || !is_needed || is_scaled(&grid.title) {
            return;
        }
        let corner = grid.headings.first().map_or("", String::as_str);
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let hints = [(corner, "first heading"), (grid.title.as_str(), "title"), (stem, "name")];
        let hint = |(text, place): (&str, &str)| {
            Some((
                mentioned_figure(text)?,
                format!("Its {place} tells what it measures: \"{text}\"."),
            ))
        };
        if let Some((measure, note)) = hints.into_iter().find_map(hint) {
            self.measure = Some(measure);
            self.notes.push(note);
        }
    }

    pub fn check(&self) -> Result<()> {
        if self.measure.is_some_and(|measure| !measure.is_figure()) {
            return Err(Problem::invalid(
                "The measure must be a rate, a latency or a query's time.",
            )
            .at("/measure"));
        }
        if self
            .headings
            .is_some_and(|it| ![Contender, Workload, Clients, Query, Repeat].contains(&it))
        {
            let message = "Headings can be contenders, workloads, clients, queries or repeats.";
            return Err(Problem::invalid(message).at("/headings"));
        }
        for (at, Column { heading, role, .. }) in self.columns.iter().enumerate() {
            let twin = self.columns[..at].iter().find(|other| other.role == *role);
            if let Some(twin) = twin.filter(|_| ![Ignored, Param, Value, Other].contains(role)) {
                let message = format!(
                    "The columns \"{}\" and \"{heading}\" are the same thing.",
                    twin.heading
                );
                return Err(Problem::invalid(message).advise(MAP_THEM).at("/columns"));
            }
        }
        if !self.has(Value) && !self.columns.iter().any(|column| column.role.is_figure()) {
            let message = "It holds no database result: no column is a rate, a latency or a time.";
            return Err(Problem::invalid(message).advise(MAP_THEM).at("/columns"));
        }
        let is_unnamed = self.values().any(|heading| mentioned_figure(heading).is_none());
        if is_unnamed && self.measure.is_none() && !self.has(Metric) {
            let message = "It is no database result, or does not say what its numbers measure.";
            let advice =
                "If they are TPS, QPS or the like, say which, in the preview or with --measure.";
            return Err(Problem::invalid(message).advise(advice).at("/measure"));
        }
        let has_queries = self.has(Query) || self.headings == Some(Query);
        if has_queries != (self.has(QueryTime) || self.measure == Some(QueryTime)) {
            let message = "Queries and their times go together, and it has only one of them.";
            return Err(Problem::invalid(message).advise(MAP_THEM).at("/columns"));
        }
        Ok(())
    }
}

fn find_column(grid: &Grid, key: &str) -> Result<usize> {
    let numbered = key.strip_prefix('#').and_then(|number| number.parse::<usize>().ok());
    let numbered = numbered.and_then(|it| it.checked_sub(1)).filter(|at| *at < grid.headings.len());
    let named = || grid.headings.iter().position(|it| it.to_lowercase() == key.to_lowercase());
    let known = grid.headings.iter().map(String::as_str);
    numbered.or_else(named).ok_or_else(|| Problem::unknown("column", key, known).at("/columns"))
}

/// Whether most of the cells that hold anything are so.
pub(super) fn mostly(grid: &Grid, at: usize, is_so: impl Fn(&str) -> bool) -> bool {
    let cells = grid.column(at).filter(|cell| excuse(cell).is_none()).take(200);
    cells.map(|cell| if is_so(cell) { 1 } else { -1 }).sum::<i32>() > 0
}

/// Where the column alone tells it.
fn own_role(grid: &Grid, at: usize, told: Option<ColumnRole>) -> Option<ColumnRole> {
    let is_timed = |cell: &str| matches!(parse_either(cell), Some((_, Unit::Time(_))));
    let is_headless_pair = grid.headings == ["", ""] && mostly(grid, 1, is_timed);
    let is_tpch_query =
        |cell: &str| parse_either(cell).is_some_and(|(number, _)| (1.0..=22.0).contains(&number));
    match told {
        _ if grid.column(at).all(str::is_empty) => Some(Ignored),
        _ if mostly(grid, at, |cell| query_number(cell).is_some()) => Some(Query),
        _ if mostly(grid, at, |it| Heading::of(it).role.is_some_and(ColumnRole::is_figure)) => {
            Some(Metric)
        }
        Some(Repeat) if !mostly(grid, at, is_number) => None,
        // "TPS" in the corner of a wide table.
        Some(role) if role.is_figure() && at == 0 && mostly(grid, at, |it| !is_number(it)) => None,
        None if is_headless_pair && at == 1 => Some(Duration),
        None if is_headless_pair && mostly(grid, 0, is_tpch_query) => Some(Query),
        None if grid.headings[at] == "#" => Some(Ignored),
        told => told,
    }
}

fn settle_times(grid: &Grid, roles: &mut [Option<ColumnRole>], is_chosen: &[bool]) {
    let is_time = |at: &usize| roles[*at] == Some(Duration) && !is_chosen[*at];
    let Some(at) = (0..roles.len()).find(is_time) else { return };
    let has = |role| roles.contains(&Some(role));
    let has_rates = [Tps, Qps, Tpmc].into_iter().any(has);
    let has_figures = roles.iter().flatten().any(|role| role.is_figure());
    roles[at] = Some(match () {
        () if has(Query) && !has(QueryTime) => QueryTime,
        () if (has_rates || at == 0) && rises_within_runs(grid, at, roles) => Elapsed,
        () if has(Scale) && !has_figures => QueryTotal,
        () => Duration,
    });
}

/// Whether most rows come later than the row before, and are of the same run.
fn rises_within_runs(grid: &Grid, at: usize, roles: &[Option<ColumnRole>]) -> bool {
    let identifies = |column: &usize| match roles[*column] {
        None => !mostly(grid, *column, |cell| is_number(cell) || is_percentage(cell)),
        Some(role) => [Contender, Workload, Clients, Repeat, Param, Scale].contains(&role),
    };
    let identity: Vec<_> = (0..roles.len()).filter(identifies).collect();
    let mut latest = HashMap::new();
    let rising = grid.rows.iter().filter(|row| {
        let time = parse_either(row.cell(at)).map(|(time, _)| time);
        let run: Vec<_> = identity.iter().map(|column| row.cell(*column)).collect();
        latest.insert(run, time).flatten().zip(time).is_some_and(|(before, now)| now > before)
    });
    2 * rising.count() > grid.rows.len()
}

/// In a long table, numbers before the first figure say what was run, and those after are results.
fn settle_rest(grid: &Grid, roles: Vec<Option<ColumnRole>>, has_measure: bool) -> Vec<ColumnRole> {
    let first_figure = roles.iter().position(|role| role.is_some_and(ColumnRole::is_figure));
    let is_own_export =
        ["session", "verdict"].iter().all(|it| grid.headings.iter().any(|own| own == it));
    let mut named: Vec<_> = roles.iter().flatten().copied().collect();
    let has_intervals = named.contains(&Elapsed);
    let has_labels = (0..roles.len()).any(|at| match roles[at] {
        Some(role) => role != Ignored,
        None => !mostly(grid, at, is_number),
    });
    let settle = |(at, role): (usize, Option<ColumnRole>)| {
        let heading = grid.headings[at].as_str();
        let is_numeric = !mostly(grid, at, |cell| !is_number(cell));
        let is_share = mostly(grid, at, is_percentage);
        // An option would stay the same for all intervals of a run.
        let is_measured = || has_intervals && mostly_differs(grid, at);
        role.unwrap_or_else(|| match first_figure {
            _ if is_own_export => Ignored,
            Some(_) if is_share && is_measured() => Ignored,
            Some(first) if at < first && is_share => Param,
            _ if at > 0 && is_share => Ignored,
            Some(_) if is_numeric && is_measured() => Other,
            _ if !is_numeric => {
                let is_wide = first_figure.is_none();
                let wanted =
                    if is_wide && !has_numeric_headings(grid) { Workload } else { Contender };
                let role = if named.contains(&wanted) { Param } else { wanted };
                named.push(role);
                role
            }
            _ if heading.is_empty() => {
                if has_measure && at > 0 {
                    Value
                } else {
                    Ignored
                }
            }
            Some(first) => {
                if at < first {
                    Param
                } else {
                    Other
                }
            }
            None if is_derived_column(heading) || (is_scaled(heading) && !is_number(heading)) => {
                Ignored
            }
            None if at == 0 && !has_labels && is_swept(grid) => Param,
            None => Value,
        })
    };
    roles.iter().copied().enumerate().map(settle).collect()
}

fn mostly_differs(grid: &Grid, at: usize) -> bool {
    2 * grid.column(at).collect::<HashSet<_>>().len() > grid.rows.len()
}

/// Whether the first column rises, as an option does and figures seldom do, and names no figure.
fn is_swept(grid: &Grid) -> bool {
    let values = grid.column(0).filter_map(parse_either).map(|(value, _)| value);
    values.is_sorted() && mentioned_figure(&grid.headings[0]).is_none()
}

/// Then the headings are no contenders, so the rows are.
fn has_numeric_headings(grid: &Grid) -> bool {
    let is_numeric = |heading: &String| {
        is_number(heading) || query_number(heading).or(repeat_number(heading)).is_some()
    };
    grid.headings.iter().any(is_numeric)
}
