//! Parts that several answers share.

mod brevity;
mod event;
mod item;
mod place;
mod proxy;
mod series;
mod series_notes;

pub use brevity::{is_false, is_zero, take_shared};
pub use event::{EventView, UpdateView};
pub use item::{
    ChangeView, DatedChange, ItemLink, ItemView, RunnerUp, UndatedChange, error_of, metric_evidence,
};
pub use place::{HostView, WindowView};
pub use proxy::ProxyView;
pub use series::{BriefSeries, SeriesView, Words};
pub use series_notes::{UNSUPPORTED, caveats, why_no_percentile};
