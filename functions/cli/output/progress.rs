//! Shows on a terminal that slow work is going on.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use xldiff_ops::{App, Listener, Progress};

/// Work that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid")
}

/// Counts the workbooks of a folder or a review.
pub fn workbook_bar() -> Listener {
    let bar: Mutex<Option<ProgressBar>> = Mutex::default();
    Arc::new(move |progress| {
        let Progress::WorkbookDone { of } = progress else {
            return;
        };
        let new_bar = || {
            let bar = ProgressBar::new(of as u64).with_finish(ProgressFinish::AndClear);
            bar.with_style(style("{wide_bar} {pos}/{len} workbooks, {eta} left"))
        };
        let mut bar = bar.lock().unwrap_or_else(PoisonError::into_inner);
        bar.get_or_insert_with(new_bar).inc(1);
        bar.take_if(|bar| bar.position() == of as u64);
    })
}

/// Shows the stage and the time of one command, and clears them before anything is printed.
pub fn with_spinner<T>(app: &App, work: impl FnOnce(&App) -> T) -> T {
    // A service's client draws its own bar.
    if !io::stderr().is_terminal() || app.service.is_some() {
        return work(app);
    }
    let spinner = ProgressBar::hidden().with_style(style("{spinner} {msg}, {elapsed}"));
    spinner.set_message("Reading");
    let stage = spinner.clone();
    let app = App {
        on_progress: Some(Arc::new(move |_| stage.set_message("Analysing"))),
        ..app.clone()
    };
    thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let goes_on = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if goes_on(PATIENCE) {
                spinner.set_draw_target(ProgressDrawTarget::stderr());
                while goes_on(TICK) {
                    spinner.tick();
                }
                spinner.finish_and_clear();
            }
        });
        work(&app)
    })
}
