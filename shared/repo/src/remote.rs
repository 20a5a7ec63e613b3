//! Git remotes: their spellings, their identity, and keeping their credentials out of sight.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;
use url::Url;

use crate::Error;

/// A user name and a password or token, for an `https` remote.
#[derive(Clone)]
pub struct Login {
    pub username: String,
    pub password: String,
}

/// A git remote. It prints without its credentials.
#[derive(Clone)]
pub struct Remote {
    place: Place,
    pub login: Option<Login>,
}

#[derive(Clone)]
enum Place {
    Folder(PathBuf),
    Url(Url),
    /// `git@github.com:org/repo.git`
    Scp {
        user_host: String,
        path: String,
    },
}

impl Remote {
    /// Reads a folder, a `file`, `http`, `https` or `ssh` URL, or git's `user@host:path`.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        let invalid = |why: &str| {
            let shown = without_credentials(text);
            Error::Invalid(format!("{shown:?} is not a git remote: {why}"))
        };
        if text.is_empty() || text.starts_with('-') || text.contains(char::is_control) {
            return Err(invalid("expected a URL or a folder"));
        }
        let mut login = None;
        let place = if text.contains("://") {
            let mut url = Url::parse(text).map_err(|error| invalid(&error.to_string()))?;
            match url.scheme() {
                "file" => Place::Folder(url.to_file_path().map_err(|()| invalid("no path"))?),
                "http" | "https" | "ssh" => {
                    login = take_login(&mut url);
                    if url.query().is_some() || url.fragment().is_some() {
                        return Err(invalid("it has a query or a fragment"));
                    }
                    Place::Url(url)
                }
                _ => return Err(invalid("use https, ssh or a folder")),
            }
        } else if let Some((user_host, path)) = split_scp(text) {
            if path.starts_with(':') || after_bare_login(text).is_some() {
                return Err(invalid("use https, ssh or a folder"));
            }
            Place::Scp {
                user_host: user_host.to_owned(),
                path: path.to_owned(),
            }
        } else {
            Place::Folder(std::path::absolute(text).map_err(|error| invalid(&error.to_string()))?)
        };
        Ok(Self { place, login })
    }

    /// The remote in a folder of this machine.
    pub fn in_folder(folder: &Path) -> std::io::Result<Self> {
        Ok(Self {
            place: Place::Folder(std::path::absolute(folder)?),
            login: None,
        })
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        match &self.place {
            Place::Folder(folder) => Some(folder),
            _ => None,
        }
    }

    /// The way in: scheme, user, host and port. Empty for a folder.
    pub(crate) fn server(&self) -> String {
        match &self.place {
            Place::Folder(_) => String::new(),
            Place::Url(url) => format!("{}://{}", url.scheme(), url.authority()),
            Place::Scp { user_host, .. } => format!("ssh://{}", user_host.to_lowercase()),
        }
    }

    /// Whether one credential serves both.
    pub fn shares_server_with(&self, other: &Self) -> bool {
        self.server() == other.server()
    }

    /// The names along the path, without a final `.git`.
    fn segments(&self) -> Vec<String> {
        let split = |path: &str| -> Vec<String> {
            let names = path.split(['/', '\\']).filter(|name| !name.is_empty());
            names.map(str::to_owned).collect()
        };
        let mut names = match &self.place {
            Place::Folder(folder) => folder
                .components()
                .filter(|part| !matches!(part, Component::RootDir))
                .map(|part| part.as_os_str().to_string_lossy().into_owned())
                .collect(),
            Place::Url(url) => split(&decode(url.path())),
            Place::Scp { path, .. } => split(path),
        };
        if let Some(last) = names.pop() {
            let name = last.strip_suffix(".git").unwrap_or(&last);
            names.extend((!name.is_empty()).then(|| name.to_owned()));
        }
        names
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.shares_server_with(other) && self.segments() == other.segments()
    }

    /// Whether this is `prefix` or lies below it: `org/a` is below `org`, and `org2/a` is not.
    pub fn is_under(&self, prefix: &Self) -> bool {
        let names = self.segments();
        // Some servers read `..;` as `..`.
        let climbs = names.iter().any(|name| name.starts_with(".."));
        self.shares_server_with(prefix) && !climbs && names.starts_with(&prefix.segments())
    }

    /// `host/owner/name`, the same for a repo's ssh and https URLs.
    pub(crate) fn id(&self) -> Vec<String> {
        let host = match &self.place {
            Place::Folder(_) => "local",
            Place::Url(url) => url.host_str().unwrap_or("local"),
            Place::Scp { user_host, .. } => user_host.rsplit('@').next().unwrap_or(user_host),
        };
        let mut names = vec![host.to_lowercase()];
        names.extend(self.segments());
        names
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Place::Folder(folder) => folder.display().fmt(f),
            Place::Url(url) => url.fmt(f),
            Place::Scp { user_host, path } => write!(f, "{user_host}:{path}"),
        }
    }
}

