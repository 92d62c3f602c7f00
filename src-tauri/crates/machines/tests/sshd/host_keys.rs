use std::process::Command;
use std::sync::Arc;

use dbdyno_machines::{Link, trust_host_key};
use dbdyno_model::{Machine, Need, ProblemCode, Secret, SecretRequest, SecretSource};

use crate::server::*;

struct Untouchable;

impl SecretSource for Untouchable {
    fn find(&self, request: &SecretRequest) -> Option<Secret> {
        panic!("{} was asked for before the host was known", request.label)
    }
}

#[test]
fn an_unknown_key_is_shown_before_any_login_and_works_once_trusted() {
    let server = Server::start("PasswordAuthentication yes");
    let file = server.path("new folder/known");
    let machine = Machine { known_hosts: Some(file.clone()), ..server.machine() };
    let keyless = Machine { key: None, ..machine.clone() };
    let problem = refusal(Link::connect("db", &keyless, Arc::new(Untouchable)), "not known");
    assert_eq!(problem.code, ProblemCode::UnknownHostKey);
    let Need::HostKey(key) = *problem.need.unwrap() else { panic!("no key to approve") };
    let printed = output_of(Command::new("ssh-keygen").args(["-lf", &server.path("host.pub")]));
    assert_eq!(Some(&*key.fingerprint), printed.split(' ').nth(1));

    trust_host_key(&key).unwrap();
    let host = format!("[127.0.0.1]:{}", server.port);
    let found = output_of(Command::new("ssh-keygen").args(["-F", &host, "-f", &file]));
    assert!(found.contains(&key.key_base64));
    assert_eq!(say(&connect(&machine, &[]).unwrap(), "echo in"), "in");
}

#[test]
fn a_hashed_entry_of_the_less_preferred_key_type_is_enough() {
    let server = Server::start("");
    let entry = format!("[127.0.0.1]:{} {}", server.port, server.read("host-ecdsa.pub"));
    server.write("known_hosts", &entry);
    output_of(Command::new("ssh-keygen").args(["-Hf", &server.path("known_hosts")]));
    assert!(server.read("known_hosts").starts_with("|1|"));
    assert_eq!(say(&server.link(), "echo in"), "in");
}

#[test]
fn a_changed_or_revoked_key_is_refused_with_its_file_and_line() {
    let server = Server::start("");
    let (port, own, other) = (server.port, server.read("host.pub"), server.read("key.pub"));
    for (text, words) in [
        (format!("a bad line\n[127.0.0.1]:{port} {other}"), "has changed"),
        (format!("[127.0.0.1]:{port} {own}@revoked * {own}"), "is revoked"),
    ] {
        server.write("known_hosts", &text);
        let problem = refusal(connect(&server.machine(), &[]), words);
        assert!(problem.message.contains(&format!("{}, line 2", server.path("known_hosts"))));
        assert_eq!((problem.code, problem.need), (ProblemCode::ChangedHostKey, None));
    }
    assert!(!server.read("log").contains("publickey"));
}

#[test]
fn an_alias_brings_its_port_key_and_known_hosts_from_the_configuration() {
    let server = Server::start("");
    server.write("other hosts", &format!("the-box {}", server.read("host.pub")));
    server.write("included", &format!("HostName 127.0.0.1\nPort {}", server.port));
    server.configure_client(&format!(
        "Host bo?\nInclude {}\nIdentityFile {}\nUserKnownHostsFile \"{}\"\nHostKeyAlias the-box",
        server.path("included"),
        server.path("key"),
        server.path("other hosts"),
    ));
    let machine = Machine { ssh: "box".into(), key: None, known_hosts: None, ..server.machine() };
    assert_eq!(say(&connect(&machine, &[]).unwrap(), "echo in"), "in");
}
