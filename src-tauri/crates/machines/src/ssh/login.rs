//! Logs in to a host whose key has been accepted: keys, then the agent, then a password.

use dbdyno_model::{
    Need, Problem, ProblemCode, Result, Secret, SecretRequest, SecretSource, secret_variable,
};
use ssh2::{ErrorCode, KeyboardInteractivePrompt, Prompt, PublicKey, Session};

use super::connection::code;
use super::identity::Identity;
use super::route::{Agent, Hop};

/// `before` holds the jump hosts that lead to `hop`.
pub(super) fn log_in(
    session: &Session,
    hop: &Hop,
    before: &[Hop],
    secrets: &dyn SecretSource,
) -> Result<()> {
    let mut login =
        Login { session, hop, secrets, offered: Vec::new(), obstacle: None, needs_more: false };
    let mut methods = login.methods()?;
    if methods.contains("publickey") {
        login.offer_keys()?;
    }
    if session.authenticated() {
        return Ok(());
    }
    if login.needs_more {
        methods = login.methods()?;
    }
    let takes_password = methods.contains("password") || methods.contains("keyboard-interactive");
    if takes_password && (!hop.key_is_required || !methods.contains("publickey")) {
        let request = password_request(hop, before);
        match secrets.find(&request) {
            Some(password) => return login.send_password(&methods, &password, request),
            None if login.obstacle.as_ref().is_none_or(|it| it.need.is_none()) => {
                let message = format!("{hop} asks for the password of {}.", hop.user);
                return Err(wanting(request, message));
            }
            None => {}
        }
    }
    Err(login.refusal(&methods))
}

struct Login<'a> {
    session: &'a Session,
    hop: &'a Hop,
    secrets: &'a dyn SecretSource,
    /// The names of the keys that the host turned down.
    offered: Vec<String>,
    /// Why a key could not be used. It matters only if nothing else works.
    obstacle: Option<Problem>,
    /// The host took a key's signature but wants a second method.
    needs_more: bool,
}

