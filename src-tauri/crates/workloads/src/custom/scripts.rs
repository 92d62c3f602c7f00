//! A workload's scripts in one dialect, with all that can be found wrong before they run.

use std::collections::BTreeSet;

use dbdyno_engines::Dialect;
use dbdyno_model::{OwnSql, OwnTransaction, Problem, Result, SqlText, pointer_step};

use super::{
    functions::Scope,
    parameters::Draw,
    source::Flaw,
    statement::Setting,
    steps::{self, Action, Step},
    value::{Names, Slot, Value, is_name},
};
use crate::random::{Random, seeded};

/// pgbench draws it anew each time. Fixed, every run and contender has the same hot rows.
const DEFAULT_SEED: i64 = 5432;
pub(super) const PREPARED_IN_QUOTES: &str =
    "is inside quotes, where a prepared statement cannot take a value";

pub(super) struct Scripts {
    pub dialect: Dialect,
    pub names: Names,
    pub setup: Routine,
    pub transactions: Vec<Routine>,
    pub cleanup: Routine,
    /// What every client's variables start as.
    presets: Vec<(Slot, Value)>,
    client_id: Slot,
}

pub(super) struct Routine {
    /// As a sentence names it: `the set-up`, or a name in quotes.
    pub title: String,
    pub weight: u32,
    pub prepared: bool,
    pub parameters: Vec<(Slot, Draw)>,
    pub steps: Vec<Step>,
}

impl Scripts {
    pub fn compile(sql: &OwnSql, scale: u32, prepared: bool, dialect: Dialect) -> Result<Self> {
        let mut names = Names::default();
        let client_id = names.slot("client_id");
        let mut presets = Vec::from(
            [
                ("scale", scale.into()),
                ("default_seed", DEFAULT_SEED),
                ("random_seed", DEFAULT_SEED),
            ]
            .map(|(name, number)| (names.slot(name), Value::Integer(number))),
        );
        for (name, value) in &sql.variables {
            check_name(name).map_err(|problem| problem.at("/variables"))?;
            presets.push((names.slot(name), Value::of(value, Value::Bare)));
        }
        let mut chore = |text: &Option<SqlText>, title: &str, pointer| {
            let text = text.as_ref().map(SqlText::text).unwrap_or_default();
            Routine::parse(title, &text, dialect, &mut names).map_err(|problem| problem.at(pointer))
        };
        let setup = chore(&sql.setup, "the set-up", "/setup")?;
        let cleanup = chore(&sql.cleanup, "the clean-up", "/cleanup")?;
        let transactions = sql.transactions.iter().enumerate().map(|(index, transaction)| {
            Routine::of(transaction, prepared, dialect, &mut names)
                .map_err(|problem| problem.at(format_args!("/transactions/{index}")))
        });
        let transactions = transactions.collect::<Result<_>>()?;
        let scripts = Self { dialect, names, setup, transactions, cleanup, presets, client_id };

        for (chore, pointer) in [(&scripts.setup, "/setup"), (&scripts.cleanup, "/cleanup")] {
            let known = Known::after(std::slice::from_ref(chore), &scripts);
            scripts.check_uses(chore, &known).map_err(|problem| problem.at(pointer))?;
        }
        let known = Known::after(&scripts.transactions, &scripts);
        for (index, routine) in scripts.transactions.iter().enumerate() {
            (scripts.check_draws(routine))
                .and_then(|()| scripts.check_uses(routine, &known).map_err(|it| it.at("/sql")))
                .map_err(|problem| problem.at(format_args!("/transactions/{index}")))?;
        }
        Ok(scripts)
    }

    pub fn scope(&self, client: u32, random: Random) -> Scope {
        let mut values = vec![None; self.names.count()];
        values[self.client_id] = Some(Value::Integer(client.into()));
        for (slot, value) in &self.presets {
            values[*slot] = Some(value.clone());
        }
        Scope { values, random }
    }

    /// Draws each parameter by itself: its bounds may name presets only.
    fn check_draws(&self, routine: &Routine) -> Result<()> {
        let mut scope = self.scope(0, seeded(0, &[]));
        for (slot, draw) in &routine.parameters {
            draw.draw(&mut scope, &self.names, 0).map_err(|fault| {
                routine.about_parameter(self.names.name(*slot), Problem::invalid(fault + "."))
            })?;
        }
        Ok(())
    }

