//! Collects the outcomes of checks.

use dbdyno_model::{Check, CheckOutcome, CheckTopic, Problem, Result};

/// The checks of one subject, as they are made.
pub(super) struct Findings {
    pub subject: String,
    pub checks: Vec<Check>,
}

impl Findings {
    pub fn about(subject: &str) -> Self {
        Self { subject: subject.into(), checks: Vec::new() }
    }

    pub fn pass(&mut self, topic: CheckTopic, message: impl Into<String>) {
        let (subject, message) = (self.subject.clone(), message.into());
        self.checks.push(Check {
            subject,
            topic,
            outcome: CheckOutcome::Passed,
            message,
            problem: None,
        });
    }

    pub fn warn(&mut self, topic: CheckTopic, problem: Problem) {
        self.add(topic, CheckOutcome::Warning, problem);
    }

    pub fn fail(&mut self, topic: CheckTopic, problem: Problem) {
        self.add(topic, CheckOutcome::Failed, problem);
    }

    /// Fails the check on an error, and leaves a success for the caller to word.
    pub fn require<T>(&mut self, topic: CheckTopic, result: Result<T>) -> Option<T> {
        result.map_err(|problem| self.fail(topic, problem)).ok()
    }

    fn add(&mut self, topic: CheckTopic, outcome: CheckOutcome, problem: Problem) {
        let (subject, message) = (self.subject.clone(), problem.message.clone());
        self.checks.push(Check { subject, topic, outcome, message, problem: Some(problem) });
    }
}
