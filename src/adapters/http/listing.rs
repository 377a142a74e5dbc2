//! Writes the list of tools once. Agent frameworks ask for it before every call, and writing it
//! takes longer than most calls do.
//!
//! rmcp still checks and answers the request, but leaves the tools out, and they are put in here.

use std::sync::Arc;

use axum::{
    body::{Body, to_bytes},
    extract::{Request, State},
    http::StatusCode,
    middleware::Next,
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use itertools::Itertools;
use memchr::memmem;

use crate::adapters::mcp::{Registry, ToolsFollow};

/// Inside a string its quotes would be escaped, so no id can pass for it.
const NO_TOOLS: &[u8] = br#""tools":[]"#;

/// The member of the result that holds the tools.
pub fn written(registry: &Registry) -> Arc<str> {
    let tools = serde_json::to_string(&registry.tools().collect_vec());
    format!(r#""tools":{}"#, tools.expect("schemas are JSON")).into()
}

pub async fn put_in(State(tools): State<Arc<str>>, request: Request, next: Next) -> Response {
    let is_listing = request.extensions().get::<ToolsFollow>().is_some();
    let response = next.run(request).await;
    if !is_listing {
        return response;
    }
    let (parts, body) = response.into_parts();
    let Ok(reply) = to_bytes(body, usize::MAX).await else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    let reply: Bytes = match memmem::rfind(&reply, NO_TOOLS) {
        Some(start) => {
            let end = start + NO_TOOLS.len();
            [&reply[..start], tools.as_bytes(), &reply[end..]]
                .concat()
                .into()
        }
        // A refusal.
        None => reply,
    };
    Response::from_parts(parts, Body::from(reply))
}
