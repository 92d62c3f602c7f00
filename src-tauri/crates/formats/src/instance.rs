//! An inventory's instance: what its defaults come to, and whether its parts fit together.

use std::ops::Range;

use dbdyno_model::{Instance, Inventory, LOCAL_MACHINE, PRIMARY, Problem, Result};

use crate::inventory::known_machine;

const ENGINES: [&str; 3] = ["postgres", "mysql", "mariadb"];
const ENGINE_WITH_STANDBYS: &str = "postgres";
const MOST_STANDBYS: usize = 16;
/// Below the ports that systems deal out to clients, so that none takes it during a restart.
const DEFAULT_PORTS: Range<u16> = 20_000..29_900;
/// MySQL's paths, with the names of its files, end at 512.
const MAX_PATH_BYTES: usize = 300;

/// One server of an instance, with its defaults filled in.
#[derive(Debug, Clone, PartialEq)]
pub struct InstanceMember {
    /// `primary`, `standby1` and so on.
    pub name: String,
    /// A JSON pointer from the instance to its description.
    pub pointer: String,
    pub synchronous: bool,
    pub machine: String,
    pub folder: String,
    pub port: u16,
    /// Absent means that of its machine.
    pub host: Option<String>,
    pub binaries: Option<String>,
    pub wal_folder: Option<String>,
}

impl InstanceMember {
    /// Each with its key.
    fn folders(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let wal = self.wal_folder.as_deref().map(|folder| ("wal_folder", folder));
        [("folder", self.folder.as_str())].into_iter().chain(wal)
    }
}

/// The primary, then the standbys.
pub fn instance_members(instance: &Instance) -> Vec<InstanceMember> {
    let folder = tidy(&instance.folder);
    let primary = InstanceMember {
        name: PRIMARY.into(),
        pointer: String::new(),
        synchronous: false,
        machine: instance.machine.clone().unwrap_or_else(|| LOCAL_MACHINE.into()),
        port: instance.port.unwrap_or_else(|| default_port(&folder)),
        folder,
        host: instance.host.clone(),
        binaries: instance.binaries.as_deref().map(tidy),
        wal_folder: instance.wal_folder.as_deref().map(tidy),
    };
    let mut members = vec![primary.clone()];
    for (standby, number) in instance.standbys.iter().flatten().zip(1..=u16::MAX) {
        let name = format!("standby{number}");
        let machine = standby.machine.clone().unwrap_or_else(|| primary.machine.clone());
        let within = |folder: &String| format!("{folder}/{name}");
        members.push(InstanceMember {
            pointer: format!("/standbys/{}", number - 1),
            synchronous: standby.synchronous == Some(true),
            folder: standby.folder.as_deref().map_or_else(|| within(&primary.folder), tidy),
            // Validation refuses port 0.
            port: standby.port.or(primary.port.checked_add(number)).unwrap_or(0),
            host: (standby.host.clone())
                .or_else(|| primary.host.clone().filter(|_| machine == primary.machine)),
            binaries: standby.binaries.as_deref().map(tidy).or_else(|| primary.binaries.clone()),
            wal_folder: (standby.wal_folder.as_deref().map(tidy))
                .or_else(|| primary.wal_folder.as_ref().map(within)),
            machine,
            name,
        });
    }
    members
}

/// FNV-1a. It must never change: instances that exist are found by it.
fn default_port(folder: &str) -> u16 {
    let hash = (folder.bytes())
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    DEFAULT_PORTS.start + (hash % DEFAULT_PORTS.len() as u32) as u16
}

/// Without doubled or final slashes, so that one folder has one spelling.
fn tidy(path: &str) -> String {
    let steps: Vec<_> = path.split('/').filter(|step| !step.is_empty()).collect();
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, steps.join("/"))
}

pub(crate) fn validate(instance: &Instance, inventory: &Inventory) -> Result<()> {
    if !ENGINES.contains(&instance.engine.as_str()) {
        return Err(Problem::unknown("engine", &instance.engine, ENGINES).at("/engine"));
    }
    let standbys = instance.standbys.as_ref().map_or(0, Vec::len);
    for (key, is_given) in
        [("standbys", standbys > 0), ("wal_folder", instance.wal_folder.is_some())]
    {
        if is_given && instance.engine != ENGINE_WITH_STANDBYS {
            let message = format!("Only a {ENGINE_WITH_STANDBYS} instance can have \"{key}\".");
            return Err(Problem::invalid(message)
                .advise("Leave it out.")
                .at(format_args!("/{key}")));
        }
    }
    if standbys > MOST_STANDBYS {
        let message = format!("An instance has at most {MOST_STANDBYS} standbys.");
        return Err(Problem::invalid(message).at("/standbys"));
    }
    let members = instance_members(instance);
    for (index, member) in members.iter().enumerate() {
        (validate_member(member, inventory))
            .and_then(|()| validate_distinct(member, &members[..index]))
            .map_err(|problem| problem.at(&member.pointer))?;
    }
    Ok(())
}

