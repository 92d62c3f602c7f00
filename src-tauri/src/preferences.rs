//! The window's own state, kept by tauri-plugin-store in the data folder. The page goes through
//! these commands because the plugin's own would let it choose the file.
//!
//! The plugin overwrites its file in place, so a crash or a full disk would lose the draft. Each
//! change is therefore saved as a new store, which then replaces the old one.

use std::{collections::HashMap, fs, path::PathBuf};

use dbdyno_model::{Problem, ProblemCode, Result};
use serde_json::Value;
use tauri::{AppHandle, Manager};
use tauri_plugin_store::{Error, StoreExt};

use crate::Backend;

const ACTION: &str = "keep the draft and the window's settings";

#[tauri::command]
pub fn read_preferences(shell: AppHandle) -> Result<HashMap<String, Value>> {
    let store = shell.store_builder(path(&shell)?).disable_auto_save().build().map_err(problem)?;
    let entries = store.entries();
    store.close_resource();
    Ok(entries.into_iter().collect())
}

#[tauri::command]
pub fn write_preference(shell: AppHandle, key: String, value: Value) -> Result<()> {
    let mut entries = read_preferences(shell.clone())?;
    entries.insert(key, value);
    let path = path(&shell)?;
    let next = path.with_extension("json.new");
    let builder = shell.store_builder(&next).create_new().defaults(entries).disable_auto_save();
    let store = builder.build().map_err(problem)?;
    let saved = store.save();
    store.close_resource();
    saved.map_err(problem)?;
    fs::rename(next, path).map_err(|error| Problem::io(ACTION, &error))
}

/// Absolute, or the plugin would place it in a folder of its own.
fn path(shell: &AppHandle) -> Result<PathBuf> {
    let path = shell.state::<Backend>().app()?.home().join("window.json");
    std::path::absolute(path).map_err(|error| Problem::io(ACTION, &error))
}

fn problem(error: Error) -> Problem {
    match error {
        Error::Io(error) => Problem::io(ACTION, &error),
        other => Problem::new(ProblemCode::Storage, format!("Could not {ACTION}: {other}.")),
    }
}
