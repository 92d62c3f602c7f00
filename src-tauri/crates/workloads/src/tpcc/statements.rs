//! The SQL of the five transactions. `?` is a whole number and `$` a text. Money is sent in cents,
//! so that it is exact on every wire.

use std::sync::Arc;

use dbdyno_engines::{Dialect, ParamType, Statement};

use super::{schema::STOCK_DISTRICTS, transactions::Clerk};
use crate::{
    random::Random,
    workload::{Program, Script, Seat},
};

const DISTRICT: &str = "d_w_id = ? AND d_id = ?";
const CUSTOMER: &str = "c_w_id = ? AND c_d_id = ? AND c_id = ?";
const ORDER: &str = "o_w_id = ? AND o_d_id = ? AND o_id = ?";
const LINES: &str = "ol_w_id = ? AND ol_d_id = ? AND ol_o_id = ?";
const STOCK: &str = "s_w_id = ? AND s_i_id = ?";

/// Each transaction's statements are in the order in which it sends them.
pub(super) struct Statements {
    pub warehouses: i64,
    /// BEGIN for a writer and for a reader, COMMIT and ROLLBACK.
    pub control: [Statement; 4],
    pub namesakes: Statement,
    pub new_order: [Statement; 8],
    /// A new order's look at the stock, for each district.
    pub stock: [Statement; 10],
    pub payment: [Statement; 9],
    pub order_status: [Statement; 3],
    pub delivery: [Statement; 7],
    pub stock_level: [Statement; 2],
}

