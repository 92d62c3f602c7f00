//! Empties a target's caches: its servers' own, and the page cache of its machines.

use dbdyno_machines::{Link, cache, files};
use dbdyno_model::{Problem, Result};

use super::{Deployment, Server};
use crate::blocking;

/// How far a cold start got.
pub(crate) enum Chill {
    Cold,
    /// The servers were restarted, but some cache outlived that.
    Restarted(String),
    Warm(String),
}

impl Deployment {
    /// Why it cannot even be restarted.
    pub fn obstacle_to_restart(&self) -> Option<String> {
        Some(format!("{} has no stop and start commands.", self.unstoppable()?.spec.name))
    }

    /// Why a restart would leave data in memory. `links` are those of its machines.
    pub async fn obstacle_to_cold(&self, links: &[(String, Link)]) -> Option<String> {
        let unplaced = self.controlled().find(|server| server.link.is_none());
        if let Some(name) = unplaced.map(|server| &server.spec.name) {
            return Some(format!("{name} has no machine whose page cache could be dropped."));
        }
        for server in self.servers.iter().filter(|server| server.endpoint.is_some()) {
            if let Some(reason) = server.obstacle_to_cold().await {
                return Some(reason);
            }
        }
        on_each(links, cache::check).await.err().map(|problem| problem.to_string())
    }

    /// Fails only if a server does not come back.
    pub async fn chill(&self, links: &[(String, Link)]) -> Result<Chill> {
        if let Some(reason) = self.obstacle_to_restart() {
            return Ok(Chill::Warm(reason));
        }
        let mut obstacle = self.obstacle_to_cold(links).await;
        let (mut logs, mut warming) = (Vec::new(), Vec::new());
        for server in self.controlled() {
            logs.push(server.mark_log().await);
            warming.extend(server.link.clone().zip(server.warming_file().await));
        }
        if let Err(problem) = self.stop().await {
            for server in self.controlled() {
                server.revive().await?;
            }
            return Ok(Chill::Warm(problem.to_string()));
        }
        if obstacle.is_none() {
            obstacle = empty_caches(warming, links).await.err().map(|problem| problem.to_string());
        }
        for (server, log) in self.controlled().zip(logs) {
            server.start(log.as_ref()).await?;
        }
        Ok(match obstacle {
            None => Chill::Cold,
            Some(reason) if self.primary().is_embedded() => Chill::Warm(reason),
            Some(reason) => Chill::Restarted(reason),
        })
    }
}

async fn empty_caches(warming: Vec<(Link, String)>, links: &[(String, Link)]) -> Result<()> {
    // Each is only a hint, which its server writes anew when it next stops.
    blocking(move || warming.iter().try_for_each(|(link, path)| files::remove(link, path))).await?;
    on_each(links, cache::drop_page_cache).await
}

impl Server {
    /// Asked each time, since a contender's knobs can turn it on.
    async fn warming_file(&self) -> Option<String> {
        let mut connection = self.connect().await.ok()?;
        let places = connection.engine().places(&mut connection).await;
        connection.close().await;
        Some(format!("{}/{}", self.spec.hint.data_directory.as_ref()?, places.ok()?.warming_file?))
    }

    async fn obstacle_to_cold(&self) -> Option<String> {
        let name = &self.spec.name;
        if let Err(problem) = self.save_file(self.warming_file().await.as_ref()).await {
            return Some(format!(
                "{name} reads its cache back in as it starts, and the list of pages cannot be removed: {}",
                problem.message
            ));
        }
        let (link, folder) = self.link.clone().zip(self.spec.hint.data_directory.clone())?;
        let system = blocking(move || link.volume_of(&folder)).await.ok()?.file_system;
        ["tmpfs", "ramfs", "zfs"].contains(&system.as_str()).then(|| {
            format!(
                "The data of {name} is on {system}, which dropping the page cache does not empty."
            )
        })
    }
}

async fn on_each(links: &[(String, Link)], action: fn(&Link) -> Result<()>) -> Result<()> {
    let links = links.to_vec();
    let on =
        move |(name, link): &(String, Link)| action(link).map_err(|it: Problem| it.about(name));
    blocking(move || links.iter().try_for_each(on)).await
}
