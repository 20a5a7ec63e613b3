//! Whatever dies or refuses, an accepted job ends, and an extract has at most one commit.

use std::fs;
use std::process::Command;
use std::time::Duration;

use serde_json::json;

use crate::Server;
use crate::support::*;

/// A converter that starts a child of its own, and hangs.
const HANGING: &[(&str, &str)] = &[("CONVERTER_PATH", "{home}/converter")];

fn is_converting(server: &Server) -> Option<()> {
    let processes = server.job_processes();
    processes
        .iter()
        .any(|(_, command)| command.starts_with("sleep"))
        .then_some(())
}

fn hang_a_job(server: &Server) -> String {
    script(&server.path("converter"), "sleep 600 & wait");
    let id = accepted(server.post("flatten", file("file", "a.ods", ods())));
    eventually("the converter", || is_converting(server));
    id
}

fn reader_of(server: &Server) -> Option<u32> {
    let mut processes = server.job_processes().into_iter();
    processes
        .find(|(_, command)| command.contains("job-sandbox"))
        .map(|(id, _)| id)
}

#[track_caller]
fn assert_nothing_is_left(server: &Server) {
    eventually("the last process", || {
        server.job_processes().is_empty().then_some(())
    });
    eventually("the last temporary file", || {
        server.files_in("tmp").is_empty().then_some(())
    });
    assert_eq!(server.files_in("blobs/drafts"), [""; 0]);
}

/// `launcher` gets the server's command as its last arguments.
fn run_by(mut launcher: Command, server: &Command) -> Command {
    let variables = server.get_envs();
    launcher
        .arg(server.get_program())
        .args(server.get_args())
        .env_clear()
        .envs(variables.map(|(name, value)| (name, value.unwrap())))
        .current_dir(server.get_current_dir().unwrap());
    launcher
}

#[test]
fn jobs_run_where_the_sandboxs_system_calls_are_refused() {
    let refuse = "
import errno, os, sys, pyseccomp as seccomp
rules = seccomp.SyscallFilter(seccomp.ALLOW)
for call in ['prctl', 'setrlimit', 'setpriority']:
    rules.add_rule(seccomp.ERRNO(errno.EPERM), call)
rules.add_rule(seccomp.ERRNO(errno.EPERM), 'prlimit64', seccomp.Arg(2, seccomp.NE, 0))
rules.load()
os.execv(sys.argv[1], sys.argv[1:])";
    let server = Server::launched_by(
        &[("USERS", &users()), ("API_TOKENS", "a-token")],
        |server| {
            let mut python = tool("python");
            python.args(["-c", refuse]);
            run_by(python, &server)
        },
    );
    let status = fs::read_to_string(format!("/proc/{}/status", server.id())).unwrap();
    assert_has(&status, "Seccomp:\t2");
    server.run("extract", file("file", "a.xlsx", book(1)));
}

#[test]
fn two_hundred_jobs_outlive_random_kills() {
    let mut random = fastrand::Rng::with_seed(10);
    let mut server = Server::start();
    let (mut jobs, mut readers_killed) = (Vec::new(), 0);
    for n in 0..200 {
        let route = if n % 4 == 0 { "flatten" } else { "extract" };
        let form = file("file", &format!("{}.xlsx", n % 7), book(n));
        jobs.push(accepted(server.post(route, form)));
        if n % 20 == 9 {
            std::thread::sleep(Duration::from_millis(random.u64(..400)));
            // However slow the machine, some job ends between two kills.
            let waiting = jobs.iter().find(|id| server.poll(id)["stage"] != "done");
            waiting.map(|id| server.ended(id));
            server.restart();
        } else if let Some(reader) = reader_of(&server).filter(|_| random.u8(..8) == 0) {
            let kill = Command::new("sh")
                .args(["-c", &format!("kill -9 {reader}")])
                .output();
            readers_killed += usize::from(kill.unwrap().status.success());
        }
    }

    let ended: Vec<_> = jobs.iter().map(|id| server.ended(id)).collect();
    let format = "--format=%(trailers:key=Xldiff-Job,valueonly,separator=%x2C) %H";
    let log = git(&server.repo, &["log", format]);
    let mut committed: Vec<_> = log.lines().collect();
    let extracts = ended
        .iter()
        .filter(|job| job["type"] == "extract" && job["status"] == "success");
    let mut expected: Vec<_> = extracts
        .map(|job| {
            format!(
                "{} {}",
                text(&job["job_id"]),
                text(&job["result"]["commit_sha"])
            )
        })
        .collect();
    committed.sort_unstable();
    expected.sort_unstable();
    let failed: Vec<_> = ended
        .iter()
        .filter(|job| job["status"] == "failed")
        .collect();
    assert_eq!(committed.len(), expected.len(), "{failed:#?}");
    assert_eq!(committed, expected);
    assert!(
        failed.len() <= readers_killed,
        "{readers_killed} killed: {failed:#?}"
    );
    git(&server.repo, &["fsck", "--strict"]);
    assert_nothing_is_left(&server);
}

#[test]
fn a_converter_that_hangs_fails_one_job_and_leaves_nothing() {
    let server = Server::with(&[HANGING, &[("EXTRACTION_TIMEOUT_SECONDS", "6")]].concat());
    let job = server.ended(&hang_a_job(&server));
    assert_has(text(&job["error"]), "EXTRACTION_TIMEOUT_SECONDS");
    assert_nothing_is_left(&server);
}

