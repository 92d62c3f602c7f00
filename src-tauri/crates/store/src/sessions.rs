//! Sessions, and the messages by which other processes follow and steer them.

use dbdyno_model::{
    Activity, Control, Problem, ProblemCode, Result, Run, Session, SessionListing, SessionStatus,
    Setup,
};

use crate::{Store, error::Explain, to_json};

/// Builds a query's first column: a `Session` as JSON.
macro_rules! select_session {
    ($rest:literal) => {
        concat!(
            "SELECT json_object('session', id, 'name', name, 'status', status, 'reason', reason,
                'started_at', started_at, 'ended_at', ended_at, 'tags', json(tags), 'notes', notes,
                'handover', json((SELECT json_object('machine', machine, 'lost', json(lost))
                                  FROM handovers WHERE handovers.session_id = sessions.id)))",
            $rest
        )
    };
}

/// What a follower polls.
pub struct Pulse {
    pub revision: i64,
    pub activity: Option<Activity>,
}

impl Store {
    pub async fn create_session(
        &self,
        session: &Session,
        setup: &Setup,
        runs: &[Run],
    ) -> Result<()> {
        let mut transaction = self.write().await?;
        self.insert_session(&mut transaction, session, setup, runs).await?;
        transaction.commit().await.explain(self)
    }

    pub(crate) async fn insert_session(
        &self,
        connection: &mut sqlx::SqliteConnection,
        session: &Session,
        setup: &Setup,
        runs: &[Run],
    ) -> Result<()> {
        sqlx::query(
            "INSERT INTO sessions (id, name, status, started_at, tags, notes) VALUES (?1, ?2, ?3, ?4, ?5, ?6);
             INSERT INTO setups VALUES (?1, ?7)",
        )
        .bind(&session.id)
        .bind(&session.name)
        .bind(session.status.name())
        .bind(&session.started_at)
        .bind(to_json(&session.tags))
        .bind(&session.notes)
        .bind(to_json(setup))
        .execute(&mut *connection)
        .await
        .explain(self)?;
        for run in runs {
            self.append_run(connection, &session.id, run, None).await?;
        }
        Ok(())
    }

    /// Sets an ended session running again. A run that names an earlier attempt takes its place.
    pub async fn reopen_session(&self, id: &str, runs: &[(Run, Option<String>)]) -> Result<()> {
        let mut transaction = self.write().await?;
        sqlx::query("UPDATE sessions SET status = 'running', reason = NULL, ended_at = NULL, revision = revision + 1 WHERE id = ?")
            .bind(id)
            .execute(&mut *transaction)
            .await
            .explain(self)?;
        let undeleting = sqlx::query("DELETE FROM deletions WHERE session_id = ?").bind(id);
        undeleting.execute(&mut *transaction).await.explain(self)?;
        for (run, replaces) in runs.iter().filter(|(_, replaces)| replaces.is_some()) {
            self.append_run(&mut transaction, id, run, replaces.as_deref()).await?;
        }
        transaction.commit().await.explain(self)
    }

    /// Does nothing to a session that has already ended.
    pub async fn end_session(
        &self,
        id: &str,
        status: SessionStatus,
        reason: Option<&str>,
        ended_at: Option<&str>,
    ) -> Result<()> {
        sqlx::query(
            "UPDATE sessions SET status = ?2, reason = ?3, ended_at = ?4, activity = NULL, revision = revision + 1
             WHERE id = ?1 AND status = 'running';
             DELETE FROM controls WHERE session_id = ?1",
        )
        .bind(id)
        .bind(status.name())
        .bind(reason)
        .bind(ended_at)
        .execute(&self.pool)
        .await
        .map(drop)
        .explain(self)
    }

    pub async fn annotate(&self, id: &str, name: &str, tags: &[String], notes: &str) -> Result<()> {
        let changed = sqlx::query("UPDATE sessions SET name = ?, tags = ?, notes = ?, revision = revision + 1 WHERE id = ?")
            .bind(name)
            .bind(to_json(&tags))
            .bind(notes)
            .bind(id)
            .execute(&self.pool)
            .await;
        if changed.explain(self)?.rows_affected() == 0 { Err(absent(id)) } else { Ok(()) }
    }

    pub async fn delete_session(&self, id: &str) -> Result<()> {
        sqlx::query("DELETE FROM sessions WHERE id = ?")
            .bind(id)
            .execute(&self.pool)
            .await
            .map(drop)
            .explain(self)
    }

