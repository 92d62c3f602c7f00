//! The folders of an instance, and the marker that shows one to be ours.
//!
//! The marker is the folder `.dbdyno-instance`. Its file `claim` says whose the folder is, and
//! `ready`, written last, that its server is complete. Both hold lines of a key and a value.

use dbdyno_formats::InstanceMember;
use dbdyno_machines::Link;
use dbdyno_model::{Problem, ProblemCode, Result, Secret};

use super::{QUESTION_TIMEOUT, run, succeeded, values};

/// Starts every script that works on `$folder`.
pub(super) const MARKER: &str = "marker=$folder/.dbdyno-instance\n";

/// A marker that is not the login's own is not believed: its folder holds a script that we run.
const LOOK: &str = r#"
if [ -d "$marker" ] && [ -O "$marker" ]; then
  echo 'state marked'
  cat "$marker/claim" "$marker/ready" 2>/dev/null
elif [ -e "$marker" ]; then
  echo 'state foreign'
elif [ -d "$folder" ]; then
  names=$(ls -A "$folder") || exit
  case $names in '' | lost+found) ;; *) echo 'state occupied' ;; esac
elif [ -e "$folder" ] || [ -L "$folder" ]; then
  echo 'state occupied'
fi
true"#;

/// Notes which folders it makes. Root takes over one that exists, and notes how it was.
const CLAIM: &str = r#"set -e
umask 022
if [ ! -d "$marker" ]; then
  made= before= parent=$folder
  while [ ! -e "${parent:-/}" ]; do made=$parent parent=${parent%/*}; done
  if [ -z "$made" ] && [ "$(id -u)" = 0 ]; then
    before=$(stat -L -c '%u:%g %a' "$folder" 2>/dev/null) || before=
  fi
  mkdir -p "$marker"
  printf '%s\n' "$made" >"$marker/made"
  echo "$before" >"$marker/before"
  if [ -n "$before" ]; then chown 0 "$folder" && chmod 755 "$folder"; fi
fi
printf %s "$claim" >"$marker/claim.new"
mv "$marker/claim.new" "$marker/claim""#;

#[derive(Clone, PartialEq)]
pub(super) struct Folder {
    pub machine: String,
    pub path: String,
    /// Which part of which instance it is for: "standby1 of /srv/lab".
    pub owner: String,
}

impl Folder {
    /// The server's own, then that of its WAL.
    pub fn all_of(member: &InstanceMember, primary: &InstanceMember) -> Vec<Self> {
        let folder = |path: &String, part: &str| Self {
            machine: member.machine.clone(),
            path: path.clone(),
            owner: format!("{part}{} of {}", member.name, primary.folder),
        };
        let wal = member.wal_folder.iter().map(|path| folder(path, "WAL of "));
        [folder(&member.folder, "")].into_iter().chain(wal).collect()
    }

    pub async fn look(&self, link: &Link) -> Result<Marker> {
        let script = [MARKER, LOOK].concat();
        let output = run(link, &[("folder", &self.path)], &script, QUESTION_TIMEOUT).await?;
        succeeded(output, format_args!("look into {self}")).map(Marker)
    }

    /// Like `look`, but a folder that is neither free nor ours is refused.
    pub async fn require_usable(&self, link: &Link) -> Result<Marker> {
        let marker = self.look(link).await?;
        let fault = match (marker.value("state"), marker.value("owner")) {
            (Some("occupied"), _) => "is not an empty folder".into(),
            (Some("foreign"), _) => "holds an instance that another account made".into(),
            (_, Some(owner)) if owner != self.owner => format!("already holds the {owner}"),
            _ => return Ok(marker),
        };
        Err(Problem::new(ProblemCode::InvalidInput, format!("{self} {fault}."))
            .advise("Choose a folder that is empty or does not exist yet."))
    }

    /// `notes` are further lines for the marker.
    pub async fn claim(&self, link: &Link, notes: &str) -> Result<()> {
        let variables =
            [("folder", &*self.path), ("claim", &format!("owner {}\n{notes}", self.owner))];
        let output = run(link, &variables, &[MARKER, CLAIM].concat(), QUESTION_TIMEOUT).await?;
        succeeded(output, format_args!("make the folder {self}")).map(drop)
    }
}

impl std::fmt::Display for Folder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} on {}", self.path, self.machine)
    }
}

/// What was found in a folder.
#[derive(Clone)]
pub(super) struct Marker(pub String);

impl Marker {
    pub fn value<'a>(&'a self, key: &'a str) -> Option<&'a str> {
        values(&self.0, key).next()
    }

    /// One without an owner is from a claim that was cut short.
    pub fn belongs_to(&self, folder: &Folder) -> bool {
        self.value("state") == Some("marked")
            && self.value("owner").is_none_or(|owner| owner == folder.owner)
    }
}

/// `None` until the server in `folder` is complete.
pub(super) async fn password(link: &Link, folder: &str) -> Result<Option<Secret>> {
    let script = [MARKER, r#"[ ! -s "$marker/ready" ] || cat "$folder/password""#].concat();
    let output = run(link, &[("folder", folder)], &script, QUESTION_TIMEOUT).await?;
    let password = succeeded(output, format_args!("read the password in {folder}"))?;
    Ok(Some(password.trim()).filter(|text| !text.is_empty()).map(Secret::new))
}
