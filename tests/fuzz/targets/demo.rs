//! The demo as a second opinion: it reads requests and queries with code of its own.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use bytes::Bytes;
use http::{HeaderValue, Request, Response};
use mailwarden::internals::Demo;

pub fn ask(demo: &Demo, mut request: Request<Bytes>) -> Response<Bytes> {
    request
        .headers_mut()
        .insert("authorization", HeaderValue::from_static("Bearer fuzz"));
    match pin!(demo.respond(request)).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(Some(response)) => response,
        _ => panic!("without latency or faults, the demo answers at once"),
    }
}
