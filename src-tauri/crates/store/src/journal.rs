//! Changes to targets that have yet to be undone. The store keeps them; the app knows what they mean.

use dbdyno_model::Result;
use serde::{Serialize, de::DeserializeOwned};

use crate::{Store, error::Explain, to_json};

pub struct JournalEntry<Change> {
    pub id: i64,
    pub session: String,
    pub change: Change,
}

impl Store {
    /// The entry is on disk, and survives a power cut, before this returns.
    pub async fn journal(&self, session: &str, change: &impl Serialize) -> Result<i64> {
        let mut connection = self.pool.acquire().await.explain(self)?;
        // Closed afterwards, so that the pool gets no connection that syncs every tick.
        connection.close_on_drop();
        sqlx::query("PRAGMA synchronous = FULL").execute(&mut *connection).await.explain(self)?;
        sqlx::query("INSERT INTO changes (session_id, change) VALUES (?, ?)")
            .bind(session)
            .bind(to_json(change))
            .execute(&mut *connection)
            .await
            .map(|done| done.last_insert_rowid())
            .explain(self)
    }

    /// Newest first: the order in which to undo them.
    pub async fn journal_entries<Change: DeserializeOwned>(
        &self,
    ) -> Result<Vec<JournalEntry<Change>>> {
        self.entries("SELECT id, session_id, change FROM changes ORDER BY id DESC").await
    }

    /// Those of sessions that no longer run, newest first.
    pub async fn abandoned_journal_entries<Change: DeserializeOwned>(
        &self,
    ) -> Result<Vec<JournalEntry<Change>>> {
        self.entries(
            "SELECT id, session_id, change FROM changes
             WHERE session_id NOT IN (SELECT id FROM sessions WHERE status = 'running') ORDER BY id DESC",
        )
        .await
    }

    async fn entries<Change: DeserializeOwned>(
        &self,
        sql: &'static str,
    ) -> Result<Vec<JournalEntry<Change>>> {
        let rows: Vec<(i64, String, String)> =
            sqlx::query_as(sql).fetch_all(&self.pool).await.explain(self)?;
        rows.into_iter()
            .map(|(id, session, change)| {
                Ok(JournalEntry { id, session, change: self.parse(&change)? })
            })
            .collect()
    }

    pub async fn strike_from_journal(&self, entry: i64) -> Result<()> {
        sqlx::query("DELETE FROM changes WHERE id = ?")
            .bind(entry)
            .execute(&self.pool)
            .await
            .map(drop)
            .explain(self)
    }
}
