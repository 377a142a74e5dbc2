//! Leaving out what is empty, and saying once what every row would repeat.

use itertools::Itertools;

pub fn is_zero(count: &usize) -> bool {
    *count == 0
}

pub fn is_false(flag: &bool) -> bool {
    !flag
}

/// Takes a field out of the rows, if they all have the same.
pub fn take_shared<Row, T: PartialEq>(
    rows: &mut [Row],
    field: impl Fn(&mut Row) -> &mut Option<T>,
) -> Option<T> {
    if rows.len() < 2 || !rows.iter_mut().map(&field).all_equal() {
        return None;
    }
    rows.iter_mut().filter_map(|row| field(row).take()).last()
}
