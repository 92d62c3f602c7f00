//! The window's own state, kept by tauri-plugin-store in the data folder. The page goes through
//! these commands because the plugin's own would let it choose the file.

use std::sync::Arc;

use dbdyno_model::{Problem, ProblemCode, Result};
use serde_json::{Map, Value};
use tauri::{AppHandle, Manager, Wry};
use tauri_plugin_store::{Store, StoreExt};

use crate::Backend;

fn store(shell: &AppHandle) -> Result<Arc<Store<Wry>>> {
    let path = shell.state::<Backend>().app()?.home().join("window.json");
    let path = std::path::absolute(&path).unwrap_or(path);
    shell.store_builder(path).disable_auto_save().build().map_err(problem)
}

fn problem(error: tauri_plugin_store::Error) -> Problem {
    Problem::new(ProblemCode::Storage, format!("Could not keep the window's state: {error}."))
        .advise("Check the free space and the permissions of the data folder.")
}

#[tauri::command]
pub fn read_preferences(shell: AppHandle) -> Result<Map<String, Value>> {
    Ok(store(&shell)?.entries().into_iter().collect())
}

#[tauri::command]
pub fn write_preference(shell: AppHandle, key: String, value: Value) -> Result<()> {
    let store = store(&shell)?;
    store.set(key, value);
    store.save().map_err(problem)
}
