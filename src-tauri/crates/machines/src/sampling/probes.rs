//! A Linux machine's samples, from one reading of /proc a second.

use std::time::Duration;

use dbdyno_model::{ProblemCode, Result};

use super::events::{self, Events};
use super::rates::Rates;
use super::readers::{Reader, Request};
use super::snapshot::{FILES, Snapshot};
use super::watch::{Moment, Watch};
use super::{Interval, Probe, Watchlist};
use crate::link::Link;
use crate::listing::Listing;

/// Read once, for the size of a page.
const MAPPINGS: &str = "/proc/self/smaps";

pub(crate) struct ProcProbe<R> {
    reader: R,
    rates: Rates,
    events: Events,
    watch: Watch,
    page_bytes: Option<u64>,
}

impl<R: Reader> ProcProbe<R> {
    pub fn new(reader: R, link: &Link, list: Watchlist) -> Self {
        let watch = Watch::new(link, list);
        Self { reader, rates: Rates::default(), events: Events::default(), watch, page_bytes: None }
    }
}

impl<R: Reader> Probe for ProcProbe<R> {
    fn measure(&mut self) -> Result<Option<Interval>> {
        if self.reader.open()? {
            self.rates = Rates::default();
            self.watch.forget_counts();
        }
        let once = self.page_bytes.is_none().then_some(MAPPINGS);
        let files = FILES.into_iter().chain(events::FILES).chain(once).map(Into::into).collect();
        let mut request = Request { files, ..Request::default() };
        self.watch.add_wishes(&mut request);
        let text = self.reader.read(&request)?;
        let listing = Listing::new(&text);
        self.page_bytes = self.page_bytes.or_else(|| page_bytes(&listing));

        let snapshot = Snapshot::parse(&listing)?;
        let now = Moment { listing: &listing, at: snapshot.uptime, page_bytes: self.page_bytes };
        let mut measured = self.rates.advance(snapshot);
        let mut baseline = Interval::new(Duration::ZERO);
        let interval = match &mut measured {
            Ok(interval) => interval.as_mut().unwrap_or(&mut baseline),
            Err(problem) if problem.code == ProblemCode::Busy => return measured,
            Err(_) => &mut baseline,
        };
        let events = Events::parse(&listing);
        events.add_since(&self.events, self.page_bytes, interval);
        self.events = events;
        self.watch.observe(&now, interval);
        measured
    }
}

fn page_bytes(listing: &Listing) -> Option<u64> {
    let size = listing.field(MAPPINGS, "KernelPageSize")?.strip_suffix("kB")?;
    size.trim().parse::<u64>().ok()?.checked_mul(1024)
}
