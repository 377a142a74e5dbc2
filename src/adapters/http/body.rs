//! Refuses a body that is too large, too deep or too slow, naming the limit. Large ones take turns.
//! Since it parses the body anyway, it also marks a request for `listing`.

use std::sync::Arc;

use axum::{
    body::Body,
    extract::{Request, State},
    http::{HeaderValue, StatusCode, header},
    middleware::Next,
    response::Response,
};
use futures::StreamExt;
use serde_json::Value;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::{replies::refusal, server::PATIENCE};
use crate::{
    adapters::mcp::ToolsFollow,
    app::call::{LARGEST_BODY, is_too_deep, too_deep},
};

/// A thousand ids fit. The cap on connections bounds how many of these there are.
const SMALL_BODY: usize = 16 << 10;
/// Parsed, a body can take many times its size.
const LARGE_AT_ONCE: usize = 2;

pub fn turns() -> Arc<Semaphore> {
    Arc::new(Semaphore::new(LARGE_AT_ONCE))
}

struct Received<'a> {
    bytes: Vec<u8>,
    turn: Option<SemaphorePermit<'a>>,
}

#[derive(Debug, PartialEq)]
enum Flaw {
    TooLarge,
    Broken,
    Late,
}

impl Flaw {
    fn refusal(self) -> Response {
        match self {
            Self::TooLarge => refusal(
                StatusCode::PAYLOAD_TOO_LARGE,
                "A request may be at most 1 MiB (1048576 bytes).",
            ),
            Self::Broken => refusal(
                StatusCode::BAD_REQUEST,
                "The body broke off, or its chunks are malformed.",
            ),
            Self::Late => refusal(
                StatusCode::REQUEST_TIMEOUT,
                "The body did not arrive in time, or other large ones were ahead of it.",
            ),
        }
    }
}

async fn receive(body: Body, turns: &Semaphore) -> Result<Received<'_>, Flaw> {
    let mut chunks = body.into_data_stream();
    let mut bytes = Vec::new();
    let mut turn = None;
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|_| Flaw::Broken)?;
        let size = bytes.len() + chunk.len();
        if size > LARGEST_BODY {
            return Err(Flaw::TooLarge);
        }
        if size > SMALL_BODY && turn.is_none() {
            turn = turns.acquire().await.ok();
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(Received { bytes, turn })
}

pub async fn admit(State(turns): State<Arc<Semaphore>>, request: Request, next: Next) -> Response {
    let (mut parts, body) = request.into_parts();
    let received = tokio::time::timeout(PATIENCE, receive(body, &turns)).await;
    let body = match received.unwrap_or(Err(Flaw::Late)) {
        Ok(body) => body,
        Err(flaw) => return flaw.refusal(),
    };
    match serde_json::from_slice::<Value>(&body.bytes) {
        // Past the parser's own limit a request would never reach the tool that names ours.
        Err(error) if is_too_deep(&error) => {
            return refusal(StatusCode::BAD_REQUEST, &too_deep().message);
        }
        Ok(message) if message["method"] == "tools/list" => {
            parts.extensions.insert(ToolsFollow);
        }
        _ => {}
    }
    // Plain clients ask for JSON alone, which is what they get unless they also ask for progress.
    parts.headers.insert(
        header::ACCEPT,
        HeaderValue::from_static("application/json, text/event-stream"),
    );
    let _turn = body.turn;
    next.run(Request::from_parts(parts, body.bytes.into()))
        .await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_body_that_breaks_off_is_not_called_too_large() {
        let chunks = [Ok("{"), Err(std::io::Error::other("reset"))];
        let broken = Body::from_stream(futures::stream::iter(chunks));
        assert_eq!(receive(broken, &turns()).await.err(), Some(Flaw::Broken));
        let large = Body::from(vec![b' '; LARGEST_BODY + 1]);
        assert_eq!(receive(large, &turns()).await.err(), Some(Flaw::TooLarge));
    }
}
