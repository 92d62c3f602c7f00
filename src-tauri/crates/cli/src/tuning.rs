//! The commands about knobs, nodes and undoing.

use std::path::PathBuf;

use clap::Args;
use dbdyno_app::App;
use dbdyno_model::{
    KnobDomain, KnobInfo, KnobScope, Leftover, Node, NodeProposal, Quantity, Result,
};

use crate::{
    Exit,
    arguments::Output,
    commands::show,
    complain, explained, note, print,
    prompts::{asking, supply},
    tables::{paragraph, table},
};

#[derive(Args)]
pub struct KnobSearch {
    #[arg(value_name = "TARGET")]
    name: String,
    /// Words of a name or a description; without any, the usual knobs
    query: Vec<String>,
    /// Search the knobs of the target's machine
    #[arg(long, conflicts_with_all = ["presets", "from"])]
    machine: bool,
    /// List the presets, with their reasons
    #[arg(long, conflicts_with_all = ["query", "from"])]
    presets: bool,
    /// Read a postgresql.conf or a my.cnf, and print its knobs for a profile
    #[arg(long, value_name = "FILE", conflicts_with = "query")]
    from: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

pub async fn knobs(app: &App, search: KnobSearch) -> Result<()> {
    let KnobSearch { name, query, machine, presets, from, output } = search;
    if let Some(path) = from {
        let imported = asking(app, async || app.import_knobs(&name, &path).await).await?;
        for left_out in imported.left_out.iter().filter(|_| !output.json) {
            note(&paragraph([format!(
                "line {}: left out {}: {}",
                left_out.line, left_out.name, left_out.reason
            )]));
        }
        show(&imported, output, |imported| dbdyno_app::to_json(&imported.knobs));
    } else if presets {
        let choices = asking(app, async || app.tuning_choices(&name).await).await?;
        show(&choices.presets, output, |presets| {
            let describe = |preset: &dbdyno_model::Preset| {
                let rows = preset
                    .knobs
                    .iter()
                    .map(|it| vec![format!("  {}", it.name), it.value.to_string(), it.why.into()]);
                format!("{}: {}\n{}", preset.name, preset.summary, table(&[], rows))
            };
            presets.iter().map(describe).collect::<Vec<_>>().join("\n\n")
        });
    } else {
        let query = query.join(" ");
        let searching = async || match machine {
            true => app.search_machine_knobs(&name, &query).await,
            false => app.search_knobs(&name, &query).await,
        };
        show(&asking(app, searching).await?, output, |knobs| match knobs.as_slice() {
            [] => "No knob matches.".into(),
            knobs => knobs.iter().map(describe_knob).collect::<Vec<_>>().join("\n\n"),
        });
    }
    Ok(())
}

fn scope_name(scope: KnobScope) -> &'static str {
    match scope {
        KnobScope::Connection => "per connection",
        KnobScope::Server => "server-wide",
        KnobScope::Restart => "needs a restart",
        KnobScope::Machine => "machine",
    }
}

fn describe_knob(knob: &KnobInfo) -> String {
    let spell = |number: &f64| Quantity::spell(*number, knob.unit.as_deref());
    let domain = match &knob.domain {
        KnobDomain::Flag => Some("on or off".into()),
        KnobDomain::Number { min: Some(min), max: Some(max), .. } if *max < 1e15 => {
            Some(format!("{} to {}", spell(min), spell(max)))
        }
        KnobDomain::Number { min: Some(min), .. } => Some(format!("from {}", spell(min))),
        KnobDomain::Choice { choices } => Some(choices.join(" | ")),
        KnobDomain::Number { .. } | KnobDomain::Text => None,
    };
    let facts = [
        Some(scope_name(knob.scope).into()),
        knob.unit.as_ref().map(|unit| format!("unit {unit}")),
        domain,
    ];
    let head = format!(
        "{} = {}  ({})",
        knob.name,
        knob.value,
        facts.into_iter().flatten().collect::<Vec<String>>().join("; ")
    );
    let refusal = knob.refusal.as_ref().map(|reason| format!("Cannot be set: {reason}."));
    paragraph(
        [head]
            .into_iter()
            .chain(knob.description.iter().chain(&refusal).map(|line| format!("  {line}"))),
    )
}

