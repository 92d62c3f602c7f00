//! The ten kinds and their options. Defaults are sysbench's, but for the key distribution.

use dbdyno_model::{OptionInfo, Scalar, WorkloadInfo};

use crate::form::{basic, choice, decimal, flag, fresh, integer, only_when};

const KINDS: [(&str, &str); 10] = [
    ("oltp_point_select", "Reads one row by its key."),
    ("oltp_read_only", "Ten point reads and four range reads in a transaction."),
    ("oltp_read_write", "The read-only transaction, plus two updates, a delete and an insert."),
    ("oltp_write_only", "Two updates, a delete and an insert in a transaction."),
    ("oltp_insert", "Inserts one row, always as plain text. The tables grow."),
    ("oltp_delete", "Deletes one row by its key. The tables drain."),
    ("oltp_update_index", "Updates an indexed column of one row."),
    ("oltp_update_non_index", "Updates an unindexed column of one row."),
    ("select_random_points", "Reads ten values of the secondary index, in the first table."),
    ("select_random_ranges", "Counts ten ranges of the secondary index, in the first table."),
];

pub(super) fn is_transactional(kind: &str) -> bool {
    matches!(kind, "oltp_read_only" | "oltp_read_write" | "oltp_write_only")
}

pub(super) fn all() -> Vec<WorkloadInfo> {
    let describe = |(kind, summary)| {
        let options = [basics(kind), statements(kind), distributions(), schema()].concat();
        WorkloadInfo { kind, family: "sysbench", summary, options }
    };
    KINDS.map(describe).into()
}

fn basics(kind: &str) -> Vec<OptionInfo> {
    let distributions = vec!["uniform", "gaussian", "special", "pareto", "zipfian"];
    let prepared = match kind {
        "oltp_insert" => flag(
            "prepared",
            "Prepared",
            "No effect here: as in sysbench, the insert is always plain text.",
            false,
        ),
        _ => crate::form::prepared(true),
    };
    [
        integer("tables", "Tables", "How many tables share the load.", 1, (1, 1000)),
        integer("rows", "Rows per table", "sysbench's table_size.", 10_000, (1, 2_000_000_000)),
        choice("distribution", "Keys", "How keys are drawn. sysbench 1.0 defaults to special, which sends three quarters of the traffic to under 1% of the rows.", distributions),
        prepared,
    ]
    .map(basic)
    .into()
}

fn statements(kind: &str) -> Vec<OptionInfo> {
    let count = |name, label, default| {
        integer(name, label, "Executions in each transaction.", default, (0, 10_000))
    };
    let of_ranges = |option| only_when(option, "range_selects", Scalar::Flag(true));
    let reads = || {
        vec![
            count("point_selects", "Point reads", 10),
            flag("range_selects", "Range reads", "Whether the four kinds of range read run.", true),
            of_ranges(integer(
                "range_size",
                "Range size",
                "Ids in each range.",
                100,
                (1, 100_000_000),
            )),
            of_ranges(count("simple_ranges", "Plain ranges", 1)),
            of_ranges(count("sum_ranges", "Summed ranges", 1)),
            of_ranges(count("order_ranges", "Sorted ranges", 1)),
            of_ranges(count("distinct_ranges", "Distinct ranges", 1)),
        ]
    };
    let index_updates = count("index_updates", "Index updates", 1);
    let other_updates = count("non_index_updates", "Non-index updates", 1);
    let writes = || {
        vec![
            index_updates.clone(),
            other_updates.clone(),
            count("delete_inserts", "Delete and insert pairs", 1),
        ]
    };
    let mut options = match kind {
        "oltp_read_only" => reads(),
        "oltp_read_write" => [reads(), writes()].concat(),
        "oltp_write_only" => writes(),
        "oltp_update_index" => vec![index_updates],
        "oltp_update_non_index" => vec![other_updates],
        "select_random_points" => {
            vec![integer("random_points", "Points", "Values in the IN list.", 10, (1, 900))]
        }
        "select_random_ranges" => vec![
            integer("number_of_ranges", "Ranges", "Ranges in the query.", 10, (1, 900)),
            integer(
                "delta",
                "Range width",
                "A range runs from a value to that value plus this.",
                5,
                (0, 100_000_000),
            ),
        ],
        _ => Vec::new(),
    };
    if is_transactional(kind) {
        options.push(flag("skip_trx", "No transaction", "Leaves out BEGIN and COMMIT.", false));
    }
    options
}

fn distributions() -> Vec<OptionInfo> {
    let of = |distribution: &str, option| only_when(option, "distribution", distribution.into());
    vec![
        integer(
            "gaussian_samples",
            "Samples per bell",
            "For gaussian and special keys: how many uniform draws are averaged.",
            12,
            (1, 1000),
        ),
        of(
            "special",
            decimal(
                "special_percent",
                "Hot band, %",
                "The width of the hot band.",
                1.0,
                (0.0, 100.0),
            ),
        ),
        of(
            "special",
            decimal(
                "special_share",
                "Hot share, %",
                "The draws that fall in the hot band.",
                75.0,
                (0.0, 100.0),
            ),
        ),
        of(
            "pareto",
            decimal(
                "pareto_h",
                "Pareto h",
                "A share 1 - h of the draws falls in the lowest h of the keys.",
                0.2,
                (0.001, 0.999),
            ),
        ),
        of(
            "zipfian",
            decimal(
                "zipfian_exponent",
                "Zipf exponent",
                "The key of rank r has the weight 1 / r to this power.",
                0.8,
                (0.0, 10.0),
            ),
        ),
    ]
}

fn schema() -> Vec<OptionInfo> {
    vec![
        fresh(),
        flag(
            "auto_inc",
            "Generated ids",
            "Whether the server assigns the ids of new rows. Without it, oltp_insert starts from empty tables.",
            true,
        ),
        flag("create_secondary", "Index on k", "Whether the secondary index exists.", true),
        flag(
            "secondary",
            "No primary key",
            "A plain index on id in place of the primary key.",
            false,
        ),
        choice(
            "storage_engine",
            "Storage engine",
            "On MySQL and MariaDB only.",
            vec!["innodb", "rocksdb", "aria", "myisam", "memory"],
        ),
    ]
}
