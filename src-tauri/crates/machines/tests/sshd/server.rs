//! A private sshd, and a client configuration that keeps the user's own ~/.ssh out of the tests.

use std::fs;
use std::io::Write;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use dbdyno_machines::Link;
use dbdyno_model::{
    Machine, Need, Problem, ProblemCode, Result, Secret, SecretRequest, SecretSource,
};
use tempfile::TempDir;

/// Far more than anything needs, so that a loaded machine fails no test.
pub const PATIENCE: Duration = Duration::from_secs(60);
pub const PASSWORD: &str = "正确 horse$1";
const PASSWORD_HASH: &str = "$6$dbdyno$A0HG/90xYXxci1rL7IcCeqUAJCPbXAJ/9jbg2zrHNYeWE707Iz/ZSISFu19CIIXlqjAQRs/HJK4Vi9sJxqR6O.";

/// Ends its process when the test ends.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Server {
    process: Option<Process>,
    pub folder: TempDir,
    pub port: u16,
}

impl Server {
    /// Takes the key `key` for the current user. `settings` are lines of sshd_config.
    pub fn start(settings: &str) -> Self {
        let mut server = Self::prepare();
        server.launch(settings, || Command::new("/usr/sbin/sshd"));
        server
    }

    /// Has the account `bench`, with [`PASSWORD`], in a mount namespace of its own. Its login shell
    /// is tcsh where that is installed.
    pub fn with_account(settings: &str) -> Option<Self> {
        Self::with_mounts(settings, "")
    }

    /// The same, after `setup` has run in that namespace and in the server's folder.
    pub fn with_mounts(settings: &str, setup: &str) -> Option<Self> {
        skip_unless(succeeds("unshare -m true"), "a mount namespace needs root")?;
        let mut server = Self::prepare();
        let shell = if fs::exists("/bin/tcsh").unwrap() { "/bin/tcsh" } else { "/bin/sh" };
        let accounts = "root:x:0:0::/:/bin/sh\nsshd:x:54320:54320::/:/bin/false\n\
                        db:x:54322:54322::/:/bin/false\n";
        server.write("passwd", &format!("{accounts}bench:x:54321:54321::/:{shell}\n"));
        server.write("shadow", &format!("root:*:19000::::::\nbench:{PASSWORD_HASH}:19000::::::\n"));
        fs::create_dir(server.path("pam.d")).unwrap();
        let rules = "auth required pam_unix.so nodelay\naccount required pam_permit.so\n\
                     session required pam_permit.so\n";
        server.write("pam.d/other", rules);
        let folder = server.path("");
        server.launch(settings, || {
            let script = format!(
                "for name in passwd shadow pam.d; do mount --bind $name /etc/$name; done
                 mount -t tmpfs none /var/log\n{setup}\nexec /usr/sbin/sshd \"$@\""
            );
            let mut command = Command::new("unshare");
            command.args(["-m", "sh", "-ec", &script, "sh"]).current_dir(&folder);
            command
        });
        Some(server)
    }

    fn prepare() -> Self {
        // sshd insists on this empty folder when it runs as root.
        let _ = fs::create_dir_all("/run/sshd");
        let server = Self { process: None, folder: TempDir::new().unwrap(), port: 0 };
        fs::set_permissions(server.path(""), fs::Permissions::from_mode(0o755)).unwrap();
        server.make_key("host", &["-t", "ed25519", "-N", ""]);
        server.make_key("host-ecdsa", &["-t", "ecdsa", "-N", ""]);
        server.write("authorized_keys", &server.make_key("key", &["-t", "ed25519", "-N", ""]));
        server.configure_client("");
        server
    }

