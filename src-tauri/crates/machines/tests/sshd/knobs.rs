//! Real sysctls in a network namespace, and the rest over stand-in files in a mount namespace, so
//! that this machine is never changed.

use std::fs;
use std::process::Command;

use dbdyno_machines::{cache, knobs};
use dbdyno_model::KnobDomain;
use dbdyno_model::ProblemCode::{InvalidInput, Limit, Permission, Unsupported};

use crate::server::{Process, Server, eventually, fails, journalled, say, skip_unless, succeeds};

const STAND_INS: &str = "mkdir -p vm huge cpu/cpu0/cpufreq cpu/cpu1/cpufreq
    echo 0 >vm/drop_caches; echo 60 >vm/swappiness; echo 8388608 >vm/dirty_bytes
    echo 'always [madvise] never' >huge/enabled; echo 1024 >vm/min_free_kbytes
    for cpu in cpu/*/cpufreq; do echo 'performance powersave ' >$cpu/scaling_available_governors; done
    echo powersave >cpu/cpu0/cpufreq/scaling_governor; echo schedutil >cpu/cpu1/cpufreq/scaling_governor
    mount --bind vm /proc/sys/vm; mount --bind cpu /sys/devices/system/cpu
    mount -t tmpfs none /sys/kernel/mm; mkdir /sys/kernel/mm/transparent_hugepage
    mount --bind huge /sys/kernel/mm/transparent_hugepage";

#[test]
fn a_sysctl_is_set_read_back_and_restored() {
    let Some(()) = skip_unless(succeeds("unshare -n true"), "a network namespace needs root")
    else {
        return;
    };
    let holder = Process(Command::new("unshare").args(["-n", "sleep", "600"]).spawn().unwrap());
    let network = format!("/proc/{}/ns/net", holder.0.id());
    let ours = fs::read_link("/proc/self/ns/net").unwrap();
    eventually("it has a network of its own", || fs::read_link(&network).unwrap() != ours);
    let server = Server::start(&format!("ForceCommand exec nsenter --net={network} sh"));
    let link = server.link();
    assert_ne!(say(&link, "readlink /proc/self/ns/net"), ours.to_str().unwrap());

    for (name, asked, actual) in [
        ("net.core.somaxconn", "777", "777"),
        ("net.ipv4.tcp_rmem", "8kB 64kB 1MB", "8192 65536 1048576"),
        ("net.ipv4.tcp_keepalive_time", "300", "5min"),
    ] {
        let read = || say(&link, &format!("cat /proc/sys/{}", name.replace('.', "/")));
        let (before, saved) = (read(), journalled(knobs::save(&link, name)));
        assert_eq!(knobs::check(&link, name, asked).unwrap(), saved.value());
        knobs::restore(&link, &saved).unwrap();
        assert_eq!(read(), before);
        assert_eq!(knobs::set(&link, name, asked).unwrap(), actual);
        assert_ne!(read(), before);
        for _ in 0..2 {
            knobs::restore(&link, &saved).unwrap();
            assert_eq!(read(), before);
        }
    }
    let backwards = knobs::set(&link, "net.ipv4.ip_local_port_range", "60000 50000");
    fails(backwards, InvalidInput, "the kernel answered: Invalid argument");

    let saved = serde_json::to_string(&knobs::save(&link, "net.core.somaxconn").unwrap()).unwrap();
    let boot = say(&link, "cat /proc/sys/kernel/random/boot_id");
    knobs::set(&link, "net.core.somaxconn", "778").unwrap();
    knobs::restore(&link, &serde_json::from_str(&saved.replace(&boot, "earlier")).unwrap())
        .unwrap();
    assert_eq!(say(&link, "cat /proc/sys/net/core/somaxconn"), "778", "as set after a reboot");
}

#[test]
fn each_cpu_gets_its_own_governor_back() {
    let Some(server) = Server::with_mounts("", STAND_INS) else { return };
    let link = server.link();
    let governors = || say(&link, "cd; cat cpu/*/cpufreq/scaling_governor");
    let saved = journalled(knobs::save(&link, "cpu_governor"));
    assert_eq!(saved.value(), "powersave, schedutil");
    fails(knobs::check(&link, "cpu_governor", "fast"), InvalidInput, "performance, powersave");
    assert_eq!(knobs::set(&link, "cpu_governor", "performance").unwrap(), "performance");
    assert_eq!(governors(), "performance\nperformance");
    knobs::restore(&link, &saved).unwrap();
    assert_eq!(governors(), "powersave\nschedutil");

    say(&link, "cd; rm -r cpu/cpu0/cpufreq cpu/cpu1/cpufreq");
    fails(knobs::check(&link, "cpu_governor", "performance"), Unsupported, "no CPU governor");
}

