//! What a workload's own SQL must keep to, whatever its scripts say.

use dbdyno_model::{OwnSql, Problem, ProblemCode, Result};

/// Every run of a session stores a copy.
const MAX_BYTES: usize = 128 << 10;
/// Each has its own counts and histogram in every tick.
const MAX_TRANSACTIONS: usize = 32;
const MAX_NAME_LENGTH: usize = 60;

pub(super) fn check(sql: &OwnSql) -> Result<()> {
    let transactions = &sql.transactions;
    let beyond =
        |message: String| Err(Problem::new(ProblemCode::Limit, message).at("/transactions"));
    if transactions.is_empty() {
        return Err(Problem::invalid("The workload has no transaction.")
            .advise("Add one to \"transactions\", with a \"name\" and its \"sql\".")
            .at("/transactions"));
    }
    if transactions.len() > MAX_TRANSACTIONS {
        return beyond(format!(
            "The workload has more than the limit of {MAX_TRANSACTIONS} transactions."
        ));
    }
    if sql.listing().len() > MAX_BYTES {
        return beyond(format!(
            "The workload has more than the limit of {} KiB of SQL.",
            MAX_BYTES >> 10
        ));
    }
    for (index, transaction) in transactions.iter().enumerate() {
        let name = &transaction.name;
        let fault = if name.trim().is_empty() {
            "The transaction needs a name.".into()
        } else if name.chars().count() > MAX_NAME_LENGTH || name.contains(char::is_control) {
            format!("A transaction's name is one line of at most {MAX_NAME_LENGTH} characters.")
        } else if transactions[..index].iter().any(|earlier| earlier.name == *name) {
            format!("Two transactions are both called \"{name}\".")
        } else {
            continue;
        };
        return Err(Problem::invalid(fault).at(format_args!("/transactions/{index}/name")));
    }
    if transactions.iter().all(|transaction| transaction.weight() == 0) {
        return Err(Problem::invalid("At least one transaction needs a weight above 0.")
            .at("/transactions/0/weight"));
    }
    Ok(())
}