fn validate_member(member: &InstanceMember, inventory: &Inventory) -> Result<()> {
    known_machine(&member.machine, inventory).map_err(|problem| problem.at("/machine"))?;
    for (key, folder) in member.folders() {
        // MySQL reads a backslash as an escape, and a colon as the end of a folder's name.
        validate_path(key, folder, &['\\', ':'])?;
    }
    if let Some(binaries) = &member.binaries {
        // initdb hands its own path to a shell, between double quotes.
        validate_path("binaries", binaries, &['\\', '"', '$', '`'])?;
    }
    if member.port == 0 {
        return Err(Problem::invalid("The port must be from 1 to 65535.").at("/port"));
    }
    let is_host = |host: &str| {
        let is_name = host.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
        match host.parse::<std::net::IpAddr>() {
            Ok(address) => !address.is_unspecified(),
            Err(_) => is_name && host.starts_with(|c: char| c.is_ascii_alphanumeric()),
        }
    };
    if member.host.as_deref().is_some_and(|host| !is_host(host)) {
        return Err(Problem::invalid("The host must be a single name or IP address.")
            .advise("Give the address that clients connect to, without a port.")
            .at("/host"));
    }
    Ok(())
}

fn validate_path(key: &str, path: &str, forbidden: &[char]) -> Result<()> {
    let fault = if !path.starts_with('/') {
        "must be an absolute path, which starts with /".into()
    } else if path == "/" {
        "cannot be the root folder".into()
    } else if path.split('/').any(|step| step == "." || step == "..") {
        "cannot have . or .. as a step".into()
    } else if path.contains(char::is_control) {
        "cannot hold a line break or a tab".into()
    } else if let Some(character) = path.chars().find(|c| forbidden.contains(c)) {
        format!("cannot hold the character {character}")
    } else if path.len() > MAX_PATH_BYTES {
        format!("cannot be longer than {MAX_PATH_BYTES} bytes")
    } else {
        return Ok(());
    };
    Err(Problem::invalid(format!("\"{key}\" {fault}.")).at(format_args!("/{key}")))
}

fn validate_distinct(member: &InstanceMember, earlier: &[InstanceMember]) -> Result<()> {
    if member.wal_folder.as_ref() == Some(&member.folder) {
        let message = "The WAL folder is the server's own folder.";
        return Err(Problem::invalid(message).advise("Leave it out.").at("/wal_folder"));
    }
    for other in earlier.iter().filter(|other| other.machine == member.machine) {
        refuse_shared_folder(member, other, &other.name)?;
        if other.port == member.port {
            let message = format!("The port {} is that of {} too.", member.port, other.name);
            return Err(Problem::invalid(message).advise("Give each server its own.").at("/port"));
        }
    }
    Ok(())
}

/// Refuses a folder that another target's instance has: destroying one would destroy both.
pub fn validate_unshared(name: &str, instance: &Instance, inventory: &Inventory) -> Result<()> {
    let members = instance_members(instance);
    for (other_name, target) in inventory.targets.iter().filter(|(other, _)| *other != name) {
        for other in target.instance.iter().flat_map(instance_members) {
            for member in members.iter().filter(|member| member.machine == other.machine) {
                refuse_shared_folder(member, &other, &format!("the target \"{other_name}\""))
                    .map_err(|problem| problem.at(&member.pointer))?;
            }
        }
    }
    Ok(())
}

fn refuse_shared_folder(
    member: &InstanceMember,
    other: &InstanceMember,
    whose: &str,
) -> Result<()> {
    match member.folders().find(|(_, own)| other.folders().any(|(_, theirs)| theirs == *own)) {
        None => Ok(()),
        Some((key, folder)) => {
            Err(Problem::invalid(format!("The folder {folder} is that of {whose} too."))
                .advise("Give each server its own.")
                .at(format_args!("/{key}")))
        }
    }
}
