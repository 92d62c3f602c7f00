//! Where a file of start-up options for MySQL or MariaDB can go.

use dbdyno_model::Result;

use super::ServerHint;
use super::search::Search;
use crate::link::Link;
use crate::parts::Parts;
use crate::script::shell_quote;

/// The server itself follows includes ten deep.
const SCAN: &str = r#"scan() {
  if closed "$1" || { [ -e "$1" ] && [ ! -r "$1" ]; }; then denied; fi
  [ -f "$1" ] && [ -r "$1" ] && [ $2 -lt 10 ] || return 0
  while read -r directive path; do
    case $directive$path in
      '!includedir/'*) if [ -d "$path" ]; then last=$path; elif closed "$path"; then denied; fi ;;
      '!include/'*) scan "$path" $(($2 + 1)) ;;
    esac
  done <<END
$(grep '^[[:space:]]*!' "$1" | tr -d '\r')
END
}"#;

/// The last `!includedir` folder of the option files that the running server reads.
pub fn option_folder(link: &Link, hint: &ServerHint) -> Result<Option<String>> {
    let (server, _) = Search::for_one(link, hint)?;
    if server.is_contained() || server.arguments.iter().any(|it| it == "--no-defaults") {
        return Ok(None);
    }
    let mut files = Vec::new();
    match server.option("--defaults-file") {
        Some(only) => files.push(only.to_owned()),
        None => {
            files.extend(["/etc/my.cnf".into(), "/etc/mysql/my.cnf".into()]);
            let home = server.variable("MARIADB_HOME").or(server.variable("MYSQL_HOME"));
            files.extend(home.map(|home| format!("{home}/my.cnf")));
            files.extend(server.option("--defaults-extra-file").map(Into::into));
        }
    }
    let whole = |file: String| match file.starts_with('/') {
        true => Some(file),
        false => Some(format!("{}/{file}", server.variable("PWD")?)),
    };
    let scans =
        files.into_iter().filter_map(whole).map(|it| format!("scan {} 0", shell_quote(&it)));
    let scans = scans.collect::<Vec<_>>().join("\n");
    let parts =
        Parts::ask(link, &format!("{SCAN}\nlast=\n{scans}\npart last; printf %s \"$last\""))?;
    Ok(parts.value("last").map(|folder| folder.trim_end_matches('/').into()))
}
