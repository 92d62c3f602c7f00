use std::collections::BTreeSet;

use dbdyno_engines::Dialect::{self, MySql, Postgres, Sqlite};
use dbdyno_model::OwnSql;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use super::{
    draws,
    expression::Expression,
    functions::Scope,
    rendering,
    scripts::Scripts,
    steps::{self, Action},
    value::{Names, Value},
};
use crate::random::{Random, seeded};

fn evaluate(text: &str) -> Result<String, String> {
    let mut names = Names::default();
    let expression = Expression::parse(text, &mut names)?;
    let mut scope = Scope { values: vec![None; names.count()], random: seeded(1, &[]) };
    Ok(scope.evaluate(&expression, &names)?.text().into())
}

/// The statements as they are sent, where :n is -7, :word is a parameter and :bare is a variable.
fn sent(script: &str, dialect: Dialect) -> Vec<String> {
    let mut names = Names::default();
    let given = [
        ("n", Value::Integer(-7)),
        ("word", Value::Text("it's".into())),
        ("bare", Value::Bare("t1".into())),
    ];
    let mut values = Vec::from(given.map(|(name, value)| (names.slot(name), Some(value)).1));
    let steps = steps::parse(script, dialect, &mut names).unwrap();
    values.resize(names.count(), None);
    let scope = Scope { values, random: seeded(1, &[]) };
    let text = |step: steps::Step| match step.action {
        Action::Send(sql, _) => Some(rendering::plain(&sql, &scope, &names, dialect).unwrap()),
        _ => None,
    };
    steps.into_iter().filter_map(text).collect()
}

fn compile(transaction: serde_json::Value, prepared: bool) -> dbdyno_model::Result<Scripts> {
    let sql: OwnSql = serde_json::from_value(json!({ "transactions": [transaction] })).unwrap();
    Scripts::compile(&sql, 3, prepared, Postgres)
}

#[test]
fn expressions_have_the_values_that_pgbench_gives() {
    for (text, expected) in [
        ("1 + 2 * 3 - -4", "11"),
        ("-7 / 2", "-3"),
        ("-7 % 3", "-1"),
        ("0.1 + 0.2", "0.3"),
        ("1 | 2 << 1 + 1", "12"),
        ("~ 1 + 1 # 1", "-4"),
        ("int(2.5) + int(5.4 + 3.8)", "11"),
        ("least(5, 4, 3, 2.1)", "2.1"),
        ("POW(2.0, 10)", "1024"),
        ("not 1 = 2 and 3 > 2.5", "true"),
        ("1 + null is not null", "false"),
        ("null or true", "NULL"),
        ("case when 0 then 1 / 0 when 2 then 5 end", "5"),
        ("-9223372036854775808 % -1", "0"),
        ("hash(10, 5432)", "-5817877081768721676"),
        ("hash_fnv1a(10, 5432)", "-7793829335365542153"),
    ] {
        assert_eq!(evaluate(text).as_deref(), Ok(expected), "{text}");
    }
    for (text, complaint) in [
        ("9223372036854775807 + 1", "64-bit"),
        ("5 % 0.2", "zero"),
        ("true + 1", "not a number"),
        ("random(2, 1)", "empty"),
        ("random(1)", "takes 2 arguments"),
        ("random_gaussian(1, 9, 1.5)", "at least 2"),
        (&"(".repeat(400), "nested"),
        (&"1+".repeat(100_000), "limit"),
    ] {
        assert!(evaluate(text).unwrap_err().contains(complaint), "{text}");
    }
}

#[test]
fn distributions_follow_the_formulas_in_pgbench_s_manual() {
    type Draw = fn(&mut Random, i64, i64, f64) -> Result<i64, String>;
    let zipf_total: f64 = (1..=100).map(|rank| f64::from(rank).powf(-1.5)).sum();
    for (draw, skew, part, expected) in [
        (draws::exponential as Draw, 3.0, 1..=10, (-0.3f64).exp_m1() / (-3f64).exp_m1()),
        // One deviation to each side, of a curve that is cut at two.
        (draws::gaussian, 2.0, 26..=75, 0.6827 / 0.9545),
        (draws::zipfian, 1.5, 1..=1, 1.0 / zipf_total),
    ] {
        let mut random = seeded(3, &[]);
        let drawn: Vec<_> = (0..50_000).map(|_| draw(&mut random, 1, 100, skew).unwrap()).collect();
        assert_eq!((drawn.iter().min(), drawn.iter().max()), (Some(&1), Some(&100)));
        let share = drawn.iter().filter(|it| part.contains(*it)).count() as f64 / 5e4;
        assert!((share - expected).abs() < 0.01, "{share} is not {expected}");
    }
}

