//! From a folder down to the disks that hold it, by way of sysfs.

use std::collections::BTreeSet;

use dbdyno_model::Result;

use crate::devices;
use crate::link::Link;
use crate::listing::Listing;
use crate::parts::Parts;
use crate::sampling::snapshot;
use crate::script::shell_quote;

/// Btrfs gives its files a device number of its own, so `df` is asked too. The nearest folder that
/// exists will not do: the path may be a container's, or a link behind a closed folder.
const SCRIPT: &str = r#"case $path in '~' | '~/'*) path=$HOME${path#?} ;; /*) ;; *) path=$PWD/$path ;; esac
[ -e "$path" ] || { closed "$path" || [ -L "$path" ] && denied; }
if number=$(stat -L -c %d "$path"); then
  major=$((number >> 8 & 0xfff)) minor=$((number & 0xff | number >> 12 & 0xfff00))
  top=/sys/dev/block/$major:$minor
  [ -e $top ] || top=$(df -Pk "$path" | sed -n '2s|^\(/dev/[^ ]*\).*|\1|p')
  part top; [ -n "$top" ] && readlink -f "$top"
fi
part layers; printf '%s\n' /sys/block/*/*/partition /sys/block/*/slaves/* /sys/fs/btrfs/*/devices/*
part counted; grep '' /proc/diskstats /dev/null"#;

pub(crate) fn beneath(link: &Link, folder: &str) -> Result<Vec<String>> {
    let parts = Parts::ask(link, &format!("path={}\n{SCRIPT}", shell_quote(folder)))?;
    let counted = snapshot::disks(Listing::new(parts.text("counted")).lines("/proc/diskstats"));
    let top = parts.text("top").rsplit('/').next().unwrap_or_default();
    let bottom = descend(top, parts.text("layers"));
    let holds = |disk: &String| {
        bottom.contains(&**disk)
            || devices::disk_of_path(disk).is_some_and(|it| bottom.contains(&*it))
    };
    Ok(counted.into_keys().filter(holds).collect())
}

/// The device `top` and all that lie beneath it. `layers` are the paths that [`SCRIPT`] lists.
fn descend<'a>(top: &'a str, layers: &'a str) -> BTreeSet<&'a str> {
    let mut rests_on = Vec::new();
    for path in layers.lines().filter(|path| !path.contains('*')) {
        match path.split('/').collect::<Vec<_>>()[..] {
            [_, _, "block", disk, partition, "partition"] => rests_on.push((partition, disk)),
            [_, _, "block", layer, "slaves", device] => rests_on.push((layer, device)),
            [_, _, _, "btrfs", pool, "devices", device] => {
                rests_on.push((pool, device));
                rests_on.push((device, pool));
            }
            _ => {}
        }
    }
    let (mut reached, mut waiting) = (BTreeSet::new(), vec![top]);
    while let Some(device) = waiting.pop() {
        if reached.insert(device) {
            waiting.extend(rests_on.iter().filter(|it| it.0 == device).map(|it| it.1));
        }
    }
    reached
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lvm_on_raid_on_partitions_leads_to_each_disk_and_no_other() {
        let layers = "/sys/block/sda/sda1/partition\n/sys/block/sdb/sdb2/partition\n\
                      /sys/block/sdc/sdc1/partition\n/sys/block/md0/md0p1/partition\n\
                      /sys/block/dm-0/slaves/md0p1\n/sys/block/dm-1/slaves/nvme0n1\n\
                      /sys/block/md0/slaves/sda1\n/sys/block/md0/slaves/sdb2\n\
                      /sys/fs/btrfs/5e/devices/sdc1\n/sys/fs/btrfs/5e/devices/sdd\n";
        let disks = ["nvme0n1", "sda", "sdb", "sdc", "sdd"];
        let beneath = |top| disks.into_iter().filter(move |it| descend(top, layers).contains(it));
        assert!(beneath("dm-0").eq(["sda", "sdb"]));
        assert!(beneath("dm-1").eq(["nvme0n1"]));
        assert!(beneath("sdd").eq(["sdc", "sdd"]));
        assert_eq!(beneath("").count(), 0);
    }
}
