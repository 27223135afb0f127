//! A server's address, with the password kept apart.

use std::path::Path;

use url::Url;

use crate::passwords::taken_out;

const FILES: [&str; 3] = ["sslrootcert", "sslcert", "sslkey"];
const OPTIONS: [&str; 7] = ["sslmode", "schema", "socket", "host", "user", "password", "options"];
/// As PostgreSQL spells them, and as MySQL does.
const TLS_MODES: [(&str, &str); 5] = [
    ("disable", "disabled"),
    ("prefer", "preferred"),
    ("require", "required"),
    ("verify-ca", "verify_ca"),
    ("verify-full", "verify_identity"),
];

pub struct Login {
    /// It has neither a password nor options.
    pub url: Url,
    pub password: Option<String>,
    options: Vec<(String, String)>,
}

impl Login {
    /// Certificates are relative to `folder`. The error is a predicate for "The source".
    pub fn read(address: &str, folder: &Path) -> Result<Self, String> {
        let (address, password) = taken_out(address, "");
        let mut url = Url::parse(&address).map_err(|cause| {
            format!("must be like postgres://user:password@host:5432/database ({cause})")
        })?;
        let option = |(key, value): (&str, &str)| match key
            .replace("ssl-ca", "sslrootcert")
            .replace("ssl-", "ssl")
        {
            key if FILES.contains(&&*key) => Ok((key, folder.join(value).to_string_lossy().into())),
            key if OPTIONS.contains(&&*key) => Ok((key, value.to_owned())),
            // A misspelt demand for TLS must not pass unnoticed.
            _ => {
                let known = [&OPTIONS[..], &FILES[..]].concat().join(", ");
                Err(format!("has the unknown option `{key}`; the options are {known}"))
            }
        };
        let options = url.query_pairs().map(|(key, value)| option((&key, &value)));
        let options = options.collect::<Result<_, _>>()?;
        url.set_query(None);
        let login = Self { url, password, options };
        match login.option("sslmode").is_some() && login.tls_mode().is_none() {
            true => {
                Err("must have an `sslmode` of disable, prefer, require, verify-ca or verify-full"
                    .into())
            }
            false => Ok(login),
        }
    }

    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// In both spellings. Whoever names a certificate to trust wants the server held against it.
    pub fn tls_mode(&self) -> Option<(&'static str, &'static str)> {
        let implied = self.option("sslrootcert").map(|_| "verify-full");
        let mode = self.option("sslmode").or(implied)?.to_lowercase();
        let mode = TLS_MODES.into_iter().find(|(one, other)| *one == mode || *other == mode)?;
        Some(if mode.0 == "require" && implied.is_some() { TLS_MODES[3] } else { mode })
    }

    /// For the driver, which has its own names for some options.
    pub fn url_with(&self, names: &[(&str, &str)]) -> Url {
        let mut url = self.url.clone();
        let options = names.iter().filter_map(|(ours, its)| Some((its, self.option(ours)?)));
        url.query_pairs_mut().extend_pairs(options);
        url
    }

    /// Tells apart any two logins that may see different data.
    pub fn place(&self) -> String {
        let shown = ["schema", "socket", "host", "user", "options"].map(|name| (name, name));
        self.url_with(&shown).as_str().trim_end_matches('?').to_owned()
    }
}
