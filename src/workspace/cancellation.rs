//! Lets another thread end an evaluation early.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Once it is requested, evaluation acts as if its budget were spent, so results are to be dropped.
#[derive(Clone, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    pub fn request(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}
