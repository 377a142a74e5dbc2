//! Measured values. Unsigned ones stay exact to 64 bits, which a float cannot do.

use std::cmp::Ordering;

use schemars::JsonSchema;
use serde::Serialize;

const COMPUTED_DIGITS: usize = 8;
/// Below this a float holds every whole number.
const EXACT_WHOLE: f64 = 9e15;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(with = "f64")]
pub enum Num {
    Unsigned(u64),
    Float(f64),
}

impl Num {
    /// A computed value, without the digits that only floating point put there.
    pub fn computed(value: f64) -> Self {
        let rounded = significant(value, COMPUTED_DIGITS);
        if (0.0..EXACT_WHOLE).contains(&rounded) && rounded.fract() == 0.0 {
            // Whole numbers lose nothing by keeping every digit.
            Self::Unsigned(value.round() as u64)
        } else {
            Self::Float(rounded)
        }
    }

    /// For a stored value that is shown only to give its size.
    pub fn shortened(self) -> Self {
        match self {
            Self::Unsigned(_) => self,
            Self::Float(value) => Self::computed(value),
        }
    }

    pub fn as_f64(self) -> f64 {
        match self {
            Self::Unsigned(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    pub fn compare(self, other: Self) -> Ordering {
        match (self, other) {
            (Self::Unsigned(a), Self::Unsigned(b)) => a.cmp(&b),
            _ => self.as_f64().total_cmp(&other.as_f64()),
        }
    }

    pub fn min(self, other: Self) -> Self {
        std::cmp::min_by(self, other, |a, b| a.compare(*b))
    }

    pub fn max(self, other: Self) -> Self {
        std::cmp::max_by(self, other, |a, b| a.compare(*b))
    }

    /// `self - other`, subtracted before any precision is lost.
    pub fn minus(self, other: Self) -> f64 {
        match (self, other) {
            (Self::Unsigned(a), Self::Unsigned(b)) => (i128::from(a) - i128::from(b)) as f64,
            _ => self.as_f64() - other.as_f64(),
        }
    }
}

/// Rounds to significant digits, so that a nanosecond keeps as many as a terabyte.
pub fn significant(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// A share to four decimals that is 0 or `whole` only when it truly is.
pub fn share(part: f64, of: f64, whole: f64) -> f64 {
    let rounded = (part / of * whole * 1e4).round() / 1e4;
    if part > 0.0 && part < of {
        rounded.clamp(1e-4, (whole * 1e4 - 1.0) / 1e4)
    } else {
        rounded
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_second_down_in_a_year_is_not_a_hundred_percent() {
        assert_eq!(share(31_535_999.0, 31_536_000.0, 100.0), 99.9999);
        assert_eq!(share(5.0, 5.0, 100.0), 100.0);
    }

    #[test]
    fn computed_values_keep_their_digits_at_any_scale() {
        assert_eq!(Num::computed(3.141_592_653e-9), Num::Float(3.141_592_7e-9));
        assert_eq!(
            Num::computed(17_179_869_184.0),
            Num::Unsigned(17_179_869_184)
        );
        let stored = Num::Float(17_179_869_184.0);
        assert_eq!(stored.shortened().as_f64(), stored.as_f64());
    }
}
