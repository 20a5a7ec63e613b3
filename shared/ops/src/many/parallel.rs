//! Works on one workbook for each core.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use crate::app::App;
use crate::error::{ErrorKind, Result};
use crate::progress::Progress;

/// This is as much as the main thread has, on which a single workbook runs.
const STACK_BYTES: usize = 8 << 20;

impl App {
    /// Gives the results in the order of `items`. A panic is that item's error.
    ///
    /// These are threads of our own: one of rayon's that waits for a part of its workbook would start on
    /// the next workbook, and any number could be in memory at once.
    pub fn each<T: Sync, R: Send + Sync>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> Result<R> + Sync,
    ) -> Vec<Result<R>> {
        let results = Vec::from_iter(items.iter().map(|_| OnceLock::new()));
        let next = AtomicUsize::new(0);
        let worker = || {
            loop {
                let index = next.fetch_add(1, Relaxed);
                let Some(item) = items.get(index) else { return };
                let result = catch_unwind(AssertUnwindSafe(|| work(item)));
                results[index].get_or_init(|| {
                    result.unwrap_or_else(|_| {
                        Err(ErrorKind::Bug.because("xldiff failed on it; that is a bug"))
                    })
                });
                self.tell(Progress::WorkbookDone { of: items.len() });
            }
        };
        thread::scope(|scope| {
            for _ in 1..rayon::current_num_threads().min(items.len()) {
                // If no thread can be had, this one does all the work.
                let builder = thread::Builder::new().stack_size(STACK_BYTES);
                drop(builder.spawn_scoped(scope, worker));
            }
            worker();
        });
        results
            .into_iter()
            .filter_map(OnceLock::into_inner)
            .collect()
    }
}
