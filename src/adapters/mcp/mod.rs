//! The tools as MCP clients see them, over any transport.

mod arguments;
mod catalog;
mod handler;
mod output;
mod prompts;
mod registry;
mod schema;

pub use arguments::{LARGEST_BODY, too_deep};
pub use handler::Handler;
pub use registry::{Client, Connect, Output, Registry};
