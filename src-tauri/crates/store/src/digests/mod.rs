//! The digests of long runs: pages of their panels, and the updates since the last page.

mod packing;

use std::io;

use dbdyno_model::{
    Histogram, Latencies, Page, PageLines, Problem, ProblemCode, Result, Run, TimelineUpdate,
};
use sqlx::SqliteConnection;

use crate::{Store, error::Explain, to_json};
use packing::{pack, pack_page, unpack, unpack_pages};

/// Bounds the memory of one read.
const UPDATES_PER_READ: i64 = 64;

#[derive(Default)]
pub struct DigestState {
    /// How far into the run it has got.
    pub seconds: u32,
    /// It has caught up with the ticks at some time.
    pub has_updates: bool,
    /// It is of the run as that has ended.
    pub is_whole: bool,
}

/// What a digest gains at once.
#[derive(Default)]
pub struct DigestStep {
    pub seconds: u32,
    pub pages: Vec<Page>,
    /// With whether it stands alone, and so replaces the earlier ones.
    pub update: Option<(TimelineUpdate, bool)>,
    /// The last step has the run as it has ended.
    pub ending: Option<(Run, Latencies)>,
}

impl Store {
    /// That of another analysis version counts as none.
    pub async fn digest_state(&self, run: &Run, analysis_version: u32) -> Result<DigestState> {
        let row: Option<(u32, bool, bool)> = sqlx::query_as(
            "SELECT seconds, EXISTS (SELECT 1 FROM digest_updates WHERE run_id = ?1), record IS ?2
             FROM digests WHERE run_id = ?1 AND analysis_version = ?3",
        )
        .bind(&run.id)
        .bind(to_json(run))
        .bind(analysis_version)
        .fetch_optional(&self.pool)
        .await
        .explain(self)?;
        let (seconds, has_updates, is_whole) = row.unwrap_or_default();
        Ok(DigestState { seconds, has_updates, is_whole })
    }

    /// Replaces any earlier one with an empty one.
    pub async fn begin_digest(&self, run: &str, analysis_version: u32) -> Result<()> {
        sqlx::query(
            "DELETE FROM digests WHERE run_id = ?1;
             INSERT INTO digests (run_id, analysis_version) VALUES (?1, ?2)",
        )
        .bind(run)
        .bind(analysis_version)
        .execute(&self.pool)
        .await
        .map(drop)
        .explain(self)
    }

    pub async fn extend_digest(&self, run: &str, step: DigestStep) -> Result<()> {
        // Packed first, so that the recorder does not wait for the lock meanwhile.
        let rows = Rows::of(step).map_err(sqlx::Error::Io).explain(self)?;
        let mut transaction = self.write().await?;
        rows.insert(&mut transaction, run).await.explain(self)?;
        transaction.commit().await.explain(self)
    }

    /// All that came after the update `after`, as one. It moves `after` on.
    pub async fn digest_update(
        &self,
        run: &str,
        after: &mut i64,
    ) -> Result<Option<TimelineUpdate>> {
        let mut all: Option<TimelineUpdate> = None;
        loop {
            let rows: Vec<(i64, u32, Vec<u8>)> = sqlx::query_as(
                "SELECT id, (SELECT min(id) FROM digest_updates WHERE run_id = ?1), data
                 FROM digest_updates WHERE run_id = ?1 AND id > ?2 ORDER BY id LIMIT ?3",
            )
            .bind(run)
            .bind(*after)
            .bind(UPDATES_PER_READ)
            .fetch_all(&self.pool)
            .await
            .explain(self)?;
            for (id, paging, data) in &rows {
                let update = self.unless_damaged(run, unpack(data)).await?;
                let update = TimelineUpdate { paging: *paging, ..update };
                match &mut all {
                    Some(all) if all.paging == update.paging => all.absorb(update),
                    _ => all = Some(update),
                }
                *after = *id;
            }
            if rows.len() < UPDATES_PER_READ as usize {
                return Ok(all);
            }
        }
    }

    /// Those that reach into `seconds`, in the order in which they were turned.
    pub async fn digest_pages(
        &self,
        run: &str,
        panel: &str,
        seconds: &std::ops::Range<f64>,
        is_coarse: bool,
    ) -> Result<Vec<PageLines>> {
        let rows: Vec<Vec<u8>> = sqlx::query_scalar(
            "SELECT data FROM digest_pages WHERE run_id = ? AND panel = ? AND is_coarse = ?
             AND last_second >= ? AND first_second < ? ORDER BY id",
        )
        .bind(run)
        .bind(panel)
        .bind(is_coarse)
        .bind(seconds.start)
        .bind(seconds.end)
        .fetch_all(&self.pool)
        .await
        .explain(self)?;
        self.unless_damaged(run, unpack_pages(&rows)).await
    }

