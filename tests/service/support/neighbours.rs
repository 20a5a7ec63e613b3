//! Checks, for a service with at most two workers, that slow neighbours leave them free.

use super::*;

/// Returns the jobs' ids when each has only its commit left.
pub fn extracts_that_wait(api: &Api, names: &[&str]) -> Vec<String> {
    let send = |name: &&str| accepted(api.post("extract", file("file", name, book(1))));
    let ids: Vec<String> = names.iter().map(send).collect();
    for id in &ids {
        eventually("a job's turn to commit", || {
            (api.poll(id)["stage"] == "committing").then_some(())
        });
    }
    ids
}

/// The service's Snapshot Repo must be down.
pub fn assert_extracts_hold_no_worker(api: &Api) {
    let ids = extracts_that_wait(api, &["a.xlsx", "b.xlsx", "c.xlsx"]);
    api.run("compare", pair(book(1), book(2)));
    for id in ids {
        assert_eq!(api.poll(&id)["status"], "running");
    }
}

pub fn assert_callbacks_hold_no_worker(api: &Api) {
    // A worker that waited for a callback would have to hang up before it could run the next job.
    let (hung_up, hang_ups) = std::sync::mpsc::channel();
    let receiver = Stub::new(move |_, _, stream| {
        stall(stream);
        let _ = hung_up.send(());
    });
    for sent in 1..=2 {
        let form = file("file", "a.xlsx", book(1)).text("callback_url", receiver.url.clone());
        api.post("flatten", form);
        eventually("a callback", || {
            (receiver.heard().len() >= sent).then_some(())
        });
    }
    api.run("flatten", file("file", "a.xlsx", book(1)));
    assert!(hang_ups.try_recv().is_err());
}
