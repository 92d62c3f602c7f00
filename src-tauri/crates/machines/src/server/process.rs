//! The main process of a server, from /proc.

use crate::parts::Parts;

/// Defines `processes`, which prints each living process as "pid parent name".
pub(crate) const PROCESSES: &str = r#"processes() {
  cat /proc/[0-9]*/stat 2>/dev/null | awk '{
    name = $0; sub(/^[^(]*\(/, "", name); sub(/\) [^)]*$/, "", name)
    pid = $1; sub(/.*\) /, "")
    if ($1 != "Z" && $1 != "X") print pid, $2, name
  }'
}"#;

/// Defines `describe PID`. Of the environment, which may hold secrets, it prints only what decides
/// how a server starts.
pub(super) const DESCRIBE: &str = r#"describe() {
  p=/proc/$1
  part pid; echo $1
  part stat; cat $p/stat
  part status; cat $p/status
  part command; cat $p/cmdline
  part cgroups; cat $p/cgroup
  part owner; id -un "$(awk '$1 == "Uid:" { print $3 }' $p/status)"
  part folder; readlink $p/cwd || { [ -d $p ] && denied; }
  part in_data_directory; [ -n "$data" ] && [ $p/cwd -ef "$p/root$data" ] && echo yes
  part program; program=$(readlink $p/exe) && printf %s "${program% (deleted)}"
  part program_owner; stat -L -c %u $p/exe
  part proc_owner; stat -c %u $p/environ
  part pg_ctl; [ -f $p/cwd/postmaster.pid ] && [ -x "${program%/*}/pg_ctl" ] && echo yes
  part log; [ -f $p/fd/2 ] && [ $p/fd/2 -ef "$(readlink $p/fd/2)" ] && readlink $p/fd/2
  part log_owner; stat -L -c %u $p/fd/2
  part sockets; ls -l $p/fd | sed -n 's/.*socket:\[\(.*\)\]$/\1/p'
  part listeners; cat $p/net/tcp $p/net/tcp6 | awk '$4 == "0A" { print $2, $8, $10 }'
  part environment; tr '\0\n' '\n ' <$p/environ | grep -E \
    '^(PWD|TZ|LD_(LIBRARY_PATH|PRELOAD)|PG(DATA|PORT)|(MYSQL|MARIADB)_(HOME|TCP_PORT|UNIX_PORT))='
  parent=/proc/$(awk '$1 == "PPid:" { print $2 }' $p/status)
  part parent_name; cat $parent/comm
  part wrapper; grep -q '[-_]safe$' $parent/comm && cat $parent/cmdline
  part wrapper_folder; readlink $parent/cwd
  part wrapper_owner; id -un "$(awk '$1 == "Uid:" { print $3 }' $parent/status)"
}"#;

/// USER_HZ, in which /proc counts on every architecture that Linux still supports but Alpha.
const TICKS_PER_SECOND: f64 = 100.0;

#[derive(Debug)]
pub(crate) struct Process {
    pub pid: u32,
    pub arguments: Vec<String>,
    pub age_seconds: f64,
    /// The id of its container, unless we are in that too.
    pub container: Option<String>,
    /// As `describe` printed them. What this account may not read is empty.
    pub facts: Parts,
}

impl Process {
    /// `machine` has the parts `uptime` and `own_cgroups`.
    pub(super) fn new(facts: Parts, machine: &Parts) -> Option<Self> {
        let arguments = words(facts.text("command"));
        // An empty command line is that of a process that is ending, and "postgres: checkpointer"
        // is a child that has outlived its server.
        arguments.first().filter(|first| !first.contains(": "))?;
        let started = facts.text("stat").rsplit_once(") ")?.1.split(' ').nth(19)?;
        let uptime: f64 = machine.text("uptime").split(' ').next()?.parse().ok()?;
        let mut words = facts.text("cgroups").rsplit(|c: char| !c.is_ascii_hexdigit());
        let container = words.find(|word| word.len() == 64);
        Some(Self {
            pid: facts.text("pid").parse().ok()?,
            arguments,
            age_seconds: uptime - started.parse::<f64>().ok()? / TICKS_PER_SECOND,
            container: container
                .filter(|id| !machine.text("own_cgroups").contains(id))
                .map(Into::into),
            facts,
        })
    }

    fn status(&self, key: &str) -> Vec<&str> {
        let line = self.facts.text("status").lines().find_map(|line| line.strip_prefix(key));
        line.unwrap_or_default().split_whitespace().collect()
    }

    pub fn parent(&self) -> Option<u32> {
        self.status("PPid:").first()?.parse().ok()
    }

    /// The effective one.
    pub fn user_id(&self) -> &str {
        self.status("Uid:").get(1).copied().unwrap_or_default()
    }

    pub fn is_contained(&self) -> bool {
        self.container.is_some() || self.status("NSpid:").len() > 1
    }

    pub fn environment(&self) -> impl Iterator<Item = (&str, &str)> {
        self.facts.text("environment").lines().filter_map(|line| line.split_once('='))
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.environment().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    /// The last value of an option such as `-D` or `--datadir`, however it is spelled.
    pub fn option(&self, name: &str) -> Option<&str> {
        self.arguments.iter().enumerate().skip(1).rev().find_map(|(index, argument)| match argument
            .strip_prefix(name)?
        {
            "" => self.arguments.get(index + 1).map(String::as_str),
            rest if name.starts_with("--") => rest.strip_prefix('='),
            rest => Some(rest),
        })
    }

    /// The TCP ports in its network namespace, each with its socket's user id and inode.
    pub fn listeners(&self) -> impl Iterator<Item = (u16, &str, &str)> {
        self.facts.text("listeners").lines().filter_map(|line| {
            let mut words = line.split(' ');
            let port = u16::from_str_radix(words.next()?.rsplit(':').next()?, 16).ok()?;
            Some((port, words.next()?, words.next()?))
        })
    }

    pub fn ports(&self) -> Vec<u16> {
        let holds = |inode: &str| self.facts.text("sockets").lines().any(|it| it == inode);
        self.listeners().filter(|(_, _, inode)| holds(inode)).map(|(port, ..)| port).collect()
    }

    /// Its cgroup in the v1 hierarchy of `controller`, or with "" in the v2 hierarchy.
    pub fn cgroup(&self, controller: &str) -> Option<&str> {
        self.facts.text("cgroups").lines().find_map(|line| {
            let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
            controllers.split(',').any(|it| it == controller).then_some(path)
        })
    }
}

/// The words of a /proc/PID/cmdline.
pub(super) fn words(command: &str) -> Vec<String> {
    command.split_terminator('\0').map(Into::into).collect()
}
