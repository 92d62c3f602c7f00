//! Makes one server in folders that are claimed and empty.
//!
//! The folder and the control script belong to the login. Only `data`, `run`, the log and the WAL
//! belong to the server's account, so that root never runs a file that the server could write.

use dbdyno_engines::instance::{Layout, Recipe};
use dbdyno_formats::InstanceMember;
use dbdyno_machines::Link;
use dbdyno_model::{Problem, ProblemCode, Result, Secret};

use super::{
    QUESTION_TIMEOUT, WORK_TIMEOUT, assignments, folder::MARKER, installations::Server, run,
    succeeded, values,
};
use crate::blocking;

const CONTROL_HEAD: &str = "#!/bin/sh
# DB Dyno wrote this for a throw-away server. Usage: sh control start|stop

";

/// Prints nothing unless the login is root. setpriv comes first because it leaves no process.
const ACCOUNT: &str = r#"[ "$(id -u)" = 0 ] || exit 0
PATH=$PATH:/usr/sbin:/sbin
cd /
id "$account" >/dev/null 2>&1 || account=nobody
echo "account $account"
for become in "setpriv --reuid=$account --regid=$(id -g "$account") --init-groups" \
  "runuser -u $account --" "sudo -n -u $account" ''; do
  $become true 2>/dev/null && break
done
echo "become $become"
for path in "$folder" "$server" ${wal_folder:+"$wal_folder"}; do
  $become test -x "$path" || echo "closed $path"
done"#;

const MAKE: &str = r#"set -e
cd "$folder"
echo $$ >"$marker/maker"
umask 077
read -r password
printf '%s\n' "$password" >password
: >server.log
mkdir data run ${wal:+"$wal"}
[ -z "$account" ] || chown "$account:$(id -g "$account")" server.log data run ${wal:+"$wal"}
umask 022
[ -z "$option_file" ] || mkdir "${option_file%/*}"
printf %s "$configuration" >"$configuration_file"
printf %s "$control" >control
sh control "$action" <password
printf %s "$ready" >"$marker/ready.new"
mv "$marker/ready.new" "$marker/ready"
rm "$marker/maker""#;

pub(super) struct Making<'a> {
    pub recipe: &'a Recipe,
    pub member: &'a InstanceMember,
    pub server: &'a Server,
    pub layout: Layout<'a>,
    pub password: &'a Secret,
    /// For the marker.
    pub ready: &'a str,
}

impl Making<'_> {
    pub async fn make(&self, link: &Link) -> Result<()> {
        let Self { recipe, member, server, layout, password, ready } = self;
        let (account, become_account) = self.account(link).await?;
        let wal = member.wal_folder.as_ref().map(|folder| format!("{folder}/pg_wal"));
        let wal = wal.as_deref().unwrap_or_default();
        let mut control = CONTROL_HEAD.to_owned();
        control += &assignments(&[
            ("folder", &member.folder),
            ("binaries", server.binaries()),
            ("server", &server.program),
            ("wal", wal),
            ("become", &become_account),
        ]);
        if let Some(upstream) = &layout.upstream {
            control += &assignments(&[
                ("member", upstream.member),
                ("primary_host", upstream.host),
                ("primary_port", &upstream.port.to_string()),
            ]);
        }
        control.extend(["\n", recipe.script, include_str!("control.sh")]);

        let variables = assignments(&[
            ("folder", &member.folder),
            ("wal", wal),
            ("account", &account),
            ("option_file", recipe.option_file.unwrap_or_default()),
            ("configuration_file", recipe.configuration_file),
            ("configuration", &(recipe.configuration)(layout)),
            ("control", &control),
            ("action", if layout.upstream.is_some() { "copy_primary" } else { "initialise" }),
            ("ready", ready),
        ]);
        let (link, script) = (link.clone(), [&variables, MARKER, MAKE].concat());
        let input = format!("{}\n", password.expose());
        let mut output =
            blocking(move || link.run(&script, input.as_bytes(), WORK_TIMEOUT)).await?;
        // A server may quote the statement that it failed at.
        output.stderr = output.stderr.replace(password.expose(), "…");
        let InstanceMember { name, folder, machine, .. } = member;
        let engine = recipe.engine_name;
        succeeded(output, format_args!("make {engine}'s {name} in {folder} on {machine}")).map(drop)
    }

    /// The server's account and the command that becomes it. Both are empty unless the login is root.
    async fn account(&self, link: &Link) -> Result<(String, String)> {
        let InstanceMember { folder, wal_folder, machine, .. } = self.member;
        let variables = [
            ("account", self.recipe.account),
            ("folder", folder),
            ("server", &self.server.program),
            ("wal_folder", wal_folder.as_deref().unwrap_or_default()),
        ];
        let printed = run(link, &variables, ACCOUNT, QUESTION_TIMEOUT).await?.stdout;
        let value = |key| values(&printed, key).next().unwrap_or_default();
        let (account, become_account) = (value("account"), value("become"));
        let (fault, advice) = match value("closed") {
            _ if !account.is_empty() && become_account.is_empty() => (
                "neither setpriv, runuser nor sudo works there".into(),
                "Install util-linux, or log in as another user.",
            ),
            "" => return Ok((account.into(), become_account.into())),
            closed => (
                format!("that account cannot reach {closed}"),
                "Choose a place that every account may enter, such as one under /var/lib or /srv.",
            ),
        };
        let message = format!(
            "The login on {machine} is root, so the server would run as {account}, but {fault}."
        );
        Err(Problem::new(ProblemCode::Permission, message).advise(advice))
    }
}

/// 144 bits from the system's generator, as letters and digits that no format needs escaped.
pub(super) fn random_word() -> Result<String> {
    let mut bytes = [0; 18];
    getrandom::fill(&mut bytes).map_err(|error| {
        Problem::new(ProblemCode::Internal, format!("The system gave no random numbers: {error}."))
    })?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}
