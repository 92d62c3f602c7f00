//! From a file to memory. The file may be anything, so nothing is stored until all of it is read.

use std::{
    collections::{BTreeMap, HashSet},
    io::{BufRead, BufReader, Read},
};

use dbdyno_model::{
    FigureSpec, Problem, ProblemCode, Result, Run, RunStatus, Seconds, SessionStatus, Setup, Tick,
};

use super::{
    Bundle, BundledRun, MAGIC, Record, VERSION,
    bounds::{
        Extent, MAX_CLIENTS, MAX_FILE_BYTES, MAX_LINE_BYTES, Volume, damaged, is_id, too_large,
    },
};
use crate::chunk;

/// 8 MiB: the most history that a file can make the decoder keep.
const WINDOW_LOG: u32 = 23;
const MAX_FIGURES: usize = 1000;

impl Bundle {
    /// Refuses at once a file whose size is known to be beyond the limit.
    pub fn check_size(bytes: u64) -> Result<()> {
        if bytes > MAX_FILE_BYTES { Err(too_large("over 256 MB")) } else { Ok(()) }
    }

    /// It blocks.
    pub fn read(source: impl Read) -> Result<Self> {
        let mut source = BufReader::new(source.take(MAX_FILE_BYTES + 1));
        let outcome = check_version(&mut source).and_then(|()| {
            let mut unpacked = zstd::Decoder::with_buffer(&mut source).map_err(damaged)?;
            unpacked.window_log_max(WINDOW_LOG).map_err(damaged)?;
            let source = BufReader::new(unpacked);
            assemble(Records { source, volume: Volume::default(), line: Vec::new() })
        });
        Self::check_size(MAX_FILE_BYTES + 1 - source.get_ref().limit())?;
        outcome
    }

    /// Each run, with its ticks.
    pub fn runs(&self) -> impl Iterator<Item = (&Run, &Setup, impl Iterator<Item = Tick>)> {
        self.runs.iter().map(|BundledRun { run, chunks, .. }| {
            let ticks = chunks.iter().flat_map(|(_, data)| chunk::decode(data).unwrap_or_default());
            (run, &self.setup, ticks)
        })
    }
}

fn check_version(source: &mut impl BufRead) -> Result<()> {
    let mut line = Vec::new();
    let read = source.take(32).read_until(b'\n', &mut line);
    read.map_err(|error| Problem::io("read it", &error))?;
    let version = (line.strip_prefix(MAGIC.as_bytes()))
        .ok_or_else(|| Problem::invalid("This is no bundle of DB Dyno's."))?;
    match String::from_utf8_lossy(version).strip_suffix('\n').map(str::parse::<u32>) {
        Some(Ok(1..=VERSION)) => Ok(()),
        Some(Ok(newer)) if newer > VERSION => Err(Problem::new(
            ProblemCode::Unsupported,
            format!("The bundle has format {newer}, and this DB Dyno reads up to {VERSION}."),
        )
        .advise("Import it with a newer DB Dyno.")),
        _ => Err(damaged("its first line was changed, as by sending it as text")),
    }
}

struct Records<R> {
    source: R,
    volume: Volume,
    line: Vec<u8>,
}

impl<R: BufRead> Records<R> {
    fn next(&mut self) -> Result<Record> {
        self.line.clear();
        let read = (&mut self.source).take(MAX_LINE_BYTES).read_until(b'\n', &mut self.line);
        match read.map_err(unreadable)? as u64 {
            _ if self.line.ends_with(b"\n") => {}
            MAX_LINE_BYTES => return Err(too_large("a record of over 16 MB")),
            _ => return Err(damaged("it is cut off")),
        }
        let record = serde_json::from_slice(&self.line).map_err(damaged)?;
        self.volume.count_line(self.line.len(), matches!(record, Record::Ticks(_)))?;
        Ok(record)
    }

    /// Only at the end does the decoder compare the checksum.
    fn end(mut self) -> Result<()> {
        match self.source.fill_buf().map_err(unreadable)? {
            [] => Ok(()),
            _ => Err(damaged("something follows its end")),
        }
    }
}

fn unreadable(error: std::io::Error) -> Problem {
    match error.kind() {
        std::io::ErrorKind::UnexpectedEof => damaged("it is cut off"),
        _ => damaged(error.to_string().to_lowercase()),
    }
}

fn assemble(mut records: Records<impl BufRead>) -> Result<Bundle> {
    let Record::Session { session, setup, is_masked } = records.next()? else {
        return Err(damaged("it does not begin with its session"));
    };
    if !is_id(&session.id) || session.status == SessionStatus::Running {
        return Err(damaged("its session has no valid id, or has not ended"));
    }
    let (mut settings, mut runs) = (BTreeMap::new(), Vec::<BundledRun>::new());
    let (mut ids, mut extent, mut held) = (HashSet::new(), Extent::default(), 0);
    let mut figures = Vec::new();
    loop {
        match (records.next()?, runs.last_mut()) {
            (Record::End {}, _) => break,
            (Record::Settings { key, settings: values }, _) => drop(settings.insert(key, values)),
            (Record::Run { run, position, is_superseded }, _) => {
                check_run(&run, &session.id)?;
                if !ids.insert(run.id.clone()) {
                    return Err(damaged(format_args!("it has the run {} twice", run.id)));
                }
                let (outputs, chunks) = (Vec::new(), Vec::new());
                runs.push(BundledRun { run: *run, position, is_superseded, outputs, chunks });
                extent = Extent::default();
            }
            (Record::Output(output), Some(run)) => run.outputs.push(output),
            (Record::Ticks(chunk), Some(run)) => {
                extent.add(&chunk)?;
                let source = chunk.ticks[0].source.clone();
                let data = chunk.compressed().map_err(damaged)?;
                // Compressed one by one they take more room than in the file.
                held += data.len() as u64 + 100;
                if held > 2 * MAX_FILE_BYTES {
                    return Err(too_large("over 512 MB of stored ticks"));
                }
                run.chunks.push((source, data));
            }
            (Record::Figure(figure), _) => {
                let FigureSpec { sessions, runs, .. } = &figure.spec;
                if sessions.iter().any(|id| *id != session.id)
                    || !runs.iter().all(|id| ids.contains(id))
                {
                    return Err(damaged("a figure is of another session"));
                }
                if figures.len() == MAX_FIGURES {
                    return Err(too_large("over 1,000 figures"));
                }
                figures.push(*figure);
            }
            _ => return Err(damaged("its records are out of order")),
        }
    }
    records.end()?;
    // The list of sessions would never show it.
    if runs.iter().all(|run| run.is_superseded) {
        return Err(damaged("it has no run"));
    }
    Ok(Bundle { session: *session, setup: *setup, is_masked, figures, settings, runs })
}

fn check_run(Run { id, cell, status, .. }: &Run, session: &str) -> Result<()> {
    // Or it could take the place of another session's run in a saved figure.
    if !is_id(id) || !id.strip_prefix(session).is_some_and(|rest| rest.starts_with('.')) {
        return Err(damaged("a run's id is not of its session"));
    }
    let is_timed = cell.warmup_seconds.max(cell.duration_seconds) <= Seconds::MAX.0;
    if *status == RunStatus::Running || !is_timed {
        return Err(damaged(format_args!("the run {id} has not ended, or is impossibly long")));
    }
    if cell.clients.max(cell.scoring.analytical_clients) > MAX_CLIENTS {
        return Err(damaged(format_args!("the run {id} has impossibly many clients")));
    }
    Ok(())
}
