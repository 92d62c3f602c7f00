//! A digest's parts at rest, as JSON under zstd.

use std::io::{self, Read};

use dbdyno_model::{PageLines, PanelLine, PanelTopic};
use serde::{Serialize, de::DeserializeOwned};
use zstd::{Decoder, zstd_safe::DCtx};

use crate::chunk;

/// Its label, the steps between its times in milliseconds, and its values. It has no steps where
/// its times are those of the line before it, as in a stack.
type LineAtRest = (String, Option<Vec<i64>>, Vec<Option<f64>>);

pub(super) fn pack(value: &impl Serialize) -> io::Result<Vec<u8>> {
    chunk::compress(&serde_json::to_vec(value)?)
}

pub(super) fn unpack<T: DeserializeOwned>(data: &[u8]) -> io::Result<T> {
    Ok(serde_json::from_slice(&zstd::decode_all(data)?)?)
}

pub(super) fn pack_page(PageLines { topic, lines }: PageLines) -> io::Result<Vec<u8>> {
    let mut before = Vec::new();
    let line = |PanelLine { label, points }| -> LineAtRest {
        let mut last = 0;
        let step = |(seconds, value): (f64, _)| {
            let ms = (seconds * 1e3).round() as i64;
            (ms - std::mem::replace(&mut last, ms), value)
        };
        let (steps, values): (Vec<_>, _) = points.into_iter().map(step).unzip();
        let is_new = steps != std::mem::replace(&mut before, steps.clone());
        (label, is_new.then_some(steps), values)
    };
    pack(&(topic, Vec::from_iter(lines.into_iter().map(line))))
}

/// With one decoder for all, since making it takes longer than reading a page.
pub(super) fn unpack_pages(rows: &[Vec<u8>]) -> io::Result<Vec<PageLines>> {
    let (mut context, mut json) = (DCtx::create(), Vec::new());
    let page = |data: &Vec<u8>| {
        json.clear();
        Decoder::with_context(&data[..], &mut context).read_to_end(&mut json)?;
        let (topic, lines): (PanelTopic, _) = serde_json::from_slice(&json)?;
        Ok(PageLines { topic, lines: from_rest(lines) })
    };
    rows.iter().map(page).collect()
}

fn from_rest(lines: Vec<LineAtRest>) -> Vec<PanelLine> {
    let mut times = Vec::new();
    let line = |(label, steps, values): LineAtRest| {
        if let Some(steps) = steps {
            times = Vec::from_iter(steps.into_iter().scan(0, |ms, step| {
                *ms += step;
                Some(*ms as f64 / 1e3)
            }));
        }
        PanelLine { label, points: times.iter().copied().zip(values).collect() }
    };
    lines.into_iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(times_of_lines: &[&[f64]]) -> PageLines {
        let line = |(place, times): (usize, &&[f64])| PanelLine {
            label: format!("line {place}"),
            points: Vec::from_iter(
                times.iter().map(|at| (*at, Some(at * place as f64).filter(|_| *at != 2.0))),
            ),
        };
        let lines = times_of_lines.iter().enumerate().map(line).collect();
        PageLines { topic: PanelTopic::Waits, lines }
    }

    #[test]
    fn lines_come_back_whether_they_share_their_times_or_not() {
        let (all, late): (&[_], &[_]) = (&[0.908, 2.0, 43_199.5], &[2.0, 43_199.5]);
        let pages = || [page(&[&[], all, all, late, late, &[], all]), page(&[]), page(&[all])];
        let read = unpack_pages(&pages().map(|page| pack_page(page).unwrap())).unwrap();
        assert_eq!(Vec::from_iter(read.into_iter().map(|it| it.lines)), pages().map(|it| it.lines));
    }

    #[test]
    fn a_page_that_is_cut_short_is_refused() {
        let data = pack_page(page(&[&[1.0, 3.0]])).unwrap();
        for length in 0..data.len() {
            assert!(unpack_pages(&[data.clone(), data[..length].into()]).is_err(), "{length}");
        }
    }
}
