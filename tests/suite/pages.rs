//! Rows are read in pages of a bounded size, and none is lost or repeated where two pages meet.

use std::sync::{Arc, Mutex};

use futures::FutureExt;
use serde_json::json;
use zabbix_investigation_mcp::{
    adapters::memory::{Estate, Values},
    domain::{
        item::{Item, Line, ValueType},
        time::{DAY, HOUR, MINUTE, Span, Time},
    },
    ports::{Fault, ZabbixPort},
};

use crate::support::{INSIDE, NOW, Server, column, estate::*, list, memory, mock::scripted};

const MIB: usize = 1 << 20;
const FLOAT: ValueType = ValueType::NumericFloat;

#[tokio::test]
async fn every_event_counts_once_at_the_edge_of_a_page() {
    for count in [9_999, 10_000, 10_001, 20_000] {
        let mut estate = web([]);
        let flapping = trigger(1, "Flapping", &estate.hosts);
        estate.triggers = vec![flapping.clone()];
        // All in one second, so that only their ids tell where a page ends.
        let flap = |id| problem(id, &flapping, NOW - DAY / 2, Some(NOW - DAY / 4));
        let server = Server::new(Estate {
            events: (1..=count).map(flap).collect(),
            ..estate
        });

        let day = json!({"time_from": "now-1d"});
        let report = server.answer("get_incident_report", day.clone()).await;
        assert_eq!(report["totals"]["incident_count"], count);
        assert_eq!(report["totals"]["mttr_seconds"], DAY / 4);
        let problems = server.answer("get_problems", day).await;
        assert_eq!(problems["problems"][0]["occurrences"], count);
    }
}

fn lines(span: Span, step: i64, text: impl Fn(Time) -> String) -> Values {
    let line = |slice: Span| Line {
        time: slice.from,
        value: text(slice.from).into(),
    };
    Values::of_lines(span.slices(step).map(line).collect())
}

/// Notes the bytes of text in each reply, and refuses one of over `most`.
fn weighing(estate: Estate, most: usize) -> (Server, Arc<Mutex<Vec<usize>>>) {
    let replies = Arc::new(Mutex::new(Vec::new()));
    let (fake, seen) = (memory(estate.clone()), Arc::clone(&replies));
    let server = scripted(estate, move |mock| {
        let (fake, seen) = (fake.clone(), Arc::clone(&seen));
        mock.expect_lines().returning(move |query| {
            let page = fake.lines(query).now_or_never().unwrap()?;
            let sizes = page.iter().map(|(_, line)| line.value.unmasked().len());
            let bytes = sizes.sum();
            if bytes > most {
                return Err(Fault::TooLarge.error("too large"));
            }
            seen.lock().unwrap().push(bytes);
            Ok(page)
        });
    });
    (server, replies)
}

#[tokio::test]
async fn a_busy_log_is_judged_and_one_beyond_all_limits_is_named() {
    let log = |id, step| {
        let values = lines(Span::new(NOW - DAY, NOW), step, |time| {
            if time == NOW - 10 * MINUTE {
                "disk on fire".to_owned()
            } else {
                format!("paid {}", time.0)
            }
        });
        (item(id, ValueType::Log, 0), values)
    };
    let limit = [("INVESTIGATION_MAX_SOURCE_POINTS", "1000")];
    let server = Server::with(web([log(1, 20), log(2, 1)]), &limit);
    let asked = json!({"host": "web", "time_from": "now-1h"});
    let found = server.answer("find_changes", asked).await;
    let observed = column(&found["changes"], "observed");
    assert_eq!(observed, json!(["disk on fire"]));
    assert_eq!(column(&found["items_too_large"], "key"), json!(["item2"]));
    assert_eq!(found["partial"], true);
}

#[tokio::test]
async fn long_texts_come_in_small_pages_and_each_counts_once() {
    let padding = " ".repeat(64_000);
    // A log's first read is a large one, and only its refusal tells of long lines.
    for (value_type, most) in [(ValueType::Text, usize::MAX), (ValueType::Log, 5 * MIB)] {
        let values = lines(Span::new(NOW - 200 * MINUTE, NOW), MINUTE, |time| {
            let state = if time < NOW - MINUTE { "up" } else { "down" };
            format!("{state}{padding}")
        });
        let (server, replies) = weighing(web([(item(1, value_type, MINUTE), values)]), most);
        let asked = json!({"host": "web", "item_id": 1, "time_from": "now-4h", "mode": "changes"});
        let read = server.answer("get_item_values", asked).await;
        assert_eq!(read["line_count"], 200);
        assert_eq!(list(&read["values"]).len(), 2);
        if value_type == ValueType::Text {
            let asked = json!({"host": "web", "time_from": "now-1h"});
            let found = server.answer("find_changes", asked).await;
            assert_eq!(found["changes"][0]["kind"], "text_value_changed");
        }
        let replies = replies.lock().unwrap();
        assert!(replies.iter().all(|bytes| *bytes <= 4 * MIB), "{replies:?}");
    }
}

