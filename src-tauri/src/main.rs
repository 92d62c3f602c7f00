//! The desktop shell: a window, native dialogs, preferences and channels around `dbdyno_app`.
//! It computes nothing, and it is the only crate that knows Tauri.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod bug_report;
mod drops;
mod easel;
mod files;
mod hidden;
mod preferences;
mod quit;
mod requests;
mod streams;
mod webkit;

use dbdyno_app::{App, Config, DrawingFolder, log};
use dbdyno_model::Result;
use tauri::{Manager, async_runtime, webview::PageLoadEvent};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The app, or why it could not open. Every command then fails with that problem, which is how
/// the page comes to show it.
struct Backend(Result<App>);

impl Backend {
    fn app(&self) -> Result<&App> {
        self.0.as_ref().map_err(Clone::clone)
    }
}

fn main() {
    dbdyno_app::prepare_process();
    webkit::set_up();
    log::start("dbdyno-desktop");
    let runtime = dbdyno_app::runtime().expect("a process can start its threads");
    async_runtime::set(runtime.handle().clone());
    let context = tauri::generate_context!();
    if let Some(folder) = DrawingFolder::from_arguments() {
        return hidden::run(folder, context);
    }
    let app = async_runtime::block_on(App::open(Config::default()));
    match app.clone() {
        Ok(app) => drop(async_runtime::spawn(async move { app.attend().await })),
        Err(problem) => log::problem("Opening the data folder", &problem),
    }
    tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_store::Builder::new().build())
        .manage(Backend(app))
        .manage(streams::Streams::default())
        .manage(easel::Deliveries::default())
        .manage(quit::OwnWork::default())
        .setup(|shell| {
            quit::quit_on_signals(shell.handle());
            streams::announce_list_changes(shell.handle());
            Ok(())
        })
        .invoke_handler(tauri::generate_handler![
            requests::call,
            streams::follow_session,
            streams::follow_run,
            streams::unfollow,
            preferences::read_preferences,
            preferences::write_preference,
            files::open_profile,
            files::save_profile,
            files::save_png,
            files::export,
            easel::deliver_image,
            files::import_knobs,
            files::import_script,
            files::pick_file,
            files::pick_files,
            bug_report::log_error,
            bug_report::save_log,
        ])
        .on_page_load(|webview, page| {
            if page.event() == PageLoadEvent::Started {
                webview.state::<streams::Streams>().cancel_all();
            }
        })
        .on_window_event(drops::announce)
        .on_window_event(quit::ask_before_closing)
        .build(context)
        .expect("the system can open a window")
        .run(quit::finish_on_exit);
}
