//! The consistency conditions of clause 3.3.2. Each is one statement that counts what breaks it,
//! in the warehouses up to `:w`. Money is compared to half a cent, since SQLite keeps it in floats.

use dbdyno_engines::Connection;
use dbdyno_model::{Result, ResultCheck, text::counted};

use crate::review::numbers;

/// How many of them every run must show.
const BASIC: usize = 4;

const DISTRICT_S_ORDERS: &str = "FROM tpcc_orders WHERE o_w_id = d_w_id AND o_d_id = d_id";
const DISTRICT_S_QUEUE: &str = "FROM tpcc_new_order WHERE no_w_id = d_w_id AND no_d_id = d_id";
const ORDER_S_LINES: &str = "ol_w_id = o_w_id AND ol_d_id = o_d_id AND ol_o_id = o_id";

/// What must hold, what is counted, and the rest of the statement that counts it.
fn conditions() -> [(&'static str, &'static str, String); 12] {
    let differ = |one: &str, other: &str| format!("abs({one} - coalesce({other}, 0)) > 0.005");
    let with_deliveries = format!(
        "tpcc_customer LEFT JOIN (
            SELECT o_w_id, o_d_id, o_c_id, sum(ol_amount) AS delivered
            FROM tpcc_orders JOIN tpcc_order_line ON {ORDER_S_LINES}
            WHERE o_w_id <= :w AND ol_delivery_d IS NOT NULL GROUP BY o_w_id, o_d_id, o_c_id
        ) o ON o_w_id = c_w_id AND o_d_id = c_d_id AND o_c_id = c_id"
    );
    [
        ("a warehouse's takings are the sum of its districts'", "warehouse", format!(
            "tpcc_warehouse WHERE w_id <= :w AND {}",
            differ("w_ytd", "(SELECT sum(d_ytd) FROM tpcc_district WHERE d_w_id = w_id)")
        )),
        ("a district's next order follows its last", "district", format!(
            "tpcc_district WHERE d_w_id <= :w AND (
                d_next_o_id - 1 <> (SELECT coalesce(max(o_id), 0) {DISTRICT_S_ORDERS})
                OR d_next_o_id - 1 <> (SELECT max(no_o_id) {DISTRICT_S_QUEUE}))"
        )),
        ("new orders have no gaps", "district",
            "(SELECT no_w_id FROM tpcc_new_order WHERE no_w_id <= :w GROUP BY no_w_id, no_d_id
              HAVING max(no_o_id) - min(no_o_id) + 1 <> count(*)) gaps".into()),
        ("a district has as many lines as its orders say", "district", format!(
            "tpcc_district WHERE d_w_id <= :w AND (SELECT coalesce(sum(o_ol_cnt), 0) {DISTRICT_S_ORDERS})
                <> (SELECT count(*) FROM tpcc_order_line WHERE ol_w_id = d_w_id AND ol_d_id = d_id)"
        )),
        ("an order is new just when it has no carrier", "order",
            "tpcc_orders LEFT JOIN tpcc_new_order ON no_w_id = o_w_id AND no_d_id = o_d_id AND no_o_id = o_id
             WHERE o_w_id <= :w AND (o_carrier_id IS NULL) = (no_o_id IS NULL)".into()),
        ("an order has as many lines as it says", "order", format!(
            "tpcc_orders WHERE o_w_id <= :w AND o_ol_cnt <> (SELECT count(*) FROM tpcc_order_line WHERE {ORDER_S_LINES})"
        )),
        ("a line is delivered just when its order has a carrier", "line", format!(
            "tpcc_orders JOIN tpcc_order_line ON {ORDER_S_LINES}
             WHERE o_w_id <= :w AND (ol_delivery_d IS NULL) <> (o_carrier_id IS NULL)"
        )),
        ("a warehouse's takings are in the history", "warehouse", format!(
            "tpcc_warehouse LEFT JOIN (SELECT h_w_id, sum(h_amount) AS paid FROM tpcc_history GROUP BY h_w_id) h
             ON h_w_id = w_id WHERE w_id <= :w AND {}",
            differ("w_ytd", "paid")
        )),
        ("a district's takings are in the history", "district", format!(
            "tpcc_district LEFT JOIN (
                SELECT h_w_id, h_d_id, sum(h_amount) AS paid FROM tpcc_history GROUP BY h_w_id, h_d_id
             ) h ON h_w_id = d_w_id AND h_d_id = d_id WHERE d_w_id <= :w AND {}",
            differ("d_ytd", "paid")
        )),
        ("a balance is what was delivered less what was paid", "customer", format!(
            "{with_deliveries} LEFT JOIN (
                SELECT h_c_w_id, h_c_d_id, h_c_id, sum(h_amount) AS paid FROM tpcc_history
                GROUP BY h_c_w_id, h_c_d_id, h_c_id
             ) h ON h_c_w_id = c_w_id AND h_c_d_id = c_d_id AND h_c_id = c_id WHERE c_w_id <= :w AND {}",
            differ("c_balance + coalesce(paid, 0)", "delivered")
        )),
        // As the specification has it, without the deliveries, it holds only until the first.
        ("the orders that are not new are the 2,100 loaded and those delivered since", "district", format!(
            "tpcc_district WHERE d_w_id <= :w
             AND (SELECT count(*) {DISTRICT_S_ORDERS}) - (SELECT count(*) {DISTRICT_S_QUEUE}) <> 2100
                + (SELECT coalesce(sum(c_delivery_cnt), 0) FROM tpcc_customer WHERE c_w_id = d_w_id AND c_d_id = d_id)"
        )),
        ("a balance and the year's payments add up to what was delivered", "customer", format!(
            "{with_deliveries} WHERE c_w_id <= :w AND {}",
            differ("c_balance + c_ytd_payment", "delivered")
        )),
    ]
}

pub(super) async fn check(
    db: &mut Connection,
    warehouses: u32,
    all: bool,
) -> Result<Vec<ResultCheck>> {
    let mut checks = Vec::new();
    let chosen = conditions().into_iter().take(if all { usize::MAX } else { BASIC });
    for (number, (rule, noun, rest)) in (1..).zip(chosen) {
        let sql = format!("SELECT count(*) FROM {}", rest.replace(":w", &warehouses.to_string()));
        let [faults] = numbers(db, sql).await?;
        checks.push(ResultCheck {
            name: format!("Consistency {number}"),
            passed: faults == 0,
            detail: match faults {
                0 => format!("It holds that {rule}."),
                _ => format!("For {} it does not hold that {rule}.", counted(faults as u64, noun)),
            },
        });
    }
    Ok(checks)
}
