//! What a chart shows. An adapter draws it.

use super::{
    event::Severity,
    series::Series,
    time::{Span, Zone},
};

#[derive(Debug, Clone)]
pub struct Chart {
    pub title: String,
    pub span: Span,
    pub zone: Zone,
    pub series: Vec<Series>,
    pub problems: Vec<(Span, Severity)>,
}
