use dbdyno_formats::{Document, parse_inventory, parse_profile, to_json};
use dbdyno_model::{Profile, Result};
use proptest::{prelude::*, test_runner::RngSeed};

const PROFILE: &str = r#"{
  "version": 1,
  "name": "检查点",
  "contenders": [{ "name": "A", "target": "pg", "knobs": { "work_mem": ["4MB", "8MB"] } }],
  "workloads": [
    { "kind": "oltp_insert", "rows": 1000 }
  ],
  "clients": [1, 4],
  "duration": "60s"
}"#;

fn profile(bytes: impl AsRef<[u8]>) -> Result<Profile> {
    parse_profile(&Document::parse("p.json", bytes.as_ref())?)
}

#[test]
fn a_profile_reads_the_same_however_it_was_saved() {
    let utf16: Vec<u8> =
        format!("\u{feff}{PROFILE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let clean = profile(PROFILE).unwrap();
    for saved in [
        format!("\u{feff}{}", PROFILE.replace('\n', "\r\n")).into_bytes(),
        format!("// a note\r{}", PROFILE.replace("[1, 4]", "[1, /* and */ 4,]")).into_bytes(),
        PROFILE
            .replace("1000", "1e3")
            .replace(": 1,", ": 1.0,")
            .replace("\"60s\"", "60,")
            .into_bytes(),
        to_json(&clean).into_bytes(),
        utf16,
    ] {
        assert_eq!(profile(saved), Ok(clean.clone()));
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (from, to, expected) in [
        (
            "\"duration\"",
            "\"duraton\"",
            "p.json, line 9: Unknown key \"duraton\". Did you mean \"duration\"?",
        ),
        ("\"knobs\"", "\"knob\"", "line 4: Unknown key \"knob\". Did you mean \"knobs\"?"),
        ("\"60s\"", "\"soon\"", "line 9: In duration, \"soon\" is not a length of time"),
        ("\"target\": \"pg\", ", "", "line 4: The key \"target\" is missing."),
        ("\"duration\"", "\"clients\"", "line 9: The key \"clients\" was already given on line 8."),
        (
            "\"version\": 1",
            "\"version\": 2, \"novel\": 1",
            "line 2: This DB Dyno reads version 1, not version 2.",
        ),
        ("\"检查点\"", "5", "line 3: name must be text in quotes."),
        ("[1, 4]", "[1 4]", "line 8: This is not valid JSON"),
        ("\"检查点\"", "“检查点”", "typographic"),
    ] {
        let message = profile(PROFILE.replace(from, to)).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn files_that_are_no_profile_are_refused() {
    for (bytes, cause) in [
        (vec![], "empty"),
        (b"\x89PNG\xff".to_vec(), "not UTF-8"),
        (b"[1]".to_vec(), "one JSON object"),
        (vec![b' '; 2 << 20], "limit of 1 MiB"),
        (vec![b'['; 100_000], "not valid JSON"),
    ] {
        let message = profile(bytes).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_inventory_s_mistakes_never_quote_a_password() {
    for (targets, expected) in [
        (r#""pg": "postgres://u:hunter2@h/d""#, "targets.pg must be an object"),
        (
            r#""pg": { "url": "postgres://u:hunter2@h/d", "machines": ["locl"] }"#,
            "Did you mean \"local\"?",
        ),
        (r#""pg": { "url": "postgres://u:hunter2@h" }"#, "line 2: The database name is missing."),
    ] {
        let text = format!("{{ \"version\": 1,\n\"targets\": {{ {targets} }} }}");
        let message = parse_inventory(&Document::parse("i.json", text.as_bytes()).unwrap())
            .unwrap_err()
            .to_string();
        assert!(message.contains(expected) && !message.contains("hunter2"), "{message}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_profile_is_refused_by_name_or_survives_saving(at in 0..PROFILE.len(), cut in 0..4usize, noise in "[\\[\\]{}\",:0-9a-z\\\\/*\n-]{0,3}") {
        let mut bytes = PROFILE.as_bytes().to_vec();
        bytes.splice(at..(at + cut).min(bytes.len()), noise.bytes());
        match profile(bytes) {
            Ok(read) => prop_assert_eq!(profile(to_json(&read)), Ok(read)),
            Err(problem) => prop_assert!(problem.message.starts_with("p.json")),
        }
    }
}
