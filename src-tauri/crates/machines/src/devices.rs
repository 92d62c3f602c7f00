//! Which disks and network interfaces count. Each byte should be seen on one device only, so that
//! the devices of a machine can be added up.

use std::collections::BTreeMap;

/// By interface, since boot: bytes and packets received, then bytes and packets sent.
pub(crate) type InterfaceTotals = BTreeMap<String, [u64; 4]>;

/// Memory, files, optical drives, and layers whose traffic shows again on the disks beneath them.
const NOT_DISKS: [&str; 10] =
    ["loop", "ram", "zram", "sr", "fd", "dm-", "md", "bcache", "drbd", "zd"];

/// Container plumbing, bridges, bonds and tunnels.
const LAYERED_INTERFACES: [&str; 27] = [
    "veth",
    "docker",
    "podman",
    "br",
    "virbr",
    "vmbr",
    "vnet",
    "tap",
    "tun",
    "utun",
    "ifb",
    "cali",
    "cni",
    "cilium",
    "flannel",
    "lxc",
    "lxd",
    "kube",
    "dummy",
    "bond",
    "team",
    "vlan",
    "vxlan",
    "wg",
    "tailscale",
    "fw",
    "ovs",
];

/// `all` holds every block device's name, which tells a partition from a disk.
pub(crate) fn is_whole_disk(name: &str, all: &[&str]) -> bool {
    let is_kind = |kind: &&str| {
        name.strip_prefix(kind).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let is_card_area = name.starts_with("mmcblk") && name.contains("boot");
    !NOT_DISKS.iter().any(is_kind) && !is_card_area && !is_partition(name, all)
}

/// The kernel appends a number to the disk's name, after a `p` if that ends in a digit.
fn is_partition(name: &str, all: &[&str]) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let stem = name.trim_end_matches(is_digit);
    let disk = stem.strip_suffix('p').filter(|disk| disk.ends_with(is_digit)).unwrap_or(stem);
    stem != name && all.contains(&disk)
}

/// With NVMe multipath, `nvme0c1n2` is one path to the disk `nvme0n2`.
pub(crate) fn disk_of_path(name: &str) -> Option<String> {
    let (subsystem, rest) = name.strip_prefix("nvme")?.split_once('c')?;
    Some(format!("nvme{subsystem}n{}", rest.split_once('n')?.1))
}

/// Keeps loopback and the real interfaces that have carried traffic. Inside a container or a
/// network namespace there may be no real one, and then the layered ones count.
pub(crate) fn counted_interfaces(mut totals: InterfaceTotals) -> InterfaceTotals {
    let is_loopback = |name: &str| matches!(name, "lo" | "lo0");
    let is_layered = |name: &str| {
        name.contains('.') || LAYERED_INTERFACES.iter().any(|kind| name.starts_with(kind))
    };
    totals.retain(|name, counts| is_loopback(name) || *counts != [0; 4]);
    if totals.keys().any(|name| !is_loopback(name) && !is_layered(name)) {
        totals.retain(|name, _| !is_layered(name));
    }
    totals
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn partitions_and_layers_are_not_disks() {
        let all = "sda sda1 sdaa sdp sdp1 nvme0n1 nvme0n1p2 nvme0n10 xvda1 mmcblk0 mmcblk0p1 \
                   mmcblk0boot0 loop0 loop0p1 ram0 zram0 dm-0 md127 md127p1 sr0 rbd0";
        let all: Vec<_> = all.split_whitespace().collect();
        let disks: Vec<_> = all.iter().copied().filter(|name| is_whole_disk(name, &all)).collect();
        assert_eq!(disks.join(" "), "sda sdaa sdp nvme0n1 nvme0n10 xvda1 mmcblk0 rbd0");
    }

    #[test]
    fn layered_interfaces_count_only_where_there_is_no_real_one() {
        let counted = |names: &[&str]| {
            let totals = names.iter().map(|name| (name.to_string(), [1; 4]));
            let totals = totals.chain([("eth9".into(), [0; 4])]).collect();
            counted_interfaces(totals).into_keys().collect::<Vec<_>>()
        };
        let host = ["lo", "eth0", "eth0.7", "bond0", "docker0", "veth12ab", "br-9f", "ib0"];
        assert_eq!(counted(&host), ["eth0", "ib0", "lo"]);
        assert_eq!(counted(&["lo", "veth1"]), ["lo", "veth1"]);
    }
}
