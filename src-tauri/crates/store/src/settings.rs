//! The effective settings of a session's runs.

use std::collections::BTreeMap;

use dbdyno_model::{EffectiveSettings, Result};

use crate::{Store, error::Explain, to_json};

impl Store {
    /// `key` follows from the settings, so one that is already there stays.
    pub async fn keep_settings(
        &self,
        session: &str,
        key: &str,
        settings: &EffectiveSettings,
    ) -> Result<()> {
        sqlx::query("INSERT OR IGNORE INTO settings VALUES (?, ?, ?)")
            .bind(session)
            .bind(key)
            .bind(to_json(settings))
            .execute(&self.pool)
            .await
            .map(drop)
            .explain(self)
    }

    pub async fn settings(&self, session: &str) -> Result<BTreeMap<String, EffectiveSettings>> {
        let rows: Vec<(String, String)> =
            sqlx::query_as("SELECT key, settings FROM settings WHERE session_id = ?")
                .bind(session)
                .fetch_all(&self.pool)
                .await
                .explain(self)?;
        rows.into_iter().map(|(key, json)| Ok((key, self.parse(&json)?))).collect()
    }
}
