//! What each command does.

use std::path::Path;

use dbdyno_app::{App, Config, Survey, catalogue, to_json};
use dbdyno_model::{Control, ExportFormat, ExportKind, Problem, Result, RunStatus, SessionStatus};
use serde_json::json;

use crate::{
    Exit,
    arguments::{Arguments, Command, Kind, Output},
    complain, note, print, progress, prompts, tables,
};

pub async fn execute(Arguments { command, inventory, targets }: Arguments) -> Result<Exit> {
    let split = |pair: &String| match pair.split_once('=') {
        Some((name, url)) if !name.contains("://") => Ok((name.to_owned(), url.to_owned())),
        _ => {
            Err(Problem::invalid("--target takes NAME=URL, such as pg=postgres://bench@db1/bench."))
        }
    };
    let targets = targets.iter().map(split).collect::<Result<_>>()?;
    let app = App::open(Config { home: None, inventory, targets }).await?;
    let outcome = dispatch(&app, command).await;
    app.shut_down().await;
    outcome
}

async fn dispatch(app: &App, command: Command) -> Result<Exit> {
    match command {
        Command::Plan { profile, output } => return plan(app, &profile, output).await,
        Command::Run { profile, output } => return run(app, &profile, output).await,
        Command::Sessions(output) => {
            show(&app.sessions().await?, output, |sessions| tables::sessions(sessions))
        }
        Command::Show { session, output } => {
            show(&app.report(&app.find_session(&session).await?).await?, output, tables::report)
        }
        Command::Export { session, out, kind } => export(app, &session, &out, kind).await?,
        Command::Clean { name } => {
            match prompts::asking(app, async || app.clean_target(&name).await).await?.as_slice() {
                [] => print(&format!("{name} holds no table that DB Dyno created.")),
                dropped => print(&format!("Dropped {}.", dropped.join(", "))),
            }
        }
        Command::Stop { session } => steer(app, &session, true).await?,
        Command::Skip { session } => steer(app, &session, false).await?,
        Command::Annotate { session, name, tags, notes } => {
            let old = app.report(&app.find_session(&session).await?).await?.session;
            app.annotate(
                &old.id,
                &name.unwrap_or(old.name),
                &tags.unwrap_or(old.tags),
                &notes.unwrap_or(old.notes),
            )
            .await?;
        }
        Command::Delete { session } => {
            let id = app.find_session(&session).await?;
            app.delete_session(&id).await?;
            print(&format!("Deleted {id}."));
        }
        Command::Targets(output) => show(&app.inventory().await?, output, tables::inventory),
        Command::Test { name, output } => test(app, &name, output).await?,
        Command::Trust { machine, fingerprints } => {
            prompts::trust(app, &machine, &fingerprints).await?
        }
        Command::Login { name } => prompts::login(app, &name).await?,
        Command::Workloads(output) => {
            show(&catalogue(), output, |workloads| tables::workloads(workloads))
        }
    }
    Ok(Exit::Ok)
}

fn show<T: serde::Serialize>(value: &T, output: Output, as_text: impl Fn(&T) -> String) {
    print(&if output.json { to_json(value) } else { as_text(value) });
}

/// Asks for whatever the failed checks need, for as long as there is someone to ask.
async fn survey(app: &App, path: &Path) -> Result<Survey> {
    let profile = app.read_runnable_profile(path)?;
    loop {
        let survey = app.survey(profile.clone()).await?;
        let wanting = survey.failures().find(|problem| problem.need.is_some());
        if !wanting.map_or(Ok(false), |problem| prompts::supply(app, &problem))? {
            return Ok(survey);
        }
    }
}

async fn plan(app: &App, path: &Path, output: Output) -> Result<Exit> {
    let survey = survey(app, path).await?;
    let Survey { plan, checks, .. } = &survey;
    let whole = json!({ "cells": plan.cells, "run_seconds": plan.run_seconds, "targets": plan.targets, "checks": checks });
    show(&whole, output, |_| tables::plan(plan, checks));
    Ok(if refuses(&survey) { Exit::Refused } else { Exit::Ok })
}

fn refuses(survey: &Survey) -> bool {
    survey.failures().inspect(complain).count() > 0
}

async fn run(app: &App, path: &Path, output: Output) -> Result<Exit> {
    let survey = survey(app, path).await?;
    if refuses(&survey) {
        return Ok(Exit::Refused);
    }
    for check in survey.checks.iter().filter(|check| check.problem.is_some()) {
        note(&format!("warning: {}: {}", check.subject, check.message));
    }
    // Listening first, so that no signal can fall between the start and the following.
    let signals = progress::Signals::listen()?;
    let session = app.start(survey).await?;
    let followed = progress::follow(app, &session, signals).await;
    Ok(match followed {
        Ok(report) => {
            show(&report, output, tables::report);
            if report.session.status == SessionStatus::Ok { Exit::Ok } else { Exit::RunFailed }
        }
        Err(problem) => {
            complain(&problem);
            Exit::RunFailed
        }
    })
}

async fn export(app: &App, session: &str, out: &Path, kind: Kind) -> Result<()> {
    let format = match out
        .extension()
        .map(|extension| extension.to_string_lossy().to_lowercase())
        .as_deref()
    {
        Some("csv") => ExportFormat::Csv,
        Some("json") => ExportFormat::Json,
        _ => {
            let problem = Problem::invalid(format!(
                "The extension of {} names no format that can be exported.",
                out.display()
            ));
            return Err(problem.advise("Use .csv or .json. Figures are saved from the window."));
        }
    };
    let kind = match kind {
        Kind::Results => ExportKind::Results,
        Kind::Ticks => ExportKind::Ticks,
    };
    app.export_session(&app.find_session(session).await?, kind, format, out).await
}

async fn steer(app: &App, session: &str, stop: bool) -> Result<()> {
    let report = app.report(&app.find_session(session).await?).await?;
    let current = report
        .runs
        .iter()
        .find(|report| matches!(report.run.status, RunStatus::Running | RunStatus::Pending));
    let control = match current {
        Some(current) if !stop => Control::Skip { run: current.run.id.clone() },
        _ => Control::Stop,
    };
    match app.control(&report.session.id, &control).await? {
        true => Ok(()),
        false => {
            Err(Problem::invalid(format!("The session {} is not running.", report.session.id)))
        }
    }
}

async fn test(app: &App, name: &str, output: Output) -> Result<()> {
    if prompts::is_target(app, name).await? {
        show(
            &prompts::asking(app, async || app.test_target(name, None).await).await?,
            output,
            tables::facts,
        );
    } else {
        show(
            &prompts::asking(app, async || app.test_machine(name, None).await).await?,
            output,
            tables::hardware,
        );
    }
    Ok(())
}
