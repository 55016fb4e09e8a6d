//! Lets a test act between any two requests, as a person or another process does in a mailbox that is in use.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::Value;

use crate::demo::Demo;

/// A request that is about to be served.
#[derive(Clone, Debug)]
pub struct Incoming {
    /// Such as `threads.get` or `mcp.get_thread`.
    pub method: String,
    /// The path below `users/me/` with its decoded query, or a hosted tool's arguments.
    pub target: String,
    /// Null when the request has no JSON body.
    pub body: Value,
}

type Action = Arc<dyn Fn(Incoming) -> BoxFuture<'static, ()> + Send + Sync>;

#[derive(Default)]
pub struct Hook {
    action: Option<Action>,
    is_running: bool,
}

/// Marks the hook as running until it ends or its request is cancelled.
struct Running<'a>(&'a Demo);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.state().controls.hook.is_running = false;
    }
}

pub async fn run(demo: &Demo, incoming: impl FnOnce() -> Incoming) {
    let action = {
        let hook = &mut demo.state().controls.hook;
        let Some(action) = hook.action.clone() else {
            return;
        };
        if hook.is_running {
            return;
        }
        hook.is_running = true;
        action
    };
    let _running = Running(demo);
    action(incoming()).await;
}

impl Demo {
    /// Runs `hook` before each request to Gmail or the hosted server, with no lock held. The request waits for it.
    ///
    /// Requests that come while it runs are served without it, so it may itself call a server over this demo.
    pub fn before_each_request<F>(&self, hook: impl Fn(Incoming) -> F + Send + Sync + 'static)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        self.set_hook(Some(Arc::new(move |incoming| hook(incoming).boxed())));
    }

    /// A hook that holds a clone of the demo keeps the mailbox in memory until this is called.
    pub fn clear_hook(&self) {
        self.set_hook(None);
    }

    fn set_hook(&self, action: Option<Action>) {
        let old = std::mem::replace(&mut self.state().controls.hook.action, action);
        // What the old hook holds may use the demo when it is dropped, so that happens after the lock is released.
        drop(old);
    }
}
