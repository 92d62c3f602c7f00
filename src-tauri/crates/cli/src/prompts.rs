//! Asks for passwords and for the approval of host keys, where there is a terminal to ask on.

use std::io::{BufRead, IsTerminal};

use console::Term;
use dbdyno_app::App;
use dbdyno_model::{
    Approval, HostKey, LOCAL_MACHINE, Need, Problem, ProblemCode, Result, Secret, SecretHome,
    SecretRequest,
};

use crate::{note, own_sql::indented, print};

/// Repeats `request` for as long as the user supplies what it needs.
pub async fn asking<T>(app: &App, request: impl AsyncFn() -> Result<T>) -> Result<T> {
    loop {
        match request().await {
            Err(problem) if supply(app, &problem)? => {}
            result => return result,
        }
    }
}

/// Returns whether trying again may help. A secret given here is kept in memory only.
pub fn supply(app: &App, problem: &Problem) -> Result<bool> {
    let Some(need) = problem.need.as_deref().filter(|_| has_terminal()) else { return Ok(false) };
    note(&problem.message);
    match need {
        Need::Secret(request) => Ok(read_secret(request)?
            .map(|secret| app.remember_secret(&request.id, secret))
            .is_some()),
        Need::Approval(approval) if confirm(&question_before(approval))? => {
            app.approve(approval.clone());
            Ok(true)
        }
        Need::HostKey(key) if confirm(&question_about(key))? => {
            app.trust_host_key(&key.host, &key.fingerprint).map(|()| true)
        }
        Need::HostKey(_) | Need::Approval(_) => Ok(false),
    }
}

pub async fn trust(app: &App, machine: &str, fingerprints: &[String]) -> Result<()> {
    loop {
        let problem = match app.test_machine(machine, None).await {
            Ok(_) => break,
            Err(problem) => problem,
        };
        match problem.need.as_deref() {
            Some(Need::HostKey(key)) if fingerprints.contains(&key.fingerprint) => {
                app.trust_host_key(&key.host, &key.fingerprint)?
            }
            Some(Need::HostKey(key)) if !fingerprints.is_empty() => {
                let message = format!(
                    "{} offers the key {}, not the one given, so it was not approved.",
                    key.host, key.fingerprint
                );
                return Err(Problem::new(ProblemCode::UnknownHostKey, message));
            }
            _ if supply(app, &problem)? => {}
            // A secret is asked for only by a host whose key is known.
            Some(Need::Secret(request)) => {
                print(&format!(
                    "The host key is trusted. Logging in still needs: {}.",
                    request.label
                ));
                return Ok(());
            }
            _ => return Err(problem),
        }
    }
    print(&format!("The host key of {machine} is trusted."));
    Ok(())
}

/// Secrets reach the keyring only after they have worked.
pub async fn login(app: &App, name: &str) -> Result<()> {
    if app.secret_home().await != SecretHome::Keyring {
        return Err(Problem::new(ProblemCode::Unsupported, "There is no OS keyring here.").advise(
            "Put the secret in the environment; an attempt without it names the variable.",
        ));
    }
    let (is_target, mut given) = (is_target(app, name).await?, Vec::new());
    loop {
        let attempt = match is_target {
            true => app.test_target(name, None).await.map(drop),
            false => app.test_machine(name, None).await.map(drop),
        };
        let Err(problem) = attempt else { break };
        let Some(Need::Secret(request)) = problem.need.as_deref() else {
            if supply(app, &problem)? {
                continue;
            }
            return Err(problem);
        };
        let Some(secret) = read_secret(request)? else { return Err(problem) };
        app.remember_secret(&request.id, secret.clone());
        given.retain(|(id, _)| *id != request.id);
        given.push((request.id.clone(), secret));
    }
    if given.is_empty() {
        print(&format!("{name} already lets DB Dyno in; nothing was stored."));
    }
    for (id, secret) in given {
        match app.keep_secret(id.clone(), secret).await {
            SecretHome::Keyring => print(&format!("The keyring now holds the secret of {id}.")),
            SecretHome::Memory => {
                return Err(Problem::new(ProblemCode::Storage, "The keyring refused the secret.")
                    .advise("Unlock it and try again."));
            }
        }
    }
    Ok(())
}

/// Otherwise it is a machine. Where a name is both, the target is meant.
pub async fn is_target(app: &App, name: &str) -> Result<bool> {
    let inventory = app.inventory().await?;
    let known = || {
        inventory
            .targets
            .keys()
            .chain(inventory.machines.keys())
            .map(String::as_str)
            .chain([LOCAL_MACHINE])
    };
    match known().any(|known| known == name) {
        true => Ok(inventory.targets.contains_key(name)),
        false => Err(Problem::unknown("target or machine", name, known())),
    }
}

fn has_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// From the terminal without echo, or else a line of stdin. An empty answer is none.
fn read_secret(request: &SecretRequest) -> Result<Option<Secret>> {
    let line = if has_terminal() {
        Term::stderr()
            .write_str(&format!("{}: ", request.label))
            .and_then(|()| Term::stderr().read_secure_line())
    } else {
        std::io::stdin().lock().lines().next().unwrap_or_else(|| Ok(String::new()))
    };
    Ok(Some(line.map_err(unreadable)?).filter(|line| !line.is_empty()).map(Secret::new))
}

fn question_before(approval: &Approval) -> String {
    match approval.is_of_own_sql() {
        true => format!("\n{}\n\nApprove it?", indented(&approval.command)),
        false => "Let it?".into(),
    }
}

fn question_about(key: &HostKey) -> String {
    format!(
        "Add the {} key {} of {} to {}?",
        key.algorithm, key.fingerprint, key.host, key.known_hosts
    )
}

fn confirm(question: &str) -> Result<bool> {
    let answer = Term::stderr()
        .write_str(&format!("{question} [y/N] "))
        .and_then(|()| Term::stderr().read_line())
        .map_err(unreadable)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

fn unreadable(error: std::io::Error) -> Problem {
    Problem::io("read the answer", &error)
}
