//! Ticks at rest: some of one source's, as JSON under zstd.
//!
//! Each series is named once per chunk and its values lie together, which is what makes a
//! machine's hundred series compress.

use std::{collections::HashMap, io};

use dbdyno_model::{Sample, Series, Tick};
use serde::{Deserialize, Serialize};

pub(crate) const FORMAT: i64 = 1;
const ZSTD_LEVEL: i32 = 3;

#[derive(Serialize, Deserialize)]
struct Chunk {
    /// Without their samples.
    ticks: Vec<Tick>,
    /// A value, or null, for each tick.
    columns: Vec<(Series, Vec<Option<f64>>)>,
}

pub(crate) fn encode(ticks: &[Tick]) -> io::Result<Vec<u8>> {
    let mut chunk = Chunk { ticks: ticks.to_vec(), columns: Vec::new() };
    let mut places = HashMap::new();
    for (row, tick) in chunk.ticks.iter_mut().enumerate() {
        for Sample { series, value } in std::mem::take(&mut tick.samples) {
            let place = *places.entry(series).or_insert_with_key(|series| {
                chunk.columns.push((series.clone(), vec![None; ticks.len()]));
                chunk.columns.len() - 1
            });
            chunk.columns[place].1[row] = Some(value);
        }
    }
    zstd::bulk::compress(&serde_json::to_vec(&chunk)?, ZSTD_LEVEL)
}

pub(crate) fn decode(data: &[u8]) -> io::Result<Vec<Tick>> {
    let Chunk { mut ticks, columns } = serde_json::from_slice(&zstd::decode_all(data)?)?;
    for (series, values) in columns {
        for (tick, value) in ticks.iter_mut().zip(values) {
            tick.samples.extend(value.map(|value| Sample { series: series.clone(), value }));
        }
    }
    Ok(ticks)
}
