//! Plan, check, run and undo: the one API that the window and the CLI call.

mod agents;
mod arrangement;
mod attending;
mod awake;
mod checks;
mod commands;
mod comparison;
mod conformance;
mod deletion;
mod deployment;
mod digest;
mod export;
mod figures;
mod files;
mod fleet;
mod follow;
mod handover;
mod import;
mod instances;
mod inventory;
mod knobs;
pub mod log;
mod logins;
mod machines;
mod nodes;
mod notification;
mod own_sql;
mod planner;
mod platform;
mod process;
mod programs;
mod queue;
mod recipe;
mod recovery;
mod reports;
mod secrets;
mod session;
mod shell;
mod studies;
mod targets;
mod tools;
mod tunnels;
mod undo;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use dbdyno_model::{Approval, HostKey, Problem, ProblemCode, Result};
use dbdyno_store::Store;

pub use checks::Survey;
pub use conformance::Examination;
pub use dbdyno_formats::{readable, to_json};
pub use dbdyno_store::is_bundle;
pub use dbdyno_workloads::{OWN_SQL_KIND, catalogue, transcript};
pub use digest::record;
pub use export::{DrawingFolder, Easel, HiddenWindow, file_stem};
pub use files::{check_profile, quick_start, read_profile, write_file, write_profile};
pub use handover::{Offer, serve};
pub use notification::Notification;
pub use own_sql::{profile_of, read_script};
pub use platform::{Signals, ignores_hangups};
pub use process::{prepare_process, runtime};
pub use reports::conditions;
pub use session::{Resumption, lock_name};
pub use studies::{studies, study};
pub use targets::engines;

#[derive(Default)]
pub struct Config {
    /// Default: `DBDYNO_HOME`, else the system's folder for application data.
    pub home: Option<PathBuf>,
    /// Default: the one in the data folder.
    pub inventory: Option<PathBuf>,
    /// Names and URLs that add to, or stand in for, the inventory's targets.
    pub targets: Vec<(String, String)>,
    /// Targets, and the machines through which they are reached.
    pub via: Vec<(String, String)>,
}

#[derive(Clone)]
pub struct App(Arc<State>);

struct State {
    home: PathBuf,
    inventory: inventory::Source,
    store: Store,
    secrets: Arc<secrets::Secrets>,
    /// Unknown host keys that the user has been shown. Only these can be approved.
    shown_keys: Mutex<Vec<HostKey>>,
    approvals: Mutex<Vec<Approval>>,
    tunnels: tunnels::Tunnels,
    conformance_checks: Mutex<conformance::Checks>,
    /// The sessions that this process has started.
    own_sessions: Mutex<BTreeMap<String, session::Handle>>,
    /// The handed-over sessions that this process keeps collecting.
    collecting: Mutex<BTreeSet<String>>,
    /// The sessions whose end is to be announced on the desktop.
    awaited_ends: Mutex<BTreeSet<String>>,
    queue: queue::Progress,
    overviews: digest::Overviews,
}

impl App {
    /// Also closes the books on sessions whose process has died. It touches no server:
    /// [`App::restore`] undoes what they changed.
    pub async fn open(config: Config) -> Result<Self> {
        let home = data_folder(config.home)?;
        let app = Self(Arc::new(State {
            inventory: inventory::Source::new(&home, config.inventory, config.targets)?
                .reached_via(config.via),
            store: Store::open(&home).await?,
            secrets: Arc::default(),
            shown_keys: Mutex::default(),
            approvals: Mutex::default(),
            tunnels: Default::default(),
            conformance_checks: Mutex::default(),
            own_sessions: Mutex::default(),
            collecting: Mutex::default(),
            awaited_ends: Mutex::default(),
            queue: Default::default(),
            overviews: Default::default(),
            home,
        }));
        app.recover().await;
        Ok(app)
    }

    pub fn home(&self) -> &Path {
        &self.0.home
    }

    fn store(&self) -> &Store {
        &self.0.store
    }
}

fn data_folder(given: Option<PathBuf>) -> Result<PathBuf> {
    let from_environment = std::env::var_os("DBDYNO_HOME").filter(|folder| !folder.is_empty());
    let folder = (given.or(from_environment.map(PathBuf::from)))
        .or_else(|| Some(dirs::data_local_dir()?.join("dbdyno")))
        .ok_or_else(|| {
            Problem::new(ProblemCode::NotFound, "This user has no home folder.")
                .advise("Set DBDYNO_HOME.")
        })?;
    let cannot =
        |error| Problem::io(format_args!("use the data folder {}", folder.display()), &error);
    std::fs::create_dir_all(&folder).map_err(cannot)?;
    std::path::absolute(&folder).map_err(cannot)
}

/// No lock here guards anything that a panic could leave half-changed.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For SSH and the keyring, which block.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
