//! Each run's verdict in full, with what was seen inside the engine, as text for people.

use dbdyno_model::{RunReport, SessionReport, Summary, WalTable, text::grouped};

use crate::tables::{cell_title, notices, number, paragraph, table};

pub fn of_runs(report: &SessionReport) -> String {
    let describe = |(RunReport { run, summary }, index): (&RunReport, u32)| {
        let Summary { verdict, findings, wal, .. } = summary;
        let verdict = verdict.as_ref()?;
        let mut lines =
            vec![format!("#{index} {}", cell_title(&run.cell)), verdict.summary.clone()];
        lines.extend(verdict.evidence.iter().map(|evidence| format!("  - {}", evidence.text)));
        lines.push(format!("Next: {}", verdict.next));
        lines.extend(findings.iter().map(|finding| finding.message.clone()));

        let statements = run
            .top_statements
            .iter()
            .map(|it| vec![grouped(it.calls), number(Some(it.total_ms)), it.sql.clone()]);
        let statements = (!run.top_statements.is_empty())
            .then(|| table(&[">calls", ">total ms", "statement"], statements));
        let checks = run.checks.iter().map(|check| {
            let outcome = if check.passed { "ok" } else { "FAILED" };
            vec![outcome.into(), check.name.clone(), check.detail.clone()]
        });
        let checks = (!run.checks.is_empty()).then(|| table(&["check", "", ""], checks));
        let parts = [Some(paragraph(lines)), wal.as_ref().map(wal_table), statements, checks];
        Some(parts.into_iter().flatten().collect::<Vec<_>>().join("\n"))
    };
    let mut described: Vec<_> = report.runs.iter().zip(1..).filter_map(describe).collect();
    if !described.is_empty() {
        described.extend(notices(report.runs.iter().map(|report| &report.run.cell)));
    }
    if described.is_empty() { "No run has been measured.".into() } else { described.join("\n\n") }
}

fn wal_table(wal: &WalTable) -> String {
    let (header, figures): (Vec<_>, Vec<_>) = [
        (">WAL writes", wal.writes),
        (">a second", wal.writes_per_second),
        (">syncs", wal.syncs),
        (">time ms", wal.time_ms),
        (">mean ms", wal.mean_ms),
        (">concurrency", wal.concurrency),
        (">bytes", wal.bytes),
        (">bytes a write", wal.bytes_per_write),
    ]
    .into_iter()
    .map(|(heading, value)| (heading, number(value)))
    .unzip();
    let latency = wal.latency.as_ref().map(|latency| {
        let shown = latency.buckets.iter().filter(|(_, share)| *share > 0.0);
        let shares: Vec<_> =
            shown.map(|(label, share)| format!("{label} {:.1}%", share * 100.0)).collect();
        format!("{}: {}", latency.title, shares.join(", "))
    });
    format!(
        "{}\n{}",
        table(&header, [figures].into_iter()),
        paragraph(wal.untimed.clone().into_iter().chain(latency))
    )
    .trim_end()
    .into()
}
