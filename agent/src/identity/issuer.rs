//! An OIDC issuer: its addresses and keys, and whether it signed a token.

use std::sync::Arc;
use std::time::{Duration, Instant};

use askgraph_semantic::project::is_safe_to_trust;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header, Validation};
use parking_lot::Mutex;
use reqwest::{Method, RequestBuilder};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Checked, IdentityError, unknown_token};

const TIMEOUT: Duration = Duration::from_secs(10);
const LARGEST_REPLY: usize = 1 << 20;
/// A key that the issuer withdraws is refused after this long.
const FRESH_FOR: Duration = Duration::from_secs(300);
/// While the issuer is down, the keys that it last gave stay in use for this long.
const USABLE_FOR: Duration = Duration::from_secs(3600);
/// Anyone can send a token that names an unknown key, so the issuer is asked no oftener than this.
const BETWEEN_FETCHES: Duration = Duration::from_secs(5);
const LEEWAY_SECONDS: u64 = 30;

pub(super) type Claims = Map<String, Value>;

pub(super) struct Issuer {
    pub address: String,
    published: Mutex<Option<Arc<Published>>>,
    /// When the issuer was last asked, and why that failed. Holding it is the right to ask.
    attempt: tokio::sync::Mutex<Option<(Instant, Option<String>)>>,
}

pub(super) struct Published {
    pub metadata: Metadata,
    keys: Vec<Key>,
    fetched_at: Instant,
}

#[derive(Deserialize)]
pub(super) struct Metadata {
    issuer: String,
    jwks_uri: String,
    pub authorization_endpoint: Option<String>,
    pub token_endpoint: Option<String>,
    pub token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

struct Key {
    id: Option<String>,
    algorithm: Option<Value>,
    key: DecodingKey,
}

impl Issuer {
    pub fn at(address: &str) -> Self {
        Self { address: address.to_owned(), published: <_>::default(), attempt: <_>::default() }
    }

    /// The claims of a token that the issuer signed for one of `audience`, and that holds now.
    pub async fn verify(&self, token: &str, audience: &[String]) -> Checked<Claims> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| unknown_token())?;
        // With a shared secret, whoever knows the public key could sign.
        if header.alg.family() == AlgorithmFamily::Hmac || header.crit.is_some() {
            return Err(refused("is signed in a way that is not accepted"));
        }
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.address]);
        validation.set_audience(audience);
        validation.set_required_spec_claims(&["iss", "sub", "aud", "exp"]);
        (validation.validate_nbf, validation.leeway) = (true, LEEWAY_SECONDS);

        let published = self.published(|it| it.keys.iter().any(|key| key.fits(&header))).await?;
        let mut fault = "is not signed by one of the issuer's keys".to_owned();
        for key in published.keys.iter().filter(|key| key.fits(&header)) {
            fault = match jsonwebtoken::decode(token, &key.key, &validation) {
                Ok(token) => return Ok(token.claims),
                Err(error) => match error.kind() {
                    ErrorKind::ExpiredSignature => "has expired".into(),
                    ErrorKind::ImmatureSignature => "is not valid yet".into(),
                    ErrorKind::InvalidAudience => "is meant for another audience".into(),
                    ErrorKind::InvalidIssuer => "is from another issuer".into(),
                    ErrorKind::MissingRequiredClaim(claim) => format!("has no `{claim}`"),
                    _ => continue,
                },
            };
        }
        Err(refused(&fault))
    }

    /// Fetched again where it is old, or not `enough`.
    pub async fn published(&self, enough: impl Fn(&Published) -> bool) -> Checked<Arc<Published>> {
        let within = |age| self.published.lock().clone().filter(|it| it.fetched_at.elapsed() < age);
        if let Some(fresh) = within(FRESH_FOR).filter(|it| enough(it)) {
            return Ok(fresh);
        }
        let usable = within(USABLE_FOR).filter(|it| enough(it));
        let mut attempt = match (self.attempt.try_lock(), usable) {
            (Ok(attempt), _) => attempt,
            (Err(_), Some(usable)) => return Ok(usable),
            (Err(_), None) => self.attempt.lock().await,
        };
        if attempt.as_ref().is_none_or(|(at, _)| at.elapsed() >= BETWEEN_FETCHES) {
            // A caller who hangs up stops the fetch, and that counts as an attempt too.
            *attempt = Some((Instant::now(), Some("it has not answered yet".into())));
            let kept = self.fetch().await.map(|it| *self.published.lock() = Some(Arc::new(it)));
            *attempt = Some((Instant::now(), kept.err()));
        }
        let fault = attempt.as_ref().and_then(|(_, fault)| fault.clone());
        within(USABLE_FOR).ok_or_else(|| IdentityError::Issuer(fault.unwrap_or_default()))
    }

    async fn fetch(&self) -> Result<Published, String> {
        let base = self.address.trim_end_matches('/');
        let discovery = format!("{base}/.well-known/openid-configuration");
        let metadata: Metadata = reply(request(Method::GET, &discovery)?).await?;
        if metadata.issuer != self.address {
            return Err(format!("it calls itself `{}`, and `issuer` must too", metadata.issuer));
        }
        let KeySet { keys } = reply(request(Method::GET, &metadata.jwks_uri)?).await?;
        let keys = keys.iter().filter_map(Key::of).collect();
        Ok(Published { metadata, keys, fetched_at: Instant::now() })
    }
}

impl Key {
    /// A set may hold keys for encryption, or of kinds that are not known here.
    fn of(written: &Value) -> Option<Self> {
        let jwk = Jwk::deserialize(written).ok()?;
        let key = DecodingKey::from_jwk(&jwk).ok()?;
        let signs = written.get("use").is_none_or(|it| it == "sig");
        signs.then(|| Self { id: jwk.common.key_id, algorithm: written.get("alg").cloned(), key })
    }

    fn fits(&self, header: &Header) -> bool {
        self.key.family() == header.alg.family()
            && (header.kid.is_none() || header.kid == self.id)
            && self.algorithm.as_ref().is_none_or(|it| *it == serde_json::json!(header.alg))
    }
}

pub(super) fn refused(fault: &str) -> IdentityError {
    IdentityError::Unknown(format!("This token {fault}."))
}

pub(super) fn trusted(address: &str) -> Result<url::Url, String> {
    let url = url::Url::parse(address).ok().filter(|it| is_safe_to_trust(it.as_str()));
    url.ok_or_else(|| format!("`{address}` is not an https address"))
}

pub(super) fn request(method: Method, address: &str) -> Result<RequestBuilder, String> {
    let url = trusted(address)?;
    Ok(askgraph_http::client(&url)?.request(method, url).timeout(TIMEOUT))
}

async fn reply<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, String> {
    let response = request.send().await.and_then(reqwest::Response::error_for_status);
    body(response.map_err(|error| error.to_string())?).await
}

pub(super) async fn body<T: DeserializeOwned>(mut reply: reqwest::Response) -> Result<T, String> {
    let mut bytes = Vec::new();
    while let Some(chunk) = reply.chunk().await.map_err(|error| error.to_string())? {
        bytes.extend(chunk);
        if bytes.len() > LARGEST_REPLY {
            return Err(format!("the reply of {} is too large", reply.url()));
        }
    }
    serde_json::from_slice(&bytes)
        .map_err(|_| format!("{} answered {} with no OIDC reply", reply.url(), reply.status()))
}
