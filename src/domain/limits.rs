//! How much one call may ask for.

#[derive(Debug, Clone)]
pub struct Limits {
    pub window_hours: i64,
    pub long_term_days: i64,
    pub events: usize,
    pub items_per_call: usize,
    /// Points returned, a series.
    pub history_points: usize,
    /// History rows read, a series.
    pub source_points: usize,
    pub min_coverage: f64,
    pub raw_rows: usize,
    pub raw_chars: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            window_hours: 26,
            long_term_days: 400,
            events: 100,
            items_per_call: 20,
            history_points: 1000,
            source_points: 200_000,
            min_coverage: 0.95,
            raw_rows: 50,
            raw_chars: 12_000,
        }
    }
}
