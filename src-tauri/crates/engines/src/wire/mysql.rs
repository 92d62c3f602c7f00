use dbdyno_model::{Address, Secret, TlsMode};
use sqlx::{
    ConnectOptions,
    mysql::{MySqlConnectOptions, MySqlSslMode},
};

pub(super) fn options(address: &Address, password: Option<&Secret>) -> MySqlConnectOptions {
    let mut options = MySqlConnectOptions::new()
        .port(address.port_or_default())
        .username(&address.user)
        .database(&address.database)
        // Together these four keep sqlx from changing the session's SQL mode behind the user's back.
        .pipes_as_concat(false)
        .no_engine_substitution(false)
        .timezone(None)
        .set_names(false)
        .statement_cache_capacity(super::STATEMENT_CACHE)
        .ssl_mode(match address.tls {
            // As in the mysql client, a Unix socket is encrypted only on demand.
            TlsMode::Prefer if address.socket.is_some() => MySqlSslMode::Disabled,
            TlsMode::Disable => MySqlSslMode::Disabled,
            TlsMode::Prefer => MySqlSslMode::Preferred,
            TlsMode::Require => MySqlSslMode::Required,
            TlsMode::VerifyCa => MySqlSslMode::VerifyCa,
            TlsMode::VerifyFull => MySqlSslMode::VerifyIdentity,
        })
        .disable_statement_logging();
    options = match &address.socket {
        Some(path) => options.socket(path),
        None => options.host(&address.host),
    };
    if let Some(password) = password {
        options = options.password(password.expose());
    }
    if let Some(path) = &address.tls_ca {
        options = options.ssl_ca(path);
    }
    if let Some(path) = &address.tls_cert {
        options = options.ssl_client_cert(path);
    }
    if let Some(path) = &address.tls_key {
        options = options.ssl_client_key(path);
    }
    options
}
