use dbdyno_model::Wire;
use serde_json::json;

use super::*;

const SCALES: [Scale; 2] = [Scale::Laptop, Scale::Published];

fn candidate(name: &str, engine: Option<&str>, standbys: usize) -> Candidate {
    let (name, engine) = (name.into(), engine.map(Into::into));
    Candidate { name, wire: Wire::Postgres, engine, standbys, synchronous: None }
}

fn wanting(standbys: usize) -> StudyTarget {
    let standbys = vec![json!({}); standbys];
    serde_json::from_value(json!({ "name": "pg", "engine": "postgres", "standbys": standbys }))
        .unwrap()
}

fn three_contenders() -> Profile {
    serde_json::from_value(json!({
        "version": 1, "name": "Test",
        "contenders": [
            { "name": "X", "target": "x", "knobs": { "k": [1, 2] }, "workloads": ["oltp_insert"] },
            { "name": "X (tuned)", "target": "x", "workloads": ["oltp_insert"] },
            { "name": "Y", "target": "y" },
        ],
        "workloads": [{ "kind": "oltp_insert" }, { "kind": "oltp_delete" }],
        "figures": [
            { "only": { "contender": ["X (k=1)", "X (tuned)", "Y"] }, "baseline": "Y",
              "labels": { "X (k=1)": "X, one" }, "notes": [{ "text": "Slow", "line": "Y" }] },
            { "only": { "contender": "Y" } },
            { "only": { "workload": "oltp_delete" } },
        ],
    }))
    .unwrap()
}

#[test]
fn each_contender_of_each_study_can_run_alone_and_on_another_engine() {
    let candidates = [candidate("mine", Some("sqlite"), 0)];
    for study in studies().unwrap() {
        for scale in SCALES {
            let whole = find(&study.letter).unwrap().profile(scale).unwrap();
            for contender in &whole.contenders {
                let targets = [(contender.name.clone(), Some("mine".into()))].into();
                let order = StudyOrder {
                    study: study.letter.clone(),
                    scale,
                    targets,
                    engines: [].into(),
                    without_limits: false,
                };
                let mapped = map(&order, &candidates).unwrap();
                let profile = mapped.profile.unwrap();
                let names: Vec<_> = profile.contenders.iter().map(|it| it.name.clone()).collect();
                let stand_in = format!("SQLite in place of {}", contender.name);
                assert_eq!(names, [if contender.name == "SQLite" { "SQLite" } else { &stand_in }]);
                let titles = profile.figures.iter().flatten().filter_map(|it| it.title.as_ref());
                for title in titles.chain([&profile.name]) {
                    let stood_in = contender.name.starts_with("TiDB") && title.contains("TiDB");
                    assert!(!stood_in || title.contains("SQLite in place of TiDB"), "{title}");
                }
                planner::plan(&profile).unwrap_or_else(|problem| panic!("{names:?}: {problem}"));
            }
        }
    }
}

#[test]
fn what_names_only_a_left_out_contender_goes_with_it() {
    let mut profile = three_contenders();
    tailoring::retarget(&mut profile, |name| (name != "Y").then(|| "mine".into()));
    assert_eq!(profile.workloads.len(), 1);
    assert!(profile.contenders.iter().all(|it| it.target == "mine"));
    assert_eq!(
        json!(profile.figures),
        json!([{ "only": { "contender": ["X (k=1)", "X (tuned)"] }, "labels": { "X (k=1)": "X, one" } }])
    );
}

#[test]
fn a_renamed_contender_takes_its_swept_lines_along_but_not_a_namesake() {
    let mut profile = three_contenders();
    tailoring::rename(&mut profile, "X", "Z");
    let first = &profile.figures.unwrap()[0];
    assert_eq!(json!(first.only), json!({ "contender": ["Z (k=1)", "X (tuned)", "Y"] }));
    assert!(first.labels.is_empty());
}

#[test]
fn only_a_target_that_is_known_to_fit_is_proposed() {
    let postgres = |name, standbys| candidate(name, Some("postgres"), standbys);
    let candidates = [
        candidate("crdb", Some("cockroachdb"), 0),
        candidate("untested", None, 0),
        postgres("office", 0),
        Candidate { synchronous: Some(1), ..postgres("waiting", 1) },
        Candidate { synchronous: Some(0), ..postgres("replicated", 2) },
        Candidate { synchronous: Some(0), ..postgres("lab", 0) },
    ];
    let best = |standbys| fit::best(candidates.iter(), &wanting(standbys)).map(|it| &*it.name);
    assert_eq!([best(0), best(1), best(2)], [Some("lab"), None, Some("replicated")]);

    let misfit = |place: usize, standbys| candidates[place].misfit(&wanting(standbys));
    assert!(misfit(0, 0).unwrap().starts_with("crdb is not PostgreSQL."));
    assert!(misfit(1, 0).unwrap().ends_with("so it may not be PostgreSQL."));
    assert_eq!(misfit(2, 2).unwrap(), "office has 0 standbys, and the study has 2.");
    assert_eq!(misfit(3, 1).unwrap(), "waiting has 1 synchronous standby, and the study has 0.");
}

#[test]
fn one_server_is_never_proposed_as_two_machines_and_choosing_it_twice_is_warned_of() {
    let candidates = [candidate("lab", Some("postgres"), 0)];
    let mapped = |choices: &[&str]| {
        let targets = choices.iter().map(|it| (it.to_string(), Some("lab".into()))).collect();
        let order = StudyOrder {
            study: "e".into(),
            scale: Scale::Published,
            targets,
            engines: [].into(),
            without_limits: false,
        };
        map(&order, &candidates).unwrap().mappings
    };
    let (first, second) = ("PostgreSQL", "PostgreSQL, machine 2");
    assert_eq!(mapped(&[])[first], Mapping { target: Some("lab".into()), warning: None });
    assert_eq!(mapped(&[])[second], Mapping::default());
    assert_eq!(mapped(&[second])[first], Mapping::default());
    assert!(mapped(&[first, second])[second].warning.as_ref().unwrap().contains("also the target"));
}

#[test]
fn without_its_limits_a_study_sets_none_and_no_title_claims_one() {
    for (letter, scale) in [("A", Scale::Laptop), ("D", Scale::Laptop), ("D", Scale::Published)] {
        let mut profile = find(letter).unwrap().profile(scale).unwrap();
        assert!(tailoring::has_limits(&profile));
        tailoring::lift_limits(&mut profile);
        assert!(profile.contenders.iter().all(|it| it.machine_knobs.is_none()));
        let name = profile.name.strip_suffix(" (without the study's limits)").unwrap();
        let titles = profile.figures.iter().flatten().filter_map(|it| it.title.as_deref());
        assert!(titles.chain([name]).all(|it| !it.contains("limit") || it.starts_with("What")));
    }
}
