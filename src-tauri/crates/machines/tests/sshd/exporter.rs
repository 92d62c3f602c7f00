//! Against the real node_exporter, started on loopback.

use std::collections::BTreeSet;
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use dbdyno_machines::{Link, Reading, Watchlist};
use dbdyno_model::ProblemCode::{InvalidInput, Tls, Unreachable, Unsupported};
use dbdyno_model::series::*;
use dbdyno_model::{Machine, Result};
use tempfile::TempDir;

use crate::sampling::{Feed, lacks, value};
use crate::server::*;

const PROGRAM: &str = "prometheus-node-exporter";

fn free_address() -> Option<String> {
    skip_unless(succeeds(&format!("command -v {PROGRAM}")), "node_exporter is not installed")?;
    Some(TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string())
}

fn start(address: &str, options: &[&str]) -> Process {
    let mut command = Command::new(PROGRAM);
    command.args(["--web.listen-address", address, "--no-collector.systemd"]).args(options);
    let process = Process(command.stderr(Stdio::null()).spawn().unwrap());
    eventually("the exporter listens", || TcpStream::connect(address).is_ok());
    process
}

fn link(url: &str) -> Result<Link> {
    connect(&Machine { node_exporter: Some(url.into()), ..Machine::default() }, &[])
}

#[test]
fn an_exporter_gives_the_series_and_the_facts_that_proc_gives() {
    let Some(address) = free_address() else { return };
    let _exporter = start(&address, &["--collector.cpu.info"]);
    let (afar, local) = (link(&format!("http://{address}")).unwrap(), Link::local());
    let [facts, expected] = [&afar, &local].map(|link| {
        let it = link.hardware().unwrap();
        let disks: Vec<_> = it.disks.into_iter().map(|disk| disk.name).collect();
        let root = it.volumes.into_iter().find(|volume| volume.mount_point == "/");
        let root = root.map(|volume| (volume.file_system, volume.size_bytes));
        (it.hostname, it.os, it.kernel, it.architecture, it.cores, it.memory_bytes, disks, root)
    });
    assert_eq!(facts, expected);
    assert!(!afar.has_shell() && afar.host() == Some("127.0.0.1"));
    fails(afar.run(":", &[], PATIENCE), Unsupported, "No command can run on db");

    let servers = vec![("db".into(), Default::default())];
    let list = Watchlist { servers, folders: vec!["/usr".into()] };
    let feeds = [&afar, &local].map(|link| Feed::watching(link, list.clone()));
    let [seen, expected] =
        feeds.map(|feed| feed.until(|it| value(it, FREE_BYTES).is_some()).pop().unwrap());
    let series = |reading: &Reading| {
        let all = reading.samples.iter().map(|it| it.series.clone());
        // Debian's exporter leaves out loopback.
        all.filter(|it| it.name != DISK_WAIT_MS && !it.name.starts_with("network"))
            .collect::<BTreeSet<_>>()
    };
    assert_eq!(series(&seen), series(&expected));
    assert_eq!(value(&seen, MEMORY_BYTES), value(&expected, MEMORY_BYTES));
    assert!(lacks(&seen, "process", "shows no processes"));
}

#[test]
fn a_collector_that_is_off_fails_alone_and_an_outage_is_a_gap() {
    let Some(address) = free_address() else { return };
    let options = ["--no-collector.vmstat"];
    let exporter = start(&address, &options);
    fails(link(&format!("http://{address}/?page")), Unsupported, "no node_cpu_seconds_total");
    let feed = Feed::of(&link(&format!("http://{address}/metrics")).unwrap());
    assert!(lacks(&feed.next_good(), "oom", "no count"));
    drop(exporter);
    feed.until(|it| lacks(it, "", "Could not read the node_exporter of db"));
    fails(link(&format!("http://{address}")), Unreachable, "that the exporter is running");
    let _exporter = start(&address, &options);
    feed.next_good();
}

#[test]
fn a_certificate_that_nobody_vouches_for_is_refused() {
    let Some(address) = free_address() else { return };
    let folder = TempDir::new().unwrap();
    let script = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=db -keyout key -out cert
                  echo 'tls_server_config: { cert_file: cert, key_file: key }' >web";
    output_of(Command::new("sh").args(["-ec", script]).current_dir(&folder));
    // Version 1.5 renamed the option.
    let is_newer = succeeds(&format!("{PROGRAM} --help 2>&1 | grep -q web.config.file"));
    let option = if is_newer { "--web.config.file" } else { "--web.config" };
    let _exporter = start(&address, &[option, &format!("{}/web", folder.path().display())]);
    fails(link(&format!("https://{address}")), Tls, "certificate");
}

#[test]
fn a_url_with_a_login_is_refused_and_a_machine_with_no_address_is_this_one() {
    fails(link("http://me:hush@127.0.0.1:1"), InvalidInput, "without a login");
    let local = connect(&Machine::default(), &[]).unwrap();
    assert!(local.has_shell() && local.host().is_none());
}
