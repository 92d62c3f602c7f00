//! A query's plan, as text.

use dbdyno_engines::{Connection, DbError, Dialect, Fetched, Statement, Value};

pub(super) async fn explain(db: &mut Connection, sql: &str) -> Result<String, DbError> {
    let dialect = db.engine().dialect();
    let command = if dialect == Dialect::Sqlite { "EXPLAIN QUERY PLAN" } else { "EXPLAIN" };
    let plan = db.fetch_named(&Statement::plain(dialect, &format!("{command} {sql}")), &[]).await?;
    Ok(if dialect == Dialect::Sqlite { tree(&plan.rows) } else { table(plan) }.join("\n"))
}

/// Each row is a step's id, its parent's id, a cost and a description.
fn tree(steps: &[Vec<Value>]) -> Vec<String> {
    let mut ancestors = Vec::new();
    let mut lines = Vec::new();
    for step in steps {
        let [id, parent, .., description] = &step[..] else { continue };
        let depth =
            ancestors.iter().position(|ancestor| *ancestor == parent).map_or(0, |at| at + 1);
        ancestors.truncate(depth);
        ancestors.push(id);
        lines.push(format!("{}{description}", "  ".repeat(depth)));
    }
    lines
}

/// In aligned columns. A lone column is already laid out, and needs no heading.
fn table(Fetched { columns, rows }: Fetched) -> Vec<String> {
    let count = columns.len();
    let body = rows.iter().map(|row| row.iter().map(Value::to_string).collect::<Vec<_>>());
    let rows: Vec<_> = (count > 1).then_some(columns).into_iter().chain(body).collect();
    let widest = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let widths: Vec<_> = (0..count).map(widest).collect();
    let line = |row: &Vec<String>| {
        let padded =
            |(cell, width): (&String, &usize)| cell.clone() + &" ".repeat(width - cell.len() + 2);
        row.iter().zip(&widths).map(padded).collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}
