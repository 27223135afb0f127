//! Turns an issuer's claims into a caller.

use std::sync::Arc;

use askgraph_semantic::project::{Claims, Project};
use serde_json::{Map, Value};

use super::{Caller, Vouched};

impl Caller {
    /// `None` where the project grants these claims nothing. Their signature must have been checked.
    pub fn of_claims(claims: &Map<String, Value>, project: &Project) -> Option<Self> {
        let text = |name| claims.get(name)?.as_str().filter(|it| !it.is_empty());
        let oidc = project.sign_in.oidc.as_ref().filter(|it| text("iss") == Some(&it.issuer))?;
        let subject = text("sub")?;
        let holds = |wanted: &Claims| {
            wanted.iter().all(|(name, any)| values(claims, name).iter().any(|it| any.contains(it)))
        };
        let role = match oidc.admin.as_ref().is_some_and(holds) {
            true => None,
            false => Some(oidc.roles.iter().find(|(_, wanted)| holds(wanted))?.0.clone()),
        };
        // An attribute is one value. Picking one of several would give a silently partial answer.
        let attributes = oidc.attributes.iter().filter_map(|(attribute, claim)| {
            let [value] = <[String; 1]>::try_from(values(claims, claim)).ok()?;
            Some((attribute.clone(), value))
        });
        let name = ["preferred_username", "email", "name"].into_iter().find_map(text);
        Some(Self::Vouched(Arc::new(Vouched {
            issuer: oidc.issuer.clone(),
            subject: subject.to_owned(),
            name: name.unwrap_or(subject).to_owned(),
            role,
            attributes: attributes.collect(),
        })))
    }
}

/// A name with dots that is no claim itself leads into objects, as in `realm_access.roles`.
fn values(claims: &Map<String, Value>, name: &str) -> Vec<String> {
    // Some issuers let anyone type any address.
    if name == "email" && values(claims, "email_verified") != ["true"] {
        return Vec::new();
    }
    let nested = || {
        let (first, rest) = name.split_once('.')?;
        rest.split('.').try_fold(claims.get(first)?, |object, key| object.get(key))
    };
    let items = match claims.get(name).or_else(nested) {
        Some(Value::Array(items)) => &items[..],
        Some(one) => std::slice::from_ref(one),
        None => &[],
    };
    let text = |item: &Value| match item {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(item.to_string()),
        _ => None,
    };
    items.iter().filter_map(text).collect()
}
