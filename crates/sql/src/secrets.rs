//! Keeps passwords and keys out of facts.

use fieldline_model::Name;

const MASK: &str = "***";
const SECRET_WORDS: &[&str] = &[
    "password",
    "passwd",
    "pwd",
    "secret",
    "token",
    "credential",
    "jaas",
    "accesskey",
    "accessid",
    "apikey",
    "privatekey",
    "accountkey",
    "sharedaccess",
    "signature",
    "authorization",
    "userinfo",
    "keystorekey",
    "saskey",
    "licensekey",
];

/// The value of a connector's option, masked if its key or its form shows a secret.
pub fn mask_option(key: &str, value: &str) -> Name {
    if is_secret(key) { Name::new_static(MASK) } else { mask_url(value) }
}

fn is_secret(key: &str) -> bool {
    let letters: String =
        key.chars().filter(char::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase()).collect();
    let last = key.rsplit(['.', '-', '_']).next().unwrap_or(key).to_ascii_lowercase();
    matches!(last.as_str(), "pass" | "sig" | "sas" | "ak" | "sk" | "auth")
        || SECRET_WORDS.iter().any(|word| letters.contains(word))
}

/// A URL or connection string without the password of its user or its secret parameters.
pub fn mask_url(text: &str) -> Name {
    let mut text = text.to_owned();
    if let Some(at) = text.rfind('@') {
        // `scheme://user:password@host`, and Oracle's `thin:user/password@host`.
        let start = match text[..at].find("://") {
            Some(scheme) => text[scheme + 3..at].find(':').map(|colon| scheme + 4 + colon),
            None => {
                text[..at].find('/').map(|slash| slash + 1).filter(|_| text.starts_with("jdbc:"))
            }
        };
        if let Some(start) = start.filter(|start| !text[..*start].contains(['?', ';'])) {
            text.replace_range(start..at, MASK);
        }
    }
    let separators = ['?', '&', ';', ' '];
    let mask_parameter = |part: &str| match part.split_once('=') {
        Some((key, value)) if is_secret(key.rsplit('/').next().unwrap_or(key)) => {
            format!("{key}={MASK}{}", &value[value.trim_end_matches(separators).len()..])
        }
        _ => part.to_owned(),
    };
    text.split_inclusive(separators).map(mask_parameter).collect::<String>().into()
}