#[test]
fn variables_are_filled_in_and_the_rest_is_left_alone() {
    for (dialect, script, expected) in [
        (
            Postgres,
            "SELECT :n::int, 1-:n, :word FROM :bare",
            "SELECT -7::int, 1- -7, 'it''s' FROM t1",
        ),
        (
            Postgres,
            "SELECT 'a:word', 'HH24:MI', a[1:k] ? 'x'",
            "SELECT 'ait''s', 'HH24:MI', a[1:k] ? 'x'",
        ),
        (
            Postgres,
            "SELECT $a$ ;$$ :n $a$, E'\\';' -- :n;\n;",
            "SELECT $a$ ;$$ -7 $a$, E'\\';' -- :n;",
        ),
        (Postgres, "-- it's\n/*+ /* ; */ */ SELECT '\\', \\:n;;", "/*+ /* ; */ */ SELECT '\\', :n"),
        (Postgres, "SELECT 1 \\; SELECT 2 \\gset", "SELECT 1 ; SELECT 2"),
        (MySql, "# it's\nSELECT `;'`, '\\';', @a:=1--:n;", "SELECT `;'`, '\\';', @a:=1-- -7"),
    ] {
        assert_eq!(sent(script, dialect), [expected]);
    }
}

#[test]
fn a_routine_s_body_stays_in_one_statement() {
    for (dialect, routine) in [
        (Sqlite, "CREATE TRIGGER t AFTER INSERT ON a BEGIN SELECT CASE 1 WHEN 1 THEN 2 END; END"),
        (Postgres, "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT 1; SELECT 2; END"),
        (
            MySql,
            "CREATE PROCEDURE p() BEGIN IF 1 THEN BEGIN DO 1; END; END IF; IF 2 THEN DO 2; END IF; \
             CASE WHEN 1 THEN DO 3; END CASE; END",
        ),
    ] {
        assert_eq!(sent(&format!("{routine}; BEGIN; END;"), dialect), [routine, "BEGIN", "END"]);
    }
}

#[test]
fn what_cannot_run_is_refused_with_its_line() {
    for (lines, prepared, complaint) in [
        ("\\setshell x date", false, "\\setshell is not supported"),
        ("\\startpipeline", true, "\\startpipeline is not supported"),
        ("\\set x 1;", false, "not with a semicolon"),
        ("\\set x rand(1, 2)", false, "no function rand()"),
        ("\\sleep 1.5", false, "whole number"),
        ("\\if 1\nSELECT 1;", false, "no \\endif"),
        ("\\else", false, "no \\if"),
        ("\\gset", false, "must follow a statement"),
        ("SELECT 'a;\n\n", false, "never closed"),
        ("COPY t FROM stdin;", false, "COPY"),
        ("SELECT :ident;", false, "nothing gives :ident a value"),
        ("SELECT ':id';", true, "inside quotes"),
        ("SELECT 1 \\; SELECT 2;", true, "cannot be prepared"),
    ] {
        let sql = format!("SELECT\r\n1;\r\n\\set id 1 + \\\r\n 2\r\n{lines}");
        let problem = compile(json!({ "name": "t", "sql": sql }), prepared).err().unwrap();
        assert!(problem.message.starts_with("Line 5 of \"t\": "), "{problem}");
        assert!(problem.message.contains(complaint), "{problem}");
        assert_eq!(problem.field.unwrap(), "/transactions/0/sql/4");
    }
}