#[test]
fn huge_pages_go_back_with_the_reserve_that_they_raised() {
    let Some(server) = Server::with_mounts("", STAND_INS) else { return };
    let link = server.link();
    let saved = journalled(knobs::save(&link, "transparent_hugepage"));
    assert_eq!(knobs::set(&link, "transparent_hugepage", "always").unwrap(), "always");
    server.write("vm/min_free_kbytes", "67584\n");
    knobs::restore(&link, &saved).unwrap();
    assert_eq!(say(&link, "cd; cat huge/enabled vm/min_free_kbytes"), "madvise\n1024");
}

#[test]
fn the_catalogue_has_live_values_and_nothing_that_is_refused() {
    let Some(server) = Server::with_mounts("", STAND_INS) else { return };
    let link = server.link();
    let catalogue = knobs::catalogue(&link).unwrap();
    let find = |name: &str| catalogue.iter().find(|knob| knob.name == name);
    assert!(catalogue.is_sorted_by_key(|knob| knob.description.is_none()));
    assert_eq!(find("vm.dirty_bytes").unwrap().value, "8MB");
    assert_eq!(find("memory_limit").unwrap().value, "none");
    let choices = ["always", "madvise", "never"].map(Into::into).into();
    assert_eq!(find("transparent_hugepage").unwrap().domain, KnobDomain::Choice { choices });

    for name in ["vm.drop_caches", "kernel.core_pattern", "net.ipv4.tcp_fastopen_key"] {
        assert_eq!(find(name), None);
        fails(knobs::check(&link, name, "1"), InvalidInput, &format!("does not set {name}"));
    }
    fails(knobs::set(&link, "vm.drop_caches", "1"), InvalidInput, "does not set");
    for name in ["vm.dirty/../drop_caches", "vm.swappiness; '$(id)'", "vm.*", ""] {
        fails(knobs::set(&link, name, "1"), InvalidInput, "Unknown machine knob");
    }
    fails(knobs::check(&link, "vm.swapiness", "1"), InvalidInput, "mean \"vm.swappiness\"?");
    fails(knobs::check(&link, "memory_limit", "8"), InvalidInput, "such as 8GB");
    fails(knobs::check(&link, "cpu_limit", "2GB"), InvalidInput, "number of cores");
    assert_eq!(server.read("vm/drop_caches"), "0\n");
}

#[test]
fn a_value_that_does_not_take_is_a_failure() {
    let Some(server) = Server::with_mounts("", STAND_INS) else { return };
    // A kernel that finds only some of the pages.
    fs::create_dir(server.path("bin")).unwrap();
    server.write("bin/printf", "#!/bin/sh\necho 12\n");
    server.write("vm/nr_hugepages", "0\n");
    let link = server.link();
    say(&link, "cd; chmod +x bin/printf");
    fails(knobs::set(&link, "vm.nr_hugepages", "100"), Limit, "set to 100, but reads 12");
    fails(knobs::check(&link, "vm.nr_hugepages", "1000000000"), Limit, "no memory");
}

#[test]
fn a_read_only_kernel_is_found_before_the_run() {
    let Some(server) = Server::with_mounts("", STAND_INS) else { return };
    cache::drop_page_cache(&server.link()).unwrap();
    assert_eq!(server.read("vm/drop_caches"), "3\n");

    let setup = format!("{STAND_INS}\nmount -o remount,bind,ro /proc/sys/vm");
    let server = Server::with_mounts("", &setup).unwrap();
    fails(cache::check(&server.link()), Permission, "read-only");
    fails(knobs::check(&server.link(), "vm.swappiness", "1"), Permission, "read-only");
}
