//! Finds secrets in memory, the environment and the OS keyring, in that order.

use std::{collections::HashMap, sync::Mutex};

use dbdyno_model::{Secret, SecretHome, SecretRequest, SecretSource};
use keyring::Entry;

use crate::locked;

const SERVICE: &str = "dbdyno";

#[derive(Default)]
pub(crate) struct Secrets {
    memory: Mutex<HashMap<String, Secret>>,
}

impl Secrets {
    /// Blocks.
    pub fn home(&self) -> SecretHome {
        // Having a keyring service does not mean that it has a collection to keep things in.
        match entry("probe").map(|entry| entry.get_password()) {
            Some(Ok(_) | Err(keyring::Error::NoEntry)) => SecretHome::Keyring,
            _ => SecretHome::Memory,
        }
    }

    pub fn remember(&self, id: &str, secret: Secret) {
        locked(&self.memory).insert(id.into(), secret);
    }

    /// Blocks.
    pub fn keep(&self, id: &str, secret: Secret) -> SecretHome {
        let stored = entry(id).is_some_and(|entry| entry.set_password(secret.expose()).is_ok());
        self.remember(id, secret);
        if stored { SecretHome::Keyring } else { SecretHome::Memory }
    }

    /// Blocks.
    pub fn forget(&self, id: &str) {
        locked(&self.memory).remove(id);
        // Most often there was none.
        let _ = entry(id).map(|entry| entry.delete_credential());
    }
}

impl SecretSource for Secrets {
    fn find(&self, request: &SecretRequest) -> Option<Secret> {
        let remembered = locked(&self.memory).get(&request.id).cloned();
        (remembered.or_else(|| from_environment(&request.variable)))
            .or_else(|| entry(&request.id)?.get_password().ok().map(Secret::new))
    }
}

pub(crate) fn from_environment(variable: &str) -> Option<Secret> {
    std::env::var(variable).ok().filter(|text| !text.is_empty()).map(Secret::new)
}

fn entry(id: &str) -> Option<Entry> {
    let off = std::env::var("DBDYNO_KEYRING").is_ok_and(|value| value == "off");
    if off { None } else { Entry::new(SERVICE, id).ok() }
}
