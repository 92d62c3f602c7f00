//! The steps that the ten transactions are made of, and their SQL.

use dbdyno_engines::{
    Dialect,
    ParamType::{self, Integer, Text},
};

use crate::options::Options;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    PointSelect,
    SimpleRange,
    SumRange,
    OrderRange,
    DistinctRange,
    IndexUpdate,
    NonIndexUpdate,
    DeleteInsert,
    Delete,
    Insert,
    RandomPoints,
    RandomRanges,
}

/// The steps whose number is an option, in the order in which they run.
const COUNTED: [(Step, &str); 8] = [
    (Step::PointSelect, "point_selects"),
    (Step::SimpleRange, "simple_ranges"),
    (Step::SumRange, "sum_ranges"),
    (Step::OrderRange, "order_ranges"),
    (Step::DistinctRange, "distinct_ranges"),
    (Step::IndexUpdate, "index_updates"),
    (Step::NonIndexUpdate, "non_index_updates"),
    (Step::DeleteInsert, "delete_inserts"),
];

/// `count_of` gives 0 for an option that the kind does not have.
pub(super) fn of(kind: &str, count_of: &dyn Fn(&str) -> u32) -> Vec<(Step, u32)> {
    let only = match kind {
        "oltp_point_select" => Step::PointSelect,
        "oltp_insert" => Step::Insert,
        "oltp_delete" => Step::Delete,
        "select_random_points" => Step::RandomPoints,
        "select_random_ranges" => Step::RandomRanges,
        _ => {
            let counted = COUNTED.into_iter().map(|(step, option)| (step, count_of(option)));
            return counted.filter(|(_, count)| *count > 0).collect();
        }
    };
    vec![(only, 1)]
}

impl Step {
    pub fn writes(self) -> bool {
        matches!(
            self,
            Self::IndexUpdate
                | Self::NonIndexUpdate
                | Self::DeleteInsert
                | Self::Delete
                | Self::Insert
        )
    }

    pub fn uses_first_table_only(self) -> bool {
        matches!(self, Self::RandomPoints | Self::RandomRanges)
    }

    /// The step's statements on one table, each with its parameters' types.
    pub fn sql(
        self,
        table: &str,
        options: &Options,
        dialect: Dialect,
    ) -> Vec<(String, Vec<ParamType>)> {
        let range = |what, order| {
            (
                format!("SELECT {what} FROM {table} WHERE id BETWEEN ? AND ?{order}"),
                vec![Integer; 2],
            )
        };
        let delete = || (format!("DELETE FROM {table} WHERE id=?"), vec![Integer]);
        let insert = || {
            (
                format!("INSERT INTO {table} (id, k, c, pad) VALUES (?, ?, ?, ?)"),
                vec![Integer, Integer, Text, Text],
            )
        };
        vec![match self {
            Self::PointSelect => (format!("SELECT c FROM {table} WHERE id=?"), vec![Integer]),
            Self::SimpleRange => range("c", ""),
            Self::SumRange => range("SUM(k)", ""),
            Self::OrderRange => range("c", " ORDER BY c"),
            Self::DistinctRange => range("DISTINCT c", " ORDER BY c"),
            Self::IndexUpdate => (format!("UPDATE {table} SET k=k+1 WHERE id=?"), vec![Integer]),
            Self::NonIndexUpdate => {
                (format!("UPDATE {table} SET c=? WHERE id=?"), vec![Text, Integer])
            }
            Self::DeleteInsert => return vec![delete(), insert()],
            Self::Delete => delete(),
            Self::Insert if !options.flag("auto_inc") => insert(),
            Self::Insert => {
                let sql = match dialect.generated_key() {
                    Some(id) => {
                        format!("INSERT INTO {table} (id, k, c, pad) VALUES ({id}, ?, ?, ?)")
                    }
                    None => format!("INSERT INTO {table} (k, c, pad) VALUES (?, ?, ?)"),
                };
                (sql, vec![Integer, Text, Text])
            }
            Self::RandomPoints => {
                let points = options.count("random_points") as usize;
                let list = vec!["?"; points].join(", ");
                (
                    format!("SELECT id, k, c, pad FROM {table} WHERE k IN ({list})"),
                    vec![Integer; points],
                )
            }
            Self::RandomRanges => {
                let ranges = options.count("number_of_ranges") as usize;
                let any = vec!["k BETWEEN ? AND ?"; ranges].join(" OR ");
                (format!("SELECT count(k) FROM {table} WHERE {any}"), vec![Integer; 2 * ranges])
            }
        }]
    }
}
