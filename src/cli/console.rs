//! Standard output and standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use super::Status;
use crate::engine::{Analysis, Progress};
use crate::report::{OutputFormat, Printout, Report};
use crate::source::{Problem, Sources};

pub struct Console {
    pub has_color: bool,
    /// The columns of the terminal, unless the output goes elsewhere.
    pub width: Option<usize>,
}

/// `COLUMNS` asks for a width even in a pipe, such as a pager's.
fn terminal_width() -> Option<usize> {
    const NARROWEST: usize = 40;
    let asked = std::env::var("COLUMNS")
        .ok()
        .and_then(|text| text.parse().ok());
    let measured = || {
        Some(usize::from(
            terminal_size::terminal_size_of(io::stdout())?.0.0,
        ))
    };
    Some(asked.or_else(measured)?.max(NARROWEST))
}

impl Console {
    pub fn new(forces_color: bool, forbids_color: bool) -> Self {
        let is_unwanted =
            forbids_color || std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let is_terminal = io::stdout().is_terminal() && io::stderr().is_terminal();
        Self {
            has_color: forces_color || (is_terminal && !is_unwanted),
            width: terminal_width(),
        }
    }

    pub fn plain() -> Self {
        Self {
            has_color: false,
            width: None,
        }
    }

    /// Gives `status` back unless the bytes could not be written. A reader that has seen enough is
    /// no failure.
    pub fn print(&self, bytes: &[u8], status: Status) -> Status {
        let mut out = io::stdout().lock();
        match out.write_all(bytes).and_then(|()| out.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                self.remark(&format!("Error: cannot write the output: {error}\n"));
                Status::Failed
            }
            _ => status,
        }
    }

    pub fn remark(&self, text: &str) {
        // There is nowhere left to report a failure to write here.
        _ = io::stderr().write_all(text.as_bytes());
    }

    pub fn show(&self, output: &Printout, status: Status) -> Status {
        let status = self.print(output.out.as_bytes(), status);
        self.remark(&output.err);
        status
    }

    pub fn fail(&self, format: OutputFormat, sources: &Sources, problems: Vec<Problem>) -> Status {
        let analysis = Analysis {
            problems,
            ..Analysis::default()
        };
        let report = Report {
            sources,
            analysis: &analysis,
            has_color: self.has_color,
            width: self.width,
        };
        self.show(&report.render(format), Status::Failed)
    }

    /// Runs `work`, and counts modules on a terminal if it takes more than a second.
    pub fn with_progress<T>(&self, progress: &Progress, work: impl FnOnce() -> T) -> T {
        if !io::stderr().is_terminal() {
            return work();
        }
        let (running, finished) = mpsc::channel();
        std::thread::scope(|scope| {
            scope.spawn(move || self.draw_progress(progress, &finished));
            let result = work();
            drop(running);
            result
        })
    }

    /// Returns when the channel's sender is dropped.
    fn draw_progress(&self, progress: &Progress, finished: &Receiver<()>) {
        const CLEAR_LINE: &str = "\r\x1b[K";
        let is_running_after =
            |pause| finished.recv_timeout(pause) == Err(RecvTimeoutError::Timeout);
        if !is_running_after(Duration::from_secs(1)) {
            return;
        }
        loop {
            let line = match progress.total.load(Ordering::Relaxed) {
                0 => "Looking for modules".to_owned(),
                total => format!(
                    "Checked {} of {total} modules",
                    progress.done.load(Ordering::Relaxed)
                ),
            };
            self.remark(&format!("{CLEAR_LINE}{line}"));
            if !is_running_after(Duration::from_millis(100)) {
                break;
            }
        }
        self.remark(CLEAR_LINE);
    }
}
