use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use dbdyno_machines::{Link, Reading, Sampler, Watchlist};
use dbdyno_model::series::*;

use crate::cable::Cable;
use crate::server::*;

pub struct Feed {
    _sampler: Sampler,
    readings: Receiver<Reading>,
}

impl Feed {
    pub fn of(link: &Link) -> Self {
        Self::watching(link, Watchlist::default())
    }

    pub fn watching(link: &Link, list: Watchlist) -> Self {
        let (sender, readings) = mpsc::channel();
        Self { _sampler: link.watch(list, move |reading| drop(sender.send(reading))), readings }
    }

    /// The readings up to and with the first that `is_last` picks.
    pub fn until(&self, is_last: impl Fn(&Reading) -> bool) -> Vec<Reading> {
        let mut readings = Vec::new();
        while !readings.last().is_some_and(&is_last) {
            assert!(readings.len() < 60, "{:?}", readings.last());
            readings.push(self.readings.recv_timeout(PATIENCE).unwrap());
        }
        readings
    }

    pub fn next_good(&self) -> Reading {
        self.until(|it| !it.samples.is_empty()).pop().unwrap()
    }
}

/// Of the first series with that name.
pub fn value(reading: &Reading, name: &str) -> Option<f64> {
    reading.samples.iter().find(|it| it.series.name == name).map(|it| it.value)
}

pub fn lacks(reading: &Reading, prefix: &str, words: &str) -> bool {
    reading.missing.iter().any(|it| it.prefix == prefix && it.reason.contains(words))
}

fn is_gap(reading: &Reading, words: &str) -> bool {
    reading.samples.is_empty() && lacks(reading, "", words)
}

#[test]
fn both_kinds_of_link_see_the_same_series_and_the_bytes_that_were_sent() {
    const BYTES: usize = 20_000_000;
    let server = Server::start("");
    let link = server.link();
    let feeds = [Feed::of(&link), Feed::of(&Link::local())];
    let [remote, local] = feeds.each_ref().map(|feed| {
        let samples = feed.next_good().samples.into_iter().map(|it| it.series);
        samples
            .filter(|it| it.name != DISK_WAIT_MS && !it.name.starts_with("network"))
            .collect::<BTreeSet<_>>()
    });
    assert_eq!(remote, local);
    assert_eq!(remote.iter().filter(|it| it.name == CPU_PERCENT).count(), 8);

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut socket = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    std::thread::spawn(move || socket.write_all(&vec![0; BYTES]));
    assert_eq!(listener.accept().unwrap().0.read_to_end(&mut Vec::new()).unwrap(), BYTES);
    let sent = Instant::now();
    for feed in &feeds {
        let mut readings = feed.until(|it| it.taken > sent && !it.samples.is_empty());
        readings.push(feed.next_good());
        let bytes = |reading: &Reading| {
            let samples = reading.samples.iter().filter(|it| {
                (&*it.series.name, it.label(INTERFACE), it.label(DIRECTION))
                    == (NETWORK_BYTES_PER_SECOND, Some("lo"), Some("send"))
            });
            samples.map(|it| it.value * reading.span.as_secs_f64()).sum::<f64>()
        };
        // Others use loopback too, so there is no upper bound.
        assert!(readings.iter().map(bytes).sum::<f64>() > 0.999 * BYTES as f64);
    }

    assert_eq!(say(&link, "echo meanwhile"), "meanwhile");
    assert!(server.processes() > 0);
    drop(feeds);
    eventually("the loop ends", || server.processes() == 0);
}

#[test]
fn a_dropped_link_leaves_explained_gaps_and_no_process_and_then_resumes() {
    let server = Server::start("");
    let cable = Cable::to(&server);
    let feed = Feed::of(&connect(&cable.machine, &[]).unwrap());
    feed.next_good();
    cable.cut();
    feed.until(|it| is_gap(it, "The SSH connection to db was lost."));
    feed.until(|it| is_gap(it, "127.0.0.1"));
    eventually("the loop ends", || server.processes() == 0);
    let mended = Instant::now();
    cable.mend();
    let resumed = feed.next_good();
    assert!(resumed.span < mended.elapsed(), "it must not average over the outage");
}

#[test]
fn a_link_that_dies_silently_is_noticed_replaced_and_cleaned_up() {
    let server = Server::start("");
    let cable = Cable::to(&server);
    let feed = Feed::of(&connect(&cable.machine, &[]).unwrap());
    feed.next_good();
    cable.silence();
    feed.until(|it| is_gap(it, "did not answer in time"));
    feed.until(|it| is_gap(it, "has gone silent"));
    feed.next_good();
    drop(feed);
    // The first loop's connection is still open, as far as its sshd can tell.
    eventually("the abandoned loop ends by itself", || server.processes() == 0);
}
