//! Signing in through the issuer: a bearer token, or the authorization code flow with PKCE.

use std::sync::Arc;
use std::time::Duration;

use askgraph_policies::{Caller, Vouched};
use askgraph_semantic::project::Oidc;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::issuer::{self, Claims, Issuer, refused};
use super::{
    Admission, Basis, Checked, Door, IdentityError, Session, derived, new_secret, unknown_token,
};
use crate::projects::OpenProject;
use crate::rights::PEOPLE;

/// Nobody revokes such a token here, so its signature need seldom be checked again.
pub(super) const RECHECK: Duration = Duration::from_secs(30);
const CLIENT_SECRET: &str = "ASKGRAPH_OIDC_SECRET";
const PERSON_KEPT: Duration = Duration::from_secs(400 * 86_400);

/// The way to the issuer's sign-in page.
pub struct Detour {
    pub address: String,
    /// The browser keeps it until it is back. The state, the nonce and the PKCE verifier are all
    /// derived from it, so a visitor who has not signed in makes the server store nothing.
    pub secret: String,
}

#[derive(Deserialize)]
struct Exchanged {
    id_token: Option<String>,
    error: Option<String>,
}

impl Door<'_> {
    /// The issuer sends the browser back to `callback`.
    pub async fn detour(self, callback: &str) -> Checked<Detour> {
        let open = self.open().await?;
        let (oidc, client) = client_of(&open)?;
        let published = self.issuer(oidc).published(|_| true).await?;
        let endpoint = endpoint(&published.metadata.authorization_endpoint)?;
        let mut address = issuer::trusted(endpoint).map_err(IdentityError::Issuer)?;
        let secret = new_secret();
        let challenge = Sha256::digest(derived("verifier", &secret).to_string());
        let more = oidc.scopes.iter().map(String::as_str).filter(|it| *it != "openid");
        address.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", client),
            ("redirect_uri", callback),
            ("scope", &["openid"].into_iter().chain(more).collect::<Vec<_>>().join(" ")),
            ("state", &derived("state", &secret).to_string()),
            ("nonce", &derived("nonce", &secret).to_string()),
            ("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(challenge)),
            ("code_challenge_method", "S256"),
        ]);
        Ok(Detour { address: address.into(), secret })
    }

    /// Ends a [`Detour`], with what the issuer put in the callback's address.
    pub async fn come_back(
        self,
        secret: Option<&str>,
        (code, state): (&str, &str),
        callback: &str,
    ) -> Checked<Session> {
        let open = self.open().await?;
        let (oidc, client) = client_of(&open)?;
        let Some(secret) = secret.filter(|it| state.parse().ok() == Some(derived("state", it)))
        else {
            let message =
                "This sign-in was not begun in this browser, or took too long. Try again.";
            return Err(IdentityError::Unknown(message.into()));
        };
        let (issuer, verifier) = (self.issuer(oidc), derived("verifier", secret).to_string());
        let form = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", callback),
            ("code_verifier", &verifier),
        ];
        let token = exchange(&issuer, client, form).await?;
        let claims = issuer.verify(&token, &[client.to_owned()]).await?;
        let nonce = Value::from(derived("nonce", secret).to_string());
        if claims.get("nonce") != Some(&nonce) || claims.get("azp").is_some_and(|it| it != client) {
            return Err(refused("was made for another sign-in"));
        }
        self.note(&claims, true).await?;
        // An ID token is good for minutes, and only has to hold at this moment.
        let admission = Admission { expires_at: None, ..self.by_claims(claims, &open).await? };
        self.begin_session(admission).await
    }

    pub(super) async fn by_bearer(self, token: &str, open: &OpenProject) -> Checked<Admission> {
        let oidc = open.project.sign_in.oidc.as_ref().filter(|it| !it.audience.is_empty());
        let oidc = oidc.ok_or_else(unknown_token)?;
        let claims = self.issuer(oidc).verify(token, &oidc.audience).await?;
        self.note(&claims, false).await?;
        self.by_claims(claims, open).await
    }

    async fn by_claims(self, claims: Claims, open: &OpenProject) -> Checked<Admission> {
        let Some(caller) = Caller::of_claims(&claims, &open.project) else {
            let message = "The issuer knows you, but your claims match no role in this project.";
            self.agent
                .audit_refusal(&without_rights(&claims), "sign-in", "forbidden", message)
                .await;
            return Err(IdentityError::Forbidden(message.into()));
        };
        let seconds = claims.get("exp").and_then(Value::as_f64).unwrap_or_default();
        let expires_at = Timestamp::from_second(seconds as i64).ok();
        let project = Some(open.project.clone());
        Ok(Admission { caller, expires_at, basis: Basis::Issuer, project })
    }

    /// Keeps a subject's newest claims, for their sessions and for the runs that others take up.
    /// Those that grant nothing are kept too, since they end what earlier ones granted.
    async fn note(self, claims: &Claims, is_just_issued: bool) -> Checked<()> {
        let text = |name| claims.get(name).and_then(Value::as_str).unwrap_or_default();
        if text("sub").is_empty() || text("sub").contains(char::is_control) {
            return Err(refused("has no usable `sub`"));
        }
        let principal = Vouched::principal(text("iss"), text("sub"));
        let people = self.agent.store.memory(PEOPLE);
        // A token with no `iat` may be of any age, so it never outranks one that has it.
        let issued = |it: &Claims| match it.get("iat") {
            Some(at) => (true, at.as_f64()),
            None => (false, it.get("exp").and_then(Value::as_f64)),
        };
        let known: Option<Claims> = people.get(&principal).await?;
        let is_older = |known: Claims| known != *claims && issued(&known) <= issued(claims);
        if is_just_issued || known.is_none_or(is_older) {
            people.put(&principal, claims, Some(PERSON_KEPT)).await?;
        }
        Ok(())
    }

    fn issuer(self, oidc: &Oidc) -> Arc<Issuer> {
        let mut known = self.agent.recent.issuer.lock();
        known.take_if(|it| it.address != oidc.issuer);
        known.get_or_insert_with(|| Arc::new(Issuer::at(&oidc.issuer))).clone()
    }
}

