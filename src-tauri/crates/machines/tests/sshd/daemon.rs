//! A real process that behaves as a server does towards its machine: it has a name, lives in its
//! data directory, and logs to its standard error.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};

use dbdyno_machines::server::ServerHint;
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::server::{Process, eventually};

/// Takes a moment over its end, and lasts no longer than its folder.
pub const IDLE: &str = "trap 'sleep 0.3; exit' TERM; while [ -e ready ]; do sleep 0.1; done";

pub struct Daemon {
    pub process: Process,
    pub data: String,
    name: String,
    _folder: TempDir,
}

impl Daemon {
    /// Tests that run side by side give their daemons different names.
    pub fn start(name: &str, script: &str, arguments: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let data = format!("{}/it's \"$data\"; 1", folder.path().display());
        fs::create_dir(&data).unwrap();
        let name = format!("{name}{}", std::process::id());
        symlink("/bin/sh", folder.path().join(&name)).unwrap();
        let script = format!("cd \"$0\"; : >ready; echo started >&2; {script}");
        let log = File::options().create(true).append(true).open(format!("{data}/log")).unwrap();
        let mut command = Command::new(folder.path().join(&name));
        command.args(["-c", &script, &data]).args(arguments).env("PWD", folder.path());
        let process = Process(
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).spawn().unwrap(),
        );
        let daemon = Self { process, data, name, _folder: folder };
        eventually("the daemon is up", || !daemon.log().is_empty());
        daemon
    }

    pub fn hint(&self) -> ServerHint {
        ServerHint {
            process_names: vec!["another".into(), self.name.clone()],
            data_directory: Some(format!("{}/", self.data)),
            ..ServerHint::default()
        }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(format!("{}/log", self.data)).unwrap()
    }

    pub fn proc(&self, file: &str) -> String {
        fs::read_to_string(format!("/proc/{}/{file}", self.process.0.id())).unwrap()
    }

    /// Leaves a zombie.
    pub fn kill(&self) {
        kill_process(Pid::from_child(&self.process.0), Signal::KILL).unwrap();
        eventually("it has died", || self.proc("stat").contains(") Z "));
    }
}