#[test]
fn a_reader_has_no_credential_and_its_death_fails_one_job() {
    let server = Server::with(&[HANGING, &[("API_TOKENS", "canary")]].concat());
    let id = hang_a_job(&server);
    let reader = reader_of(&server).unwrap();
    let environment = fs::read_to_string(format!("/proc/{reader}/environ")).unwrap();
    assert!(environment.contains("PATH=") && !environment.contains("canary"));
    eventually("progress", || {
        (server.poll(&id)["stage"] == "reading").then_some(())
    });
    signal("KILL", reader);
    assert_has(text(&server.ended(&id)["error"]), "stopped");
    server.run("flatten", file("file", "a.xlsx", book(1)));
    assert_nothing_is_left(&server);
}

#[test]
fn a_job_that_keeps_killing_its_server_fails_in_the_end() {
    let mut server = Server::with(HANGING);
    let id = hang_a_job(&server);
    for _ in 0..5 {
        eventually("the converter", || is_converting(&server));
        server.kill();
        eventually("the orphans' end", || {
            server.job_processes().is_empty().then_some(())
        });
        server.restart();
    }
    assert_has(text(&server.ended(&id)["error"]), "5 workers were stopped");
    assert_nothing_is_left(&server);
}

#[test]
fn sigterm_lets_running_jobs_end_and_keeps_the_rest() {
    let (release, gate) = std::sync::mpsc::channel::<()>();
    let gate = std::sync::Mutex::new(gate);
    let origin = Stub::new(move |_, _, stream| {
        let _ = gate.lock().unwrap().recv();
        reply(stream, "200 OK", &book(1));
    });
    let mut server = Server::with(&[
        ("WORKER_CONCURRENCY", "1"),
        ("ALLOWED_FETCH_HOSTS", "127.0.0.1"),
    ]);
    let ids =
        [(); 2].map(|()| accepted(server.post_json("flatten", json!({ "file_url": origin.url }))));
    eventually("the first job", || origin.heard().pop());
    signal("TERM", server.id());
    eventually("the drain", || {
        server.log().contains("stopping").then_some(())
    });
    assert_eq!(server.poll(&ids[0])["status"], "running");
    drop(release);
    assert!(server.wait().success());
    assert_eq!(origin.heard().len(), 1);
    assert_eq!(fs::read_dir(server.path("data/tmp")).unwrap().count(), 0);

    server.restart();
    ids.iter().for_each(|id| drop(server.result_of(id)));
    assert_eq!(origin.heard().len(), 2);
}

#[test]
fn a_callback_outlives_a_restart() {
    let receiver = Stub::new(|_, _, stream| reply(stream, "500 Internal Server Error", b""));
    let mut server = Server::with(&[
        ("CALLBACKS_ENABLED", "true"),
        ("ALLOWED_FETCH_HOSTS", "127.0.0.1"),
    ]);
    let form = file("file", "a.xlsx", book(1)).text("callback_url", receiver.url.clone());
    let id = accepted(server.post("flatten", form));
    eventually("the first failure", || {
        server.log().contains("answered 500").then_some(())
    });
    assert_eq!(server.poll(&id)["status"], "success");
    server.restart();
    eventually("the second attempt", || {
        (receiver.heard().len() == 2).then_some(())
    });
    assert!(
        fs::read_to_string(server.path("data/callback-secret"))
            .unwrap()
            .starts_with("whsec_")
    );
}

#[test]
fn a_full_disk_refuses_new_jobs_and_loses_none() {
    // The server sees a data directory of 8 MB, in a mount namespace of its own.
    let server = Server::launched_by(&[], |server| {
        let mount = r#"mkdir data && mount -t tmpfs -o size=8m tmpfs data && exec "$@""#;
        let mut unshare = Command::new("unshare");
        unshare.args(["--mount", "--map-root-user", "sh", "-c", mount, "sh"]);
        run_by(unshare, &server)
    });
    let send = |size| server.post("flatten", file("file", "a.xlsx", padded(book(1), size)));
    assert_refused(send(9_000_000), 507, "disk is full");
    // This one fits, and its snapshot and archive do not.
    let job = server.ended(&accepted(send(4_000_000)));
    assert_has(text(&job["error"]), "No space left");
    eventually("room", || (send(10).status() == 202).then_some(()));
    server.run("extract", file("file", "a.xlsx", book(1)));
}

#[test]
fn a_job_that_cannot_be_queued_leaves_no_input_and_still_ends() {
    let mut server = Server::start();
    server.sql("CREATE TRIGGER broken BEFORE INSERT ON queue BEGIN SELECT RAISE(ABORT, 'no'); END");
    let form = file("file", "a.xlsx", book(1)).text("password", "secret");
    assert_refused(server.post("flatten", form), 500, "log");
    assert_eq!(server.files_in("blobs"), [""; 0]);
    server.sql("DROP TRIGGER broken");
    // Or it would count against MAX_QUEUED_JOBS until it expired.
    server.restart();
    eventually("its end", || {
        server.log().contains("job ended").then_some(())
    });
}
