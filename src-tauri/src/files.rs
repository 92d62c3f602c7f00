//! Native file dialogs. The user picks every path, so the page never names one to write.
//! Each command replies with nothing when its dialog is cancelled.

use std::path::PathBuf;

use dbdyno_model::{
    ExportFormat, ExportKind, ImportedKnobs, ImportedScript, Problem, Profile, Result,
};
use percent_encoding::percent_decode;
use serde_json::Value;
use tauri::{
    State, Window, Wry,
    ipc::{InvokeBody, Request},
};
use tauri_plugin_dialog::{DialogExt, FileDialogBuilder, FilePath};
use tokio::sync::oneshot;

use crate::{Backend, requests::typed_profile};

#[tauri::command]
pub async fn open_profile(window: Window) -> Result<Option<Profile>> {
    let dialog = dialog(&window, "Open a profile").add_filter("Profile", &["json", "jsonc"]);
    path_to_read(dialog).await.map(|path| dbdyno_app::read_profile(&path)).transpose()
}

#[tauri::command]
pub async fn save_profile(window: Window, profile: Value) -> Result<Option<PathBuf>> {
    let profile = typed_profile(&profile)?;
    let path = path_to_write(&window, "Save the profile", &profile.name, "json").await;
    path.map(|path| dbdyno_app::write_profile(&path, &profile).map(|()| path)).transpose()
}

/// The body is the image, and the percent-encoded header `name` proposes a file name.
#[tauri::command]
pub async fn save_png(window: Window, request: Request<'_>) -> Result<Option<PathBuf>> {
    let InvokeBody::Raw(bytes) = request.body() else {
        return Err(Problem::invalid("The image did not arrive."));
    };
    let name = request.headers().get("name").map_or(&[][..], |name| name.as_bytes());
    let name = percent_decode(name).decode_utf8_lossy();
    let path = path_to_write(&window, "Save the figure", &name, "png").await;
    path.map(|path| dbdyno_app::write_file(&path, bytes).map(|()| path)).transpose()
}

#[tauri::command]
pub async fn export_session(
    window: Window,
    backend: State<'_, Backend>,
    session: String,
    name: String,
    kind: ExportKind,
    format: ExportFormat,
) -> Result<Option<PathBuf>> {
    let extension = match format {
        ExportFormat::Csv => "csv",
        ExportFormat::Json => "json",
    };
    let path = path_to_write(&window, "Export the session", &name, extension).await;
    if let Some(path) = &path {
        backend.app()?.export_session(&session, kind, format, path).await?;
    }
    Ok(path)
}

/// Reads a postgresql.conf or a my.cnf, as the target's engine would.
#[tauri::command]
pub async fn import_knobs(
    window: Window,
    backend: State<'_, Backend>,
    target: String,
) -> Result<Option<ImportedKnobs>> {
    match path_to_read(dialog(&window, "Read a config file")).await {
        Some(path) => backend.app()?.import_knobs(&target, &path).await.map(Some),
        None => Ok(None),
    }
}

#[tauri::command]
pub async fn import_script(window: Window) -> Result<Option<ImportedScript>> {
    let path = path_to_read(dialog(&window, "Read a pgbench script")).await;
    path.map(|path| dbdyno_app::read_script(&path)).transpose()
}

#[tauri::command]
pub async fn pick_file(window: Window, title: String) -> Option<PathBuf> {
    path_to_read(dialog(&window, &title)).await
}

fn dialog(window: &Window, title: &str) -> FileDialogBuilder<Wry> {
    window.dialog().file().set_parent(window).set_title(title)
}

async fn path_to_read(dialog: FileDialogBuilder<Wry>) -> Option<PathBuf> {
    let (sender, chosen) = oneshot::channel::<Option<FilePath>>();
    dialog.pick_file(|path| drop(sender.send(path)));
    chosen.await.ok()??.into_path().ok()
}

async fn path_to_write(
    window: &Window,
    title: &str,
    name: &str,
    extension: &str,
) -> Option<PathBuf> {
    let (sender, chosen) = oneshot::channel::<Option<FilePath>>();
    dialog(window, title)
        .add_filter(extension.to_uppercase(), &[extension])
        .set_file_name(format!("{}.{extension}", file_stem(name)))
        .save_file(|path| drop(sender.send(path)));
    let path = chosen.await.ok()??.into_path().ok()?;
    // GTK adds no extension, and it has asked about overwriting only the name as it was typed.
    let completed = path.with_extension(extension);
    Some(if path.extension().is_none() && !completed.exists() { completed } else { path })
}

/// Words joined by hyphens, short enough for any file system even in Chinese.
fn file_stem(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|w| !w.is_empty());
    let stem: String = words.collect::<Vec<_>>().join("-").chars().take(60).collect();
    if stem.is_empty() { "dbdyno".into() } else { stem }
}
