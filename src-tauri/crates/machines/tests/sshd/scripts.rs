use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::Duration;

use dbdyno_machines::{Link, Output, shell_quote};
use dbdyno_model::{Machine, ProblemCode};

use crate::cable::Cable;
use crate::server::*;

fn is_running(pid: &str) -> bool {
    fs::read_to_string(format!("/proc/{}/stat", pid.trim())).is_ok_and(|it| !it.contains(") Z "))
}

#[test]
fn scripts_and_sampling_work_in_any_shell_and_behind_login_noise() {
    let server =
        Server::start("ForceCommand echo noise; echo noise >&2; eval $SSH_ORIGINAL_COMMAND");
    fs::create_dir(server.path("bin")).unwrap();
    let check = |link: &Link| {
        let output = link.run("printf 你好; echo oops >&2; exit 7", &[], PATIENCE).unwrap();
        assert_eq!(output, Output { status: 7, stdout: "你好".into(), stderr: "oops\n".into() });
        let bytes: Vec<u8> = (0..=255).cycle().take(70_000).collect();
        let script = format!("cat > {}", server.path("copy"));
        assert_eq!(link.run(&script, &bytes, PATIENCE).unwrap().status, 0);
        assert!(fs::read(server.path("copy")).unwrap() == bytes);
        assert_eq!(link.run("true", &bytes, PATIENCE).unwrap().stderr, "");
        assert_ne!(link.run("if then '", &[], PATIENCE).unwrap().status, 0);
        assert_eq!(link.run("sh -c 'kill -KILL $$'", &[], PATIENCE).unwrap().status, 137);
    };
    check(&Link::local());
    for shell in ["/bin/dash", "/bin/bash", "/bin/busybox"] {
        if fs::exists(shell).unwrap() {
            std::os::unix::fs::symlink(shell, server.path("bin/sh")).unwrap();
            check(&server.link());
            let link = server.link();
            // The quickest scripts race with the start of their watchers.
            (0..20).for_each(|_| drop(say(&link, ":")));
            assert!(link.hardware().unwrap().cores.is_some());
            assert!(link.volume_of("~/not/yet").unwrap().size_bytes > 0);
            crate::sampling::Feed::of(&link).next_good();
            eventually("nothing is left", || server.processes() == 0);
            fs::remove_file(server.path("bin/sh")).unwrap();
        }
    }
}

#[test]
fn hostile_text_stays_text() {
    let server = Server::start("");
    let touch = format!("touch {}", server.path("harmed"));
    for link in [server.link(), Link::local()] {
        let expected = link.volume_of(&server.path("")).unwrap().mount_point;
        for text in [
            format!("'; {touch}; '"),
            format!("$({touch}) `{touch}` \"; {touch}; \""),
            format!("\n{touch}\n\\"),
            "-rf * %s ! 数据".into(),
        ] {
            let printed = link.run(&format!("printf %s {}", shell_quote(&text)), &[], PATIENCE);
            assert_eq!(printed.unwrap().stdout, text);
            assert_eq!(link.volume_of(&server.path(&text)).unwrap().mount_point, expected);
            assert!(link.volume_of(&text).unwrap().size_bytes > 0);
        }
        assert_eq!(link.volume_of("/a\0b").unwrap_err().code, ProblemCode::InvalidInput);
    }
    assert!(!fs::exists(server.path("harmed")).unwrap());
}

#[test]
fn an_overdue_script_is_ended_with_its_children_but_a_started_server_lives_on() {
    let server = Server::start("");
    let file = server.path("pid");
    for link in [server.link(), Link::local()] {
        let started = say(&link, "sleep 100 & echo $!");
        server.write("pid", "");
        let script = format!("trap '' TERM; sleep 100 & echo $! > {file}; wait");
        eventually("the script gets as far as its child", || {
            let problem = link.run(&script, &[], Duration::from_millis(500)).unwrap_err();
            assert!(problem.message.contains("did not finish within 0.5 s"), "{problem}");
            !server.read("pid").is_empty()
        });
        eventually("the child is gone", || !is_running(&server.read("pid")));
        assert!(is_running(&started));
        say(&link, &format!("kill {started}"));
    }
}

#[test]
fn a_dropped_link_ends_its_script_and_the_next_one_reconnects() {
    let server = Server::start("");
    let cable = Cable::to(&server);
    let link = connect(&cable.machine, &[]).unwrap();
    let script = format!("echo once >> {}; sleep 500", server.path("runs"));
    std::thread::scope(|scope| {
        let slow = scope.spawn(|| link.run(&script, &[], PATIENCE * 10));
        eventually("the script runs", || fs::exists(server.path("runs")).unwrap());
        assert_eq!(say(&link, "echo meanwhile"), "meanwhile");
        cable.cut();
        assert_eq!(slow.join().unwrap().unwrap_err().message, "The SSH connection to db was lost.");
    });
    eventually("nothing is left", || server.processes() == 0);
    cable.mend();
    assert_eq!(say(&link, "echo again"), "again");
    assert_eq!(server.read("runs"), "once\n");
}

#[test]
fn hardware_over_ssh_is_what_other_tools_say() {
    let server = Server::start("");
    let hardware = server.link().hardware().unwrap();
    let number = |name| output_of(Command::new("getconf").arg(name)).trim().parse::<u64>().unwrap();
    assert_eq!(hardware.cores.map(u64::from), Some(number("_NPROCESSORS_ONLN")));
    assert_eq!(hardware.memory_bytes, Some(number("_PHYS_PAGES") * number("PAGESIZE")));
    let kernel = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap();
    assert_eq!(hardware.kernel.as_deref(), Some(kernel.trim()));
    assert!(hardware.os.is_some() && hardware.cpu_model.is_some());
    let root = hardware.volumes.iter().find(|it| it.mount_point == "/").unwrap();
    let kind = output_of(Command::new("findmnt").args(["-no", "FSTYPE", "/"]));
    assert_eq!(Some(&*root.file_system), kind.lines().last());
}

#[test]
fn the_volume_of_a_folder_that_the_account_may_not_enter_is_found() {
    let Some(server) = Server::with_account("") else { return };
    fs::create_dir_all(server.path("data/base")).unwrap();
    fs::set_permissions(server.path("data"), fs::Permissions::from_mode(0o700)).unwrap();
    let machine = Machine { ssh: format!("bench@127.0.0.1:{}", server.port), ..server.machine() };
    let link = connect(&machine, &[]).unwrap();
    assert_ne!(link.run(&format!("cd {}", server.path("data")), &[], PATIENCE).unwrap().status, 0);
    let figures = output_of(Command::new("stat").args(["-fc", "%b %S", &server.path("data")]));
    let size: u64 = figures.split_whitespace().map(|it| it.parse::<u64>().unwrap()).product();
    for path in ["data", "data/base", "data/not/yet/"] {
        assert_eq!(link.volume_of(&server.path(path)).unwrap().size_bytes, size);
    }
}

#[test]
fn a_link_to_a_folder_that_is_not_there_yet_leads_to_the_volume_of_its_target() {
    let folder = tempfile::tempdir().unwrap();
    let volume = |path: &str| {
        Link::local().volume_of(folder.path().join(path).to_str().unwrap()).unwrap().mount_point
    };
    for (name, target) in [("data", "next"), ("next", "/dev/shm/not/yet"), ("circle", "circle")] {
        std::os::unix::fs::symlink(target, folder.path().join(name)).unwrap();
    }
    assert_eq!(volume("data/base"), "/dev/shm");
    assert_eq!(volume("circle"), volume(""));
}