#[tokio::test]
async fn short_texts_cost_one_trial() {
    let values = lines(Span::new(NOW - 2 * DAY, NOW), MINUTE, |_| "up".to_owned());
    let (server, replies) = weighing(web([(item(1, ValueType::Text, MINUTE), values)]), MIB);
    let asked = json!({"host": "web", "time_from": "now-1h"});
    server.answer("find_changes", asked).await;
    assert_eq!(replies.lock().unwrap().len(), 2);
}

fn without_data(count: u64) -> Estate {
    web((1..=count).map(|id| (item(id, FLOAT, MINUTE), Values::default())))
}

#[tokio::test]
async fn long_items_are_read_a_few_at_a_time_and_answered_in_order() {
    let server = scripted(without_data(12), |mock| {
        let many = mock.expect_trends().withf(|query| query.items.len() > 3);
        many.never();
    });
    let ids = [
        "3", "1", "2", "4", "5", "6", "7", "8", "9", "10", "11", "12",
    ];
    let asked = json!({"host": "web", "item_ids": ids, "history_days": 400});
    let found = server.answer("forecast_metric", asked).await;
    assert_eq!(column(&found["forecasts"], "item/item_id"), json!(ids));
}

#[tokio::test]
async fn a_ranking_that_cannot_fit_is_refused_before_any_value_is_read() {
    let without_trends = |id| {
        let item = Item {
            trends_retention: "0".to_owned(),
            ..item(id, FLOAT, MINUTE)
        };
        (item, Values::default())
    };
    for (estate, count, start) in [
        (without_data(2500), 2500, "now-400d"),
        (web((1..=500).map(without_trends)), 500, "now-30d"),
    ] {
        let server = scripted(estate, |mock| {
            mock.expect_trends().never();
            mock.expect_samples().never();
        });
        let asked = json!({"item": "item*", "time_from": start});
        let refusal = server.refusal("rank_hosts", asked).await;
        let opening = format!("SCAN_LIMIT_EXCEEDED: Ranking {count} items");
        assert!(refusal.starts_with(&opening), "{refusal}");
        assert!(refusal.contains("the limit is 20000000"), "{refusal}");
    }
}

#[tokio::test]
async fn many_ranked_items_share_the_history_that_makes_averages_exact() {
    let end = NOW.floor_hour() - DAY;
    let measured = samples(Span::new(end - 10 * HOUR, end), MINUTE, |time| {
        Some((time.0 / MINUTE % 2) as f64)
    });
    let values = Values::of_samples(unsigned(measured));
    let limit = [("INVESTIGATION_MAX_SOURCE_POINTS", "1000")];
    for (count, is_exact) in [(20, true), (100, false)] {
        let items = (1..=count).map(|id| item(id, ValueType::NumericUnsigned, MINUTE));
        let server = Server::with(web(items.map(|item| (item, values.clone()))), &limit);
        let asked = json!({"item": "item*", "time_from": (end - 10 * HOUR).0, "time_to": end.0});
        let found = server.answer("rank_hosts", asked).await;
        assert_eq!(found["ranking"][0]["avg"] == 0.5, is_exact, "{found}");
        assert_eq!(found["notes"].to_string().contains("truncate"), !is_exact);
    }
}

#[tokio::test]
async fn a_search_counts_every_host_whether_or_not_its_first_read_holds_them_all() {
    for count in [49, 50, 51, 120] {
        let mut estate = web([]);
        let others = (2..=count).map(|id| host(id, &format!("a-web-{id}"), &[INSIDE]));
        estate.hosts.extend(others);
        let asked = json!({"query": "web"});
        let found = Server::new(estate).answer("find_hosts", asked).await;
        assert_eq!(found["total_count"], count);
        // The exact match is the last by name.
        assert_eq!(found["hosts"][0]["host"], "web");
        assert_eq!(found["hosts"][0]["groups"][0]["group_id"], json!(INSIDE));
    }
}
