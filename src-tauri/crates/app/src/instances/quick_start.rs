//! The quick start on a throw-away PostgreSQL.

use dbdyno_formats::{Document, parse_profile};
use dbdyno_model::{Instance, ProblemCode, Profile, Result};

use super::installations::ROOT_S_FOLDER;
use crate::App;

const TARGET: &str = "quick-start-postgres";

impl App {
    /// Makes or starts its target on this machine, and gives the profile for it.
    pub async fn postgres_quick_start(&self) -> Result<Profile> {
        if self.0.inventory.read()?.targets.contains_key(TARGET) {
            self.create_instance(TARGET, None).await?;
        } else {
            self.add_quick_start().await?;
        }
        let bytes = include_bytes!("../../../../../profiles/quick-start-postgres.json");
        let profile = parse_profile(&Document::parse("quick-start-postgres.json", bytes)?)?;
        Ok(Profile { schema: None, ..profile })
    }

    async fn add_quick_start(&self) -> Result<()> {
        let create = async |folder: String| {
            let instance = Instance {
                engine: "postgres".into(),
                machine: None,
                folder,
                port: None,
                host: None,
                binaries: None,
                wal_folder: None,
                standbys: None,
            };
            self.create_instance(TARGET, Some(instance)).await.map(drop)
        };
        let home = self.home().display().to_string();
        match create(format!("{home}/{TARGET}")).await {
            // Root's data folder is closed to the server's account.
            Err(closed) if closed.code == ProblemCode::Permission => {
                let digest = dbdyno_workloads::digest(&home) as u32;
                match create(format!("{ROOT_S_FOLDER}/{TARGET}-{digest:08x}")).await {
                    Err(again) if again.code == ProblemCode::Permission => Err(closed),
                    outcome => outcome,
                }
            }
            outcome => outcome,
        }
    }
}
