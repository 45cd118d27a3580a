//! One live line on a terminal, with the bounds and the time.

use std::{
    io::IsTerminal,
    sync::{
        Arc, Mutex,
        mpsc::{self, RecvTimeoutError},
    },
    thread::JoinHandle,
    time::Duration,
};

use gapcert::model::{Control, Progress, lock};
use indicatif::{ProgressBar, ProgressStyle};

/// The line is cleared when this is dropped.
pub struct LiveLine(Option<(mpsc::Sender<()>, JoinHandle<()>)>);

impl LiveLine {
    /// Shows the bounds that `control` is told of, unless output is quiet, verbose or not a terminal.
    pub fn watch(control: &mut Control) -> Self {
        if !std::io::stderr().is_terminal() || log::max_level() != log::LevelFilter::Warn {
            return Self(None);
        }
        let bounds = Arc::new(Mutex::new(Progress::default()));
        let latest = Arc::clone(&bounds);
        *control = control.clone().with_watcher(move |news| {
            let mut bounds = lock(&latest);
            *bounds = Progress { lower: news.lower.or(bounds.lower), upper: news.upper.or(bounds.upper) };
        });
        let (done, waiting) = mpsc::channel();
        let painter = std::thread::spawn(move || {
            let style =
                ProgressStyle::with_template("{spinner} {elapsed_precise}  {msg}").expect("a valid template");
            let (line, mut pause) =
                (ProgressBar::new_spinner().with_style(style), Duration::from_millis(500));
            while waiting.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let Progress { lower, upper } = *lock(&bounds);
                let [lower, upper] =
                    [lower, upper].map(|bound| bound.map_or("?".into(), |bound| bound.to_string()));
                line.set_message(format!("{lower} <= optimum <= {upper}   Ctrl-C gives the best so far"));
                line.tick();
                pause = Duration::from_millis(100);
            }
            line.finish_and_clear();
        });
        Self(Some((done, painter)))
    }
}

impl Drop for LiveLine {
    fn drop(&mut self) {
        if let Some((done, painter)) = self.0.take() {
            drop(done);
            _ = painter.join();
        }
    }
}