    fn launch(&mut self, settings: &str, sshd: impl Fn() -> Command) {
        let folder = self.folder.path().display().to_string();
        // Another process can take the port between our choice and sshd's bind.
        for _ in 0..5 {
            self.port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
            let config = format!(
                "{settings}\nListenAddress 127.0.0.1:{}\nPidFile none\nStrictModes no\n\
                 HostKey {folder}/host\nHostKey {folder}/host-ecdsa\nLogLevel VERBOSE\n\
                 AuthorizedKeysFile {folder}/authorized_keys\nPermitUserRC no\n\
                 PasswordAuthentication no\nKbdInteractiveAuthentication no\nUsePAM no\n\
                 SetEnv HOME={folder} PATH={folder}/bin:/usr/bin:/bin\n",
                self.port
            );
            self.write("sshd_config", &config);
            self.write("log", "");
            let arguments = ["-D", "-f", &self.path("sshd_config"), "-E", &self.path("log")];
            let mut process = Process(sshd().args(arguments).stdin(Stdio::null()).spawn().unwrap());
            let listens = || self.read("log").contains("Server listening");
            eventually("sshd starts", || listens() || process.0.try_wait().unwrap().is_some());
            if listens() {
                self.process = Some(process);
                // Without a port, so that it also holds through a cable.
                return self.write("known_hosts", &format!("127.0.0.1 {}", self.read("host.pub")));
            }
        }
        panic!("sshd did not start: {}", self.read("log"));
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.path().join(name).to_str().unwrap().into()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// Returns the public key's line.
    pub fn make_key(&self, name: &str, options: &[&str]) -> String {
        output_of(
            Command::new("ssh-keygen").args(["-q", "-a1", "-f", &self.path(name)]).args(options),
        );
        self.read(&format!("{name}.pub"))
    }

    pub fn configure_client(&self, settings: &str) {
        let private = "Host *\nIdentityAgent none\nIdentityFile none\nGlobalKnownHostsFile none\n";
        self.write("ssh_config", &format!("{settings}\n{private}"));
    }

    pub fn machine(&self) -> Machine {
        Machine {
            ssh: format!("127.0.0.1:{}", self.port),
            key: Some(self.path("key")),
            known_hosts: Some(self.path("known_hosts")),
            ssh_config: Some(self.path("ssh_config")),
            ..Machine::default()
        }
    }

    pub fn link(&self) -> Link {
        connect(&self.machine(), &[]).unwrap()
    }

    pub fn link_as(&self, user: &str) -> Link {
        let machine = self.machine();
        connect(&Machine { ssh: format!("{user}@{}", machine.ssh), ..machine }, &[]).unwrap()
    }

    /// How many processes that were started through this server are alive.
    pub fn processes(&self) -> usize {
        let home = format!("HOME={}", self.folder.path().display());
        let processes = fs::read_dir("/proc").unwrap().flatten();
        let environments = processes.filter_map(|it| fs::read(it.path().join("environ")).ok());
        environments.filter(|it| it.split(|b| *b == 0).any(|it| it == home.as_bytes())).count()
    }
}

struct Variables(Vec<(String, String)>);

impl SecretSource for Variables {
    fn find(&self, request: &SecretRequest) -> Option<Secret> {
        self.0.iter().find(|(name, _)| *name == request.variable).map(|(_, it)| Secret::new(it))
    }
}

/// As the machine `db`, with secrets by the name of their variable.
pub fn connect(machine: &Machine, secrets: &[(&str, &str)]) -> Result<Link> {
    let secrets = secrets.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    Link::connect("db", machine, Arc::new(Variables(secrets)))
}

pub fn say(link: &Link, script: &str) -> String {
    let output = link.run(script, &[], PATIENCE).unwrap();
    assert_eq!(output.status, 0, "{output:?}");
    output.stdout.trim().into()
}

#[track_caller]
pub fn refusal(outcome: Result<Link>, words: &str) -> Problem {
    let problem = outcome.unwrap_err();
    assert!(problem.message.contains(words) && problem.advice.is_some(), "{problem:?}");
    problem
}

#[track_caller]
pub fn wanted_secret(problem: Problem) -> SecretRequest {
    match problem.need.map(|need| *need) {
        Some(Need::Secret(request)) => request,
        need => panic!("{need:?}"),
    }
}

pub fn succeeds(script: &str) -> bool {
    Command::new("sh").args(["-c", script]).output().unwrap().status.success()
}

pub fn skip_unless(possible: bool, reason: &str) -> Option<()> {
    if !possible {
        // Past the harness, which hides what a passing test prints.
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        let _ = writeln!(std::io::stderr(), "SKIPPED {test}: {reason}");
    }
    possible.then_some(())
}

/// As it comes back from the journal.
pub fn journalled<T: serde::Serialize + serde::de::DeserializeOwned>(saved: Result<T>) -> T {
    serde_json::from_str(&serde_json::to_string(&saved.unwrap()).unwrap()).unwrap()
}

#[track_caller]
pub fn fails<T: std::fmt::Debug>(outcome: Result<T>, code: ProblemCode, words: &str) {
    let problem = outcome.unwrap_err();
    assert!(problem.code == code && problem.to_string().contains(words), "{problem:?}");
}

pub fn output_of(command: &mut Command) -> String {
    let output = command.stdin(Stdio::null()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "timed out waiting until {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}
