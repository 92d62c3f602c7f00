//! Lists the built-in studies, and plans, runs or saves one on the user's targets.

use std::{collections::BTreeMap, path::PathBuf};

use clap::{Args, ValueEnum};
use dbdyno_app::{App, write_profile};
use dbdyno_model::{Problem, Profile, Result, Scale, Study, StudyOrder, StudySize, text::duration};

use crate::{
    Exit,
    arguments::Output,
    note, print, prompts,
    running::{Call, Manner},
    tables,
};

#[derive(Args)]
pub struct Choice {
    /// As `dbdyno studies` lists it
    letter: String,
    #[arg(long, value_enum, default_value = "laptop")]
    scale: Size,
    /// Run a contender, or all those of one of the study's targets, on your TARGET. Default: your target of the study's name
    #[arg(long = "use", value_name = "NAME=TARGET")]
    uses: Vec<String>,
    /// Leave out a contender, or all those of one of the study's targets
    #[arg(long, value_name = "NAME")]
    without: Vec<String>,
    /// Leave out its limits on CPU and disk, which take root
    #[arg(long)]
    no_limits: bool,
    /// Only show its runs, time and checks
    #[arg(long, conflicts_with_all = ["detach", "notify"])]
    plan: bool,
    /// Only save it as a profile
    #[arg(long, value_name = "FILE", conflicts_with_all = ["plan", "on", "notify", "json"])]
    out: Option<PathBuf>,
    #[command(flatten)]
    pub manner: Manner,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Clone, Copy, ValueEnum)]
enum Size {
    /// About ten minutes
    Laptop,
    /// As large as the study was
    #[value(alias = "full")]
    Published,
}

pub fn list(studies: &[Study]) -> String {
    let size = |name: &str, size: &StudySize| {
        let rows = size.targets.iter().map(|target| {
            let name = format!("    {}", target.name);
            vec![name, target.engine.clone(), target.contenders.join("; "), target.needs.clone()]
        });
        let (runs, time) = (size.runs, duration(size.run_seconds));
        format!(
            "  --scale {name}: {runs} runs, {time} without loading\n{}",
            tables::table(&[], rows)
        )
    };
    let describe = |Study { letter, title, question, credit, laptop, published }: &Study| {
        let sizes = [size("laptop", laptop), size("published", published)].join("\n");
        format!("{letter}. {title}\n  {question} {credit}.\n{sizes}\n\n")
    };
    studies.iter().map(describe).collect::<String>()
        + "Run one with: dbdyno study LETTER [--use NAME=TARGET]… [--without NAME]…"
}

pub async fn carry_out(call: Call<'_>, choice: &Choice) -> Result<Exit> {
    let profile = choice.profile(call.app).await?;
    if let Some(path) = &choice.out {
        write_profile(path, &profile)?;
        print(&format!("Saved {}", path.display()));
        return Ok(Exit::Ok);
    }
    match choice.plan {
        true => call.plan(&profile, choice.manner.on.as_deref(), false).await,
        false => call.run(&profile, &choice.manner).await,
    }
}

impl Choice {
    pub fn runs(&self) -> bool {
        !self.plan && self.out.is_none()
    }

    async fn profile(&self, app: &App) -> Result<Profile> {
        let study = dbdyno_app::study(&self.letter)?;
        let scale = match self.scale {
            Size::Laptop => Scale::Laptop,
            Size::Published => Scale::Published,
        };
        let known: Vec<_> = app.inventory().await?.targets.into_keys().collect();
        let targets = self.targets(study.size(scale), &known)?;
        let mut engines = BTreeMap::new();
        for name in known.iter().filter(|name| targets.values().flatten().any(|it| it == *name)) {
            // The checks will say why one does not answer.
            if let Ok(facts) =
                prompts::asking(app, async || app.test_target(name, None).await).await
            {
                engines.insert(name.clone(), facts.engine);
            }
        }
        let without_limits = self.no_limits;
        let order = StudyOrder { study: study.letter, scale, targets, engines, without_limits };
        let mapped = app.map_study(&order)?;
        for (contender, mapping) in &mapped.mappings {
            if let Some(warning) = &mapping.warning {
                note(&tables::paragraph([format!("warning: {contender}: {warning}")]));
            }
        }
        mapped.profile.ok_or_else(|| Problem::invalid("Every contender is left out."))
    }

    /// By contender. None is guessed, since a study writes to its targets and changes their settings.
    fn targets(
        &self,
        size: &StudySize,
        known: &[String],
    ) -> Result<BTreeMap<String, Option<String>>> {
        let mut said: BTreeMap<&str, Option<String>> = BTreeMap::new();
        for pair in &self.uses {
            let malformed = || Problem::invalid("--use takes NAME=TARGET, such as pg=lab.");
            let (name, target) = pair.rsplit_once('=').ok_or_else(malformed)?;
            said.insert(name, Some(target.into()));
        }
        if let Some(name) = self.without.iter().find(|name| said.contains_key(name.as_str())) {
            return Err(Problem::invalid(format!("\"{name}\" has both --use and --without.")));
        }
        said.extend(self.without.iter().map(|name| (name.as_str(), None)));
        let names = || size.targets.iter().flat_map(|it| it.contenders.iter().chain([&it.name]));
        if let Some(name) = said.keys().find(|name| names().all(|own| own != *name)) {
            return Err(Problem::unknown("contender or target", name, names().map(String::as_str)));
        }

        let mut targets = BTreeMap::new();
        for deployment in &size.targets {
            let name = &deployment.name;
            for contender in &deployment.contenders {
                let target = match said.get(contender.as_str()).or(said.get(name.as_str())) {
                    Some(target) => target.clone(),
                    None if known.contains(name) => Some(name.clone()),
                    None => {
                        let message = format!("\"{contender}\" has no target.");
                        let advice = format!("Add --use {name}=TARGET or --without {name}.");
                        return Err(Problem::invalid(message).advise(advice));
                    }
                };
                targets.insert(contender.clone(), target);
            }
        }
        Ok(targets)
    }
}
