use dbdyno_machines::trust_host_key;
use dbdyno_model::{Machine, Need, ProblemCode};

use crate::server::*;

fn behind(server: &Server, jumps: &[&Server]) -> Machine {
    let mut config = String::new();
    for (index, jump) in jumps.iter().enumerate() {
        let (port, key) = (jump.port, jump.path("key"));
        config +=
            &format!("Host gate{index}\nHostName 127.0.0.1\nPort {port}\nIdentityFile {key}\n");
    }
    let names: Vec<_> = (0..jumps.len()).map(|index| format!("gate{index}")).collect();
    config += &format!("Host inner\nHostName 127.0.0.1\nProxyJump {}", names.join(","));
    server.configure_client(&config);
    Machine { ssh: format!("inner:{}", server.port), ..server.machine() }
}

#[test]
fn two_jumps_are_each_checked_and_carry_megabytes_both_ways() {
    let [first, second, server] = ["", "", ""].map(Server::start);
    let machine = behind(&server, &[&first, &second]);
    for (name, jump) in [("Jump host gate0", &first), ("Jump host gate1", &second)] {
        let need = refusal(connect(&machine, &[]), name).need.unwrap();
        let Need::HostKey(key) = *need else { panic!("no key to approve") };
        assert!(jump.read("host.pub").contains(&key.key_base64));
        trust_host_key(&key).unwrap();
    }
    let link = connect(&machine, &[]).unwrap();
    assert_eq!(say(&link, "echo $HOME"), server.folder.path().to_str().unwrap());
    let text = "0123456789 abcdef\n".repeat(200_000);
    assert!(link.run("cat", text.as_bytes(), PATIENCE).unwrap().stdout == text);

    drop(link);
    eventually("every connection to the first jump host is closed", || {
        let log = first.read("log");
        log.matches("Accepted publickey").count() == log.matches("Disconnected from user").count()
    });
}

#[test]
fn a_jump_that_cannot_forward_says_so() {
    for (settings, words, code) in [
        ("AllowTcpForwarding no", "does not allow forwarding", ProblemCode::Permission),
        ("", "could not reach", ProblemCode::Unreachable),
    ] {
        let (jump, (_socket, closed)) = (Server::start(settings), crate::failures::closed_port());
        let machine = Machine { ssh: format!("inner:{closed}"), ..behind(&jump, &[&jump]) };
        assert_eq!(refusal(connect(&machine, &[]), words).code, code);
    }
}
