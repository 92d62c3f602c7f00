//! Reads an inventory, and checks that its parts fit together.

use dbdyno_model::{
    Address, INVENTORY_VERSION, Inventory, LOCAL_MACHINE, Problem, Result, Target, pointer_step,
};

use crate::Document;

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
    Ok(())
}

fn validate_target(target: &Target, inventory: &Inventory) -> Result<()> {
    let url = target.client_url().ok_or_else(|| Problem::invalid("The key \"url\" is missing."))?;
    Address::parse(url).map_err(|problem| problem.at("/url"))?;
    let known = || inventory.machines.keys().map(String::as_str).chain([LOCAL_MACHINE]);
    match target.named_machines().iter().find(|name| known().all(|known| known != *name)) {
        Some(name) => Err(Problem::unknown("machine", name, known()).at("/machines")),
        None => Ok(()),
    }
}
