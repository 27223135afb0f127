//! The `sign_in` of a project file: how people reach a server, and what an issuer's claims grant.

use std::net::IpAddr;
use std::time::Duration;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Expression;
use super::error::unknown;
use super::file::{List, Text};
use super::load::Loader;

const USUAL_SESSION_HOURS: u32 = 12;
const MOST_SESSION_HOURS: u32 = 24 * 400;

#[derive(Debug)]
pub struct SignIn {
    /// The origin at which browsers reach the server, such as `https://ask.example.com`.
    pub url: Option<String>,
    /// Those whose pages may call the API with a token.
    pub origins: Vec<String>,
    pub session: Duration,
    pub oidc: Option<Oidc>,
}

#[derive(Debug)]
pub struct Oidc {
    pub issuer: String,
    /// A bearer token must be meant for one of these.
    pub audience: Vec<String>,
    /// With it, browsers can sign in at the issuer.
    pub client_id: Option<String>,
    pub scopes: Vec<String>,
    pub admin: Option<Claims>,
    /// The first whose claims match is the user's.
    pub roles: IndexMap<String, Claims>,
    /// The claim that fills each attribute.
    pub attributes: IndexMap<String, String>,
}

/// Each of these claims must hold one of its values.
pub type Claims = IndexMap<String, Vec<String>>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SignInEntry {
    /// The origin at which browsers reach the server. Set it behind a proxy.
    url: Option<Text>,
    /// Origins whose pages may call the API with a token.
    #[serde(default)]
    origins: Vec<Text>,
    /// How long a sign-in lasts. By default 12.
    session_hours: Option<Text>,
    /// An OpenID Connect issuer whose users are admitted.
    oidc: Option<OidcEntry>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OidcEntry {
    /// Exactly as in the tokens' `iss`.
    issuer: Text,
    /// A bearer token must be meant for one of these.
    #[serde(default)]
    audience: List,
    /// With it, browsers can sign in at the issuer.
    client_id: Option<String>,
    /// Asked for besides `openid`. By default `profile` and `email`.
    scopes: Option<List>,
    /// The claims of an administrator. Each must hold one of its values.
    admin: Option<IndexMap<String, List>>,
    /// For each role, the claims that grant it. The first that matches is the user's.
    #[serde(default)]
    roles: IndexMap<Text, RoleClaims>,
    /// The claim that fills each attribute.
    #[serde(default)]
    attributes: IndexMap<String, String>,
}

type RoleClaims = super::file::ShortOrFull<String, IndexMap<String, List>>;

impl Default for SignIn {
    fn default() -> Self {
        Self { url: None, origins: Vec::new(), session: hours(USUAL_SESSION_HOURS), oidc: None }
    }
}

fn hours(count: u32) -> Duration {
    Duration::from_secs(u64::from(count) * 3600)
}

impl Loader {
    pub(super) fn sign_in(&mut self, entry: SignInEntry) {
        let life = |_: &_, text: &str| {
            let count = text.parse().ok().filter(|it| (1..=MOST_SESSION_HOURS).contains(it));
            count.ok_or(format!("`session_hours` is a whole number from 1 to {MOST_SESSION_HOURS}"))
        };
        let count = entry.session_hours.and_then(|text| self.read(&text, life));
        self.project.sign_in = SignIn {
            url: entry.url.and_then(|url| self.read(&url, |_, text| origin(text))),
            origins: (entry.origins.iter())
                .filter_map(|it| self.read(it, |_, text| origin(text)))
                .collect(),
            session: hours(count.unwrap_or(USUAL_SESSION_HOURS)),
            oidc: entry.oidc.map(|oidc| self.oidc(oidc)),
        };
    }

    fn oidc(&mut self, entry: OidcEntry) -> Oidc {
        let OidcEntry { issuer, audience, client_id, scopes, admin, roles, attributes } = entry;
        let line = issuer.line;
        if !is_safe_to_trust(&issuer.text) || issuer.text.contains(['#', '?']) {
            let message =
                "`issuer` is an https address with no `?` or `#`; http is only for this machine";
            self.mistake(line, message.into());
        }
        if audience.0.is_empty() && client_id.is_none() {
            let message =
                "`oidc` needs an `audience` for bearer tokens, a `client_id` for browsers, or both";
            self.mistake(line, message.into());
        }
        if admin.as_ref().is_some_and(IndexMap::is_empty) {
            self.mistake(
                line,
                "`admin` names no claim, so everyone would be an administrator".into(),
            );
        }
        let roles = roles.into_iter().map(|(role, written)| {
            self.mapped_role(&role, &attributes);
            let wanted = match written {
                RoleClaims::Short(word) if word == "everyone" => Claims::new(),
                RoleClaims::Full(wanted) if !wanted.is_empty() => claims(wanted),
                _ => {
                    let message =
                        "a role goes to `everyone`, or to claims such as `{groups: sales}`";
                    self.mistake(role.line, message.into());
                    Claims::new()
                }
            };
            (role.text, wanted)
        });
        let roles = roles.collect();
        let scopes = scopes.map_or_else(|| vec!["profile".into(), "email".into()], |it| it.0);
        let (issuer, audience, admin) = (issuer.text, audience.0, admin.map(claims));
        Oidc { issuer, audience, client_id, scopes, admin, roles, attributes }
    }

    fn mapped_role(&mut self, name: &Text, attributes: &IndexMap<String, String>) {
        self.read(name, |project, name| {
            let role = project.roles.get(name);
            let role = role.ok_or_else(|| unknown("role", name, project.roles.keys()))?;
            let mut needed = role.rows.values().flat_map(Expression::attributes);
            match needed.find(|it| !attributes.contains_key(it)) {
                Some(missing) => Err(format!(
                    "`{name}` needs the attribute `{missing}`; name its claim under `attributes`"
                )),
                None => Ok(()),
            }
        });
    }
}

fn claims(written: IndexMap<String, List>) -> Claims {
    written.into_iter().map(|(claim, values)| (claim, values.0)).collect()
}

/// As a browser writes it in its `Origin` header.
fn origin(text: &str) -> Result<String, String> {
    let lower = text.trim_end_matches('/').to_lowercase();
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_.:[]".contains(it);
    let usual_port = match lower.split_once("://") {
        Some((_, host)) if host.is_empty() || !host.chars().all(is_plain) => None,
        Some(("http", _)) => Some(":80"),
        Some(("https", _)) => Some(":443"),
        _ => None,
    };
    let bare = usual_port.map(|port| lower.strip_suffix(port).unwrap_or(&lower).to_owned());
    bare.ok_or(format!("`{text}` is not an origin such as https://ask.example.com, with no path"))
}

/// Whether nobody on the network can answer in place of this address.
pub fn is_safe_to_trust(address: &str) -> bool {
    let Some((scheme, rest)) = address.split_once("://") else { return false };
    let authority = rest.split('/').next().unwrap_or_default();
    let with_port = authority.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let host = with_port.map_or(authority, |(host, _)| host).trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse().is_ok_and(|it: IpAddr| it.is_loopback());
    scheme == "https" && !host.is_empty() || scheme == "http" && is_local
}
