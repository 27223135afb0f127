//! The one way in which an HTTP client is set up. It follows no redirect, which could carry a key
//! to another host.

use std::time::Duration;

use reqwest::{Client, redirect};
use url::{Host, Url};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// For the service at `base`. Reading the machine's certificates is slow, so make it when needed.
pub fn client(base: &Url) -> Result<Client, String> {
    // It fails only where a provider is installed already.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but sqlx uses it")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = Client::builder()
        .user_agent(concat!("askgraph/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT);
    if base.scheme() == "http" {
        builder = builder.tls_certs_only([]);
    }
    if is_loopback(base) {
        builder = builder.no_proxy();
    }
    builder.build().map_err(|error| format!("HTTPS could not be set up: {error:?}"))
}

fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    })
}
