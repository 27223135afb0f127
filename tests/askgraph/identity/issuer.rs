//! An OIDC issuer on loopback, which checks a code's exchange as a real one does.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Form, Json, Router};
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub const CLIENT_SECRET: &str = "s3cret/+";
/// What comes before an Ed25519 key's 32 bytes in PKCS #8.
const PKCS8: [u8; 16] = [48, 46, 2, 1, 0, 48, 5, 6, 3, 43, 101, 112, 4, 34, 4, 32];

type Fields = HashMap<String, String>;

#[derive(Clone)]
pub struct Issuer {
    pub url: String,
    books: Arc<Mutex<Books>>,
}

#[derive(Default)]
pub struct Books {
    /// The number of the one key that is published.
    pub key: u8,
    pub key_fetches: usize,
    codes: HashMap<String, (Fields, Value)>,
}

impl Issuer {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let issuer = Self { url, books: Arc::default() };
        let routes = Router::new()
            .route("/.well-known/openid-configuration", get(discovery))
            .route("/keys", get(keys))
            .route("/token", post(token));
        tokio::spawn(axum::serve(listener, routes.with_state(issuer.clone())).into_future());
        issuer
    }

    pub fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap()
    }

    /// Good claims, changed by `changes`. A null removes one.
    pub fn claims(&self, changes: Value) -> Value {
        let now = jiff::Timestamp::now().as_second();
        let mut claims = json!({"iss": self.url, "aud": "askgraph-api", "sub": "7", "iat": now,
            "exp": now + 600, "groups": ["staff", "clerks"], "address": {"town": "Oldtown"}});
        let all = claims.as_object_mut().unwrap();
        all.extend(changes.as_object().unwrap().clone());
        all.retain(|_, value| !value.is_null());
        claims
    }

    pub fn sign(&self, changes: Value) -> String {
        let number = self.books().key;
        sign(&self.claims(changes), number, number)
    }

    /// What the sign-in page does once the user has signed in. It gives the code.
    pub fn authorize(&self, asked: &Fields, changes: Value) -> String {
        let mut claims = self.claims(json!({"aud": asked["client_id"], "nonce": asked["nonce"]}));
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let code = fastrand::u64(..).to_string();
        self.books().codes.insert(code.clone(), (asked.clone(), claims));
        code
    }
}

pub fn sign(claims: &Value, named: u8, used: u8) -> String {
    let header = Header { kid: Some(named.to_string()), ..Header::new(Algorithm::EdDSA) };
    jsonwebtoken::encode(&header, claims, &key(used)).unwrap()
}

fn key(number: u8) -> EncodingKey {
    EncodingKey::from_ed_der(&[&PKCS8[..], &[number; 32]].concat())
}

async fn discovery(State(Issuer { url, .. }): State<Issuer>) -> Json<Value> {
    Json(json!({"issuer": url, "jwks_uri": format!("{url}/keys"),
        "authorization_endpoint": format!("{url}/authorize"), "token_endpoint": format!("{url}/token")}))
}

async fn keys(State(issuer): State<Issuer>) -> Json<Value> {
    let mut books = issuer.books();
    books.key_fetches += 1;
    let mut public = Jwk::from_encoding_key(&key(books.key), Algorithm::EdDSA).unwrap();
    public.common.key_id = Some(books.key.to_string());
    let shared = json!({"kty": "oct", "k": BASE64_URL_SAFE_NO_PAD.encode([9; 64])});
    Json(json!({"keys": [{"kty": "of-the-future"}, shared, public]}))
}

async fn token(
    State(issuer): State<Issuer>,
    headers: HeaderMap,
    Form(form): Form<Fields>,
) -> (StatusCode, Json<Value>) {
    let mut books = issuer.books();
    let basic = format!("Basic {}", BASE64_STANDARD.encode("askgraph-web:s3cret%2F%2B"));
    let challenge = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&form["code_verifier"]));
    let granted = books.codes.remove(&form["code"]).filter(|(asked, _)| {
        headers["authorization"] == basic
            && (&asked["code_challenge"], &*asked["code_challenge_method"]) == (&challenge, "S256")
            && asked["redirect_uri"] == form["redirect_uri"]
    });
    match granted {
        Some((_, claims)) => {
            (StatusCode::OK, Json(json!({"id_token": sign(&claims, books.key, books.key)})))
        }
        None => (StatusCode::BAD_REQUEST, Json(json!({"error": "invalid_grant"}))),
    }
}
