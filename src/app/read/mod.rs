//! Reads that several use cases share, built from those of the scope.

pub mod changes;
pub mod events;
pub mod problems;
pub mod series;
mod stored;
