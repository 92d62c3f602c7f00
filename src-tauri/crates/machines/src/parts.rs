//! A script's answer in named parts, each of which may hold any text: paths, arguments, logs.

use dbdyno_model::Result;

use crate::link::Link;
use crate::root;
use crate::script::new_mark;

#[derive(Debug, Default)]
pub(crate) struct Parts(Vec<(String, String)>);

impl Parts {
    /// The script begins each part with `part NAME`. It calls `denied` on meeting what only root
    /// may read, and is then run again as root, if that can be had.
    pub fn ask(link: &Link, script: &str) -> Result<Self> {
        let (mark, closed, needs_root) = (new_mark(), root::CLOSED, root::NEEDS_ROOT);
        let script = format!(
            r#"export LC_ALL=C; exec 2>/dev/null; outcome=0
part() {{ printf '\n{mark} %s\n' "$1"; }}
denied() {{ [ "$(id -u)" = 0 ] || outcome={needs_root}; }}
{closed}
{script}
exit $outcome"#
        );
        let ask = if link.may_become_root() { root::ask_if_allowed } else { Link::ask };
        let printed = ask(link, &script)?.stdout;
        let opening = format!("\n{mark} ");
        let parts = printed.split(&opening).skip(1).filter_map(|part| part.split_once('\n'));
        Ok(Self(parts.map(|(name, text)| (name.into(), text.into())).collect()))
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |part| part.0 == name).map(|part| part.1.as_str())
    }

    /// Without its last line break; empty if there is no such part.
    pub fn text(&self, name: &str) -> &str {
        let text = self.0.iter().find(|part| part.0 == name).map_or("", |part| &part.1);
        text.strip_suffix('\n').unwrap_or(text)
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        Some(self.text(name)).filter(|text| !text.is_empty())
    }

    /// The runs of parts that each begin with one called `name`.
    pub fn records(&self, name: &str) -> Vec<Parts> {
        let runs = self.0.chunk_by(|_, next| next.0 != name);
        runs.filter(|run| run[0].0 == name).map(|run| Parts(run.to_vec())).collect()
    }
}
