//! Snapshots that wait for one branch share a push, and still get one commit each.
//!
//! Each branch in use has one thread. It alone tries again after a failure, so a remote that is down
//! is asked no more often when a hundred jobs wait than when one does.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::cache::{Cache, file_sizes};
use crate::retry::Pause;
use crate::{Committed, Error, NewSnapshot, SnapshotRepo};

/// Of one push. Hosts refuse a push of gigabytes.
const MOST_SNAPSHOTS: usize = 64;
const MOST_BYTES: u64 = 256 << 20;

/// The first snapshot to come waits for others: a tenth of what the last push took, and at most this.
const LONGEST_WAIT_FOR_OTHERS: Duration = Duration::from_millis(300);

const IDLE_BEFORE_ENDING: Duration = Duration::from_secs(600);

static PUSHERS: Mutex<BTreeMap<Branch, Sender<Waiting>>> = Mutex::new(BTreeMap::new());

/// No snapshot is pushed with another's login.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Branch {
    cache_dir: PathBuf,
    remote: String,
    name: Option<String>,
    login: Option<(String, String)>,
}

pub(crate) struct Pushed {
    pub result: Result<Committed, Error>,
    /// Whether a push was sent that got no answer, and so may yet arrive.
    pub unanswered: bool,
}

struct Waiting {
    repo: SnapshotRepo,
    new: NewSnapshot,
    bytes: u64,
    reply: Sender<Pushed>,
    /// After a shared push was refused, so that only the snapshot at fault fails.
    goes_alone: bool,
    unanswered: bool,
    down_since: Option<Instant>,
}

impl Waiting {
    fn answer(self, result: Result<Committed, Error>) {
        let unanswered = self.unanswered;
        let _ = self.reply.send(Pushed { result, unanswered });
    }
}

fn pushers() -> MutexGuard<'static, BTreeMap<Branch, Sender<Waiting>>> {
    PUSHERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Hands the snapshot in. What it gives returns when the commit is on the remote, or has been given up.
pub(crate) fn push(repo: &SnapshotRepo, new: &NewSnapshot) -> impl FnOnce() -> Pushed + use<> {
    let branch = Branch {
        cache_dir: repo.config.cache_dir.clone(),
        remote: repo.remote.to_string(),
        name: repo.config.branch.clone(),
        login: (repo.remote.login.clone()).map(|login| (login.username, login.password)),
    };
    let (reply, answer) = mpsc::channel();
    let waiting = Waiting {
        repo: repo.clone(),
        new: new.clone(),
        bytes: file_sizes(&new.folder).sum(),
        reply,
        goes_alone: false,
        unanswered: false,
        down_since: None,
    };
    hand_in(branch, waiting);
    move || {
        answer.recv().unwrap_or_else(|_| Pushed {
            result: Err(Error::Cache("the push met a fault in xldiff".to_owned())),
            unanswered: true,
        })
    }
}

fn hand_in(branch: Branch, waiting: Waiting) {
    let mut pushers = pushers();
    let refused = match pushers.get(&branch) {
        Some(pusher) => pusher.send(waiting).err().map(|error| error.0),
        None => Some(waiting),
    };
    if let Some(first) = refused {
        let (sender, arrivals) = mpsc::channel();
        pushers.insert(branch.clone(), sender);
        std::thread::spawn(move || serve(&branch, first, &arrivals));
    }
}

fn serve(branch: &Branch, first: Waiting, arrivals: &Receiver<Waiting>) {
    let mut line = VecDeque::from([first]);
    let mut pause = Pause::FIRST;
    loop {
        line.extend(arrivals.try_iter());
        let started = Instant::now();
        match push_next(&mut line, pause) {
            true => pause.take(),
            false => pause = Pause::FIRST,
        }
        let took = started.elapsed();
        line.extend(arrivals.try_iter());
        if line.is_empty() {
            let Some(next) = next_arrival(branch, arrivals) else {
                return;
            };
            line.push_back(next);
            std::thread::sleep((took / 10).min(LONGEST_WAIT_FOR_OTHERS));
        }
    }
}

/// After `None`, a new thread takes this branch's snapshots.
fn next_arrival(branch: &Branch, arrivals: &Receiver<Waiting>) -> Option<Waiting> {
    arrivals.recv_timeout(IDLE_BEFORE_ENDING).ok().or_else(|| {
        let mut pushers = pushers();
        let just_in_time = arrivals.try_recv().ok();
        if just_in_time.is_none() {
            pushers.remove(branch);
        }
        just_in_time
    })
}

/// Makes one attempt for those at the head of the line. Returns whether the next needs a pause.
fn push_next(line: &mut VecDeque<Waiting>, pause: Pause) -> bool {
    let mut repo = line[0].repo.clone();
    // Nobody waits past a deadline of their own. The others then try again.
    repo.deadline = (line.iter().map(|it| it.repo.deadline)).fold(repo.deadline, Instant::min);
    let mut group: Vec<Waiting> = line.drain(..group_size(line)).collect();
    let error = match Cache::with(&repo, |cache| commit_and_push(cache, &mut group)) {
        Ok(results) => {
            let answers = group.into_iter().zip(results);
            answers.for_each(|(waiting, result)| waiting.answer(result));
            return false;
        }
        Err(error) => error,
    };
    let may_be_ones_fault = group.len() > 1 && !error.may_pass();
    let behind = std::mem::take(line);
    for mut waiting in group {
        waiting.goes_alone |= may_be_ones_fault;
        let Waiting {
            repo, down_since, ..
        } = &mut waiting;
        match may_be_ones_fault || repo.tries_again(&error, down_since, pause) {
            true => line.push_back(waiting),
            false => waiting.answer(Err(error.clone())),
        }
    }
    for waiting in behind {
        match !error.may_pass() || waiting.repo.has_time_for(pause) {
            true => line.push_back(waiting),
            false => waiting.answer(Err(error.clone())),
        }
    }
    error.may_pass() && !line.is_empty()
}

fn group_size(line: &VecDeque<Waiting>) -> usize {
    let mut bytes = 0;
    let sharing = line.iter().take(MOST_SNAPSHOTS).take_while(|waiting| {
        bytes += waiting.bytes;
        bytes <= MOST_BYTES && !waiting.goes_alone
    });
    sharing.count().max(1)
}

/// An inner error is about one snapshot alone.
fn commit_and_push(
    cache: &mut Cache,
    group: &mut [Waiting],
) -> Result<Vec<Result<Committed, Error>>, Error> {
    cache.create_remote()?;
    let tip = cache.tip()?;
    let mut head = tip.commit;
    let mut results = Vec::new();
    for Waiting { repo, new, .. } in &*group {
        results.push(match repo.commit_on(cache, &mut head, new) {
            Err(own @ (Error::Invalid(_) | Error::Damaged(_))) => Err(own),
            result => Ok(result?),
        });
    }
    if let Some(head) = head.filter(|_| head != tip.commit) {
        cache.push(head, &tip.branch).inspect_err(|error| {
            let unanswered = matches!(error, Error::TimedOut(_) | Error::Unreachable { .. });
            group.iter_mut().for_each(|it| it.unanswered |= unanswered);
        })?;
    }
    Ok(results)
}