impl Login<'_> {
    fn methods(&self) -> Result<String> {
        match self.session.auth_methods(&self.hop.user) {
            Ok(methods) => Ok(methods.into()),
            Err(_) if self.session.authenticated() => Ok(String::new()),
            Err(error) => Err(self.broken(&error)),
        }
    }

    /// Named keys go first, because a host hangs up after a few wrong ones.
    fn offer_keys(&mut self) -> Result<()> {
        let hop = self.hop;
        let (agent, mut held) = self.agent().unzip();
        let held = held.get_or_insert_default();
        for (index, path) in hop.keys.iter().enumerate() {
            if hop.keys[..index].contains(path) || (!hop.key_is_required && !path.exists()) {
                continue;
            }
            let identity = match Identity::read(path) {
                Ok(identity) => identity,
                Err(problem) => {
                    self.note(problem);
                    continue;
                }
            };
            let in_agent = held.iter().position(|it| Some(it.blob()) == identity.public.as_deref());
            match agent.as_ref().zip(in_agent) {
                Some((agent, at)) => {
                    let outcome = agent.userauth(&hop.user, &held.remove(at));
                    self.record(outcome, path.display().to_string())?;
                }
                None => self.offer_file(&identity)?,
            }
            if self.is_past_keys() {
                return Ok(());
            }
        }
        let Some(agent) = agent.filter(|_| !hop.identities_only && !hop.key_is_required) else {
            return Ok(());
        };
        for key in held.iter() {
            let name = format!("the agent's key \"{}\"", key.comment());
            self.record(agent.userauth(&hop.user, key), name)?;
            if self.is_past_keys() {
                break;
            }
        }
        Ok(())
    }

    fn is_past_keys(&self) -> bool {
        self.session.authenticated() || self.needs_more
    }

    fn agent(&self) -> Option<(ssh2::Agent, Vec<PublicKey>)> {
        let mut agent = self.session.agent().ok()?;
        match &self.hop.agent {
            Agent::None => return None,
            Agent::At(path) => agent.set_identity_path(path).ok()?,
            Agent::Usual => {}
        }
        let keys = agent
            .connect()
            .and_then(|()| agent.list_identities())
            .and_then(|()| agent.identities());
        Some((agent, keys.ok()?))
    }

    /// The host is shown the public half first, so a passphrase is asked for only if it helps.
    fn offer_file(&mut self, identity: &Identity) -> Result<()> {
        let path = identity.path.display().to_string();
        let Some(private) = &identity.private else {
            let message = format!("{path} is a public key, and no agent holds its private half.");
            self.note(Problem::invalid(message).advise("Choose the file without .pub."));
            return Ok(());
        };
        let request = SecretRequest {
            id: format!("ssh-key:{path}"),
            label: format!("Passphrase of the key {path}"),
            variable: secret_variable("SSH_PASSPHRASE", &self.hop.machine),
        };
        let passphrase = identity.is_encrypted.then(|| self.secrets.find(&request)).flatten();
        let outcome = self.session.userauth_pubkey_memory(
            &self.hop.user,
            identity.public_line().as_deref(),
            private,
            // Given none at all, OpenSSL would prompt on the terminal.
            Some(passphrase.as_ref().map_or("", Secret::expose)),
        );
        if !outcome.as_ref().is_err_and(could_not_sign) {
            return self.record(outcome, path);
        }
        self.note(match (identity.is_encrypted, passphrase) {
            (true, Some(_)) => {
                wanting(request, format!("The passphrase of the key {path} is wrong."))
            }
            (true, None) => wanting(request, format!("The key {path} needs its passphrase.")),
            (false, _) => {
                Problem::invalid(format!("The key {path} is damaged or of an unsupported type."))
                    .advise("Add it to the SSH agent, or use an Ed25519, ECDSA or RSA key.")
            }
        });
        Ok(())
    }

    /// Keeps the first obstacle, unless the user can remove this one and not that one.
    fn note(&mut self, problem: Problem) {
        if self.obstacle.as_ref().is_none_or(|it| it.need.is_none() && problem.need.is_some()) {
            self.obstacle = Some(problem);
        }
    }

    fn record(&mut self, outcome: Result<(), ssh2::Error>, key: String) -> Result<()> {
        let Err(error) = outcome else { return Ok(()) };
        if could_not_sign(&error) {
            let message = format!("The SSH agent would not sign with {key}.");
            self.note(
                Problem::new(ProblemCode::Authentication, message).advise("Unlock the agent."),
            );
            return Ok(());
        }
        self.offered.push(key);
        match error.code() {
            code::AUTHENTICATION_FAILED | code::METHOD_NONE => {}
            code::PUBLICKEY_UNVERIFIED if error.message().contains("Invalid signature") => {
                self.needs_more = true;
            }
            _ => return Err(self.broken(&error)),
        }
        Ok(())
    }

    fn send_password(
        &self,
        methods: &str,
        password: &Secret,
        request: SecretRequest,
    ) -> Result<()> {
        let (hop, user) = (self.hop, &self.hop.user);
        let mut answers = Answers { password: Some(password), unanswered: None };
        let outcome = match methods.contains("password") {
            true => self.session.userauth_password(user, password.expose()),
            false => self.session.userauth_keyboard_interactive(user, &mut answers),
        };
        let Err(error) = outcome else { return Ok(()) };
        Err(match (error.code(), answers.unanswered) {
            (_, Some(question)) => {
                let message = format!("{hop} asks \"{question}\", which DB Dyno cannot answer.");
                Problem::new(ProblemCode::Unsupported, message).advise("Log in with a key instead.")
            }
            (code::PASSWORD_EXPIRED, _) => {
                let message = format!("The password of {user} at {hop} has expired.");
                Problem::new(ProblemCode::Authentication, message).advise("Change it with ssh.")
            }
            (code::AUTHENTICATION_FAILED | code::INVALID, _) => {
                wanting(request, format!("{hop} rejected the password of {user}."))
            }
            _ => self.broken(&error),
        })
    }

    fn refusal(self, methods: &str) -> Problem {
        let (hop, user) = (self.hop, &self.hop.user);
        let refused = |message| Problem::new(ProblemCode::Authentication, message);
        match self.obstacle {
            Some(problem) if problem.need.is_some() || self.offered.is_empty() => problem,
            _ if !self.offered.is_empty() => {
                refused(format!("{hop} did not accept {} for {user}.", self.offered.join(" or ")))
                    .advise("Check the user name, and that the key is in its authorized_keys.")
            }
            _ if methods.contains("publickey") => {
                refused(format!("{hop} accepts only keys, and there is none to offer."))
                    .advise("Choose a key file, or add one to the SSH agent.")
            }
            _ => refused(format!("{hop} accepts only {methods}, which DB Dyno does not support."))
                .advise("Allow logins by key on the machine."),
        }
    }

    fn broken(&self, error: &ssh2::Error) -> Problem {
        let hop = self.hop;
        if error.code() == code::TIMEOUT {
            let message = format!("{hop} stopped answering during the login.");
            return Problem::new(ProblemCode::Unreachable, message)
                .advise("Check whether the machine is overloaded.");
        }
        if self.offered.len() > 1 {
            let message = format!("{hop} hung up after {} keys were offered.", self.offered.len());
            return Problem::new(ProblemCode::Authentication, message)
                .advise("Name the right key, or set IdentitiesOnly for this host.");
        }
        let message = format!("{hop} hung up during the login ({}).", error.message());
        Problem::new(ProblemCode::Unreachable, message).advise("The machine's sshd log says why.")
    }
}

/// libssh2 has no code of its own for a private key that it could not use.
fn could_not_sign(error: &ssh2::Error) -> bool {
    let is_local =
        matches!(error.code(), code::FILE | code::KEYFILE_AUTH_FAILED | ErrorCode::Session(-1));
    is_local || error.message().contains("Callback")
}

fn password_request(hop: &Hop, before: &[Hop]) -> SecretRequest {
    // The same private address behind another jump host is another machine.
    let via: String = before.iter().rev().map(|jump| format!(" via {jump}")).collect();
    SecretRequest {
        id: format!("ssh:{}@{hop}{via}", hop.user),
        label: format!("SSH password of {} at {hop}{via}", hop.user),
        // A jump host has its own variable, so that it is never sent the machine's password.
        variable: secret_variable("SSH_PASSWORD", hop.jump_name.as_ref().unwrap_or(&hop.machine)),
    }
}

fn wanting(request: SecretRequest, message: String) -> Problem {
    Problem::new(ProblemCode::Authentication, message)
        .advise(format!("Enter it, or set {}.", request.variable))
        .needing(Need::Secret(request))
}

/// Gives the password to the first hidden question, and to no other.
struct Answers<'a> {
    password: Option<&'a Secret>,
    unanswered: Option<String>,
}

impl KeyboardInteractivePrompt for Answers<'_> {
    fn prompt(&mut self, _user: &str, _instructions: &str, prompts: &[Prompt<'_>]) -> Vec<String> {
        let mut answer = |prompt: &Prompt| match self.password.take_if(|_| !prompt.echo) {
            Some(password) => password.expose().into(),
            None => {
                self.unanswered.get_or_insert(prompt.text.trim().replace(char::is_control, " "));
                String::new()
            }
        };
        prompts.iter().map(&mut answer).collect()
    }
}
