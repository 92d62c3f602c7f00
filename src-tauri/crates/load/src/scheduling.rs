//! How much of each second a load thread ran, or waited for a core. Only Linux tells.

use std::{fs::File, io::Read, io::Seek, time::Instant};

/// Shares of one core.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Usage {
    pub running: f64,
    /// Running, or ready to: held up by other processes or by a quota.
    pub wanting: f64,
}

pub(crate) struct ThreadClock {
    file: Option<File>,
    last: Option<(Instant, [f64; 2])>,
}

impl ThreadClock {
    /// Of the calling thread.
    pub fn start() -> Self {
        let mut clock = Self { file: File::open("/proc/thread-self/schedstat").ok(), last: None };
        clock.lap();
        clock
    }

    /// Since the last call, unless that was a moment ago.
    pub fn lap(&mut self) -> Option<Usage> {
        let (file, mut text, now) = (self.file.as_mut()?, String::new(), Instant::now());
        file.rewind().and_then(|()| file.read_to_string(&mut text)).ok()?;
        let mut nanoseconds = text.split(' ').filter_map(|word| word.parse::<f64>().ok());
        let [ran, waited] = [nanoseconds.next()?, nanoseconds.next()?];
        let (then, before) = self.last.replace((now, [ran, waited]))?;
        let span = Some((now - then).as_nanos() as f64).filter(|span| *span > 1e8 && ran > 0.0)?;
        let running = (ran - before[0]) / span;
        Some(Usage { running, wanting: (running + (waited - before[1]) / span).min(1.0) })
    }
}
