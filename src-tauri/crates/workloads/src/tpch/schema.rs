//! The eight tables (specification, clause 1.4), and the sets of indexes on them.

use dbdyno_engines::{
    Column,
    ColumnType::{self, BigInteger, Char, Date, Decimal, Integer, Varchar},
    Key, Table,
};

pub(super) const PREFIX: &str = "tpch_";
const MONEY: ColumnType = Decimal(15, 2);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Relation {
    Lineitem,
    Orders,
    Partsupp,
    Part,
    Customer,
    Supplier,
    Nation,
    Region,
}

use Relation::*;

/// Indexes beyond the primary keys.
pub(super) struct IndexSet {
    pub name: &'static str,
    pub in_words: &'static str,
    indexes: &'static [(Relation, &'static str)],
}

/// The first is the default.
pub(super) static INDEX_SETS: [IndexSet; 3] = [
    IndexSet {
        name: "joins",
        in_words: "indexes for joins",
        indexes: &[
            (Lineitem, "l_partkey, l_suppkey"),
            (Orders, "o_custkey"),
            (Partsupp, "ps_suppkey"),
            (Customer, "c_nationkey"),
            (Supplier, "s_nationkey"),
        ],
    },
    IndexSet {
        name: "filters",
        in_words: "indexes for filters",
        indexes: &[
            (Part, "p_name"),
            (Supplier, "s_name"),
            (Orders, "o_orderdate"),
            (Lineitem, "l_partkey, l_suppkey"),
            (Lineitem, "l_orderkey"),
            (Lineitem, "l_shipdate"),
        ],
    },
    IndexSet { name: "keys", in_words: "primary keys only", indexes: &[] },
];

impl IndexSet {
    pub fn on(&self, relation: Relation) -> Vec<&'static str> {
        let own = self.indexes.iter().filter(|(owner, _)| *owner == relation);
        own.map(|(_, columns)| *columns).collect()
    }
}

impl Relation {
    pub const ALL: [Self; 8] =
        [Lineitem, Orders, Partsupp, Part, Customer, Supplier, Nation, Region];

    /// The specification's, without our prefix.
    pub fn name(self) -> &'static str {
        match self {
            Lineitem => "lineitem",
            Orders => "orders",
            Partsupp => "partsupp",
            Part => "part",
            Customer => "customer",
            Supplier => "supplier",
            Nation => "nation",
            Region => "region",
        }
    }

    pub fn table(self, scale: f64, indexes: &IndexSet) -> Table {
        // Order keys reach six million times the scale.
        let (key, columns) = self.shape(if scale > 300.0 { BigInteger } else { Integer });
        let columns: Vec<_> =
            columns.into_iter().map(|(name, kind)| Column::new(name, kind)).collect();
        let table = Table::new(format!("{PREFIX}{}", self.name()), columns, Key::Primary(key));
        indexes.on(self).into_iter().fold(table, |table, columns| {
            table.indexed(format!("{PREFIX}{}", columns.replace(", ", "_")), columns)
        })
    }

    fn shape(self, order_key: ColumnType) -> (&'static str, Vec<(&'static str, ColumnType)>) {
        match self {
            Lineitem => (
                "l_orderkey, l_linenumber",
                vec![
                    ("l_orderkey", order_key),
                    ("l_partkey", Integer),
                    ("l_suppkey", Integer),
                    ("l_linenumber", Integer),
                    ("l_quantity", MONEY),
                    ("l_extendedprice", MONEY),
                    ("l_discount", MONEY),
                    ("l_tax", MONEY),
                    ("l_returnflag", Char(1)),
                    ("l_linestatus", Char(1)),
                    ("l_shipdate", Date),
                    ("l_commitdate", Date),
                    ("l_receiptdate", Date),
                    ("l_shipinstruct", Char(25)),
                    ("l_shipmode", Char(10)),
                    ("l_comment", Varchar(44)),
                ],
            ),
            Orders => (
                "o_orderkey",
                vec![
                    ("o_orderkey", order_key),
                    ("o_custkey", Integer),
                    ("o_orderstatus", Char(1)),
                    ("o_totalprice", MONEY),
                    ("o_orderdate", Date),
                    ("o_orderpriority", Char(15)),
                    ("o_clerk", Char(15)),
                    ("o_shippriority", Integer),
                    ("o_comment", Varchar(79)),
                ],
            ),
            Partsupp => (
                "ps_partkey, ps_suppkey",
                vec![
                    ("ps_partkey", Integer),
                    ("ps_suppkey", Integer),
                    ("ps_availqty", Integer),
                    ("ps_supplycost", MONEY),
                    ("ps_comment", Varchar(199)),
                ],
            ),
            Part => (
                "p_partkey",
                vec![
                    ("p_partkey", Integer),
                    ("p_name", Varchar(55)),
                    ("p_mfgr", Char(25)),
                    ("p_brand", Char(10)),
                    ("p_type", Varchar(25)),
                    ("p_size", Integer),
                    ("p_container", Char(10)),
                    ("p_retailprice", MONEY),
                    ("p_comment", Varchar(23)),
                ],
            ),
            Customer => (
                "c_custkey",
                vec![
                    ("c_custkey", Integer),
                    ("c_name", Varchar(25)),
                    ("c_address", Varchar(40)),
                    ("c_nationkey", Integer),
                    ("c_phone", Char(15)),
                    ("c_acctbal", MONEY),
                    ("c_mktsegment", Char(10)),
                    ("c_comment", Varchar(117)),
                ],
            ),
            Supplier => (
                "s_suppkey",
                vec![
                    ("s_suppkey", Integer),
                    ("s_name", Char(25)),
                    ("s_address", Varchar(40)),
                    ("s_nationkey", Integer),
                    ("s_phone", Char(15)),
                    ("s_acctbal", MONEY),
                    ("s_comment", Varchar(101)),
                ],
            ),
            Nation => (
                "n_nationkey",
                vec![
                    ("n_nationkey", Integer),
                    ("n_name", Char(25)),
                    ("n_regionkey", Integer),
                    ("n_comment", Varchar(152)),
                ],
            ),
            Region => (
                "r_regionkey",
                vec![("r_regionkey", Integer), ("r_name", Char(25)), ("r_comment", Varchar(152))],
            ),
        }
    }
}
