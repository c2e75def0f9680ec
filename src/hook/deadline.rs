//! Answering in time, whatever the analysis is doing.
//!
//! Most hosts let a call through when its hook times out. The analysis has limits of its own, but
//! they count steps, and cannot end a read from a dead network disk or an embedder's slow check.
//! So a second thread sleeps until the deadline, answers in the first one's place, and ends the
//! process. An ordinary call only starts that thread, and never wakes it or waits for it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use super::Reply;

/// `cmdscan install` gives the hook 10 seconds.
pub(super) const DEADLINE: Duration = Duration::from_millis(2500);
const TIME_TO_LOG: Duration = Duration::from_millis(250);

/// The reply of `answer`, if it comes by the deadline. If not, this never returns: the reply of
/// `give_up` is sent, and the process exits.
///
/// `give_up` is told whether to log. Logging comes last and is not waited for long, since the disk
/// may be what has stalled.
pub(super) fn race(
    answer: impl FnOnce() -> Reply,
    give_up: impl Fn(bool) -> Reply + Send + 'static,
) -> Reply {
    let answered = Arc::new(AtomicBool::new(false));
    let answered_in_time = answered.clone();
    // If no thread can be started, an answer without a deadline is still better than none.
    let _ = thread::Builder::new().spawn(move || {
        thread::sleep(DEADLINE);
        if answered_in_time.swap(true, Ordering::SeqCst) {
            return;
        }
        let reply = give_up(false);
        reply.send();
        let (logged, wait) = mpsc::channel();
        let _ = thread::Builder::new().spawn(move || logged.send(give_up(true)));
        let _ = wait.recv_timeout(TIME_TO_LOG);
        std::process::exit(reply.status.into());
    });
    let reply = answer();
    while answered.swap(true, Ordering::SeqCst) {
        thread::park();
    }
    reply
}