/// As git does: a colon before any slash, unless it follows a drive letter.
pub(crate) fn split_scp(text: &str) -> Option<(&str, &str)> {
    text.split_once(':')
        .filter(|(host, _)| host.len() > 1 && !host.contains(['/', '\\']))
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// Over HTTP a user name alone is often a token, so it goes too. Over ssh it is not a secret.
fn take_login(url: &mut Url) -> Option<Login> {
    let login = Login {
        username: decode(url.username()),
        password: decode(url.password().unwrap_or_default()),
    };
    url.set_password(None).ok()?;
    if url.scheme() == "ssh" || (login.username.is_empty() && login.password.is_empty()) {
        return None;
    }
    url.set_username("").ok()?;
    Some(login)
}

/// What follows the login in `user:password@host/path`, a URL that lacks its scheme.
fn after_bare_login(text: &str) -> Option<&str> {
    let (login, rest) = text.split_once('@')?;
    (login.contains(':') && !login.contains(['/', '\\'])).then_some(rest)
}

/// A URL without its user name, password and query, even if it is malformed.
pub fn without_credentials(text: &str) -> String {
    let Some((scheme, rest)) = text.split_once("://") else {
        return after_bare_login(text).unwrap_or(text).to_owned();
    };
    if let Ok(mut url) = Url::parse(text) {
        take_login(&mut url);
        url.set_query(None);
        return url.into();
    }
    let rest = rest.rsplit('@').next().unwrap_or_default();
    format!("{scheme}://{}", rest.split('?').next().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn remote(text: &str) -> Remote {
        Remote::parse(text).unwrap()
    }

    #[test]
    fn ssh_and_https_urls_of_a_repo_have_one_id() {
        for url in [
            "git@github.com:org/repoA.git",
            "ssh://git@GitHub.com:22/org/repoA.git",
            "https://ci:token@github.com/org/repoA/",
        ] {
            assert_eq!(remote(url).id(), ["github.com", "org", "repoA"], "{url}");
        }
    }

    #[test]
    fn a_prefix_matches_only_at_a_path_boundary() {
        let prefix = remote("https://git.example/org");
        assert!(remote("https://git.example/org/a.git").is_under(&prefix));
        for url in [
            "https://git.example/org2/a.git",
            "https://git.example/org/../other/a",
            "https://git.example/org/%2e%2e%2fother",
            "https://git.example.net/org/a",
            "https://git.example@other.example/org/a",
            "https://git.example:8443/org/a",
            "http://git.example/org/a",
            "/org/a",
        ] {
            assert!(!remote(url).is_under(&prefix), "{url}");
        }
        assert!(!remote("/srv/git/../x").is_under(&remote("/srv/git")));
    }

    #[test]
    fn options_and_remote_helpers_are_not_remotes() {
        for text in ["--upload-pack=x", "ext::sh -c id", "ftp://a/b", "a\nb", ""] {
            assert!(Remote::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn credentials_are_never_shown() {
        let url = "https://me:s%40cret@git.example/a.git";
        assert_eq!(remote(url).to_string(), "https://git.example/a.git");
        assert_eq!(remote(url).login.unwrap().password, "s@cret");
        for url in [
            "https://cret@git.example/a",
            "https://me:se/cret@git.example/a",
            "https://git.example/a?token=cret",
        ] {
            assert_eq!(without_credentials(url), "https://git.example/a");
        }
        let bare = "me:cret@git.example/a";
        assert_eq!(without_credentials(bare), "git.example/a");
        assert!(Remote::parse(bare).is_err_and(|error| !error.to_string().contains("cret")));
    }
}
