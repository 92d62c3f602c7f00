//! Becoming root or another account, with the real sudo and runuser.

use std::time::Duration;

use dbdyno_machines::{cache, files, root};
use dbdyno_model::ProblemCode::Permission;

use crate::server::{PATIENCE, Server, eventually, fails, journalled, say, skip_unless, succeeds};

const ANYTHING: &str = "bench ALL=(ALL) NOPASSWD: ALL";

/// The rule and sudo's own state exist only in the server's mount namespace.
fn with_sudo(rule: &str) -> Option<Server> {
    skip_unless(succeeds("test -u /usr/bin/sudo"), "sudo is not installed")?;
    let setup = format!(
        "printf '%s\\n' 'Defaults !fqdn, !syslog, !mail_no_user' '{rule}' >sudoers; chmod 440 sudoers
         mount --bind sudoers /etc/sudoers; mount -t tmpfs none /run; mkdir -m 755 /run/sshd"
    );
    Server::with_mounts("", &setup)
}

#[test]
fn a_script_runs_as_any_account_and_is_on_no_command_line() {
    let Some(server) = with_sudo(ANYTHING) else { return };
    let script =
        "id -un; cat; cat /proc/[0-9]*/cmdline 2>/dev/null | grep -ac 'hush[-]hush' # hush-hush
                  echo oh >&2; exit 3";
    for login in ["root", "bench"] {
        let link = server.link_as(login);
        assert_eq!(root::login(&link).unwrap().is_root, login == "root");
        for account in ["root", "bench", "db"] {
            let input = b"hush-hush '$x';\n";
            let output = root::run_as(&link, account, "This", script, input, PATIENCE).unwrap();
            assert_eq!(output.stdout, format!("{account}\nhush-hush '$x';\n0\n"));
            assert_eq!((output.status, output.stderr.as_str()), (3, "oh\n"));
        }
        let outcome = root::run_as(&link, "no one", "This", ":", &[], PATIENCE);
        fails(outcome, Permission, "This needs the account no one, which does not exist.");
    }
}

#[test]
fn a_script_that_runs_as_root_ends_with_its_caller() {
    let Some(server) = with_sudo(ANYTHING) else { return };
    let link = server.link_as("bench");
    // It ends by itself, well after the test's patience.
    let script = format!("sleep 90 & echo $! >{}; wait", server.path("pid"));
    let mut timeout = Duration::from_millis(500);
    server.write("pid", "");
    while server.read("pid").is_empty() {
        root::run(&link, "This", &script, &[], timeout).unwrap_err();
        timeout *= 2;
    }
    let alive = format!("grep -q '^State:.[^Z]' /proc/{}/status", server.read("pid").trim());
    eventually("root's script has ended", || !succeeds(&alive));
}

#[test]
fn what_keeps_an_account_from_root_is_named() {
    let asks = "Dropping the page cache needs root, but user bench is not root and sudo asks for a";
    let Some(server) = with_sudo("bench ALL=(ALL) ALL") else { return };
    fails(cache::check(&server.link_as("bench")), Permission, asks);

    let server = with_sudo("bench ALL=(ALL) NOPASSWD: !ALL").unwrap();
    fails(root::require(&server.link_as("bench"), "This"), Permission, "not allowed to use sudo");

    let bare = "mkdir bin; ln -s /bin/sh /usr/bin/id /bin/sleep /bin/uname bin";
    let server = Server::with_mounts("ForceCommand exec env PATH=$HOME/bin sh", bare).unwrap();
    fails(root::require(&server.link_as("bench"), "This"), Permission, "sudo is not installed");
}

#[test]
fn another_account_s_file_is_changed_through_sudo_and_stays_its_own() {
    let Some(server) = with_sudo(ANYTHING) else { return };
    let (link, admin, path) = (server.link_as("bench"), server.link(), server.path("data/conf"));
    say(
        &admin,
        "cd; mkdir -m 700 data; echo old >data/conf; chmod 640 data/conf; chown -R db:7 data",
    );
    let state = || say(&admin, "cd; cd data; stat -c '%n %U %g %a' *; cat conf");
    let saved = journalled(files::save(&link, &path));
    files::back_up(&link, &saved).unwrap();
    files::write(&link, &path, b"new").unwrap();
    assert_eq!(state(), "conf db 7 640\nconf.dbdyno db 7 640\nnew");
    files::restore(&link, &saved).unwrap();
    assert_eq!(state(), "conf db 7 640\nold");

    server.write("sudoers", "Defaults !fqdn, !syslog, !mail_no_user\n");
    fails(files::save(&link, &path), Permission, "data/conf needs root");
}
