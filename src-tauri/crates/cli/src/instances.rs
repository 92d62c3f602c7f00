//! `dbdyno create` and `dbdyno destroy`.

use clap::Args;
use dbdyno_app::{App, to_json};
use dbdyno_model::{Instance, Problem, Result, Standby};

use crate::{arguments::Output, print, prompts};

#[derive(Args)]
pub struct Creation {
    /// Alone, an instance that the inventory describes; with --engine and --folder, a new one
    name: String,
    /// postgres, mysql or mariadb
    #[arg(long, requires = "folder")]
    engine: Option<String>,
    /// An absolute path that does not exist yet, or an empty folder
    #[arg(long, requires = "engine")]
    folder: Option<String>,
    /// A machine of the inventory [default: local]
    #[arg(long, requires = "engine")]
    machine: Option<String>,
    /// The primary's port; standbys take the next ones [default: a free one]
    #[arg(long, requires = "engine")]
    port: Option<u16>,
    /// The address by which clients reach it [default: that of its machine]
    #[arg(long, requires = "engine")]
    host: Option<String>,
    /// The folder of the server's programs [default: the newest that is found]
    #[arg(long, requires = "engine", value_name = "FOLDER")]
    binaries: Option<String>,
    /// Keep PostgreSQL's WAL in this folder
    #[arg(long, requires = "engine", value_name = "FOLDER")]
    wal_folder: Option<String>,
    /// Streaming standbys on the same machine [default: the synchronous ones]
    #[arg(long, requires = "engine", value_name = "N")]
    standbys: Option<u8>,
    /// How many of the standbys each commit waits for
    #[arg(long, requires = "engine", value_name = "N")]
    synchronous_standbys: Option<u8>,
    #[command(flatten)]
    output: Output,
}

impl Creation {
    fn instance(&self) -> Result<Option<Instance>> {
        let (Some(engine), Some(folder)) = (&self.engine, &self.folder) else { return Ok(None) };
        let synchronous = self.synchronous_standbys.unwrap_or(0);
        let standbys = self.standbys.unwrap_or(synchronous);
        if synchronous > standbys {
            return Err(Problem::invalid("--synchronous-standbys is more than --standbys.")
                .advise("--standbys counts them all."));
        }
        let standby = |index| Standby {
            synchronous: (index < synchronous).then_some(true),
            ..Standby::default()
        };
        Ok(Some(Instance {
            engine: engine.clone(),
            machine: self.machine.clone(),
            folder: folder.clone(),
            port: self.port,
            host: self.host.clone(),
            binaries: self.binaries.clone(),
            wal_folder: self.wal_folder.clone(),
            standbys: (standbys > 0).then(|| (0..standbys).map(standby).collect()),
        }))
    }
}

pub async fn create(app: &App, creation: Creation) -> Result<()> {
    let (name, instance) = (&creation.name, creation.instance()?);
    let facts =
        prompts::asking(app, async || app.create_instance(name, instance.clone()).await).await?;
    if creation.output.json {
        print(&to_json(&facts));
        return Ok(());
    }
    print(&format!("{name} is up: {} {}.", facts.engine_name, facts.version));
    let Some(target) = app.inventory().await?.targets.remove(name) else { return Ok(()) };
    for node in &target.nodes {
        let [role, url] = [&node.role, &node.url].map(|text| text.as_deref().unwrap_or_default());
        print(&format!("  {role}  {url}"));
    }
    if let Some(Instance { folder, .. }) = &target.instance {
        print(&format!("Its password is in {}/password.", folder.trim_end_matches('/')));
    }
    Ok(())
}

pub async fn destroy(app: &App, name: &str) -> Result<()> {
    prompts::asking(app, async || app.destroy_instance(name).await).await?;
    print(&format!("Destroyed {name}."));
    Ok(())
}
