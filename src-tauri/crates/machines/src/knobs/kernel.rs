//! The files under /proc/sys and /sys that stand behind each knob.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Duration;

use dbdyno_model::{Problem, ProblemCode, Result};

use super::{known, value};
use crate::link::Link;
use crate::listing::Listing;
use crate::root;
use crate::script::shell_quote;

pub(super) const HUGE_PAGES: &str = "transparent_hugepage";
pub(super) const DEFRAG: &str = "transparent_hugepage_defrag";
pub(super) const GOVERNOR: &str = "cpu_governor";

const HUGE_PAGE_FOLDER: &str = "/sys/kernel/mm/transparent_hugepage";
const CPU_FOLDERS: &str = "/sys/devices/system/cpu/cpu[0-9]*/cpufreq";
/// Gathering many huge pages takes minutes.
const WRITE_TIMEOUT: Duration = Duration::from_secs(600);

/// Values by path.
pub(super) type Values = BTreeMap<String, String>;

pub(super) struct Knob {
    /// One file, or one for each CPU.
    pub files: Values,
    /// Empty for a sysctl.
    pub choices: Vec<String>,
}

pub(super) fn path_of(sysctl: &str) -> String {
    format!("/proc/sys/{}", sysctl.replace('.', "/"))
}

/// The knobs that this machine has. Other sysctls are not even read: that can be a trigger.
pub(super) fn knobs(link: &Link) -> Result<BTreeMap<String, Knob>> {
    link.require_linux("A machine knob")?;
    let sysctls: Vec<_> = known::ALLOWED.iter().map(|pattern| path_of(pattern)).collect();
    let script = format!(
        "grep -s '' $(find {} -prune -perm -004 2>/dev/null) {HUGE_PAGE_FOLDER}/enabled \
         {HUGE_PAGE_FOLDER}/defrag {CPU_FOLDERS}/scaling_governor \
         {CPU_FOLDERS}/scaling_available_governors /dev/null",
        sysctls.join(" ")
    );
    let printed = link.ask(&script)?.stdout;
    let listing = Listing::new(&printed);
    let line = |path: &str| listing.value(path).unwrap_or_default();
    let mut knobs = BTreeMap::new();
    for path in listing.paths() {
        let (name, choices) = match (path.strip_prefix("/proc/sys/"), path.rsplit_once('/')) {
            (Some(rest), _) => (rest.replace('/', "."), ""),
            (_, Some((_, "enabled"))) => (HUGE_PAGES.into(), line(path)),
            (_, Some((_, "defrag"))) => (DEFRAG.into(), line(path)),
            (_, Some((cpu, "scaling_governor"))) => {
                (GOVERNOR.into(), line(&format!("{cpu}/scaling_available_governors")))
            }
            _ => continue,
        };
        if !name.contains('.') || known::is_allowed(&name) {
            let new = || Knob { files: Values::new(), choices: value::choices(choices) };
            knobs
                .entry(name)
                .or_insert_with(new)
                .files
                .insert(path.into(), value::read(line(path)));
        }
    }
    Ok(knobs)
}

/// Leaves out files that have gone, as those of a CPU that is offline.
pub(super) fn read<'a>(link: &Link, paths: impl Iterator<Item = &'a String>) -> Result<Values> {
    let paths: Vec<_> = paths.map(|path| shell_quote(path)).collect();
    let printed = link.ask(&format!("grep -s '' {} /dev/null", paths.join(" ")))?.stdout;
    let listing = Listing::new(&printed);
    let entry = |path: &str| (path.into(), value::read(listing.value(path).unwrap_or_default()));
    Ok(listing.paths().map(entry).collect())
}

pub(super) fn require_writable(link: &Link, name: &str, knob: &Knob) -> Result<()> {
    let tests: Vec<_> = knob.files.keys().map(|it| format!("[ -w {} ]", shell_quote(it))).collect();
    let purpose = format!("Setting {name}");
    if root::run(link, &purpose, &tests.join(" && "), &[], root::PATIENCE)?.status == 0 {
        return Ok(());
    }
    let path = knob.files.keys().next().map_or("", String::as_str);
    let message = format!("{name} cannot be set: {path} is read-only, as in a container.");
    Err(Problem::new(ProblemCode::Permission, message)
        .advise("Name the container's host as the machine, or leave this knob out."))
}

