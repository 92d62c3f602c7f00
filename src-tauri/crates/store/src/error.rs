//! The store's failures, in plain words.

use dbdyno_model::{Problem, ProblemCode, Result};
use serde::de::DeserializeOwned;
use sqlx::migrate::MigrateError;

use crate::{FILE_NAME, Store};

const CORRUPT: u32 = 11;
const FULL: u32 = 13;
const NOT_A_DATABASE: u32 = 26;
/// The WAL index could not grow.
const IOERR_SHMSIZE: u32 = 4874;

pub(crate) trait Explain<T> {
    fn explain(self, store: &Store) -> Result<T>;
}

impl<T> Explain<T> for sqlx::Result<T> {
    fn explain(self, store: &Store) -> Result<T> {
        self.map_err(|error| store.problem(error))
    }
}

impl Store {
    fn problem(&self, error: sqlx::Error) -> Problem {
        let path = self.folder.join(FILE_NAME).display().to_string();
        let error = match error {
            sqlx::Error::Migrate(error) => match *error {
                MigrateError::VersionMissing(_) => return self.too_new(),
                MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => error,
                other => other.into(),
            },
            other => other,
        };
        let code = error.as_database_error().and_then(|error| error.code()?.parse::<u32>().ok());
        let cause = error
            .as_database_error()
            .map_or_else(|| error.to_string(), |error| error.message().into());
        match code.map(|code| (code & 0xff, code)) {
            Some((FULL, _) | (_, IOERR_SHMSIZE)) => Problem::io(
                format_args!("write to the store {path}"),
                &std::io::ErrorKind::StorageFull.into(),
            ),
            Some((CORRUPT | NOT_A_DATABASE, _)) => self.damaged(cause),
            _ => Problem::new(
                ProblemCode::Storage,
                format!("Could not use the store {path}: {cause}."),
            ),
        }
    }

    pub(crate) fn damaged(&self, cause: impl std::fmt::Display) -> Problem {
        let path = self.folder.join(FILE_NAME);
        Problem::new(ProblemCode::Storage, format!("The store {} is damaged: {cause}.", path.display()))
            .advise("It was left as it is. Restore it from a backup, or move it away to start an empty one.")
    }

    pub(crate) fn too_new(&self) -> Problem {
        let path = self.folder.join(FILE_NAME);
        Problem::new(
            ProblemCode::Unsupported,
            format!("The store {} was written by a newer DB Dyno.", path.display()),
        )
        .advise("It was left as it is. Use that version, or set DBDYNO_HOME to another folder.")
    }

    pub(crate) fn parse<T: DeserializeOwned>(&self, json: &str) -> Result<T> {
        serde_json::from_str(json).map_err(|error| self.damaged(error))
    }
}
