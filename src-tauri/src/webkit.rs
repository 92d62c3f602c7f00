//! How WebKitGTK is set up, so that it takes little from the clients that may run beside it.

/// Without a GPU it would imitate one, at twice the cost of plain drawing.
const PLAIN_DRAWING: (&str, &str) = ("WEBKIT_DISABLE_DMABUF_RENDERER", "1");
/// The last tier of compiling costs more than it saves on what runs once a second.
const LESS_COMPILING: (&str, &str) = ("JSC_useFTLJIT", "false");
/// It limits nothing, but garbage is collected as soon as on a computer with 256 MiB.
const LESS_GARBAGE: (&str, &str) = ("JSC_forceRAMSize", "268435456");

/// Call it while there is only one thread. The user's own settings stand.
pub fn set_up() {
    if !cfg!(target_os = "linux") {
        return;
    }
    let drawing = (!has_gpu()).then_some(PLAIN_DRAWING);
    for (name, value) in [LESS_COMPILING, LESS_GARBAGE].into_iter().chain(drawing) {
        if std::env::var_os(name).is_none() {
            // SAFETY: no other thread exists yet that could be reading the environment.
            #[allow(unsafe_code)]
            unsafe {
                std::env::set_var(name, value);
            }
        }
    }
}

fn has_gpu() -> bool {
    let mut devices = std::fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    devices.any(|device| device.file_name().to_string_lossy().starts_with("renderD"))
}
