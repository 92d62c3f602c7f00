use std::fs;
use std::io::Write;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;

use dbdyno_model::{Machine, ProblemCode};
use rustix::net::{self, AddressFamily, SocketFlags, SocketType};

use crate::server::*;

/// Ours while the socket lives, but nothing listens on it.
pub fn closed_port() -> (OwnedFd, u16) {
    let flags = SocketFlags::CLOEXEC;
    let socket = net::socket_with(AddressFamily::INET, SocketType::STREAM, flags, None).unwrap();
    net::bind(&socket, &SocketAddr::from(([127, 0, 0, 1], 0))).unwrap();
    let port = SocketAddr::try_from(net::getsockname(&socket).unwrap()).unwrap().port();
    (socket, port)
}

#[test]
fn each_way_of_not_reaching_a_server_has_its_own_words() {
    let server = Server::start("");
    server.configure_client("ConnectTimeout 1");
    let fails = |ssh: String, words| {
        let problem = refusal(connect(&Machine { ssh, ..server.machine() }, &[]), words);
        assert_eq!(problem.code, ProblemCode::Unreachable);
    };
    let (socket, port) = closed_port();
    fails(format!("127.0.0.1:{port}"), "refused the connection");

    // A listener whose queue is full drops packets, as a dead host does.
    net::listen(&socket, 0).unwrap();
    let _queued = TcpStream::connect(("127.0.0.1", port)).unwrap();
    fails(format!("127.0.0.1:{port}"), "did not answer within 1 s");

    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    fails(silent.local_addr().unwrap().to_string(), "did not answer as an SSH server");

    let web = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = web.local_addr().unwrap().to_string();
    std::thread::spawn(move || web.accept().unwrap().0.write_all(b"HTTP/1.1 400 Bad\r\n\r\n"));
    fails(address, "did not answer as an SSH server");

    // The resolver refuses an empty label without asking any server.
    fails("no..such..host".into(), "the name no..such..host");
}

#[test]
fn a_machine_that_is_not_linux_is_refused() {
    let server = Server::start("");
    fs::create_dir(server.path("bin")).unwrap();
    server.write("bin/uname", "#!/bin/sh\necho FreeBSD\n");
    fs::set_permissions(server.path("bin/uname"), fs::Permissions::from_mode(0o755)).unwrap();
    let problem = refusal(connect(&server.machine(), &[]), "db runs FreeBSD");
    assert_eq!(problem.code, ProblemCode::Unsupported);
}

#[test]
fn an_account_without_a_shell_is_refused_in_the_words_of_the_machine() {
    let server = Server::start("ForceCommand echo Please log in as ubuntu.");
    refusal(connect(&server.machine(), &[]), "POSIX shell. It said: Please log in as ubuntu.");
    let server = Server::start("MaxSessions 0");
    refusal(connect(&server.machine(), &[]), "does not let this account run commands");
}
