//! The SSH configuration and known_hosts, read from a temporary home folder.

use std::fs;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use dbdyno_model::{HostKey, Need, ProblemCode};
use proptest::prelude::*;
use tempfile::TempDir;

use super::known_hosts::KnownHosts;
use super::route::Account;
use super::*;

struct Home(TempDir);

impl Home {
    fn with(files: &[(&str, &str)]) -> Self {
        let home = Self(TempDir::with_prefix("家 [1] ").unwrap());
        fs::create_dir_all(home.0.path().join(".ssh/conf.d")).unwrap();
        for (name, text) in [("config", "GlobalKnownHostsFile none")].iter().chain(files) {
            fs::write(home.0.path().join(".ssh").join(name), text).unwrap();
        }
        home
    }

    fn account(&self) -> Account {
        Account { name: "me".into(), home: self.0.path().into() }
    }

    fn route(&self, ssh: &str) -> Result<Vec<Hop>> {
        let ssh_config = Some("~/.ssh/config".into());
        let machine = Machine { ssh: ssh.into(), ssh_config, ..Machine::default() };
        route::plan("db", &machine, &self.account())
    }

    fn way_to(&self, ssh: &str) -> String {
        let hops = self.route(ssh).unwrap();
        hops.iter().map(|hop| format!("{}@{hop}", hop.user)).collect::<Vec<_>>().join(" ")
    }

    fn known(&self, ssh: &str) -> KnownHosts {
        KnownHosts::of(&self.route(ssh).unwrap()[0]).unwrap()
    }

    fn unknown_key(&self, ssh: &str) -> HostKey {
        match *self.known(ssh).check(&key(1)).unwrap_err().need.unwrap() {
            Need::HostKey(key) => key,
            need => panic!("{need:?}"),
        }
    }
}

fn key(fill: u8) -> Vec<u8> {
    [&b"\0\0\0\x0bssh-ed25519\0\0\0\x20"[..], &[fill; 32]].concat()
}

fn line(hosts: &str, fill: u8) -> String {
    format!("{hosts} ssh-ed25519 {} comment\n", STANDARD.encode(key(fill)))
}

const CONFIG: &str = "\u{feff}# Saved on Windows\r\nInclude conf.d/*\r\n\
    Host db1 数据库\r\n\tHostName=DB1.example # the big one\r\n  port 2201\r\n\
    Host db* !db9\n  User bench\n  Port 2200\n  IdentityFile \"~/my keys/%r-%h\"\n\
    Host far\n  ProxyJump db1,admin@[2001:db8::1]:23\n\
    Host farther\n  HostName %h.lan\n  ProxyJump far\n\
    Match host *.lan !user root\n  Port 2300\n\
    Match final host db1.example\n  HostKeyAlias big\n\
    Host *\n  UseKeychain yes\n  IdentityFile ~/.ssh/spare\n";

#[test]
fn aliases_resolve_with_the_first_value_winning() {
    let included = ("conf.d/lab", "Host lab\nHostName 192.0.2.7\nHost other\nUser nobody\n");
    let home = Home::with(&[("config", CONFIG), included, ("conf.d/.swap", "Port 1")]);
    for (ssh, way) in [
        ("db1", "bench@db1.example:2201"),
        ("root@db1:22", "root@db1.example:22"),
        // "Match final" makes ssh read the file again, as db1.example.
        ("数据库", "bench@db1.example:2201"),
        ("db2", "bench@db2:2200"),
        ("db9", "me@db9:22"),
        ("lab", "me@192.0.2.7:22"),
        ("root@x.lan", "root@x.lan:22"),
        ("farther", "bench@db1.example:2201 admin@[2001:db8::1]:23 me@far:22 me@farther.lan:2300"),
    ] {
        assert_eq!(home.way_to(ssh), way);
    }
    let hop = home.route("db1").unwrap().remove(0);
    let keys = ["my keys/bench-db1.example", ".ssh/spare"].map(|it| home.0.path().join(it));
    assert_eq!((&hop.keys[..2], hop.host_key_alias.as_deref()), (&keys[..], Some("big")));

    let folder = home.0.path().join(".ssh");
    let file = config_file::read(&folder.join("config"), &folder, &home.account()).unwrap();
    assert_eq!(config_file::aliases(&file), ["lab", "other", "db1", "数据库", "far", "farther"]);
}

