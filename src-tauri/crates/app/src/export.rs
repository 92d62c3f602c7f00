//! Saves a session's results or ticks to a file.

use std::path::Path;

use dbdyno_analysis::Timeline;
use dbdyno_formats::{Table, TickRows, results_table, to_json};
use dbdyno_model::{ExportFormat, ExportKind, Result, RunReport};

use crate::{App, files::Replacement, write_file};

impl App {
    pub async fn export_session(
        &self,
        session: &str,
        kind: ExportKind,
        format: ExportFormat,
        path: &Path,
    ) -> Result<()> {
        let report = self.report(session).await?;
        let (columns, rows) = match (kind, format) {
            (ExportKind::Results, ExportFormat::Json) => {
                return write_file(path, to_json(&report).as_bytes());
            }
            (ExportKind::Results, ExportFormat::Csv) => results_table(&report),
            (ExportKind::Ticks, _) => (TickRows::columns(), Vec::new()),
        };
        let file = Replacement::begin(path)?;
        let failed = |error| file.problem(&error);
        let mut table = match format {
            ExportFormat::Csv => Table::csv(file.writer(), columns),
            ExportFormat::Json => Table::json(file.writer(), columns),
        }
        .map_err(failed)?;
        rows.into_iter().try_for_each(|row| table.push(row)).map_err(failed)?;

        for RunReport { run, .. } in report.runs.iter().filter(|_| kind == ExportKind::Ticks) {
            let mut timeline = Timeline::new(run, &report.setup);
            self.store().tick_cursor(&run.id).read(|tick| _ = timeline.add(tick)).await?;
            let panels = timeline.take_update().panels;
            panels
                .iter()
                .flat_map(|panel| TickRows::of(run, panel))
                .try_for_each(|row| table.push(row))
                .map_err(failed)?;
        }
        table.finish().map_err(failed)?;
        file.commit()
    }
}
