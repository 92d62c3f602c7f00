use std::process::{Command, Stdio};

use dbdyno_model::{Machine, ProblemCode};

use crate::server::*;

const PASSPHRASE: &str = "DBDYNO_SSH_PASSPHRASE_DB";
const SSH_PASSWORD: &str = "DBDYNO_SSH_PASSWORD_DB";

fn with_key(server: &Server, name: &str) -> Machine {
    Machine { key: Some(server.path(name)), ..server.machine() }
}

fn as_bench(server: &Server) -> Machine {
    Machine { ssh: format!("bench@127.0.0.1:{}", server.port), key: None, ..server.machine() }
}

#[test]
fn keys_of_each_type_and_format_log_in_and_name_a_wrong_passphrase() {
    let server = Server::start("");
    for (index, options) in [
        &["-t", "ed25519"][..],
        &["-t", "ecdsa"],
        &["-t", "rsa", "-b", "2048"],
        &["-t", "rsa", "-b", "2048", "-m", "PEM"],
        &["-t", "ecdsa", "-m", "PKCS8"],
    ]
    .into_iter()
    .enumerate()
    {
        let name = format!("钥匙 {index}");
        let public = server.make_key(&name, &[options, &["-N", "芝麻 open"]].concat());
        server.write("authorized_keys", &public);
        std::fs::remove_file(server.path(&format!("{name}.pub"))).unwrap();
        let machine = with_key(&server, &name);

        let request = wanted_secret(refusal(connect(&machine, &[]), "needs its passphrase"));
        assert_eq!(request.id, format!("ssh-key:{}", server.path(&name)));
        let wrong = refusal(connect(&machine, &[(PASSPHRASE, "barley")]), "is wrong");
        assert_eq!(wanted_secret(wrong), request);
        assert_eq!(say(&connect(&machine, &[(PASSPHRASE, "芝麻 open")]).unwrap(), "echo in"), "in");
    }
}

#[test]
fn a_key_saved_with_a_bom_and_crlf_logs_in() {
    let server = Server::start("");
    server.write("key", &format!("\u{feff}{}", server.read("key").replace('\n', " \r\n")));
    assert_eq!(say(&server.link(), "echo in"), "in");
}

#[test]
fn a_key_that_cannot_work_is_explained_without_asking_for_a_secret() {
    let server = Server::start("");
    server.make_key("stranger", &["-t", "ed25519", "-N", "a passphrase"]);
    server.write("putty", "PuTTY-User-Key-File-3: ssh-ed25519\n");
    server.write("half", &server.read("key")[..200]);
    for (name, words) in [
        ("stranger", "did not accept"),
        ("absent", "no such file"),
        ("key.pub", "is a public key"),
        ("putty", "PuTTY"),
        ("half", "damaged"),
    ] {
        let problem = refusal(connect(&with_key(&server, name), &[]), words);
        assert!(problem.message.contains(&server.path(name)) && problem.need.is_none());
    }
    refusal(connect(&Machine { key: None, ..server.machine() }, &[]), "accepts only keys");
}

#[test]
fn the_agent_logs_in_unless_identities_only_rules_its_key_out() {
    let server = Server::start("MaxAuthTries 3");
    let socket = server.path("agent");
    let agent = Command::new("ssh-agent").args(["-D", "-a", &socket]).stdout(Stdio::null()).spawn();
    let _agent = Process(agent.unwrap());
    let ssh_add = |arguments: &[&str]| {
        let output = Command::new("ssh-add").env("SSH_AUTH_SOCK", &socket).args(arguments).output();
        output.unwrap().status.success()
    };
    let add_stranger = |name| {
        server.make_key(name, &["-t", "ed25519", "-N", ""]);
        eventually("the agent takes a key", || ssh_add(&[&server.path(name)]));
    };
    add_stranger("first");
    assert!(ssh_add(&[&server.path("key")]));
    let machine = Machine { key: None, ..server.machine() };
    let with = |settings: &str| {
        server.configure_client(&format!("IdentityAgent {socket}\n{settings}"));
        connect(&machine, &[])
    };
    assert_eq!(say(&with("").unwrap(), "echo in"), "in");
    refusal(with("IdentitiesOnly yes"), "none to offer");

    assert!(ssh_add(&["-d", &server.path("key")]));
    ["second", "third", "fourth"].into_iter().for_each(add_stranger);
    assert!(ssh_add(&[&server.path("key")]));
    refusal(with(""), "keys were offered");
    let picked = with(&format!("IdentityFile {}", server.path("key.pub")));
    assert_eq!(say(&picked.unwrap(), "echo in"), "in");
}

#[test]
fn a_password_logs_in_directly_and_by_keyboard_interactive() {
    for settings in ["PasswordAuthentication yes", "KbdInteractiveAuthentication yes\nUsePAM yes"] {
        let Some(server) = Server::with_account(settings) else { return };
        // A locked key that the server would not take must not get in the way.
        server.make_key("stranger", &["-t", "ed25519", "-N", "a passphrase"]);
        server.configure_client(&format!("IdentityFile {}", server.path("stranger")));
        let machine = as_bench(&server);

        let request = wanted_secret(refusal(connect(&machine, &[]), "asks for the password"));
        assert_eq!(request.id, format!("ssh:bench@127.0.0.1:{}", server.port));
        let wrong = refusal(connect(&machine, &[(SSH_PASSWORD, "nope")]), "rejected the password");
        assert_eq!((wrong.code, wanted_secret(wrong)), (ProblemCode::Authentication, request));
        let link = connect(&machine, &[(SSH_PASSWORD, PASSWORD)]).unwrap();
        assert_eq!(say(&link, "x=$(id -un); echo \"$x!\""), "bench!");
    }
}

#[test]
fn a_server_that_wants_a_key_and_a_password_gets_both() {
    let settings = "PasswordAuthentication yes\nAuthenticationMethods publickey,password";
    let Some(server) = Server::with_account(settings) else { return };
    let machine = Machine { key: Some(server.path("key")), ..as_bench(&server) };
    refusal(connect(&machine, &[]), "asks for the password");
    assert_eq!(say(&connect(&machine, &[(SSH_PASSWORD, PASSWORD)]).unwrap(), "id -un"), "bench");
}

#[test]
fn a_jump_host_is_never_sent_the_password_of_the_machine() {
    let Some(jump) = Server::with_account("PasswordAuthentication yes") else { return };
    jump.configure_client(&format!(
        "Host gate\nHostName 127.0.0.1\nPort {}\nProxyJump none\nHost *\nProxyJump bench@gate",
        jump.port
    ));
    let problem = refusal(connect(&as_bench(&jump), &[(SSH_PASSWORD, PASSWORD)]), "Jump host gate");
    assert_eq!(wanted_secret(problem).variable, "DBDYNO_SSH_PASSWORD_GATE");
    assert!(!jump.read("log").contains("password"));
    let both = [(SSH_PASSWORD, PASSWORD), ("DBDYNO_SSH_PASSWORD_GATE", PASSWORD)];
    assert_eq!(say(&connect(&as_bench(&jump), &both).unwrap(), "id -un"), "bench");
}