#[test]
fn what_cannot_be_followed_is_refused_with_its_line() {
    for (config, words) in [
        ("Host db1\nProxyCommand nc %h %p\nProxyJump x", "ProxyCommand"),
        ("\nMatch exec \"on-vpn\"\nHostName 192.0.2.1", "Match exec"),
        ("Host db1\nPort ssh", "not a port"),
        ("Host *\nProxyJump gate", "circle"),
        ("\nInclude config", "circle"),
        ("CanonicalDomains example\nCanonicalizeHostname yes", "CanonicalizeHostname"),
    ] {
        let message = Home::with(&[("config", config)]).route("db1").unwrap_err().message;
        assert!(message.contains(words) && message.contains("config, line 2"), "{message}");
    }
}

#[test]
fn what_cannot_be_followed_does_not_matter_to_other_hosts() {
    let config = "Host db1\nProxyCommand none\nHost old\nPort ssh\n\
                  Match host *.corp exec on-vpn\nHostName x\nMatch exec y\nForwardX11 yes\n\
                  Host *\nProxyCommand nc %h %p\n";
    assert_eq!(Home::with(&[("config", config)]).way_to("db1"), "me@db1:22");
}

#[test]
fn known_hosts_is_read_as_openssh_reads_it() {
    use ProblemCode::{ChangedHostKey, UnknownHostKey};
    let cut_short = format!("{}\n", &line("db1", 2)[..60]);
    for (text, ssh, verdict) in [
        (line("other,DB1", 1), "db1", None),
        (line("db?", 1), "db1", None),
        (line("db*,!db1", 1), "db1", Some(UnknownHostKey)),
        (line("[db1]:2222", 1), "db1:2222", None),
        (line("[db1]:2222", 2), "db1", Some(UnknownHostKey)),
        (line("db1", 1), "db1:2222", None),
        (line("db1", 2), "db1:2222", Some(UnknownHostKey)),
        (line("db1", 1) + &line("[db1]:2222", 2), "db1:2222", Some(ChangedHostKey)),
        (line("db1", 2) + &line("db1", 1), "db1", None),
        (line("db1", 1) + &line("@revoked *", 1), "db1", Some(ChangedHostKey)),
        (line("@revoked *", 2), "db1", Some(UnknownHostKey)),
        (line("@cert-authority *", 1) + &line("#db1", 1), "db1", Some(UnknownHostKey)),
        (cut_short, "db1", Some(UnknownHostKey)),
        (format!("\u{feff}{}", line("db1", 1).replace(" comment\n", "\r\n")), "db1", None),
    ] {
        let checked = Home::with(&[("known_hosts", &text)]).known(ssh).check(&key(1));
        assert_eq!(checked.err().map(|it| it.code), verdict, "{ssh} in {text}");
    }
}

#[test]
fn trusting_keeps_a_last_line_that_has_no_newline_and_adds_the_key_once() {
    let old = line("other", 2).replace(" comment\n", "");
    let home = Home::with(&[("known_hosts", &old)]);
    let approved = home.unknown_key("db1:2222");
    trust_host_key(&approved).unwrap();
    trust_host_key(&approved).unwrap();
    let added = line("[db1]:2222", 1).replace(" comment", "");
    assert_eq!(fs::read_to_string(&approved.known_hosts).unwrap(), format!("{old}\n{added}"));
}

#[test]
fn trusting_refuses_anything_but_one_host_and_the_key_that_was_shown() {
    let approved = Home::with(&[]).unknown_key("db1");
    for forged in [
        HostKey { host: "*".into(), ..approved.clone() },
        HostKey { host: "db1\nother".into(), ..approved.clone() },
        HostKey { key_base64: STANDARD.encode(key(2)), ..approved.clone() },
    ] {
        assert_eq!(trust_host_key(&forged).unwrap_err().code, ProblemCode::InvalidInput);
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn bad_lines_hide_neither_a_key_nor_its_line_number(
        junk in proptest::collection::vec(r"(db1 |\|1\||@revoked )?(ssh-ed25519 )?[^\n]{0,30}", 0..6),
    ) {
        let text = junk.iter().map(|it| format!("{it}\n")).collect::<String>() + &line("db1", 1);
        let known = Home::with(&[("known_hosts", &text)]).known("db1");
        prop_assert_eq!(known.check(&key(1)), Ok(()));
        let place = format!("known_hosts, line {}.", junk.len() + 1);
        prop_assert!(known.check(&key(2)).unwrap_err().message.ends_with(&place));
    }
}
