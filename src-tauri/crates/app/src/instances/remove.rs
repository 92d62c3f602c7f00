//! Ends servers and deletes what we put in their folders. Anything else there is left alone.

use dbdyno_engines::instance::RECIPES;
use dbdyno_formats::InstanceMember;
use dbdyno_machines::Link;
use dbdyno_model::Result;

use super::{
    WORK_TIMEOUT,
    folder::{Folder, MARKER},
    host::Hosts,
    run, succeeded, values,
};

/// The script of a creation that was killed takes a moment to end, and writes on until then.
const END: &str = r#"
if [ -s "$marker/maker" ] && read -r maker <"$marker/maker"; then
  for moment in $(seq 60); do
    kill -0 "-$maker" 2>/dev/null || break
    sleep 0.05
  done
fi
[ ! -s "$marker/ready" ] || [ ! -f "$folder/control" ] || sh "$folder/control" kill"#;

const EMPTY: &str = r#"set -e
cd "$folder"
rm -f "$marker/ready" "$marker/maker"
rm -rf $entries"#;

const RELEASE: &str = r#"
cd /
made=$(cat "$marker/made" 2>/dev/null) || made=
set -- $(cat "$marker/before" 2>/dev/null)
rm -rf "$marker"
if [ $# = 2 ]; then chown "$1" "$folder" && chmod "$2" "$folder"; fi
while [ -n "$made" ] && rmdir "$folder" 2>/dev/null && [ "$folder" != "$made" ]; do
  folder=${folder%/*}
done"#;

/// Lines for the primary's marker, by which all is found even after the entry was edited.
pub(super) fn notes(members: &[InstanceMember]) -> String {
    let line = |Folder { machine, path, owner }| {
        // Left out where it can be, since a machine may be renamed.
        let machine = if machine == members[0].machine { "" } else { &machine };
        format!("folder {machine}\t{path}\t{owner}\n")
    };
    members.iter().flat_map(|member| Folder::all_of(member, &members[0])).map(line).collect()
}

/// Those of the entry, and those that the instance was made with. The primary's comes first.
pub(super) async fn all_folders(
    members: &[InstanceMember],
    hosts: &mut Hosts<'_>,
) -> Result<Vec<Folder>> {
    let primary = &members[0];
    let mut folders: Vec<_> =
        members.iter().flat_map(|member| Folder::all_of(member, primary)).collect();
    let marker = folders[0].look(&hosts.link(&primary.machine).await?).await?;
    if !marker.belongs_to(&folders[0]) {
        return Ok(folders);
    }
    for line in values(&marker.0, "folder") {
        let [machine, path, owner] = line.split('\t').collect::<Vec<_>>()[..] else { continue };
        let machine = if machine.is_empty() { &primary.machine } else { machine };
        let noted = Folder { machine: machine.into(), path: path.into(), owner: owner.into() };
        let was_renamed = crate::machines::find_machine(hosts.inventory, machine).is_err()
            && folders.iter().any(|folder| folder.path == path && folder.owner == owner);
        if !was_renamed && !folders.contains(&noted) {
            folders.push(noted);
        }
    }
    Ok(folders)
}

/// Takes them last to first, so that the primary's notes outlast a failure.
pub(super) async fn remove(folders: &[Folder], hosts: &mut Hosts<'_>) -> Result<()> {
    let mut ours = Vec::new();
    for folder in folders.iter().rev() {
        let link = hosts.link(&folder.machine).await?;
        if folder.look(&link).await?.belongs_to(folder) {
            ours.push((folder, link));
        }
    }
    for (folder, link) in &ours {
        work(folder, link, END, "stop the server in").await?;
    }
    for (folder, link) in &ours {
        work(folder, link, &[EMPTY, RELEASE].concat(), "delete").await?;
    }
    Ok(())
}

/// For a folder of ours whose server is to be made anew.
pub(super) async fn empty(folder: &Folder, link: &Link) -> Result<()> {
    work(folder, link, END, "stop the server in").await?;
    work(folder, link, EMPTY, "empty").await
}

async fn work(folder: &Folder, link: &Link, script: &str, action: &str) -> Result<()> {
    let mut entries = vec!["data", "run", "pg_wal", "conf.d", "server.log", "password", "control"];
    entries.extend(RECIPES.iter().map(|recipe| recipe.configuration_file));
    let variables = [("folder", &*folder.path), ("entries", &entries.join(" "))];
    let output = run(link, &variables, &[MARKER, script].concat(), WORK_TIMEOUT).await?;
    succeeded(output, format_args!("{action} {folder}")).map(drop)
}
