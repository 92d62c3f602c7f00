//! Adding, removing, testing and cleaning targets, and their passwords.

use std::sync::Arc;

use dbdyno_engines::{Endpoint, Inspection};
use dbdyno_model::{
    Address, Need, Problem, ProblemCode, Result, Secret, SecretHome, SecretSource, Target,
    TargetFacts, TargetForm, Wire,
};
use dbdyno_store::Lock;
use dbdyno_workloads::{dataset, digest};

use crate::{
    App, blocking,
    inventory::{ResolvedTarget, anchor, vacate},
    machines::find_machine,
    secrets,
};

impl App {
    pub async fn save_target(
        &self,
        name: &str,
        replaces: Option<&str>,
        form: TargetForm,
    ) -> Result<Option<SecretHome>> {
        let mut target = self.resolve_form(name, form)?;
        let saving = self.edit_inventory(|inventory| {
            target
                .machines
                .iter()
                .try_for_each(|machine| find_machine(inventory, machine).map(drop))?;
            let old = vacate(&mut inventory.targets, name, replaces)?.unwrap_or_default();
            // The new URL has no password, so one that the old URL held moves to the keyring.
            if let Some((address, Some(password))) =
                old.client_url().and_then(|url| Address::parse(url).ok())
                && address.password_request(name).id == target.address.password_request(name).id
            {
                target.password.get_or_insert(password);
            }
            let on_a_node = |machine: &String| {
                old.nodes.iter().any(|node| node.machine.as_ref() == Some(machine))
            };
            let machines =
                target.machines.iter().filter(|machine| !on_a_node(machine)).cloned().collect();
            inventory.targets.insert(
                name.into(),
                Target { url: Some(target.address.to_string()), machines, nodes: old.nodes },
            );
            Ok(())
        });
        saving.await?;
        match target.password {
            Some(password) => {
                Ok(Some(self.keep_secret(target.address.password_request(name).id, password).await))
            }
            None => Ok(None),
        }
    }

    /// Its datasets stay. Its password is forgotten unless another target uses it.
    pub async fn remove_target(&self, name: &str) -> Result<()> {
        let secret_of = |target: &ResolvedTarget| target.address.password_request(name).id;
        let secret = secret_of(&self.target(name)?);
        let remaining = self.edit_inventory(|inventory| {
            let built_in = || {
                Problem::invalid(format!(
                    "The target \"{name}\" is not in the inventory, so it cannot be removed."
                ))
            };
            inventory.targets.remove(name).ok_or_else(built_in)?;
            self.0.inventory.targets(inventory)
        });
        if remaining.await?.values().all(|other| secret_of(other) != secret) {
            let secrets = Arc::clone(&self.0.secrets);
            blocking(move || secrets.forget(&secret)).await;
        }
        Ok(())
    }

    /// Tests `draft` if given, else the inventory's entry.
    pub async fn test_target(&self, name: &str, draft: Option<TargetForm>) -> Result<TargetFacts> {
        let target = match draft {
            Some(form) => self.resolve_form(name, form)?,
            None => self.target(name)?,
        };
        let (inspection, _) = self.inspect(&target).await?;
        inspection.connection.close().await;
        Ok(inspection.facts)
    }

    /// Returns the tables that were dropped.
    pub async fn clean_target(&self, name: &str) -> Result<Vec<String>> {
        let target = self.target(name)?;
        let (Inspection { mut connection, identity, .. }, _) = self.inspect(&target).await?;
        let _in_use = self.lock_target(name, &identity)?;
        let dropped = dataset::clean(&mut connection).await;
        connection.close().await;
        dropped
    }

    /// Into the keyring if there is one.
    pub async fn keep_secret(&self, id: String, secret: Secret) -> SecretHome {
        let secrets = Arc::clone(&self.0.secrets);
        blocking(move || secrets.keep(&id, secret)).await
    }

    /// For this process only.
    pub fn remember_secret(&self, id: &str, secret: Secret) {
        self.0.secrets.remember(id, secret);
    }

    pub async fn secret_home(&self) -> SecretHome {
        let secrets = Arc::clone(&self.0.secrets);
        blocking(move || secrets.home()).await
    }

    /// Connects, and also returns the password that worked.
    pub(crate) async fn inspect(
        &self,
        target: &ResolvedTarget,
    ) -> Result<(Inspection, Option<Secret>)> {
        let request = target.address.password_request(&target.name);
        let password = match (&target.password, target.address.wire) {
            (Some(password), _) => Some(password.clone()),
            (None, Wire::Sqlite) => None,
            (None, wire) => {
                let (secrets, request) = (Arc::clone(&self.0.secrets), request.clone());
                let customary = if wire == Wire::Postgres { "PGPASSWORD" } else { "MYSQL_PWD" };
                blocking(move || secrets.find(&request))
                    .await
                    .or_else(|| secrets::from_environment(customary))
            }
        };
        match Endpoint::inspect(&target.address, password.as_ref()).await {
            Ok(inspection) => Ok((inspection, password)),
            // Asking would not help where the URL's own password takes precedence.
            Err(mut problem)
                if problem.code == ProblemCode::Authentication && target.password.is_none() =>
            {
                if password.is_none() {
                    problem.message = format!(
                        "{} needs a password for {}.",
                        target.address.server(),
                        target.address.user
                    );
                    problem.advice = None;
                }
                Err(problem.needing(Need::Secret(request)))
            }
            Err(problem) => Err(problem),
        }
    }

    /// Keeps other sessions, in any process with this data folder, off the same database.
    pub(crate) fn lock_target(&self, name: &str, identity: &str) -> Result<Lock> {
        self.store().try_lock(&format!("target-{:016x}", digest(identity)))?.ok_or_else(|| {
            Problem::new(
                ProblemCode::Busy,
                format!("Another session is using the target \"{name}\"."),
            )
            .advise("Wait for it to end, or stop it.")
        })
    }

    fn resolve_form(
        &self,
        name: &str,
        TargetForm { address, machines, password }: TargetForm,
    ) -> Result<ResolvedTarget> {
        address.validate()?;
        Ok(ResolvedTarget {
            name: name.into(),
            address: anchor(address, self.0.inventory.folder()),
            password: password.filter(|password| !password.expose().is_empty()),
            machines,
            built_in: false,
        })
    }
}
