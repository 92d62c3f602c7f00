//! Signs of trouble that the kernel counts: swapping, kills for want of memory, and retransmits.

use dbdyno_model::series::*;

use super::Interval;
use crate::listing::Listing;

const VMSTAT: &str = "/proc/vmstat";
const SNMP: &str = "/proc/net/snmp";
pub(super) const FILES: [&str; 2] = [VMSTAT, SNMP];

/// Since boot.
#[derive(Debug, Default)]
pub(crate) struct Events {
    /// In and out.
    pub swapped_pages: [Option<u64>; 2],
    pub oom_kills: Option<u64>,
    pub retransmits: Option<u64>,
}

impl Events {
    pub(super) fn parse(listing: &Listing) -> Self {
        // A line of names, and then one of numbers.
        let mut tcp = listing.lines(SNMP).iter().filter(|line| line.starts_with("Tcp: "));
        let retransmits = tcp.next().zip(tcp.next()).and_then(|(names, counts)| {
            let mut columns = names.split(' ').zip(counts.split(' '));
            columns.find(|(name, _)| *name == "RetransSegs")?.1.parse().ok()
        });
        Self {
            swapped_pages: ["pswpin", "pswpout"].map(|key| listing.count(VMSTAT, key)),
            oom_kills: listing.count(VMSTAT, "oom_kill"),
            retransmits,
        }
    }

    pub(super) fn add_since(&self, old: &Self, page_bytes: Option<u64>, interval: &mut Interval) {
        self.add_memory_events(old, page_bytes, interval);
        self.add_retransmits(old, interval);
    }

    pub fn add_memory_events(&self, old: &Self, page_bytes: Option<u64>, interval: &mut Interval) {
        for (index, direction) in ["in", "out"].into_iter().enumerate() {
            let pages = growth("swapping", old.swapped_pages[index], self.swapped_pages[index]);
            let bytes = pages.and_then(|pages| match page_bytes {
                None if pages > 0.0 => Err("It swaps, but its page size is not known.".into()),
                size => Ok(pages * size.unwrap_or_default() as f64),
            });
            match bytes {
                Ok(it) => interval.add_rate(SWAP_BYTES_PER_SECOND, &[(DIRECTION, direction)], it),
                Err(reason) => interval.lacks("swap", reason),
            }
        }
        match growth("out-of-memory kills", old.oom_kills, self.oom_kills) {
            Ok(kills) => interval.add(OOM_KILLS, &[], kills),
            Err(reason) => interval.lacks("oom", reason),
        }
    }

    pub fn add_retransmits(&self, old: &Self, interval: &mut Interval) {
        match growth("retransmits", old.retransmits, self.retransmits) {
            Ok(segments) => interval.add_rate(RETRANSMITS_PER_SECOND, &[], segments),
            Err(reason) => interval.lacks("tcp", reason),
        }
    }
}

fn growth(what: &str, before: Option<u64>, after: Option<u64>) -> Result<f64, String> {
    let after = after.ok_or_else(|| format!("The machine shows no count of {what}."))?;
    let grown = before.and_then(|before| after.checked_sub(before));
    grown.map(|it| it as f64).ok_or_else(|| format!("The count of {what} has just started."))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::sampling::tests::{reason, values};

    fn events(swapped_out: u64, kills: &str, retransmits: u64) -> Events {
        Events::parse(&Listing::new(&format!(
            "{VMSTAT}:pswpin 7\n{VMSTAT}:pswpout {swapped_out}\n{VMSTAT}:{kills}\n\
             {SNMP}:Tcp: RtoAlgorithm RtoMin RtoMax MaxConn ActiveOpens PassiveOpens AttemptFails \
             EstabResets CurrEstab InSegs OutSegs RetransSegs InErrs OutRsts InCsumErrors\n\
             {SNMP}:Tcp: 1 200 120000 -1 10412 9639 718 2414 35 6399705 6392600 {retransmits} 0 2867 0"
        )))
    }

    #[test]
    fn swapping_and_retransmits_are_rates_and_kills_a_count() {
        let mut interval = Interval::new(Duration::from_secs(2));
        let before = events(10, "oom_kill 1", 2225);
        events(20, "oom_kill 4", 2230).add_since(&before, Some(4096), &mut interval);
        let expected = [
            ("swap.bytes_per_second in", 0.0),
            ("swap.bytes_per_second out", 20_480.0), // 10 x 4,096 / 2
            ("oom.kills", 3.0),
            ("tcp.retransmits_per_second", 2.5),
        ];
        assert_eq!(values(&interval, ""), expected.map(|(key, it)| (key.into(), it)).into());
    }

    #[test]
    fn each_count_is_missing_for_its_own_reason() {
        let mut interval = Interval::new(Duration::from_secs(1));
        events(20, "", 5).add_since(&events(10, "", 2225), None, &mut interval);
        assert_eq!(values(&interval, ""), [("swap.bytes_per_second in".into(), 0.0)].into());
        assert!(reason(&interval, "swap").contains("page size"));
        assert!(reason(&interval, "oom").contains("no count"));
        assert!(reason(&interval, "tcp").contains("just started"));
    }
}
