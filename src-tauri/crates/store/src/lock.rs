//! Named locks between processes. The system releases them when their holder dies.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    time::Duration,
};

use dbdyno_model::{Problem, Result};

use crate::Store;

/// Held until dropped.
#[derive(Debug)]
pub struct Lock {
    _file: File,
    path: PathBuf,
}

impl Lock {
    /// Also removes the file. Only for a name that no one is waiting for.
    pub fn retire(self) {
        let _ = fs::remove_file(&self.path);
    }
}

impl Store {
    /// `None` if someone holds it, in this process or another. `name` must suit a file.
    pub fn try_lock(&self, name: &str) -> Result<Option<Lock>> {
        attempt(&self.folder, name)
    }

    pub async fn lock(&self, name: &str) -> Result<Lock> {
        wait(&self.folder, name).await
    }
}

pub(crate) async fn wait(folder: &Path, name: &str) -> Result<Lock> {
    loop {
        if let Some(lock) = attempt(folder, name)? {
            return Ok(lock);
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

fn attempt(folder: &Path, name: &str) -> Result<Option<Lock>> {
    let folder = folder.join("locks");
    let path = folder.join(name);
    let cannot = |error| Problem::io(format_args!("lock {}", path.display()), &error);
    fs::create_dir_all(&folder).map_err(cannot)?;
    let file =
        File::options().create(true).truncate(false).write(true).open(&path).map_err(cannot)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(Lock { _file: file, path })),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(cannot(error)),
    }
}
