//! Picks a host's vital signs by the keys that Zabbix's stock templates use.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::domain::{item::Item, text::fits_wildcard};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sign {
    CpuUtilization,
    MemoryUtilization,
    MemoryAvailable,
    LoadAverage,
    CpuQueueLength,
    FilesystemUsed,
    Uptime,
}

/// For each sign: how many items to show, and keys in order of preference.
const SIGNS: [(Sign, usize, &[&str]); 7] = [
    (
        Sign::CpuUtilization,
        1,
        &["system.cpu.util", "system.cpu.util[]", "system.cpu.util[*]", "*.cpu.util", "*.cpu.util[*]"],
    ),
    (
        Sign::MemoryUtilization,
        1,
        &[
            "vm.memory.utilization",
            "vm.memory.util",
            "vm.memory.size[pused]",
            "vm.memory.util[*]",
            "*.memory.util",
            "*.memory.util[*]",
        ],
    ),
    (Sign::MemoryAvailable, 1, &["vm.memory.size[available]", "vm.memory.size[pavailable]", "vm.memory.available*"]),
    (
        Sign::LoadAverage,
        1,
        &["system.cpu.load[all,avg1]", "system.cpu.load.avg1", "system.cpu.load.avg1[*]", "system.cpu.load*"],
    ),
    (Sign::CpuQueueLength, 1, &["perf_counter*Processor Queue Length*"]),
    (Sign::FilesystemUsed, 3, &["vfs.fs.*"]),
    (Sign::Uptime, 1, &["system.uptime", "system.uptime[*]", "system.hw.uptime*", "system.net.uptime*"]),
];

/// Where several items fit, such as filesystems or the CPUs of a switch, the highest come first.
pub fn vital_signs(items: &[Item]) -> Vec<(Sign, &Item)> {
    let value = |item: &Item| item.latest_number().map_or(f64::NEG_INFINITY, |latest| latest.value.as_f64());
    let pick = |&(sign, most, keys): &(Sign, usize, &[&str])| {
        let candidates = items.iter().filter(|item| item.value_type.is_numeric() && measures(sign, item));
        let ranked =
            candidates.filter_map(|item| Some((keys.iter().position(|key| fits_wildcard(&item.key, key))?, item)));
        let best_first = ranked.sorted_by(|(a_key, a), (b_key, b)| {
            (a.latest.is_none(), a_key).cmp(&(b.latest.is_none(), b_key)).then(value(b).total_cmp(&value(a)))
        });
        best_first.take(most).map(|(_, item)| (sign, item)).collect_vec()
    };
    SIGNS.iter().flat_map(pick).collect()
}

/// Rules out what shares a key with a sign but means something else.
fn measures(sign: Sign, item: &Item) -> bool {
    let key = item.key.as_str();
    match sign {
        // `system.cpu.util[,idle]` is one kind of CPU time.
        Sign::CpuUtilization => item.unit == "%" && !key.contains(',') && !key.starts_with("proc."),
        Sign::MemoryUtilization => item.unit == "%",
        Sign::FilesystemUsed => key.contains("pused") && !key.contains("inode"),
        _ => true,
    }
}
