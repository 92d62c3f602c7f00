//! What the whole process needs before it opens a connection.

use dbdyno_engines::REDIRECTING_VARIABLES;

/// Call it on the first line of `main`, while there is only one thread.
pub fn prepare_process() {
    for name in REDIRECTING_VARIABLES {
        // SAFETY: no other thread exists yet that could be reading the environment.
        #[allow(unsafe_code)]
        unsafe {
            std::env::remove_var(name);
        }
    }
    open_file_limit();
}

/// Raises the limit on open files as far as is allowed, and returns it.
pub(crate) fn open_file_limit() -> Option<u64> {
    rlimit::increase_nofile_limit(1 << 20).ok()
}

/// As under `nohup`.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn ignores_hangups() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
