//! Against real OpenSSH servers, each started on loopback from a temporary folder.
#![cfg(target_os = "linux")]

mod cable;
mod failures;
mod host_keys;
mod jumps;
mod logins;
mod sampling;
mod scripts;
mod server;
