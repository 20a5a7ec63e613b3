//! Each limit of the service refuses with its name, and no client can hold the server.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use reqwest::blocking::multipart::Form;
use serde_json::json;

use crate::Server;
use crate::support::*;

const LOOPBACK: (&str, &str) = ("ALLOWED_FETCH_HOSTS", "127.0.0.1");

fn connect(server: &Server, sent: &str) -> TcpStream {
    let mut stream = TcpStream::connect(&server.url["http://".len()..]).unwrap();
    stream
        .set_read_timeout(Some(Duration::from_secs(60)))
        .unwrap();
    stream.write_all(sent.as_bytes()).unwrap();
    stream
}

#[test]
fn a_file_over_the_limit_is_refused_however_it_comes() {
    let server = Server::with(&[("MAX_UPLOAD_BYTES", "100000"), LOOPBACK]);
    for size in [100_001, 9_000_000] {
        let response = server.post("flatten", file("file", "a.xlsx", vec![0; size]));
        assert_refused(response, 413, "MAX_UPLOAD_BYTES (100000)");
    }
    accepted(server.post("compare", pair(vec![0; 100_000], vec![0; 100_000])));
    let form = Form::new().text("origin_commit_message", "x".repeat(1_100_000));
    assert_refused(server.post("extract", form), 413, "bytes of text");

    let upload = body(
        server.post_json("uploads", json!({ "size_bytes": 10 })),
        201,
    );
    for size in [9, 11] {
        let put = server
            .http
            .put(text(&upload["upload_url"]))
            .body(vec![0; size]);
        assert_refused(put.send().unwrap(), 403, "exactly 10 bytes");
    }

    let endless = Stub::new(|_, _, stream| {
        let _ = stream.write_all(b"HTTP/1.0 200 OK\r\n\r\n");
        while stream.write_all(&[0; 4096]).is_ok() {}
    });
    let error = server.failure("flatten", Form::new().text("file_url", endless.url));
    assert_has(&error, "MAX_UPLOAD_BYTES");
}

#[test]
fn a_full_queue_is_a_429() {
    let origin = Stub::new(|_, _, stream| stall(stream));
    let server = Server::with(&[
        ("MAX_QUEUED_JOBS", "2"),
        ("WORKER_CONCURRENCY", "1"),
        LOOPBACK,
    ]);
    let send = || server.post_json("flatten", json!({ "file_url": origin.url }));
    accepted(send());
    eventually("the worker", || origin.heard().pop());
    for _ in 0..2 {
        assert_eq!(server.poll(&accepted(send()))["status"], "queued");
    }
    let response = send();
    assert!(response.headers().contains_key("retry-after"));
    assert_refused(response, 429, "MAX_QUEUED_JOBS");
}

#[test]
fn a_client_or_a_file_server_that_stalls_is_cut_off() {
    let server = Server::with(&[("IDLE_TIMEOUT_SECONDS", "2"), LOOPBACK]);
    let head = "POST /api/v1/flatten HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999\r\n\
                Content-Type: multipart/form-data; boundary=b\r\n\r\n--b\r\n\
                Content-Disposition: form-data; name=\"file\"; filename=\"a\"\r\n\r\nPK";
    let stalled = ["", "GET /api/v1/hea", head].map(|sent| connect(&server, sent));
    let mut drip = connect(&server, head);
    eventually("the drip's end", || drip.write_all(b"x").err());
    let [_, _, answer] = stalled.map(|mut stream| {
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        answer
    });
    assert_has(&answer, "400 Bad Request");
    assert_eq!(server.files_in("tmp"), [""; 0]);

    let origin = Stub::new(|_, _, stream| stall(stream));
    let error = server.failure("flatten", Form::new().text("file_url", origin.url));
    assert_has(&error, "IDLE_TIMEOUT_SECONDS");
}

#[test]
fn a_workbook_over_the_memory_cap_fails_one_job() {
    let server = Server::with(&[("MAX_JOB_MEMORY_BYTES", "60000000")]);
    let error = server.failure(
        "flatten",
        file("file", "a.xlsx", padded(book(1), 70_000_000)),
    );
    assert_has(&error, "MAX_JOB_MEMORY_BYTES");
    server.run("flatten", file("file", "a.xlsx", book(1)));
}

#[test]
fn a_part_whose_headers_never_end_is_not_held_in_memory() {
    let server = Server::start();
    let head = "POST /api/v1/flatten HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100000000\r\n\
                Content-Type: multipart/form-data; boundary=b\r\n\r\n--b\r\nX: ";
    let mut stream = connect(&server, head);
    stream.write_all(&vec![b'x'; 9 << 20]).unwrap();
    let mut answer = [0; 12];
    stream.read_exact(&mut answer).unwrap();
    assert_eq!(&answer, b"HTTP/1.1 400");
}

#[test]
fn fields_are_limited_in_number_and_their_names_count_as_text() {
    let server = Server::start();
    let many = json!({ "keys": vec!["A"; 1001] });
    assert_refused(server.post_json("compare", many), 413, "1000 fields");
    let named = (0..20).fold(Form::new(), |form, n| form.text(format!("{n:x<60000}"), ""));
    assert_refused(server.post("flatten", named), 413, "bytes of text");
}
