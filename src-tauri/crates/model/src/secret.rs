//! Passwords and passphrases. A `Secret` cannot be serialised or printed by accident.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, PartialEq, Eq, Deserialize, TS)]
pub struct Secret(String);

impl Secret {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(…)")
    }
}

/// Names a secret without revealing it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct SecretRequest {
    /// The keyring account. It holds the address, so that pointing a name at another server
    /// never sends it the old server's password.
    pub id: String,
    /// For a prompt: "Password of bench at db1:5432".
    pub label: String,
    /// The environment variable that can supply it.
    pub variable: String,
}

/// `PASSWORD` and `my-pg` give `DBDYNO_PASSWORD_MY_PG`.
pub fn secret_variable(kind: &str, name: &str) -> String {
    let spell = |c: char| if c.is_alphanumeric() { c.to_ascii_uppercase() } else { '_' };
    format!("DBDYNO_{kind}_{}", name.chars().map(spell).collect::<String>())
}

/// People paste URLs where names belong, and messages quote names. This cuts short each URL
/// that holds a password.
pub fn without_passwords(text: &str) -> String {
    let mut pieces = text.split("://");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |kept, piece| {
        let url = piece.split(char::is_whitespace).next().unwrap_or_default();
        let has_password = url.rsplit_once('@').is_some_and(|(login, _)| login.contains(':'))
            || url.contains("password=");
        let after =
            if has_password { url.trim_end_matches(['"', '\'', '.', ',']).len() } else { 0 };
        format!("{kept}://{}{}", if has_password { "…" } else { "" }, &piece[after..])
    })
}

/// Where secrets come from. A look-up may block.
pub trait SecretSource: Send + Sync {
    fn find(&self, request: &SecretRequest) -> Option<Secret>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SecretHome {
    Keyring,
    /// Kept until the process ends.
    Memory,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_urls_with_a_password_are_cut_short() {
        assert_eq!(
            without_passwords(
                "No \"pg://u:p@ss@h/d\". Try my://h/d?password=x, or pg://u@h:5432/d."
            ),
            "No \"pg://…\". Try my://…, or pg://u@h:5432/d."
        );
    }
}
