//! Finding a server's process, its log and its option files, and restarting it.

use std::fs;
use std::net::TcpListener;

use dbdyno_machines::Link;
use dbdyno_machines::server::{self, ServerHint};
use dbdyno_model::ProblemCode::{NotFound, Unsupported};

use crate::daemon::{Daemon, IDLE};
use crate::server::{PATIENCE, Server, eventually, fails, journalled, say};

#[test]
fn a_server_is_never_taken_for_its_neighbour() {
    let link = Link::local();
    let (primary, standby) = (Daemon::start("twin", IDLE, &[]), Daemon::start("twin", IDLE, &[]));
    let running = |hint: &ServerHint| server::is_running(&link, hint).unwrap();
    assert_eq!([running(&primary.hint()), running(&standby.hint())], [Some(true); 2]);
    standby.kill();
    assert_ne!(running(&standby.hint()), Some(true));
    assert_eq!(running(&primary.hint()), Some(true));
    assert_eq!(running(&ServerHint { data_directory: None, ..primary.hint() }), None);
    primary.kill();
    assert_eq!(running(&primary.hint()), Some(false));
    fails(server::propose(&link, &primary.hint()), NotFound, "is running on this machine");
}

#[test]
fn without_its_folder_a_server_is_known_by_its_port() {
    let name = fs::read_to_string("/proc/self/comm").unwrap().trim().to_owned();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let on = |port| {
        let hint = ServerHint { process_names: vec![name.clone()], port, ..Default::default() };
        server::is_running(&Link::local(), &hint).unwrap()
    };
    assert_eq!(on(Some(listener.local_addr().unwrap().port())), Some(true));
    assert_ne!(on(Some(0)), Some(true));
}

#[test]
fn the_proposed_commands_restart_a_bare_process_and_no_other() {
    let sshd = Server::start("");
    let link = sshd.link();
    let script = format!("printf '<%s>' \"$@\" >&2; {IDLE}");
    let daemon = Daemon::start("bare", &script, &["a b", "", "'$c';\n"]);
    let neighbour = Daemon::start("bare", IDLE, &[]);
    let proposal = server::propose(&link, &daemon.hint()).unwrap();
    for starts in 2..4 {
        say(&link, &proposal.stop);
        assert_ne!(server::is_running(&link, &daemon.hint()).unwrap(), Some(true));
        // Its shell's whole process group is ended, as it is when we vanish.
        let started = link.run(&format!("{}; kill -TERM 0", proposal.start), &[], PATIENCE);
        assert!(started.is_err_and(|it| it.message.contains("in the middle")));
        eventually("it is back", || daemon.log() == "started\n<a b><><'$c';\n>".repeat(starts));
        assert_eq!(server::is_running(&link, &daemon.hint()).unwrap(), Some(true));
    }
    say(&link, &proposal.stop);
    assert_eq!(server::is_running(&link, &neighbour.hint()).unwrap(), Some(true));

    let secretive = Daemon::start("bare", IDLE, &["--report-password=hush"]);
    fails(server::propose(&link, &secretive.hint()), Unsupported, "holds a password");
}

#[test]
fn what_a_dead_server_logged_since_the_mark_is_told() {
    let link = Link::local();
    let daemon = Daemon::start("logs", &format!("echo 'FATAL: long ago' >&2; {IDLE}"), &[]);
    eventually("it has logged", || daemon.log().contains("long ago"));
    let path = |name: &str| format!("{}/{name}", daemon.data);
    fs::create_dir(path("logs")).unwrap();
    fs::write(path("logs/monday"), "FATAL: on Monday\n").unwrap();
    let hint = ServerHint { log_files: vec!["logs".into(), "/no/such".into()], ..daemon.hint() };
    let mark = journalled(Ok(server::mark_log(&link, &hint)));
    daemon.kill();
    assert_eq!(server::log_since(&link, &mark), [""; 0]);

    fs::write(path("log"), daemon.log() + "LOG: last words\n").unwrap();
    assert_eq!(server::log_since(&link, &mark), ["LOG: last words"]);

    fs::rename(path("logs/monday"), path("logs/monday.1")).unwrap();
    fs::write(path("logs/tuesday"), "FATAL: no memory\nHINT: ask for less\nLOG: down\n").unwrap();
    assert_eq!(server::log_since(&link, &mark), ["FATAL: no memory", "HINT: ask for less"]);
}

#[test]
fn the_option_folder_is_the_last_that_the_server_includes() {
    let sshd = Server::start("");
    let folder_with = |arguments: &[&str]| {
        server::option_folder(&Link::local(), &Daemon::start("options", IDLE, arguments).hint())
            .unwrap()
    };
    let [first, second, inner] = ["first", "it's second", "inner.cnf"].map(|name| sshd.path(name));
    fs::create_dir(&first).and_then(|()| fs::create_dir(&second)).unwrap();
    let text = format!("!includedir {first}\n[mysqld]\n  !include {inner}\r\n#!includedir /\n");
    sshd.write("my.cnf", &text);
    let only = format!("--defaults-file={}", sshd.path("my.cnf"));
    assert_eq!(folder_with(&[&only]), Some(first));
    sshd.write(
        "inner.cnf",
        &format!("!includedir {second}/ \n!includedir /no/such\n!include {inner}"),
    );
    assert_eq!(folder_with(&[&only]).as_ref(), Some(&second));
    assert_eq!(folder_with(&[&only.replace("-file", "-extra-file")]), Some(second));
    assert_eq!(folder_with(&["--no-defaults"]), None);
}
