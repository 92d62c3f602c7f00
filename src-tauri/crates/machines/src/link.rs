//! The way to one machine.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use dbdyno_model::{Hardware, Machine, Problem, ProblemCode, Result, SecretSource, Volume};

use crate::sampling::{LocalProbe, Reading, RemoteProbe, Sampler};
use crate::script::{Job, Output};
use crate::ssh::Remote;
use crate::{hardware, local, portable, volumes};

/// For our own scripts, which are short but may run on a saturated machine.
const QUESTION_TIMEOUT: Duration = Duration::from_secs(15);

/// One machine, local or over SSH. Clones share its connections.
#[derive(Clone)]
pub struct Link {
    remote: Option<Arc<Remote>>,
}

impl Link {
    pub fn local() -> Link {
        Link { remote: None }
    }

    /// Logs in and makes sure that the machine runs Linux. `name` is its name in the inventory.
    pub fn connect(name: &str, machine: &Machine, secrets: Arc<dyn SecretSource>) -> Result<Link> {
        let link = Link { remote: Some(Arc::new(Remote::new(name, machine, secrets)?)) };
        let system = link.ask("uname -s")?.stdout;
        match system.trim() {
            "Linux" => Ok(link),
            system => {
                let system = if system.is_empty() { "an unknown system" } else { system };
                let message = format!("{name} runs {system}; only Linux is sampled over SSH.");
                Err(Problem::new(ProblemCode::Unsupported, message).advise(
                    "Leave this machine out of the target, or run DB Dyno on the machine itself.",
                ))
            }
        }
    }

    /// Its host name after the SSH configuration has been applied; `None` for this machine.
    pub fn host(&self) -> Option<&str> {
        self.remote.as_ref()?.host()
    }

    pub fn hardware(&self) -> Result<Hardware> {
        if !self.is_linux() {
            return Ok(portable::hardware());
        }
        Ok(hardware::parse(&self.ask(hardware::SCRIPT)?.stdout))
    }

    /// The file system that holds `path`, or would hold it once it is created.
    pub fn volume_of(&self, path: &str) -> Result<Volume> {
        if !self.is_linux() {
            return portable::volume_of(path);
        }
        volumes::holding(path, &self.ask(&volumes::script_for(path))?)
    }

    /// Runs a POSIX `sh` script. One that outlasts `timeout` or its link is ended, with its
    /// children. A dropped link is reopened first, which `timeout` does not count; a script is
    /// never sent twice.
    pub fn run(&self, script: &str, stdin: &[u8], timeout: Duration) -> Result<Output> {
        let job = Job::new(script, stdin, timeout)?;
        match &self.remote {
            Some(remote) => remote.run(&job),
            None => local::run(&job),
        }
    }

    /// Calls `sink` once a second, from a thread of its own, until the sampler is dropped.
    pub fn sample(&self, sink: impl FnMut(Reading) + Send + 'static) -> Sampler {
        match &self.remote {
            Some(remote) => Sampler::start(RemoteProbe::new(remote.clone()), sink),
            None if self.is_linux() => Sampler::start(LocalProbe::default(), sink),
            None => Sampler::start(portable::PortableProbe::default(), sink),
        }
    }

    /// `what` completes "… needs Linux".
    pub(crate) fn require_linux(&self, what: &str) -> Result<()> {
        if self.is_linux() {
            return Ok(());
        }
        let message = format!("{what} needs Linux, which this machine does not run.");
        Err(Problem::new(ProblemCode::Unsupported, message))
    }

    /// Differs after a reboot, which undoes all that was set in the kernel.
    pub(crate) fn boot_id(&self) -> Result<String> {
        let output = self.ask("cat /proc/sys/kernel/random/boot_id")?;
        Ok(output.or_explain("tell when the machine was started")?.trim().into())
    }

    fn is_linux(&self) -> bool {
        self.remote.is_some() || cfg!(target_os = "linux")
    }

    pub(crate) fn ask(&self, script: &str) -> Result<Output> {
        self.run(script, &[], QUESTION_TIMEOUT)
    }
}

impl fmt::Debug for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.remote.as_ref().map_or(dbdyno_model::LOCAL_MACHINE, |remote| remote.name());
        f.debug_tuple("Link").field(&name).finish()
    }
}