/// The kernel would hand over every free page, and leave none for the shell that undoes it.
pub(super) fn require_room(link: &Link, huge_pages: &str) -> Result<()> {
    let printed = link.ask("grep -s '' /proc/meminfo /dev/null")?.stdout;
    let listing = Listing::new(&printed);
    let most = || {
        let bytes = |key| listing.memory_bytes(key);
        let spare = bytes("MemAvailable")?.saturating_sub(bytes("MemTotal")? / 20);
        let present: u64 = listing.field("/proc/meminfo", "HugePages_Total")?.parse().ok()?;
        Some(present + spare.checked_div(bytes("Hugepagesize")?)?)
    };
    match most() {
        Some(most) if huge_pages.parse().ok().is_none_or(|asked: u64| asked > most) => {
            let message = format!("{huge_pages} huge pages would leave the machine no memory.");
            Err(Problem::new(ProblemCode::Limit, message)
                .advise(format!("There is room for {most} now. Ask for fewer, or free memory.")))
        }
        _ => Ok(()),
    }
}

/// Writes in order, and goes on after a failure.
pub(super) fn write(link: &Link, name: &str, to: &str, writes: &[(&str, &str)]) -> Result<()> {
    // The shell's own printf would not say why the kernel refused.
    let mut script = String::from("export LC_ALL=C; outcome=0\n");
    for (path, value) in writes {
        let (path, value) = (shell_quote(path), shell_quote(value));
        let _ = writeln!(script, r"env printf '%s\n' {value} >{path} || outcome=1");
    }
    script.push_str("exit $outcome");
    let mut output = root::run(link, &format!("Setting {name}"), &script, &[], WRITE_TIMEOUT)?;
    output.stderr = output.stderr.replace("printf: write error: ", "the kernel answered: ");
    output.or_explain(&format!("set {name} to {to}")).map(drop)
}

/// The writes that lead back to `before`, which holds one knob and what is coupled to it.
pub(super) fn undoing<'a>(before: &'a Values, now: &Values) -> Vec<(&'a str, &'a str)> {
    let changed = before.iter().filter(|(path, old)| now.get(*path).is_some_and(|it| it != *old));
    let changed: Vec<_> = changed.map(|(path, old)| (path.as_str(), old.as_str())).collect();
    let saved = |name| before.get_key_value(&path_of(name)).map(|(path, old)| (&**path, &**old));
    match known::PAIRS.iter().find_map(|[ratio, size]| saved(ratio).zip(saved(size))) {
        None => changed,
        Some(_) if changed.is_empty() => changed,
        // The kernel clears the size only when the ratio changes.
        Some(((ratio, "0"), (_, "0"))) => vec![(ratio, "1"), (ratio, "0")],
        Some((ratio, (_, "0"))) => vec![ratio],
        Some((_, size)) => vec![size],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_and_its_size_go_back_together() {
        let [ratio, size] = known::PAIRS[0].map(path_of);
        let states = [("20", "0"), ("5", "0"), ("0", "8192"), ("0", "65536"), ("0", "0")];
        let states = states
            .map(|(a, b)| Values::from([(ratio.clone(), a.into()), (size.clone(), b.into())]));
        for before in &states {
            for mut now in states.clone() {
                // As dirty_ratio_handler and dirty_bytes_handler in mm/page-writeback.c do.
                for (path, value) in undoing(before, &now) {
                    assert_ne!((path, value), (size.as_str(), "0"), "the kernel refuses this");
                    if now.insert(path.into(), value.into()).unwrap() != value {
                        now.insert(if path == ratio { &size } else { &ratio }.clone(), "0".into());
                    }
                }
                assert_eq!(&now, before);
            }
        }
    }
}
