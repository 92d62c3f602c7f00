use dbdyno_formats::{Document, instance_members, parse_inventory};
use dbdyno_model::{Inventory, Result};
use serde_json::{Value, json};

const URL: &str = "postgres://u:hunter2@h/d";

fn inventory(targets: Value) -> Result<Inventory> {
    let whole =
        json!({ "version": 1, "machines": { "db2": { "ssh": "db2" } }, "targets": targets });
    parse_inventory(&Document::parse("i.json", whole.to_string().as_bytes())?)
}

fn instance(changes: Value) -> Value {
    let mut instance = json!({ "engine": "postgres", "folder": "/srv/lab" });
    instance.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    json!({ "instance": instance })
}

fn assert_refused(target: Value, pointer: &str, cause: &str) {
    let problem = inventory(json!({ "t": target })).unwrap_err();
    assert_eq!(problem.field, Some(format!("/targets/t{pointer}")), "{problem}");
    assert!(problem.message.contains(cause), "{problem}");
    assert!(!problem.to_string().contains("hunter2"));
}

#[test]
fn a_node_s_mistake_is_pointed_at() {
    for (node, key, cause) in [
        (json!({ "url": "postgres://u:hunter2@h" }), "url", "database name is missing"),
        (json!({ "machine": "db3" }), "machine", "Unknown machine"),
        (json!({ "role": "primary" }), "role", "Only one node"),
        (json!({ "role": "a:b" }), "role", "without \":\""),
        (json!({ "stop": "true" }), "stop", "needs \"start\""),
        (json!({ "start": "true" }), "start", "needs \"stop\""),
        (json!({ "stop": "true", "start": " " }), "start", "empty"),
    ] {
        let target = json!({ "nodes": [{ "role": "primary", "url": URL }, node] });
        assert_refused(target, &format!("/nodes/1/{key}"), cause);
    }
}

#[test]
fn an_instance_s_mistake_is_pointed_at() {
    for (changes, pointer, cause) in [
        (json!({ "engine": "sqlite" }), "engine", "Unknown engine"),
        (json!({ "folder": "~/lab" }), "folder", "absolute"),
        (json!({ "folder": "//" }), "folder", "root folder"),
        (json!({ "folder": "/srv/../etc" }), "folder", ".."),
        (json!({ "folder": "/srv/a\nb" }), "folder", "line break"),
        (json!({ "binaries": "/opt/$x" }), "binaries", "character $"),
        (json!({ "port": 70000 }), "port", "from 1 to 65535"),
        (json!({ "host": "db1:5432" }), "host", "single name"),
        (json!({ "host": "0.0.0.0" }), "host", "single name"),
        (json!({ "wal_folder": "/srv/lab/" }), "wal_folder", "own folder"),
        (json!({ "engine": "mysql", "wal_folder": "/w" }), "wal_folder", "Only a postgres"),
        (json!({ "engine": "mariadb", "standbys": [{}] }), "standbys", "Only a postgres"),
        (json!({ "standbys": vec![json!({}); 17] }), "standbys", "at most 16"),
        (json!({ "standbys": [{ "machine": "db3" }] }), "standbys/0/machine", "Unknown"),
        (json!({ "standbys": [{ "folder": "/srv//lab" }] }), "standbys/0/folder", "of primary"),
        (json!({ "port": 7, "standbys": [{}, { "port": 8 }] }), "standbys/1/port", "of standby1"),
        (json!({ "port": 65535, "standbys": [{}] }), "standbys/0/port", "from 1 to 65535"),
    ] {
        assert_refused(instance(changes), &format!("/instance/{pointer}"), cause);
    }
    let mut both = instance(json!({}));
    both["url"] = URL.into();
    assert_refused(both, "/url", "takes no \"url\"");
}

#[test]
fn two_targets_share_a_folder_only_on_different_machines() {
    let with = |changes| inventory(json!({ "a": instance(json!({})), "b": instance(changes) }));
    assert!(with(json!({})).unwrap_err().message.contains("that of the target \"b\" too"));
    assert!(with(json!({ "machine": "db2" })).is_ok());
}

#[test]
fn standbys_follow_from_the_primary_and_ports_from_the_folder() {
    let standbys = json!([{}, { "machine": "db2" }]);
    let lab = instance(json!({ "host": "db1", "wal_folder": "/wal/", "standbys": standbys }));
    let inventory = inventory(json!({ "t": lab })).unwrap();
    let members = instance_members(inventory.targets["t"].instance.as_ref().unwrap());
    let found: Vec<_> = (members.iter())
        .map(|it| (&*it.folder, it.wal_folder.as_deref().unwrap(), it.port, it.host.as_deref()))
        .collect();
    assert_eq!(
        found,
        [
            ("/srv/lab", "/wal", 20863, Some("db1")),
            ("/srv/lab/standby1", "/wal/standby1", 20864, Some("db1")),
            ("/srv/lab/standby2", "/wal/standby2", 20865, None),
        ]
    );
}
