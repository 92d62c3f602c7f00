//! Reads an inventory, and checks that its parts fit together.

use dbdyno_model::{
    Address, INVENTORY_VERSION, Inventory, LOCAL_MACHINE, Node, PRIMARY, Problem, Result, Target,
    pointer_step,
};

use crate::{Document, instance};

const MAX_NAME_CHARACTERS: usize = 100;

pub fn parse_inventory(document: &Document) -> Result<Inventory> {
    let inventory: Inventory = document.read(INVENTORY_VERSION)?;
    validate(&inventory).map_err(|problem| document.locate(problem))?;
    Ok(inventory)
}

/// For the name of a machine or a target.
pub fn validate_name(name: &str) -> Result<()> {
    let fault = if name.trim().is_empty() {
        "The name is missing.".to_owned()
    } else if name.chars().count() > MAX_NAME_CHARACTERS {
        format!("A name has at most {MAX_NAME_CHARACTERS} characters.")
    } else if name.contains(|c: char| c.is_control() || c == '=') {
        "A name cannot hold \"=\" or a line break.".to_owned()
    } else {
        return Ok(());
    };
    Err(Problem::invalid(fault))
}

fn validate(inventory: &Inventory) -> Result<()> {
    for name in inventory.machines.keys() {
        let reserved = Problem::invalid("The name \"local\" is taken: it is this machine.");
        let checked = if name == LOCAL_MACHINE { Err(reserved) } else { validate_name(name) };
        checked.map_err(|problem| problem.at(pointer_step(name)).at("/machines"))?;
    }
    for (name, target) in &inventory.targets {
        let checked = validate_name(name).and_then(|()| validate_target(target, inventory));
        checked.map_err(|problem| problem.at(pointer_step(name)).at("/targets"))?;
    }
    for (name, target) in &inventory.targets {
        let Some(instance) = &target.instance else { continue };
        instance::validate_unshared(name, instance, inventory)
            .map_err(|problem| problem.at("/instance").at(pointer_step(name)).at("/targets"))?;
    }
    Ok(())
}

/// The problem's field starts at the target. The target need not be in the inventory yet.
pub fn validate_target(target: &Target, inventory: &Inventory) -> Result<()> {
    if let Some(instance) = &target.instance {
        let given = [
            ("url", target.url.is_some()),
            ("machines", !target.machines.is_empty()),
            ("nodes", !target.nodes.is_empty()),
        ];
        if let Some((key, _)) = given.iter().find(|(_, is_given)| *is_given) {
            return Err(Problem::invalid(format!(
                "A target with \"instance\" takes no \"{key}\"."
            ))
            .advise("Its address, machines and nodes follow from the instance.")
            .at(pointer_step(key)));
        }
        return instance::validate(instance, inventory).map_err(|problem| problem.at("/instance"));
    }
    if let Some(url) = &target.url {
        Address::parse(url).map_err(|problem| problem.at("/url"))?;
    }
    for (index, name) in target.machines.iter().enumerate() {
        known_machine(name, inventory)
            .map_err(|problem| problem.at(format_args!("/machines/{index}")))?;
    }
    for (index, node) in target.nodes.iter().enumerate() {
        validate_node(node, &target.nodes[..index], inventory)
            .map_err(|problem| problem.at(format_args!("/nodes/{index}")))?;
    }
    match target.client_url() {
        Some(_) => Ok(()),
        None => Err(Problem::invalid("The key \"url\" is missing.")),
    }
}

fn validate_node(node: &Node, earlier: &[Node], inventory: &Inventory) -> Result<()> {
    if let Some(name) = &node.machine {
        known_machine(name, inventory).map_err(|problem| problem.at("/machine"))?;
    }
    if let Some(url) = &node.url {
        Address::parse(url).map_err(|problem| problem.at("/url"))?;
    }
    if let Some(role) = &node.role {
        if role.trim().is_empty() || role.contains(|c: char| c == ':' || c.is_control()) {
            return Err(Problem::invalid("A role is a word without \":\".")
                .advise("A knob names its role before a colon, as in standby:max_wal_size.")
                .at("/role"));
        }
        if role == PRIMARY && earlier.iter().any(|other| other.role == node.role) {
            return Err(Problem::invalid("Only one node can be the primary.")
                .advise("Give the others another role, such as standby.")
                .at("/role"));
        }
    }
    for (key, command, other_key, other) in
        [("stop", &node.stop, "start", &node.start), ("start", &node.start, "stop", &node.stop)]
    {
        let fault = match command {
            Some(command) if command.trim().is_empty() => format!("\"{key}\" is empty."),
            Some(_) if other.is_none() => {
                format!("A node with \"{key}\" needs \"{other_key}\" too.")
            }
            _ => continue,
        };
        let problem = Problem::invalid(fault).advise("Give both commands, or neither.");
        return Err(problem.at(pointer_step(key)));
    }
    Ok(())
}

pub(crate) fn known_machine(name: &str, inventory: &Inventory) -> Result<()> {
    if name == LOCAL_MACHINE || inventory.machines.contains_key(name) {
        return Ok(());
    }
    let known = inventory.machines.keys().map(String::as_str).chain([LOCAL_MACHINE]);
    Err(Problem::unknown("machine", name, known))
}
