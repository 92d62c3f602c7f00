//! Key files: what can be told about one without its passphrase.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use dbdyno_model::{Problem, Result};

use super::read_text;

pub(super) struct Identity {
    pub path: PathBuf,
    /// Absent for a public key file, which only picks a key from the agent.
    pub private: Option<String>,
    pub public: Option<Vec<u8>>,
    pub is_encrypted: bool,
}

impl Identity {
    pub fn read(path: &Path) -> Result<Self> {
        let shown = path.display();
        let text = read_text(path).map_err(|error| {
            Problem::io(format_args!("read the key file {shown}"), &error)
                .advise("Correct the path, or leave the key out to use the agent or a password.")
        })?;
        let text: String = text.trim().lines().flat_map(|line| [line.trim(), "\n"]).collect();
        let path = path.to_owned();
        if let Some((is_encrypted, public)) = openssh_header(&text) {
            return Ok(Self { path, private: Some(text), public: Some(public), is_encrypted });
        }
        if text.contains("PRIVATE KEY-----") && !text.contains("BEGIN OPENSSH") {
            let beside = read_text(&path.with_added_extension("pub")).ok();
            let (public, is_encrypted) =
                (beside.and_then(|it| public_key(&it)), text.contains("ENCRYPTED"));
            return Ok(Self { path, private: Some(text), public, is_encrypted });
        }
        if let Some(public) = public_key(&text) {
            return Ok(Self { path, private: None, public: Some(public), is_encrypted: false });
        }
        Err(match text.starts_with("PuTTY") {
            true => Problem::invalid(format!("{shown} is a PuTTY key, which DB Dyno cannot read."))
                .advise("Export it from PuTTYgen as an OpenSSH key."),
            false => Problem::invalid(format!("{shown} is not a private key, or it is damaged."))
                .advise("Choose a key file such as ~/.ssh/id_ed25519."),
        })
    }

    /// As a .pub file has it.
    pub fn public_line(&self) -> Option<String> {
        let key = self.public.as_ref()?;
        Some(format!("{} {}", key_type(key)?, STANDARD.encode(key)))
    }
}

/// Whether the key is encrypted, and its public half. The layout is in OpenSSH's PROTOCOL.key.
fn openssh_header(text: &str) -> Option<(bool, Vec<u8>)> {
    let body = text.split_once("-----BEGIN OPENSSH PRIVATE KEY-----")?.1.split_once("-----END")?.0;
    let bytes = STANDARD.decode(body.replace('\n', "")).ok()?;
    let mut rest = bytes.strip_prefix(b"openssh-key-v1\0")?;
    let [cipher, _kdf, _kdf_options] = [(); 3].map(|()| take_field(&mut rest));
    let (_key_count, mut rest) = rest.split_first_chunk::<4>()?;
    Some((cipher? != b"none", take_field(&mut rest)?.to_vec()))
}

fn public_key(line: &str) -> Option<Vec<u8>> {
    let mut words = line.split_whitespace();
    let (algorithm, key) = (words.next()?, STANDARD.decode(words.next()?).ok()?);
    (key_type(&key) == Some(algorithm)).then_some(key)
}

pub(super) fn key_type(mut key: &[u8]) -> Option<&str> {
    str::from_utf8(take_field(&mut key)?).ok()
}

/// A `string` of RFC 4251: its length, then its bytes.
pub(super) fn take_field<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (field, rest) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
    *bytes = rest;
    Some(field)
}