    /// A number that no other digest has or will have. Absent until it is whole, and so unchanging.
    pub async fn digest_edition(&self, run: &str) -> Result<Option<i64>> {
        sqlx::query_scalar(
            "SELECT max(id) FROM digest_updates JOIN digests USING (run_id)
             WHERE run_id = ? AND record NOTNULL",
        )
        .bind(run)
        .fetch_one(&self.pool)
        .await
        .explain(self)
    }

    /// Absent until the digest is whole.
    pub async fn digest_latencies(&self, run: &str) -> Result<Option<Latencies>> {
        let data: Option<Vec<u8>> =
            sqlx::query_scalar("SELECT latencies FROM digests WHERE run_id = ? AND record NOTNULL")
                .bind(run)
                .fetch_optional(&self.pool)
                .await
                .explain(self)?;
        let Some(data) = data else { return Ok(None) };
        let pairs: Vec<(Option<String>, Histogram)> =
            self.unless_damaged(run, unpack(&data)).await?;
        Ok(Some(pairs.into_iter().collect()))
    }

    /// A digest that is damaged is thrown away, so that it is made again.
    async fn unless_damaged<T>(&self, run: &str, unpacked: io::Result<T>) -> Result<T> {
        let cause = match unpacked {
            Ok(value) => return Ok(value),
            Err(cause) => cause,
        };
        let discard = sqlx::query("DELETE FROM digests WHERE run_id = ?").bind(run);
        discard.execute(&self.pool).await.explain(self)?;
        let message = format!("The cached panels of the run {run} were damaged: {cause}.");
        Err(Problem::new(ProblemCode::Storage, message)
            .advise("Open the run again, and they are worked out anew from its ticks."))
    }
}

struct Rows {
    seconds: u32,
    /// Each with its panel, whether it is coarse, and its first and last second.
    pages: Vec<(String, bool, f64, f64, Vec<u8>)>,
    update: Option<(Vec<u8>, bool)>,
    ending: Option<(String, Vec<u8>)>,
}

impl Rows {
    fn of(DigestStep { seconds, pages, update, ending }: DigestStep) -> io::Result<Self> {
        let mut rows = Self { seconds, pages: Vec::new(), update: None, ending: None };
        for Page { panel, fine, coarse } in pages {
            let times = || fine.lines.iter().flat_map(|line| &line.points).map(|point| point.0);
            let (first, last) = (times().fold(f64::MAX, f64::min), times().fold(0.0, f64::max));
            for (is_coarse, lines) in [(false, fine), (true, coarse)] {
                rows.pages.push((panel.clone(), is_coarse, first, last, pack_page(lines)?));
            }
        }
        if let Some((update, stands_alone)) = update {
            rows.update = Some((pack(&update)?, stands_alone));
        }
        if let Some((run, latencies)) = ending {
            rows.ending = Some((to_json(&run), pack(&Vec::from_iter(latencies))?));
        }
        Ok(rows)
    }

    async fn insert(self, connection: &mut SqliteConnection, run: &str) -> sqlx::Result<()> {
        for (panel, is_coarse, first, last, data) in self.pages {
            sqlx::query("INSERT INTO digest_pages VALUES (NULL, ?, ?, ?, ?, ?, ?)")
                .bind(run)
                .bind(panel)
                .bind(is_coarse)
                .bind(first)
                .bind(last)
                .bind(data)
                .execute(&mut *connection)
                .await?;
        }
        if let Some((data, stands_alone)) = self.update {
            if stands_alone {
                let earlier = sqlx::query("DELETE FROM digest_updates WHERE run_id = ?");
                earlier.bind(run).execute(&mut *connection).await?;
            }
            let insert = sqlx::query("INSERT INTO digest_updates VALUES (NULL, ?, ?)");
            insert.bind(run).bind(data).execute(&mut *connection).await?;
        }
        let (record, latencies) = self.ending.unzip();
        sqlx::query("UPDATE digests SET seconds = ?, record = ?, latencies = ? WHERE run_id = ?")
            .bind(self.seconds)
            .bind(record)
            .bind(latencies)
            .bind(run)
            .execute(connection)
            .await
            .map(drop)
    }
}
