//! Finds the engines' programs on a machine.

use dbdyno_engines::instance::{RECIPES, Recipe};
use dbdyno_formats::InstanceMember;
use dbdyno_machines::Link;
use dbdyno_model::{Installation, Problem, ProblemCode, Result};

use super::{QUESTION_TIMEOUT, host::Hosts, run, values};
use crate::App;

/// For root, whose home folder is closed to the accounts that servers run under.
pub(super) const ROOT_S_FOLDER: &str = "/var/lib/dbdyno";

/// Links are followed, because a server's other programs lie beside the real one.
const LOOK_IN: &str = r#"look_in() {
  for program in $programs; do
    [ -f "$1/$program" ] && [ -x "$1/$program" ] || continue
    real=$(readlink -f "$1/$program" 2>/dev/null) || real=$1/$program
    case $seen in *"<$real>"*) continue ;; esac
    seen="$seen<$real>"
    printf 'found %s\t%s\n' "$real" "$("$real" $arguments 2>&1 </dev/null | tr '\n' ' ')"
  done
}
"#;
const LOOK_WHERE_GIVEN: &str =
    r#"for place in "$given" "$given/bin" "$given/../sbin"; do look_in "$place"; done"#;
const LOOK_EVERYWHERE: &str = r#"IFS=:; set -f; set -- $PATH; unset IFS; set +f
for place in "$@" $usual; do case $place in /*) look_in "$place" ;; esac; done"#;

pub(super) struct Server {
    pub program: String,
    pub version: String,
}

impl Server {
    pub fn binaries(&self) -> &str {
        self.program.rsplit_once('/').unwrap_or_default().0
    }
}

impl App {
    /// By engine, and newest first.
    pub async fn installations(&self, machine: &str) -> Result<Vec<Installation>> {
        let link = Hosts::new(self, &self.0.inventory.read()?).link(machine).await?;
        let script = r#"[ "$(id -u)" = 0 ] || printf %s "${HOME%/}/dbdyno""#;
        let own = run(&link, &[], script, QUESTION_TIMEOUT).await?.stdout;
        let suggested = if own.is_empty() { ROOT_S_FOLDER } else { &own };
        let mut installations = Vec::new();
        for recipe in RECIPES {
            let servers = find(&link, recipe, None).await?;
            let usable = servers.iter().filter(|server| is_recent(server, recipe));
            installations.extend(usable.map(|server| Installation {
                engine: recipe.engine.into(),
                engine_name: recipe.engine_name.into(),
                version: server.version.clone(),
                binaries: server.binaries().into(),
                suggested_folder: suggested.into(),
            }));
        }
        Ok(installations)
    }
}

/// The newest, or for a standby the newest of its primary's major version.
pub(super) async fn choose(
    link: &Link,
    recipe: &Recipe,
    member: &InstanceMember,
    primary_version: Option<&str>,
) -> Result<Server> {
    let servers = find(link, recipe, member.binaries.as_deref()).await?;
    let major = primary_version.and_then(|version| numbers(version).first().copied());
    let others: Vec<_> = servers.iter().map(|server| server.version.clone()).collect();
    let fits = |server: &Server| {
        is_recent(server, recipe)
            && major.is_none_or(|major| numbers(&server.version).starts_with(&[major]))
    };
    servers.into_iter().find(fits).ok_or_else(|| {
        let wanted = match major {
            Some(major) => format!("{major}, which the primary runs,"),
            None => format!("{} or later", recipe.oldest_version),
        };
        let place =
            member.binaries.as_ref().map(|folder| format!("in {folder} ")).unwrap_or_default();
        let only = match others.is_empty() {
            true => String::new(),
            false => format!(", only {}", others.join(" and ")),
        };
        let (name, machine) = (recipe.engine_name, &member.machine);
        let message = format!("{name} {wanted} was not found {place}on {machine}{only}.");
        Problem::new(ProblemCode::NotFound, message)
            .advise(format!(
                "Install its server there, or give the folder that holds {} as \"binaries\".",
                recipe.programs[0]
            ))
            .at(format_args!("/instance{}/binaries", member.pointer))
    })
}

/// Newest first.
async fn find(link: &Link, recipe: &Recipe, given: Option<&str>) -> Result<Vec<Server>> {
    let variables = [
        ("programs", &*recipe.programs.join(" ")),
        ("arguments", recipe.version_arguments),
        ("usual", &recipe.usual_folders.join(" ")),
        ("given", given.unwrap_or_default()),
        ("seen", ""),
    ];
    let script = [LOOK_IN, if given.is_some() { LOOK_WHERE_GIVEN } else { LOOK_EVERYWHERE }];
    let printed = run(link, &variables, &script.concat(), QUESTION_TIMEOUT).await?.stdout;
    let server = |line: &str| {
        let (program, said) = line.split_once('\t')?;
        Some(Server { program: program.into(), version: (recipe.recognise)(said)?.into() })
    };
    let mut servers: Vec<_> = values(&printed, "found").filter_map(server).collect();
    servers.sort_by_key(|server| std::cmp::Reverse(numbers(&server.version)));
    Ok(servers)
}

fn is_recent(server: &Server, recipe: &Recipe) -> bool {
    numbers(&server.version) >= numbers(recipe.oldest_version)
}

/// `18beta1` gives only 18, and so comes before 18.0.
fn numbers(version: &str) -> Vec<u32> {
    let plain = version.split(|c: char| c != '.' && !c.is_ascii_digit()).next().unwrap_or_default();
    plain.split('.').filter_map(|number| number.parse().ok()).collect()
}