pub async fn propose(app: &App, name: &str, save: bool, output: Output) -> Result<()> {
    let proposals = asking(app, async || app.propose_commands(name).await).await?;
    show(&proposals, output, |proposals| {
        let describe = |NodeProposal { name, proposal, problem, .. }: &NodeProposal| match proposal
        {
            Some(it) => {
                format!("{name}: {}\n  stop:  {}\n  start: {}", it.found, it.stop, it.start)
            }
            None => {
                format!("{name}: {}", problem.as_ref().map(ToString::to_string).unwrap_or_default())
            }
        };
        proposals.iter().map(describe).collect::<Vec<_>>().join("\n")
    });
    if !save {
        return Ok(());
    }
    if proposals.iter().all(|node| node.proposal.is_none()) {
        return Err(dbdyno_model::Problem::invalid("There are no commands to save."));
    }
    // Commands that the user wrote stay.
    let accept = |NodeProposal { node, proposal, .. }| match proposal
        .filter(|_| node.stop.is_none())
    {
        Some(proposal) => Node { stop: Some(proposal.stop), start: Some(proposal.start), ..node },
        None => node,
    };
    let inventory = app.inventory().await?;
    let hooks =
        (inventory.targets[name].before_run.clone(), inventory.targets[name].after_run.clone());
    app.save_nodes(name, proposals.into_iter().map(accept).collect(), hooks).await?;
    note(&format!("Saved to {}.", inventory.path));
    Ok(())
}

pub async fn restore(app: &App, forget: &[i64], output: Output) -> Result<Exit> {
    for leftover in forget {
        app.forget(*leftover).await?;
    }
    let mut restoration = app.restore().await?;
    while let Some(problem) =
        restoration.left.iter().filter_map(|it| it.problem.as_ref()).find(|it| it.need.is_some())
    {
        if !supply(app, problem)? {
            break;
        }
        let again = app.restore().await?;
        restoration.restored.extend(again.restored);
        restoration.left = again.left;
    }
    match (output.json, restoration.restored.as_slice(), restoration.left.as_slice()) {
        (true, ..) => print(&dbdyno_app::to_json(&restoration)),
        (_, [], []) => print("Nothing is left changed."),
        (_, restored, _) => restored.iter().for_each(|leftover| print(&put_back(leftover))),
    }
    restoration
        .left
        .iter()
        .for_each(|leftover| note(&format!("error: {}", still_changed(leftover))));
    Ok(if restoration.left.is_empty() { Exit::Ok } else { Exit::RunFailed })
}

/// Before another command, which goes on whatever comes of this.
pub async fn restore_first(app: &App) {
    if app.leftovers().await.is_ok_and(|leftovers| leftovers.is_empty()) {
        return;
    }
    note("Putting back what an earlier session left changed…");
    match app.restore().await {
        Ok(restoration) => {
            restoration.restored.iter().for_each(|leftover| note(&put_back(leftover)));
            restoration
                .left
                .iter()
                .for_each(|leftover| note(&format!("warning: {}", still_changed(leftover))));
        }
        Err(problem) => complain(&problem),
    }
}

fn put_back(leftover: &Leftover) -> String {
    paragraph([match &leftover.problem {
        None => format!("Restored: {}.", leftover.what),
        Some(problem) => format!("warning: {problem}"),
    }])
}

fn still_changed(Leftover { id, what, problem, .. }: &Leftover) -> String {
    let why = problem.as_ref().map(explained).unwrap_or_default();
    let advice = format!("`dbdyno restore` tries again; `dbdyno restore --forget {id}` gives up.");
    paragraph(format!("Not restored: {what}. {why}").lines().map(Into::into).chain([advice]))
}