#[test]
fn parameters_reach_both_of_their_bounds_and_nothing_beyond() {
    let with =
        |parameter| json!({ "name": "t", "sql": "SELECT :p", "parameters": { "p": parameter } });
    for (parameter, expected) in [
        (json!({ "type": "integer", "min": 4, "max": "2 * :scale" }), ["4", "5", "6"]),
        (json!({ "type": "decimal", "min": -0.01, "max": 0.01 }), ["-0.01", "0.00", "0.01"]),
        (json!({ "type": "choice", "values": [1, "b", true] }), ["1", "b", "true"]),
        (
            json!({ "type": "date", "min": "2024-02-28", "max": "2024-03-01" }),
            ["2024-02-28", "2024-02-29", "2024-03-01"],
        ),
    ] {
        let scripts = compile(with(parameter), false).unwrap();
        let (mut scope, (_, draw)) =
            (scripts.scope(0, seeded(1, &[])), &scripts.transactions[0].parameters[0]);
        let drawn =
            (0..100).map(|_| draw.draw(&mut scope, &scripts.names, 0).unwrap().text().into());
        assert_eq!(drawn.collect::<BTreeSet<String>>(), expected.map(String::from).into());
    }
    for (parameter, complaint) in [
        (json!({ "type": "integer", "min": 2, "max": 1 }), "is empty"),
        (json!({ "type": "text", "min": 2 }), "\"max\" must be a length"),
        (json!({ "type": "date", "min": "2023-02-29", "max": "2024-01-01" }), "must be a date"),
        (json!({ "type": "uuid", "max": 1 }), "does not apply"),
    ] {
        let problem = compile(with(parameter), false).err().unwrap();
        assert!(problem.message.contains(complaint), "{problem}");
        assert!(problem.field.unwrap().starts_with("/transactions/0/parameters/p"));
    }
}

/// Every piece of syntax, in any order.
fn soup() -> impl Strategy<Value = String> {
    let pieces = "\\set x |\\if |\\elif |\\else|\\endif|\\gset|\\sleep |\\|\\;|\n|\n|\n| |;|'|\"|`|E'|$$|$a$|\
                  --|#|/*|*/|:|::|:x|:é|(|)|[|]|1|1e|.|-|*|,|é|\u{a0}|case |when |is |random(|SELECT |\
                  CREATE TRIGGER |BEGIN |END ";
    let piece = prop::sample::select(pieces.split('|').collect::<Vec<_>>());
    prop::collection::vec(piece, 0..14).prop_map(|pieces| pieces.concat())
}

/// A text with as few parentheses as precedence allows, how tightly it binds, and its value.
fn arithmetic() -> impl Strategy<Value = (String, u8, i64)> {
    (-9..9i64).prop_map(|number| (number.to_string(), 3, number)).prop_recursive(3, 12, 2, |part| {
        (part.clone(), 0..4usize, part).prop_map(|(left, pick, right)| {
            let (sign, level, value) = [
                ('&', 0, left.2 & right.2),
                ('+', 1, left.2 + right.2),
                ('-', 1, left.2 - right.2),
                ('*', 2, left.2 * right.2),
            ][pick];
            let inside = |(text, own, _): (String, u8, i64), least| {
                if own < least { format!("({text})") } else { text }
            };
            (format!("{}{sign}{}", inside(left, level), inside(right, level + 1)), level, value)
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_read_or_refused_with_one_of_its_lines(text in soup()) {
        for dialect in super::DIALECTS {
            let read = |text: &str| steps::parse(text, dialect, &mut Names::default());
            let outcome = read(&text);
            prop_assert_eq!(&read(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), &outcome);
            match outcome {
                Err(flaw) => prop_assert!((1..=text.split('\n').count()).contains(&flaw.line)),
                Ok(steps) => for (index, step) in steps.iter().enumerate() {
                    if let Action::Jump(to) | Action::JumpUnless(_, to) = step.action {
                        prop_assert!((index + 1..=steps.len()).contains(&to));
                    }
                },
            }
        }
    }

    #[test]
    fn nothing_inside_a_literal_ends_a_statement(text in soup()) {
        for dialect in super::DIALECTS {
            let statement = format!("SELECT {}", dialect.literal(&text));
            prop_assert_eq!(sent(&format!("{statement};\nEND"), dialect), [&statement, "END"]);
        }
    }

    #[test]
    fn operators_bind_as_in_sql((text, _, value) in arithmetic()) {
        prop_assert_eq!(evaluate(&text), Ok(value.to_string()));
    }

    #[test]
    fn a_permutation_gives_each_place_once(size in 1..40i64, seed: i64) {
        let places: BTreeSet<_> = (0..size).map(|it| draws::permute(it, size, seed).unwrap()).collect();
        prop_assert!(places.into_iter().eq(0..size));
    }
}
