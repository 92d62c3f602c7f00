//! Quitting stops the sessions that this process runs, so it asks first and waits for them.

use std::sync::{Mutex, PoisonError};

use dbdyno_model::{Reply, Request, SessionStatus};
use tauri::{AppHandle, Manager, RunEvent, Window, WindowEvent, async_runtime};
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogKind};

use crate::Backend;

/// The sessions that were started here. Another process's go on without this window.
#[derive(Default)]
pub struct OwnSessions(Mutex<Vec<String>>);

impl OwnSessions {
    pub fn add(&self, session: String) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(session);
    }

    fn contains(&self, session: &String) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).contains(session)
    }
}

pub fn ask_before_closing(window: &Window, event: &WindowEvent) {
    let WindowEvent::CloseRequested { api, .. } = event else { return };
    api.prevent_close();
    let window = window.clone();
    async_runtime::spawn(async move {
        let shell = window.app_handle().clone();
        let Some(name) = running_session(&shell).await else { return shell.exit(0) };
        window
            .dialog()
            .message(format!(
                "“{name}” is still running. Quitting stops it; what it has measured is kept."
            ))
            .title("Quit DB Dyno?")
            .kind(MessageDialogKind::Warning)
            .parent(&window)
            .buttons(MessageDialogButtons::OkCancelCustom(
                "Stop and quit".into(),
                "Keep running".into(),
            ))
            .show(move |confirmed| {
                if confirmed {
                    shell.exit(0);
                }
            });
    });
}

/// Ctrl+C in the terminal that started the window ends its sessions in good order too.
pub fn exit_on_interrupt(shell: AppHandle) {
    async_runtime::spawn(async move {
        if tokio::signal::ctrl_c().await.is_ok() {
            shell.exit(0);
        }
    });
}

pub fn shut_down_on_exit(shell: &AppHandle, event: RunEvent) {
    if let (RunEvent::Exit, Ok(app)) = (event, shell.state::<Backend>().app()) {
        async_runtime::block_on(app.shut_down());
    }
}

async fn running_session(shell: &AppHandle) -> Option<String> {
    let app = shell.state::<Backend>().app().ok()?.clone();
    let Ok(Reply::Sessions(listings)) = app.handle(Request::Sessions {}).await else { return None };
    let own = shell.state::<OwnSessions>();
    listings
        .into_iter()
        .map(|listing| listing.session)
        .find(|session| session.status == SessionStatus::Running && own.contains(&session.id))
        .map(|session| session.name)
}