impl Statements {
    pub fn new(dialect: Dialect, warehouses: i64, prepared: bool) -> Self {
        let compile = |sql: String| {
            let kind = |mark| if mark == "?" { ParamType::Integer } else { ParamType::Text };
            let types: Vec<_> = sql.matches(['?', '$']).map(kind).collect();
            Statement::new(dialect, &sql.replace('$', "?"), &types, prepared)
        };
        let lock = dialect.for_update();
        let add = |column, sign| {
            format!("{column} = {}", dialect.money(&format!("{column} {sign} ? * 0.01")))
        };
        let pay = format!(
            "UPDATE tpcc_customer SET {}, {}, c_payment_cnt = c_payment_cnt + 1",
            add("c_balance", '-'),
            add("c_ytd_payment", '+')
        );
        Self {
            warehouses,
            control: [dialect.begin(true), dialect.begin(false), "COMMIT", "ROLLBACK"]
                .map(|sql| Statement::control(dialect, sql, prepared)),
            namesakes: compile(
                "SELECT c_id FROM tpcc_customer WHERE c_w_id = ? AND c_d_id = ? AND c_last = $ ORDER BY c_first".into(),
            ),
            new_order: [
                format!("SELECT c_discount, c_last, c_credit, w_tax FROM tpcc_customer, tpcc_warehouse WHERE w_id = c_w_id AND {CUSTOMER}"),
                format!("SELECT d_next_o_id, d_tax FROM tpcc_district WHERE {DISTRICT}{lock}"),
                format!("UPDATE tpcc_district SET d_next_o_id = d_next_o_id + 1 WHERE {DISTRICT}"),
                "INSERT INTO tpcc_orders (o_w_id, o_d_id, o_id, o_c_id, o_ol_cnt, o_all_local, o_entry_d) VALUES (?, ?, ?, ?, ?, ?, CURRENT_TIMESTAMP)".into(),
                "INSERT INTO tpcc_new_order (no_w_id, no_d_id, no_o_id) VALUES (?, ?, ?)".into(),
                "SELECT i_price, i_name, i_data FROM tpcc_item WHERE i_id = ?".into(),
                format!("UPDATE tpcc_stock SET s_quantity = ?, s_ytd = s_ytd + ?, s_order_cnt = s_order_cnt + 1, s_remote_cnt = s_remote_cnt + ? WHERE {STOCK}"),
                "INSERT INTO tpcc_order_line (ol_w_id, ol_d_id, ol_o_id, ol_number, ol_i_id, ol_supply_w_id, ol_quantity, ol_amount, ol_dist_info) VALUES (?, ?, ?, ?, ?, ?, ?, ? * 0.01, $)".into(),
            ]
            .map(compile),
            stock: STOCK_DISTRICTS.map(|info| {
                compile(format!("SELECT s_quantity, {info}, s_data FROM tpcc_stock WHERE {STOCK}{lock}"))
            }),
            payment: [
                format!("UPDATE tpcc_warehouse SET {} WHERE w_id = ?", add("w_ytd", '+')),
                "SELECT w_name, w_street_1, w_street_2, w_city, w_state, w_zip FROM tpcc_warehouse WHERE w_id = ?".into(),
                format!("UPDATE tpcc_district SET {} WHERE {DISTRICT}", add("d_ytd", '+')),
                format!("SELECT d_name, d_street_1, d_street_2, d_city, d_state, d_zip FROM tpcc_district WHERE {DISTRICT}"),
                format!("SELECT c_credit, c_first, c_middle, c_last, c_street_1, c_street_2, c_city, c_state, c_zip, c_phone, c_since, c_credit_lim, c_discount, c_balance FROM tpcc_customer WHERE {CUSTOMER}{lock}"),
                format!("{pay} WHERE {CUSTOMER}"),
                format!("SELECT c_data FROM tpcc_customer WHERE {CUSTOMER}{lock}"),
                format!("{pay}, c_data = $ WHERE {CUSTOMER}"),
                "INSERT INTO tpcc_history (h_c_w_id, h_c_d_id, h_c_id, h_w_id, h_d_id, h_amount, h_data, h_date) VALUES (?, ?, ?, ?, ?, ? * 0.01, $, CURRENT_TIMESTAMP)".into(),
            ]
            .map(compile),
            order_status: [
                format!("SELECT c_balance, c_first, c_middle, c_last FROM tpcc_customer WHERE {CUSTOMER}"),
                "SELECT o_id, o_entry_d, o_carrier_id FROM tpcc_orders WHERE o_w_id = ? AND o_d_id = ? AND o_c_id = ? ORDER BY o_id DESC LIMIT 1".into(),
                format!("SELECT ol_i_id, ol_supply_w_id, ol_quantity, ol_amount, ol_delivery_d FROM tpcc_order_line WHERE {LINES}"),
            ]
            .map(compile),
            delivery: [
                format!("SELECT no_o_id FROM tpcc_new_order WHERE no_w_id = ? AND no_d_id = ? ORDER BY no_o_id LIMIT 1{lock}"),
                "DELETE FROM tpcc_new_order WHERE no_w_id = ? AND no_d_id = ? AND no_o_id = ?".into(),
                // Locked, since the order may be newer than a snapshot that MySQL took for an earlier district.
                format!("SELECT o_c_id FROM tpcc_orders WHERE {ORDER}{lock}"),
                format!("UPDATE tpcc_orders SET o_carrier_id = ? WHERE {ORDER}"),
                format!("UPDATE tpcc_order_line SET ol_delivery_d = CURRENT_TIMESTAMP WHERE {LINES}"),
                format!("SELECT sum(ol_amount) FROM tpcc_order_line WHERE {LINES}"),
                format!("UPDATE tpcc_customer SET {}, c_delivery_cnt = c_delivery_cnt + 1 WHERE {CUSTOMER}", add("c_balance", '+')),
            ]
            .map(compile),
            stock_level: [
                format!("SELECT d_next_o_id FROM tpcc_district WHERE {DISTRICT}"),
                "SELECT count(DISTINCT s_i_id) FROM tpcc_order_line, tpcc_stock WHERE ol_w_id = ? AND ol_d_id = ? AND ol_o_id >= ? AND ol_o_id < ? AND s_w_id = ol_w_id AND s_i_id = ol_i_id AND s_quantity < ?".into(),
            ]
            .map(compile),
        }
    }
}

impl Program for Statements {
    fn statements(&self) -> Vec<&Statement> {
        let groups: [&[Statement]; 8] = [
            &self.control,
            std::slice::from_ref(&self.namesakes),
            &self.new_order,
            &self.stock,
            &self.payment,
            &self.order_status,
            &self.delivery,
            &self.stock_level,
        ];
        groups.into_iter().flatten().collect()
    }

    fn script(self: Arc<Self>, seat: Seat, random: Random) -> Box<dyn Script> {
        Box::new(Clerk::new(self, seat, random))
    }
}
