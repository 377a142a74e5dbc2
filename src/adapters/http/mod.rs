//! The HTTP endpoint: MCP behind a bearer, health, readiness and metrics.

mod access;
mod bearer;
mod body;
mod clients;
mod listing;
mod readiness;
mod refusal_log;
mod replies;
mod resource;
mod routes;
mod seats;
mod server;
mod sign_in;

pub use access::Access;
pub use clients::{Clients, Team};
pub use resource::{Resource, WELL_KNOWN};
pub use routes::router;
pub use server::serve;
pub use sign_in::SignIn;
