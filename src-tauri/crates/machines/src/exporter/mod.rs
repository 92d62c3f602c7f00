//! A machine without SSH, seen through the metrics of its Prometheus node_exporter.

mod facts;
mod metrics;
mod probe;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use dbdyno_model::{Hardware, Problem, ProblemCode, Result};
use ureq::http::Uri;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Error};

use self::metrics::Metrics;
pub(crate) use self::probe::ExporterProbe;

const PATIENCE: Duration = Duration::from_secs(8);
const LONGEST_ANSWER_BYTES: u64 = 16 << 20;

pub(crate) struct Exporter {
    name: String,
    url: Uri,
    agent: Agent,
    /// Those that it runs. Asking for any other is an error.
    collectors: BTreeSet<String>,
}

/// A URL without a path means the exporter's usual one.
pub(crate) fn address(url: &str) -> Result<Uri> {
    let parsed = url.parse::<Uri>().ok().filter(|it| {
        let has_host = it.host().is_some_and(|host| !host.is_empty());
        matches!(it.scheme_str(), Some("http" | "https")) && has_host && !url.contains('@')
    });
    let whole = parsed.and_then(|it| match (it.path(), it.query()) {
        ("/", None) => format!("{it}metrics").parse().ok(),
        _ => Some(it),
    });
    whole.ok_or_else(|| {
        Problem::invalid("\"node_exporter\" must be an http or https URL without a login.")
            .advise("Write it like http://db1:9100/metrics.")
            .at("/node_exporter")
    })
}

impl Exporter {
    pub fn connect(name: &str, url: &str) -> Result<Self> {
        let url = address(url)?;
        let agent = agent(url.scheme_str() == Some("https"));
        let mut exporter = Self { name: name.into(), url, agent, collectors: BTreeSet::new() };
        let text = exporter.fetch(&[])?;
        let metrics = Metrics::parse(&text);
        if metrics.all("node_cpu_seconds_total").is_empty() {
            let message = format!("{} gives no node_cpu_seconds_total.", exporter.url);
            return Err(Problem::new(ProblemCode::Unsupported, message)
                .advise("Give the metrics URL of a node_exporter, version 0.16 or later."));
        }
        let running = metrics.all("node_scrape_collector_success").iter();
        exporter.collectors = running.map(|it| it.label("collector").into()).collect();
        Ok(exporter)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn host(&self) -> Option<&str> {
        Some(self.url.host()?.trim_matches(['[', ']']))
    }

    pub fn hardware(&self) -> Result<Hardware> {
        Ok(facts::hardware(&Metrics::parse(&self.fetch(&[])?)))
    }

    /// Links and layers cannot be seen from here, so it can be told only where there is one disk.
    pub fn disks_of(&self, folder: &str) -> Result<Vec<String>> {
        let Hardware { disks, volumes, .. } = self.hardware()?;
        let is_local = facts::holding(&volumes, folder)?.device.starts_with("/dev/");
        Ok(if is_local && disks.len() == 1 { vec![disks[0].name.clone()] } else { Vec::new() })
    }

    pub fn has_no_shell(&self) -> Problem {
        let message = format!("No command can run on {}: it has only a node_exporter.", self.name);
        Problem::new(ProblemCode::Unsupported, message).advise("Give the machine \"ssh\" too.")
    }

    /// With no `collectors`, it runs them all, which costs its machine twice as much.
    fn fetch(&self, collectors: &[&str]) -> Result<String> {
        let may_choose = self.url.query().is_none();
        let chosen = collectors.iter().filter(|it| may_choose && self.collectors.contains(**it));
        let request = self.agent.get(&self.url).query_pairs(chosen.map(|it| ("collect[]", *it)));
        let mut response = request.call().map_err(|error| self.explain(error))?;
        if !response.status().is_success() {
            return Err(self.explain(Error::StatusCode(response.status().as_u16())));
        }
        let body = response.body_mut().with_config().limit(LONGEST_ANSWER_BYTES).read_to_vec();
        Ok(String::from_utf8_lossy(&body.map_err(|error| self.explain(error))?).into())
    }

    fn explain(&self, error: Error) -> Problem {
        use ProblemCode::*;
        const CHECK: &str = "Check the URL, and that the exporter is running.";
        const TRUST: &str = "Its certificate must be one that this computer trusts for that name.";
        let (code, cause, advice) = match error {
            Error::StatusCode(401 | 403) => {
                (Permission, "it wants a login".into(), "Use an exporter without one, or SSH.")
            }
            Error::StatusCode(300..=399) => {
                (Unsupported, "it redirects".into(), "Give the URL that it leads to.")
            }
            Error::StatusCode(status) => (Unreachable, format!("HTTP status {status}"), CHECK),
            Error::BodyExceedsLimit(_) => (Limit, "its answer is over 16 MiB".into(), CHECK),
            Error::Timeout(_) => (Unreachable, "it did not answer within 8 s".into(), CHECK),
            Error::Rustls(error) => (Tls, error.to_string(), TRUST),
            Error::Io(error) if error.get_ref().is_some_and(|it| it.is::<rustls::Error>()) => {
                (Tls, error.to_string(), TRUST)
            }
            Error::Io(error) => (Unreachable, error.to_string(), CHECK),
            error => (Unreachable, error.to_string(), CHECK),
        };
        let message =
            format!("Could not read the node_exporter of {} at {}: {cause}.", self.name, self.url);
        Problem::new(code, message).advise(advice)
    }
}

/// Goes straight to the machine, as the database's clients do: no proxy and no redirect.
fn agent(is_secure: bool) -> Agent {
    let trusted = is_secure.then(|| rustls_native_certs::load_native_certs().certs);
    let roots = trusted.iter().flatten().map(|it| Certificate::from_der(it).to_owned());
    #[expect(deprecated, reason = "sqlx uses ring, and a second provider would double the build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(provider)
        .root_certs(RootCerts::new_with_certs(&roots.collect::<Vec<_>>()));
    let config = Agent::config_builder().tls_config(tls.build()).timeout_global(Some(PATIENCE));
    config.proxy(None).max_redirects(0).build().into()
}
