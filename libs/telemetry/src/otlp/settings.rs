//! Reads the variables that decide whether spans can be exported. The SDK reads the others.

use std::time::Duration;

use opentelemetry_otlp::Protocol;
use url::Url;

use crate::{Detail, is_set, variable};

const TRACES_ENDPOINT: &str = "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const SAMPLERS: [&str; 3] = ["always_on", "always_off", "traceidratio"];

pub(crate) struct Settings {
    pub endpoint: Url,
    pub protocol: Protocol,
    pub timeout: Duration,
    pub detail: Detail,
    /// The process ends only once the collector has answered.
    pub waits: bool,
}

impl Settings {
    pub fn from_environment() -> Result<Option<Self>, String> {
        Self::read().map_err(|cause| format!("No trace is exported: {cause}."))
    }

    fn read() -> Result<Option<Self>, String> {
        let exporters = variable("OTEL_TRACES_EXPORTER").unwrap_or("otlp".into()).to_lowercase();
        let is_off = is_set("OTEL_SDK_DISABLED") || exporters == "none";
        let Some((name, address)) = otlp("ENDPOINT").filter(|_| !is_off) else { return Ok(None) };
        if !exporters.split(',').any(|exporter| exporter.trim() == "otlp") {
            return Err(format!("OTEL_TRACES_EXPORTER is `{exporters}`, and askgraph has `otlp`"));
        }
        check_sampler()?;
        Ok(Some(Self {
            protocol: protocol()?,
            endpoint: endpoint(&name, &address)?,
            timeout: timeout()?,
            detail: if is_set("ASKGRAPH_TRACE_CONTENT") { Detail::Content } else { Detail::Shapes },
            waits: is_set("ASKGRAPH_TRACE_WAIT"),
        }))
    }
}

/// The name and the value of the variable for traces, or else of the one for all signals.
fn otlp(setting: &str) -> Option<(String, String)> {
    let names = ["TRACES_", ""].map(|signal| format!("OTEL_EXPORTER_OTLP_{signal}{setting}"));
    names.into_iter().find_map(|name| variable(&name).map(|value| (name, value)))
}

/// The address is not repeated, since it may hold a password.
fn endpoint(name: &str, address: &str) -> Result<Url, String> {
    let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or(format!("{name} must be an address such as http://localhost:4318"))?;
    if name != TRACES_ENDPOINT {
        url.set_path(&format!("{}/v1/traces", url.path().trim_end_matches('/')));
    }
    Ok(url)
}

fn protocol() -> Result<Protocol, String> {
    let Some((name, value)) = otlp("PROTOCOL") else { return Ok(Protocol::HttpBinary) };
    match &*value.to_lowercase() {
        "http/protobuf" => Ok(Protocol::HttpBinary),
        "http/json" => Ok(Protocol::HttpJson),
        _ => Err(format!(
            "{name} is `{value}`, and askgraph speaks `http/protobuf` and `http/json`. A collector \
             takes those on port 4318"
        )),
    }
}

fn timeout() -> Result<Duration, String> {
    let Some((name, value)) = otlp("TIMEOUT") else { return Ok(DEFAULT_TIMEOUT) };
    match value.parse() {
        Ok(0) => Ok(DEFAULT_TIMEOUT),
        Ok(milliseconds) => Ok(Duration::from_millis(milliseconds)),
        Err(_) => Err(format!("{name} is `{value}`, and must be a number of milliseconds")),
    }
}

/// The SDK would say nothing, and export everything.
fn check_sampler() -> Result<(), String> {
    let Some(sampler) = variable("OTEL_TRACES_SAMPLER") else { return Ok(()) };
    let root = sampler.strip_prefix("parentbased_").unwrap_or(&sampler);
    if !SAMPLERS.contains(&root) {
        return Err(format!(
            "OTEL_TRACES_SAMPLER is `{sampler}`, and askgraph has {}, each also after parentbased_",
            SAMPLERS.join(", ")
        ));
    }
    let is_share = |text: &str| text.parse().is_ok_and(|share: f64| (0.0..=1.0).contains(&share));
    match variable("OTEL_TRACES_SAMPLER_ARG") {
        Some(share) if root == "traceidratio" && !is_share(&share) => {
            Err(format!("OTEL_TRACES_SAMPLER_ARG is `{share}`, and must be from 0 to 1"))
        }
        _ => Ok(()),
    }
}
