//! Requests to URLs that a client chose. They reach public addresses and listed hosts only.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, LazyLock};

use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::redirect::Policy;
use url::{Host, Url};

use crate::VERSION;

/// Enough for a file host that sends us on to its storage, and it ends a loop soon.
const MOST_REDIRECTS: usize = 5;

/// IANA's special-purpose ranges, multicast, and Azure's host address, which looks public.
static NOT_PUBLIC: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12 \
     192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 \
     203.0.113.0/24 224.0.0.0/3 ::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 2002::/16 3fff::/20"
        .split_whitespace()
        .map(|range| range.parse().expect("a valid range"))
        .collect()
});

fn is_public(address: IpAddr) -> bool {
    let address = match address.to_canonical() {
        // NAT64 carries an IPv4 address in its last 32 bits.
        IpAddr::V6(v6) if v6.segments()[..6] == [0x64, 0xff9b, 0, 0, 0, 0] => {
            Ipv4Addr::from_bits(v6.to_bits() as u32).into()
        }
        address => address,
    };
    !NOT_PUBLIC.iter().any(|range| range.contains(&address))
}

/// Must come before the first HTTP client is made.
#[allow(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but aws-lc adds minutes to a build"
)]
pub fn install_tls() {
    let _ = rustls::crypto::ring::default_provider().install_default();
}

#[derive(Clone)]
pub(crate) struct Guard {
    allowed_hosts: Arc<[String]>,
}

impl Guard {
    pub fn new(allowed_hosts: &[String]) -> Self {
        let allowed_hosts = allowed_hosts.into();
        Self { allowed_hosts }
    }

    fn check_address(&self, host: &str, address: IpAddr) -> Result<(), String> {
        let bare = |host: &str| host.trim_matches(['[', ']']).to_lowercase();
        let listed = self.allowed_hosts.iter().any(|own| bare(own) == bare(host));
        if listed || is_public(address) {
            return Ok(());
        }
        Err(format!(
            "{host} is not a public address, and not in ALLOWED_FETCH_HOSTS"
        ))
    }

    /// What can be told without DNS. Names are checked when they are resolved, and the connection
    /// then goes to the very addresses that were checked.
    pub fn check(&self, url: &Url) -> Result<(), String> {
        if !matches!(url.scheme(), "http" | "https") {
            return Err("only http and https can be used".to_owned());
        }
        let host = url.host_str().unwrap_or_default();
        match url.host() {
            Some(Host::Ipv4(address)) => self.check_address(host, address.into()),
            Some(Host::Ipv6(address)) => self.check_address(host, address.into()),
            _ => Ok(()),
        }
    }

    /// A client for URLs that passed [`Self::check`].
    pub fn client(&self) -> reqwest::ClientBuilder {
        install_tls();
        let guard = self.clone();
        let redirects = Policy::custom(move |attempt| match guard.check(attempt.url()) {
            Err(why) => attempt.error(why),
            Ok(()) if attempt.previous().len() > MOST_REDIRECTS => {
                attempt.error("too many redirects")
            }
            Ok(()) => attempt.follow(),
        });
        // A proxy would resolve names for us, out of the guard's sight.
        reqwest::Client::builder()
            .no_proxy()
            .referer(false)
            .user_agent(format!("xldiff/{VERSION}"))
            .dns_resolver(self.clone())
            .redirect(redirects)
    }
}

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.clone();
        Box::pin(async move {
            let host = name.as_str();
            let found: Vec<SocketAddr> = tokio::net::lookup_host((host, 0)).await?.collect();
            for address in &found {
                guard.check_address(host, address.ip())?;
            }
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}

/// The causes of an error, without its URL, which may hold a token.
pub(crate) fn explain(error: reqwest::Error) -> String {
    format!("{:#}", anyhow::Error::from(error.without_url()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(allowed: &[&str], url: &str) -> bool {
        let allowed_hosts = allowed.iter().map(|host| host.to_string()).collect();
        Guard { allowed_hosts }.check(&url.parse().unwrap()).is_ok()
    }

    #[test]
    fn addresses_that_are_not_public_are_refused_in_every_spelling() {
        for host in [
            "127.0.0.1",
            "2130706433",
            "0x7f.1",
            "0.0.0.0",
            "10.1.2.3",
            "100.64.0.1",
            "169.254.1.1",
            "172.31.0.1",
            "192.168.0.1",
            "255.255.255.255",
            "[::1]",
            "[::]",
            "[::ffff:10.0.0.1]",
            "[64:ff9b::a00:1]",
            "[2002:a00:1::]",
            "[fd00::1]",
            "[fe80::1]",
        ] {
            assert!(!passes(&[], &format!("http://{host}/")), "{host}");
        }
        assert!(!passes(&[], "file:///etc/hosts"));
    }

    #[test]
    fn public_and_listed_addresses_pass() {
        for host in ["93.184.216.34", "[2606:2800::1]", "[64:ff9b::5db8:d822]"] {
            assert!(passes(&[], &format!("https://{host}/")), "{host}");
        }
        assert!(passes(&["10.0.0.1", "::1"], "http://10.0.0.1:81/"));
        assert!(passes(&["10.0.0.1", "::1"], "http://[::1]/"));
        assert!(!passes(&["10.0.0.1"], "http://10.0.0.2/"));
    }
}
