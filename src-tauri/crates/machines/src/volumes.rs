//! File systems of a Linux machine, from `df -Pk` and /proc/mounts.

use std::path::Path;

use dbdyno_model::{Problem, ProblemCode, Result, Volume};

use crate::listing::Listing;
use crate::script::{Output, shell_quote};

const HOLD_NO_DATA: [&str; 7] =
    ["tmpfs", "devtmpfs", "squashfs", "efivarfs", "ramfs", "iso9660", "fuse.snapfuse"];

/// Asks `df` about `path`, or else about the nearest folder above it that answers. A link
/// that cannot be followed to its end is followed by hand, since it may lead to another disk.
pub(crate) fn script_for(path: &str) -> String {
    let path = match path {
        "~" => "\"$HOME\"".into(),
        _ if path.starts_with('/') => shell_quote(path),
        _ => match path.strip_prefix("~/") {
            Some(rest) => format!("\"$HOME\"/{}", shell_quote(rest)),
            None => format!("\"$PWD\"/{}", shell_quote(path)),
        },
    };
    format!(
        r#"export LC_ALL=C
path={path} links=0
until figures=$(df -Pk "${{path:-/}}" 2>/dev/null); do
  [ -n "$path" ] || {{ df -Pk /; exit 1; }}
  if [ -L "$path" ] && [ $((links += 1)) -le 40 ] && target=$(readlink "$path"); then
    case $target in /*) path=$target ;; *) path=${{path%/*}}/$target ;; esac
  else
    path=${{path%/*}}
  fi
done
printf '%s\n' "$figures" | sed 's/^/df:/'
printf '%s\n' "${{path:-/}}" | sed 's/^/reached:/'
grep -s '' /proc/mounts /dev/null
"#
    )
}

/// Reads what [`script_for`] printed.
pub(crate) fn holding(path: &str, output: &Output) -> Result<Volume> {
    let listing = Listing::new(&output.stdout);
    let volume = all(&listing).pop().ok_or_else(|| {
        let cause = output.stderr.lines().next().unwrap_or("df printed no figures");
        let message = format!("Could not read the free space of {path}: {cause}.");
        Problem::new(ProblemCode::Storage, message)
    })?;
    // If a closed folder hides a mount, the figures above it belong to another file system.
    let reached = listing.lines("reached").join("\n");
    let hidden = mounts(&listing).map(|(point, _)| point).find(|point| {
        Path::new(path).starts_with(point) && !Path::new(&reached).starts_with(point)
    });
    match hidden {
        None => Ok(volume),
        Some(point) => {
            let message = format!(
                "Could not read the free space of {path}: it is on {point}, which this account \
                 may not reach."
            );
            Err(Problem::new(ProblemCode::Permission, message)
                .advise(format!("Use an account that may enter {reached}.")))
        }
    }
}

/// The file systems that could hold a database, each mount point once.
pub(crate) fn for_data(listing: &Listing) -> Vec<Volume> {
    among(all(listing))
}

pub(crate) fn among(mut volumes: Vec<Volume>) -> Vec<Volume> {
    volumes.retain(|volume| {
        let is_layer = volume.file_system == "overlay" && volume.mount_point != "/";
        volume.size_bytes > 0 && !is_layer && !HOLD_NO_DATA.contains(&&*volume.file_system)
    });
    volumes.sort_by(|a, b| a.mount_point.cmp(&b.mount_point));
    volumes.dedup_by(|a, b| a.mount_point == b.mount_point);
    volumes
}

fn all(listing: &Listing) -> Vec<Volume> {
    let mounts: Vec<_> = mounts(listing).collect();
    let typed = |mut volume: Volume| {
        // Of several mounts on one point, the last is on top.
        let mount = mounts.iter().rfind(|(point, _)| *point == volume.mount_point);
        volume.file_system = mount.map_or("unknown", |(_, kind)| kind).into();
        volume
    };
    listing.lines("df").iter().filter_map(|line| df_line(line)).map(typed).collect()
}

/// `device blocks used available capacity% mount point`; both names may hold spaces.
pub(crate) fn df_line(line: &str) -> Option<Volume> {
    line.match_indices("% ").find_map(|(at, _)| {
        let mount_point = Some(line[at + 1..].trim_start()).filter(|it| it.starts_with('/'))?;
        let mut rest = &line[..at];
        let mut last_number = || {
            let (before, word) = rest.trim_end().rsplit_once(' ')?;
            rest = before;
            // What is available goes below zero once root has used its reserve.
            u64::try_from(word.parse::<i64>().ok()?.max(0)).ok()
        };
        let [_capacity, free, _used, size] = [(); 4].map(|()| last_number());
        Some(Volume {
            mount_point: mount_point.into(),
            device: rest.trim_end().into(),
            file_system: String::new(),
            size_bytes: size?.checked_mul(1024)?,
            free_bytes: free?.checked_mul(1024)?,
        })
    })
}

/// Mount points with their file system types.
fn mounts<'a>(listing: &Listing<'a>) -> impl Iterator<Item = (String, &'a str)> {
    listing.lines("/proc/mounts").iter().filter_map(|line| {
        let mut words = line.split(' ').skip(1);
        let point = words.next()?.replace(r"\040", " ").replace(r"\011", "\t");
        Some((point.replace(r"\012", "\n").replace(r"\134", "\\"), words.next()?))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const ROOT: &str = "df:Filesystem 1024-blocks Used Available Capacity Mounted on\n\
                        df:/dev/vda 1000 600 300 67% /\n\
                        /proc/mounts:/dev/vda / ext4 rw 0 0\n\
                        /proc/mounts:/dev/vdb /srv/closed/data xfs rw 0 0\n";

    fn printed(stdout: String) -> Output {
        Output { status: 0, stdout, stderr: String::new() }
    }

    #[test]
    fn a_mount_behind_a_closed_folder_is_not_mistaken_for_its_parent() {
        let output = printed(format!("{ROOT}reached:/srv/closed\n"));
        let problem = holding("/srv/closed/data/base", &output).unwrap_err();
        assert_eq!(problem.code, ProblemCode::Permission);
        assert_eq!(holding("/srv/closed/database", &output).unwrap().free_bytes, 307_200);
    }

    #[test]
    fn memory_file_systems_and_repeats_are_left_out() {
        let text = format!("{ROOT}{ROOT}df:tmpfs 9 0 9 0% /run\n/proc/mounts:tmpfs /run tmpfs rw");
        let volumes = for_data(&Listing::new(&text));
        assert_eq!(volumes.iter().map(|it| &it.file_system).collect::<Vec<_>>(), ["ext4"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn names_with_spaces_survive(
            device in "[a-z/:]{1,6}( [a-z0-9]{1,4})?", point in "/[a-z0-9数% ]{0,12}",
            size in 0u64..1 << 40, free in 0u64..1 << 40,
        ) {
            let escaped = point.replace(' ', r"\040");
            let output = printed(format!(
                "df:{device}  {size} 5   {free}  9% {point}\nreached:{point}\n\
                 /proc/mounts:x {escaped} autofs rw\n/proc/mounts:x {escaped} xfs rw\n"
            ));
            let found = holding(&point, &output).unwrap();
            let (size_bytes, free_bytes, file_system) = (size * 1024, free * 1024, "xfs".into());
            let expected = Volume { mount_point: point, device, file_system, size_bytes, free_bytes };
            prop_assert_eq!(found, expected);
        }
    }
}
