//! The tools as MCP clients see them, over any transport.

mod arguments;
mod call_log;
mod catalog;
mod handler;
mod output;
mod prompts;
mod registry;
mod schema;
mod stdio;

pub use arguments::{LARGEST_BODY, is_too_deep, too_deep};
pub use handler::Handler;
pub use registry::{Client, Connect, Output, Registry};
pub use stdio::serve_stdio;
