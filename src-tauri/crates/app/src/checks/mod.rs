//! The pre-run checks. They cover the whole sweep, and change nothing.

mod capacity;
mod target;

use std::collections::{BTreeMap, BTreeSet};

use dbdyno_machines::Link;
use dbdyno_model::{
    Cell, Check, CheckOutcome, CheckTopic, Hardware, LOCAL_MACHINE, Plan, Problem, ProblemCode,
    Profile, Result, text::counted,
};
use futures_util::future::join_all;

use crate::{App, inventory::find_target, machines::find_machine};
pub(crate) use target::FoundTarget;

/// A profile's plan and checks, with what they found. A session starts from one.
pub struct Survey {
    pub plan: Plan,
    pub checks: Vec<Check>,
    pub(crate) profile: Profile,
    pub(crate) machines: Machines,
    pub(crate) targets: BTreeMap<String, FoundTarget>,
}

pub(crate) type Machines = BTreeMap<String, (Link, Hardware)>;

impl Survey {
    /// The problems that keep the session from starting, each with its subject.
    pub fn failures(&self) -> impl Iterator<Item = Problem> {
        let failed = self.checks.iter().filter(|check| check.outcome == CheckOutcome::Failed);
        failed.filter_map(|check| Some(check.problem.clone()?.about(&check.subject)))
    }
}

impl App {
    pub async fn survey(&self, profile: Profile) -> Result<Survey> {
        let plan = self.plan(&profile)?;
        self.recover().await;
        let inventory = self.0.inventory.read()?;
        let known = self.0.inventory.targets(&inventory)?;
        let targets = plan
            .targets
            .iter()
            .map(|need| find_target(&known, &need.target))
            .collect::<Result<Vec<_>>>()?;
        let names: BTreeSet<String> = targets
            .iter()
            .flat_map(|target| target.machines.clone())
            .chain([LOCAL_MACHINE.into()])
            .collect();

        let (mut checks, mut machines) = (Vec::new(), Machines::new());
        let reaching = names
            .iter()
            .map(|name| async { self.reach_machine(name, find_machine(&inventory, name)?).await });
        for (reached, name) in join_all(reaching).await.into_iter().zip(&names) {
            let mut findings = Findings::about(name);
            if let Some(machine) = findings.require(CheckTopic::Machine, reached) {
                findings.pass(CheckTopic::Machine, describe(&machine.1));
                machines.insert(name.clone(), machine);
            }
            checks.extend(findings.checks);
        }
        checks.extend(capacity::of_store(self, &plan, names.len()).await);

        let mut found = BTreeMap::new();
        let checking = targets
            .into_iter()
            .zip(&plan.targets)
            .map(|(target, need)| target::check(self, target, need, (&profile, &plan), &machines));
        for (findings, target) in join_all(checking).await {
            checks.extend(findings.checks);
            found.extend(target.map(|target| (findings.subject, target)));
        }
        checks.extend(self.of_session(&plan, &found).await);
        Ok(Survey { plan, checks, profile, machines, targets: found })
    }

    async fn of_session(&self, plan: &Plan, targets: &BTreeMap<String, FoundTarget>) -> Vec<Check> {
        let mut findings = Findings::about(LOCAL_MACHINE);
        let impossible = |cell: &Cell| {
            targets.get(&cell.target).is_some_and(|target| target.objection_to(cell).is_some())
        };
        if plan.cells.iter().all(impossible) {
            findings.fail(
                CheckTopic::Workload,
                Problem::new(ProblemCode::Unsupported, "Every run would be skipped.")
                    .advise("Change the workloads' options."),
            );
        }
        if !self.store().unfinished_sessions().await.unwrap_or_default().is_empty() {
            let problem = Problem::new(
                ProblemCode::Busy,
                "Another session is running, and the two would share this machine.",
            );
            findings.warn(
                CheckTopic::Machine,
                problem.advise("Either may slow the other's clients. Wait for it to end."),
            );
        }
        findings.checks
    }
}

fn describe(hardware: &Hardware) -> String {
    let parts = [hardware.os.clone(), hardware.cores.map(|cores| counted(cores, "core"))];
    format!("Can be sampled: {}.", parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

/// The checks of one subject, as they are made.
struct Findings {
    subject: String,
    checks: Vec<Check>,
}

impl Findings {
    fn about(subject: &str) -> Self {
        Self { subject: subject.into(), checks: Vec::new() }
    }

    fn pass(&mut self, topic: CheckTopic, message: impl Into<String>) {
        let (subject, message) = (self.subject.clone(), message.into());
        self.checks.push(Check {
            subject,
            topic,
            outcome: CheckOutcome::Passed,
            message,
            problem: None,
        });
    }

    fn warn(&mut self, topic: CheckTopic, problem: Problem) {
        self.add(topic, CheckOutcome::Warning, problem);
    }

    fn fail(&mut self, topic: CheckTopic, problem: Problem) {
        self.add(topic, CheckOutcome::Failed, problem);
    }

    /// Fails the check on an error, and leaves a success for the caller to word.
    fn require<T>(&mut self, topic: CheckTopic, result: Result<T>) -> Option<T> {
        result.map_err(|problem| self.fail(topic, problem)).ok()
    }

    fn add(&mut self, topic: CheckTopic, outcome: CheckOutcome, problem: Problem) {
        let (subject, message) = (self.subject.clone(), problem.message.clone());
        self.checks.push(Check { subject, topic, outcome, message, problem: Some(problem) });
    }
}
