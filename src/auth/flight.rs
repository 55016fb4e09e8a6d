//! One piece of work that concurrent callers share, and that none of them can abandon half done.

use std::panic::AssertUnwindSafe;
use std::sync::Mutex;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};

use crate::call::lock;
use crate::error::{Error, Result};

type Work<T> = Shared<BoxFuture<'static, Result<T>>>;

pub struct Flight<T>(Mutex<Option<Work<T>>>);

impl<T: Clone + Send + Sync + 'static> Flight<T> {
    pub fn new() -> Self {
        Self(Mutex::new(None))
    }

    /// Joins the work under way, or takes its last result if that is `usable`, or else starts it again.
    pub async fn get<F>(
        &self,
        usable: impl FnOnce(&T) -> bool,
        start: impl FnOnce() -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let work = {
            let mut slot = lock(&self.0);
            slot.take_if(|work| {
                work.peek()
                    .is_some_and(|done| !done.as_ref().is_ok_and(usable))
            });
            slot.get_or_insert_with(|| launch(start())).clone()
        };
        work.await
    }

    pub fn landed(&self) -> Option<T> {
        lock(&self.0).as_ref()?.peek()?.clone().ok()
    }
}

fn launch<T: Clone + Send + Sync + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Work<T> {
    let crashed = |_| {
        Err(Error::internal(
            "Preparing the token failed unexpectedly. Try again.",
        ))
    };
    let work = AssertUnwindSafe(work)
        .catch_unwind()
        .map(move |outcome| outcome.unwrap_or_else(crashed))
        .boxed()
        .shared();
    tokio::spawn(work.clone());
    work
}
