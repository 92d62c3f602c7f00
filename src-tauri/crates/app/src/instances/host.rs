//! The machines of an instance: the way to each, its address, and its free ports.

use std::{collections::HashMap, net::IpAddr};

use dbdyno_formats::{InstanceMember, instance_members};
use dbdyno_machines::Link;
use dbdyno_model::{Instance, Inventory, Problem, ProblemCode, Result};

use super::{QUESTION_TIMEOUT, folder, run, values};
use crate::{App, machines::find_machine};

const LOOPBACK: &str = "127.0.0.1";

/// State 0A is LISTEN. Without /proc, a taken port shows when the server starts.
const PORTS: &str = r#"cat /proc/net/tcp /proc/net/tcp6 2>/dev/null |
  awk '$4 == "0A" { sub(/.*:/, "", $2); print "port " $2 }'"#;

const ADDRESSES: &str = r#"PATH=$PATH:/usr/sbin:/sbin
for address in $(hostname -I 2>/dev/null); do echo "own $address"; done
{ ip -o addr || ifconfig; } 2>/dev/null | sed -n 's/.*inet6* \([0-9a-f.:]*\).*/own \1/p'
set -- $SSH_CONNECTION
echo "ssh $3""#;

/// Reaches each machine once.
pub(super) struct Hosts<'a> {
    app: &'a App,
    pub inventory: &'a Inventory,
    links: HashMap<String, Link>,
}

impl<'a> Hosts<'a> {
    pub fn new(app: &'a App, inventory: &'a Inventory) -> Self {
        Self { app, inventory, links: HashMap::new() }
    }

    pub async fn link(&mut self, name: &str) -> Result<Link> {
        if !self.links.contains_key(name) {
            let machine = find_machine(self.inventory, name)?;
            self.links.insert(name.into(), self.app.reach_machine(name, machine).await?.0);
        }
        Ok(self.links[name].clone())
    }
}

/// The address that clients connect to.
pub(super) fn of(member: &InstanceMember, inventory: &Inventory) -> Result<String> {
    Ok(match (&member.host, find_machine(inventory, &member.machine)?) {
        (Some(host), _) => host.clone(),
        (None, Some(machine)) if !machine.ssh.is_empty() => ssh_host(&machine.ssh).into(),
        (None, _) => LOOPBACK.into(),
    })
}

fn ssh_host(ssh: &str) -> &str {
    let ssh = ssh.trim().trim_start_matches("ssh://").trim_end_matches('/');
    let place = ssh.rsplit('@').next().unwrap_or_default();
    match place.strip_prefix('[') {
        Some(rest) => rest.split(']').next().unwrap_or_default(),
        None if place.parse::<IpAddr>().is_ok() => place,
        None => place.split(':').next().unwrap_or_default(),
    }
}

/// Writes into a new entry what would otherwise not work: the host behind an SSH alias, and a
/// free port where the default is taken.
pub(super) async fn settle(instance: &mut Instance, hosts: &mut Hosts<'_>) -> Result<()> {
    for index in 0..instance_members(instance).len() {
        let member = &instance_members(instance)[index];
        let (link, assumed) = (hosts.link(&member.machine).await?, of(member, hosts.inventory)?);
        let real = link.host().filter(|real| !real.eq_ignore_ascii_case(&assumed));
        if let (None, Some(real)) = (&member.host, real) {
            let standbys = instance.standbys.iter_mut().flatten().map(|standby| &mut standby.host);
            let host = [&mut instance.host].into_iter().chain(standbys).nth(index);
            host.into_iter().for_each(|host| *host = Some(real.into()));
        }
    }
    let members = instance_members(instance);
    let link = hosts.link(&members[0].machine).await?;
    if instance.port.is_some() || folder::password(&link, &members[0].folder).await?.is_some() {
        return Ok(());
    }
    // Other instances may be stopped just now.
    let others = hosts.inventory.targets.values().flat_map(|target| &target.instance);
    let mut taken: Vec<_> = (others.flat_map(instance_members))
        .filter(|other| members.iter().all(|member| member.folder != other.folder))
        .map(|other| other.port)
        .collect();
    for member in &members {
        taken.extend(taken_ports(&hosts.link(&member.machine).await?).await?);
    }
    let default = members[0].port;
    let is_free = |first: &u16| (*first..).take(members.len()).all(|port| !taken.contains(&port));
    instance.port = (default..default + 1000).find(is_free).filter(|port| *port != default);
    Ok(())
}

async fn taken_ports(link: &Link) -> Result<Vec<u16>> {
    let printed = run(link, &[], PORTS, QUESTION_TIMEOUT).await?.stdout;
    Ok(values(&printed, "port").filter_map(|port| u16::from_str_radix(port, 16).ok()).collect())
}

pub(super) async fn require_free_port(link: &Link, member: &InstanceMember) -> Result<()> {
    let InstanceMember { machine, port, pointer, .. } = member;
    if !taken_ports(link).await?.contains(port) {
        return Ok(());
    }
    Err(Problem::new(ProblemCode::Busy, format!("The port {port} is taken on {machine}."))
        .advise("End what listens there, or give the instance another port.")
        .at(format_args!("/instance{pointer}/port")))
}

/// The one address of its machine at which connections to `host` arrive.
pub(super) async fn listen_address(
    link: &Link,
    member: &InstanceMember,
    host: &str,
) -> Result<IpAddr> {
    let refuse = |message: String| {
        Problem::new(ProblemCode::Unreachable, message)
            .advise("Give the instance a \"host\": the address at which clients reach the machine.")
            .at(format_args!("/instance{}/host", member.pointer))
    };
    let found = tokio::net::lookup_host((host, member.port)).await;
    let mut meant: Vec<_> = found.into_iter().flatten().map(|socket| socket.ip()).collect();
    // IPv4 first.
    meant.sort();
    match meant.first() {
        None => return Err(refuse(format!("The host name {host} is not known."))),
        Some(address) if address.is_loopback() => return Ok(*address),
        Some(_) => {}
    }
    let printed = run(link, &[], ADDRESSES, QUESTION_TIMEOUT).await?.stdout;
    let addresses = |key| values(&printed, key).filter_map(|text| text.parse::<IpAddr>().ok());
    // A cloud machine's public address is on none of its interfaces, but SSH came the same way.
    let translated = addresses("ssh").find(|_| link.host() == Some(host));
    (meant.into_iter().find(|address| addresses("own").any(|own| own == *address)))
        .or(translated)
        .ok_or_else(|| refuse(format!("{host} is not an address of {}.", member.machine)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_is_taken_from_each_form_of_ssh_address() {
        for (ssh, host) in [
            ("db1", "db1"),
            ("a@b@db1.example:2222", "db1.example"),
            ("ssh://bench@[2001:db8::1]:22/", "2001:db8::1"),
            ("bench@2001:db8::1", "2001:db8::1"),
        ] {
            assert_eq!(ssh_host(ssh), host);
        }
    }
}