    pub async fn session(&self, id: &str) -> Result<(Session, Setup)> {
        let row: Option<(String, String)> = sqlx::query_as(select_session!(
            ", setup FROM sessions JOIN setups ON session_id = id WHERE id = ?"
        ))
        .bind(id)
        .fetch_optional(&self.pool)
        .await
        .explain(self)?;
        let (session, setup) = row.ok_or_else(|| absent(id))?;
        Ok((self.parse(&session)?, self.parse(&setup)?))
    }

    /// Changes whenever [`sessions`](Self::sessions) or the deletions do, and is cheap to ask for.
    pub async fn sessions_stamp(&self) -> Result<String> {
        sqlx::query_scalar(
            "SELECT json_array(count(*), total(revision),
                (SELECT id FROM sessions ORDER BY rowid DESC LIMIT 1),
                (SELECT count(*) FROM handovers),
                (SELECT group_concat(session_id) FROM deletions)) FROM sessions",
        )
        .fetch_one(&self.pool)
        .await
        .explain(self)
    }

    /// Newest first.
    pub async fn sessions(&self) -> Result<Vec<SessionListing>> {
        type Row = (String, String, String, String, u32, u32, u32);
        let rows: Vec<Row> = sqlx::query_as(select_session!(
            ", contenders, unsafe_contenders, workloads, runs, ok, failed FROM sessions JOIN (
                SELECT session_id, json_group_array(DISTINCT contender) AS contenders,
                       json_group_array(DISTINCT contender) FILTER (WHERE is_unsafe) AS unsafe_contenders,
                       json_group_array(DISTINCT workload) AS workloads, count(*) AS runs,
                       sum(status = 'ok') AS ok, sum(status = 'failed') AS failed
                FROM runs WHERE NOT superseded GROUP BY session_id
            ) ON session_id = id ORDER BY sessions.rowid DESC"
        ))
        .fetch_all(&self.pool)
        .await
        .explain(self)?;
        let listing = |(
            session,
            contenders,
            unsafe_contenders,
            workloads,
            runs,
            runs_ok,
            runs_failed,
        ): Row| {
            Ok(SessionListing {
                session: self.parse(&session)?,
                contenders: self.parse(&contenders)?,
                unsafe_contenders: self.parse(&unsafe_contenders)?,
                workloads: self.parse(&workloads)?,
                runs,
                runs_ok,
                runs_failed,
            })
        };
        rows.into_iter().map(listing).collect()
    }

    /// Those that say they are running. Only their locks can tell whether they are.
    pub async fn unfinished_sessions(&self) -> Result<Vec<String>> {
        sqlx::query_scalar("SELECT id FROM sessions WHERE status = 'running'")
            .fetch_all(&self.pool)
            .await
            .explain(self)
    }

    pub async fn pulse(&self, id: &str) -> Result<Pulse> {
        let row: Option<(i64, Option<String>)> =
            sqlx::query_as("SELECT revision, activity FROM sessions WHERE id = ?")
                .bind(id)
                .fetch_optional(&self.pool)
                .await
                .explain(self)?;
        let (revision, activity) = row.ok_or_else(|| absent(id))?;
        Ok(Pulse { revision, activity: activity.map(|json| self.parse(&json)).transpose()? })
    }

    pub async fn set_activity(&self, id: &str, activity: &Activity) -> Result<()> {
        sqlx::query("UPDATE sessions SET activity = ? WHERE id = ? AND status = 'running'")
            .bind(to_json(activity))
            .bind(id)
            .execute(&self.pool)
            .await
            .map(drop)
            .explain(self)
    }

    /// Returns false if the session is not running.
    pub async fn send_control(&self, id: &str, control: &Control) -> Result<bool> {
        let sent = sqlx::query("INSERT INTO controls (session_id, control) SELECT id, ? FROM sessions WHERE id = ? AND status = 'running'")
            .bind(to_json(control))
            .bind(id)
            .execute(&self.pool)
            .await;
        Ok(sent.explain(self)?.rows_affected() > 0)
    }

    /// Every one sent so far. Obeying one twice does no harm.
    pub async fn controls(&self, id: &str) -> Result<Vec<Control>> {
        let rows: Vec<String> =
            sqlx::query_scalar("SELECT control FROM controls WHERE session_id = ? ORDER BY id")
                .bind(id)
                .fetch_all(&self.pool)
                .await
                .explain(self)?;
        rows.iter().map(|json| self.parse(json)).collect()
    }
}

fn absent(id: &str) -> Problem {
    Problem::new(ProblemCode::NotFound, format!("There is no session {id}."))
}
