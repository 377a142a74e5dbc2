//! The tools as MCP clients see them, over any transport.

mod call_log;
mod handler;
mod own_token;
mod prompts;
mod registry;
mod stdio;

pub use handler::{Handler, ToolsFollow};
pub use own_token::OWN_TOKEN_HEADER;
pub use registry::{Output, Registry};
pub use stdio::serve_stdio;
