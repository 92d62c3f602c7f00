//! Sessions and runs, streamed to the page over channels until they end or it stops listening.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use dbdyno_model::{Result, RunEvent, SessionEvent};
use tauri::{
    AppHandle, Emitter, Manager, State,
    async_runtime::{JoinHandle, spawn},
    ipc::Channel,
};

use crate::Backend;

/// Tasks by the id of their channel.
#[derive(Default)]
pub struct Streams(Mutex<HashMap<u32, JoinHandle<()>>>);

impl Streams {
    /// A page that reloads leaves its channels behind.
    pub fn cancel_all(&self) {
        self.tasks().drain().for_each(|(_, task)| task.abort());
    }

    fn tasks(&self) -> MutexGuard<'_, HashMap<u32, JoinHandle<()>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// For the page to fetch the lists each second would take CPU from a benchmark.
pub fn announce_list_changes(shell: &AppHandle) {
    let Ok(app) = shell.state::<Backend>().app().cloned() else { return };
    let shell = shell.clone();
    spawn(async move { app.watch_lists(|| drop(shell.emit("lists-changed", ()))).await });
}

#[tauri::command]
pub fn follow_session(
    backend: State<Backend>,
    streams: State<Streams>,
    id: String,
    channel: Channel<SessionEvent>,
) -> Result<()> {
    let (app, stream) = (backend.app()?.clone(), channel.id());
    let task = spawn(async move { app.follow_session(&id, |e| drop(channel.send(e))).await });
    streams.tasks().insert(stream, task);
    Ok(())
}

#[tauri::command]
pub fn follow_run(
    backend: State<Backend>,
    streams: State<Streams>,
    id: String,
    channel: Channel<RunEvent>,
) -> Result<()> {
    let (app, stream) = (backend.app()?.clone(), channel.id());
    let task = spawn(async move { app.follow_run(&id, |e| drop(channel.send(e))).await });
    streams.tasks().insert(stream, task);
    Ok(())
}

#[tauri::command]
pub fn unfollow(streams: State<Streams>, stream: u32) {
    if let Some(task) = streams.tasks().remove(&stream) {
        task.abort();
    }
}