    fn check_uses(&self, routine: &Routine, known: &Known<'_>) -> Result<()> {
        let own = || routine.parameters.iter().map(|(slot, _)| *slot);
        let is_set = |slot| known.slots.contains(&slot) || own().any(|own| own == slot);
        let require = |slot, line| {
            let name = self.names.name(slot);
            if is_set(slot) || known.prefixes.iter().any(|prefix| name.starts_with(prefix)) {
                return Ok(());
            }
            let others = known.slots.iter().copied().chain(own()).map(|it| self.names.name(it));
            let guess = Problem::unknown("variable", name, others).advice;
            let advice = guess.filter(|guess| guess.starts_with("Did you mean"));
            Err(Flaw::new(line, format!("nothing gives :{name} a value")).advise(
                advice.unwrap_or("Make it a parameter or a variable, or use \\set.".into()),
            ))
        };
        let check = |Step { line, action }: &Step| match action {
            Action::Set(_, formula)
            | Action::Sleep { amount: formula, .. }
            | Action::JumpUnless(formula, _) => {
                formula.variables().into_iter().try_for_each(|slot| require(slot, *line))
            }
            Action::Send(sql, _) if routine.prepared && sql.is_compound => {
                Err(Flaw::new(*line, "statements that \\; joins cannot be prepared")
                    .advise("Separate them, or set \"prepared\" to false."))
            }
            Action::Send(sql, _) => {
                sql.pieces.iter().try_for_each(|(_, used)| match used.setting {
                    Setting::Alone => require(used.slot, used.line),
                    Setting::Quoted(_) if routine.prepared && is_set(used.slot) => {
                        let name = self.names.name(used.slot);
                        Err(Flaw::new(used.line, format!(":{name} {PREPARED_IN_QUOTES}"))
                            .advise("Move it out of them, or set \"prepared\" to false."))
                    }
                    _ => Ok(()),
                })
            }
            Action::Jump(_) => Ok(()),
        };
        routine.steps.iter().try_for_each(check).map_err(|flaw| flaw.within(&routine.title))
    }
}

/// The variables that may have a value. A client keeps them from one transaction to the next.
struct Known<'a> {
    slots: BTreeSet<Slot>,
    /// `\gset` names variables after columns, which only the server knows.
    prefixes: BTreeSet<&'a str>,
}

impl<'a> Known<'a> {
    fn after(routines: &'a [Routine], scripts: &Scripts) -> Self {
        let presets = scripts.presets.iter().map(|(slot, _)| *slot).chain([scripts.client_id]);
        let mut known = Self { slots: presets.collect(), prefixes: BTreeSet::new() };
        for step in routines.iter().flat_map(|routine| &routine.steps) {
            match &step.action {
                Action::Set(slot, _) => known.slots.extend([*slot]),
                Action::Send(_, Some(capture)) => known.prefixes.extend([capture.prefix.as_str()]),
                _ => {}
            }
        }
        known
    }
}

impl Routine {
    fn parse(title: &str, text: &str, dialect: Dialect, names: &mut Names) -> Result<Self> {
        let steps = steps::parse(text, dialect, names).map_err(|flaw| flaw.within(title))?;
        Ok(Self { title: title.into(), weight: 0, prepared: false, parameters: Vec::new(), steps })
    }

    fn of(
        given: &OwnTransaction,
        prepared: bool,
        dialect: Dialect,
        names: &mut Names,
    ) -> Result<Self> {
        let title = format!("\"{}\"", given.name);
        let routine = Self::parse(&title, &given.sql.text(), dialect, names);
        let mut routine =
            Self { weight: given.weight(), prepared, ..routine.map_err(|it| it.at("/sql"))? };
        if routine.statements() == 0 {
            return Err(Problem::invalid(format!("The transaction {title} has no SQL.")).at("/sql"));
        }
        for (name, parameter) in given.parameters.iter().flatten() {
            check_name(name).map_err(|problem| problem.at("/parameters"))?;
            let draw =
                Draw::of(parameter, names).map_err(|it| routine.about_parameter(name, it))?;
            routine.parameters.push((names.slot(name), draw));
        }
        Ok(routine)
    }

    pub fn statements(&self) -> usize {
        self.steps.iter().filter(|step| matches!(step.action, Action::Send(..))).count()
    }

    fn about_parameter(&self, name: &str, problem: Problem) -> Problem {
        let problem = problem.about(format_args!("The parameter :{name} of {}", self.title));
        problem.at(pointer_step(name)).at("/parameters")
    }
}

fn check_name(name: &str) -> Result<()> {
    let problem = match name {
        "scale" => {
            Problem::invalid(":scale is the workload's option \"scale\".").advise("Set that.")
        }
        _ if is_name(name) => return Ok(()),
        "" => Problem::invalid("It needs a name."),
        _ => Problem::invalid(format!("\"{name}\" cannot be a variable's name."))
            .advise("Use letters, digits and _, with no digit first and no colon."),
    };
    Err(problem.at(pointer_step(name)))
}
