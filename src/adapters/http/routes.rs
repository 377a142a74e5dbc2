//! The paths, and the checks in front of each.

use std::{future::ready, sync::Arc};

use axum::{
    Router,
    extract::State,
    http::{StatusCode, header},
    middleware::from_fn_with_state,
    response::{IntoResponse, Response},
    routing::get,
};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};
use serde_json::json;

use super::{
    access::{Access, refuse_foreign},
    bearer::require_bearer,
    body, listing,
    readiness::{self, Readiness},
    replies::reply,
    resource::WELL_KNOWN,
    sign_in::SignIn,
};
use crate::adapters::mcp::{Handler, Registry};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub fn router(registry: Arc<Registry>, access: Access, mcp_path: &str) -> Router {
    let metadata = access.sign_in.as_ref().map(metadata_routes);
    let readiness = Readiness::new(Arc::clone(&registry), !access.token_from_caller);
    let access = Arc::new(access);
    let bearer = from_fn_with_state(Arc::clone(&access), require_bearer);
    let tools = listing::written(&registry);
    // The layer that is added last runs first.
    let mcp = mcp_routes(Arc::clone(&registry), mcp_path)
        .route_layer(from_fn_with_state(tools, listing::put_in))
        .route_layer(from_fn_with_state(body::turns(), body::admit))
        .route_layer(bearer.clone())
        .route_layer(from_fn_with_state(access, refuse_foreign));
    let metrics = get(metrics).with_state(registry);
    let readiness = get(readiness::check).with_state(Arc::new(readiness));
    mcp.route("/metrics", metrics.route_layer(bearer))
        .route("/readyz", readiness)
        .route("/healthz", get(health))
        .merge(metadata.unwrap_or_default())
}

/// Where RFC 9728 puts it, and at the root, where MCP's clients look next.
fn metadata_routes(sign_in: &SignIn) -> Router {
    let metadata = sign_in.metadata();
    let document = get(move || ready(reply(StatusCode::OK, &metadata)));
    let router = Router::new().route(WELL_KNOWN, document.clone());
    match sign_in.resource.metadata_path() {
        path if path == WELL_KNOWN => router,
        path => router.route(&path, document),
    }
}

/// At `path`, with or without a slash at its end.
fn mcp_routes(registry: Arc<Registry>, path: &str) -> Router {
    // `refuse_foreign` checks the Host header, together with the Origin.
    let stateless = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts();
    let handler = Handler::for_http(registry);
    let service = StreamableHttpService::new(
        move || Ok(handler.clone()),
        Arc::new(NeverSessionManager::default()),
        stateless,
    );
    let router = Router::new().route_service(path, service.clone());
    if path.ends_with('/') {
        return router;
    }
    router.route_service(&format!("{path}/"), service)
}

async fn health() -> Response {
    reply(StatusCode::OK, &json!({"status": "ok"}))
}

async fn metrics(State(registry): State<Arc<Registry>>) -> Response {
    match registry.metrics().render() {
        Ok(text) => ([(header::CONTENT_TYPE, OPEN_METRICS)], text).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