fn client_of(open: &OpenProject) -> Checked<(&Oidc, &str)> {
    let oidc = open.project.sign_in.oidc.as_ref();
    oidc.and_then(|oidc| Some((oidc, oidc.client_id.as_deref()?))).ok_or_else(|| {
        IdentityError::NotFound("This project has no OIDC sign-in for browsers.".into())
    })
}

fn endpoint(published: &Option<String>) -> Checked<&str> {
    published.as_deref().ok_or(IdentityError::Issuer("it offers no sign-in for browsers".into()))
}

/// Trades a code for an ID token.
async fn exchange(issuer: &Issuer, client: &str, form: Vec<(&str, &str)>) -> Checked<String> {
    let published = issuer.published(|_| true).await?;
    let address = endpoint(&published.metadata.token_endpoint)?;
    let methods = published.metadata.token_endpoint_auth_methods_supported.as_ref();
    let takes_basic = methods.is_none_or(|all| all.iter().any(|it| it == "client_secret_basic"));
    let secret = std::env::var(CLIENT_SECRET).ok().filter(|it| !it.is_empty());
    let encoded =
        |it: &str| url::form_urlencoded::byte_serialize(it.as_bytes()).collect::<String>();
    let request = issuer::request(reqwest::Method::POST, address).map_err(IdentityError::Issuer)?;
    let (request, credentials) = match secret.as_deref() {
        Some(secret) if takes_basic => {
            (request.basic_auth(encoded(client), Some(encoded(secret))), Vec::new())
        }
        Some(secret) => (request, vec![("client_id", client), ("client_secret", secret)]),
        None => (request, vec![("client_id", client)]),
    };
    let sent = request.form(&[form, credentials].concat()).send().await;
    let reply = sent.map_err(|error| IdentityError::Issuer(error.to_string()))?;
    let Exchanged { id_token, error } = issuer::body(reply).await.map_err(IdentityError::Issuer)?;
    id_token.ok_or_else(|| {
        let cause = error.unwrap_or_else(|| "it gave no ID token".into());
        IdentityError::Unknown(format!("The issuer refused this sign-in: {cause}."))
    })
}

/// For the audit. No role has an empty name.
fn without_rights(claims: &Claims) -> Caller {
    let text = |name| claims.get(name).and_then(Value::as_str).unwrap_or_default().to_owned();
    let (issuer, subject, role) = (text("iss"), text("sub"), Some(String::new()));
    let name = subject.clone();
    Caller::Vouched(Arc::new(Vouched {
        issuer,
        subject,
        name,
        role,
        attributes: Default::default(),
    }))
}
