//! Many clients at once. The times are printed, not asserted: see docs/reference/benchmarks.md.

use std::time::{Duration, Instant};

use crate::Server;
use crate::support::*;

const CLIENTS: u32 = 50;

/// The most memory that a process has held, in MB.
fn peak_memory(process: u32) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status
        .lines()
        .find(|line| line.starts_with("VmHWM"))
        .unwrap();
    line.split_whitespace()
        .nth(1)
        .unwrap()
        .parse::<u64>()
        .unwrap()
        / 1024
}

/// Sends 20 jobs, and returns how long each poll took. Every answer must be a 202 or a 200.
fn client(api: &Api, number: u32, large: &[u8]) -> Vec<Duration> {
    let (old, new) = (book(number), book(number + 1));
    let mut polls = Vec::new();
    for n in 0..20 {
        let id = accepted(match n {
            _ if n == number && n % 5 == 0 => {
                api.post("flatten", file("file", "a.xlsx", large.into()))
            }
            0 | 10 => api.post(
                "extract",
                file("file", &format!("{number}.xlsx"), old.clone()),
            ),
            1..10 => api.post("compare", pair(old.clone(), new.clone())),
            _ => api.post("flatten", file("file", "a.xlsx", new.clone())),
        });
        let job = eventually("a job", || {
            std::thread::sleep(Duration::from_millis(500));
            let started = Instant::now();
            let job = api.poll(&id);
            polls.push(started.elapsed());
            (job["stage"] == "done").then_some(job)
        });
        assert_eq!(job["status"], "success", "{job:#}");
    }
    polls
}

#[test]
fn fifty_clients_and_a_thousand_jobs_all_succeed() {
    let server = Server::start();
    let large = padded(long_book(20_000, 1), 30_000_000);
    let (api, large, started) = (&*server, &large, Instant::now());
    let mut polls: Vec<_> = std::thread::scope(|scope| {
        let spawn = |number| scope.spawn(move || client(api, number, large));
        let clients: Vec<_> = (0..CLIENTS).map(spawn).collect();
        clients
            .into_iter()
            .flat_map(|client| client.join().unwrap())
            .collect()
    });
    polls.sort();
    println!(
        "{:.0?} in all; polls: median {:.1?}, 99th percentile {:.1?}; the server's peak: {} MB",
        started.elapsed(),
        polls[polls.len() / 2],
        polls[polls.len() * 99 / 100],
        peak_memory(server.id()),
    );
    assert_eq!(git(&server.repo, &["rev-list", "--count", "HEAD"]), "98");
    assert!(peak_memory(server.id()) < 512);
    assert!(!server.log().contains("ERROR"));
}
