//! How WebKitGTK draws. Without a GPU it would imitate one, at twice the cost of plain drawing.

const PLAIN_DRAWING: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";

/// Call it while there is only one thread. The user's own setting stands.
pub fn choose_renderer() {
    if cfg!(target_os = "linux") && std::env::var_os(PLAIN_DRAWING).is_none() && !has_gpu() {
        // SAFETY: no other thread exists yet that could be reading the environment.
        #[allow(unsafe_code)]
        unsafe {
            std::env::set_var(PLAIN_DRAWING, "1");
        }
    }
}

fn has_gpu() -> bool {
    let mut devices = std::fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    devices.any(|device| device.file_name().to_string_lossy().starts_with("renderD"))
}
