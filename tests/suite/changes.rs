//! What counts as a change, and what does not.

use std::f64::consts::TAU;

use serde_json::{Value, json};
use zabbix_investigation_mcp::{
    adapters::memory::Values,
    domain::{
        item::{Reading, ValueType},
        time::{DAY, HOUR, MINUTE, Span, Time},
    },
};

use crate::support::{NOW, Server, column, epoch, estate::*, gauss, list, random};

const ONSET: Time = Time(NOW.0 - 3 * HOUR);
const STEP: i64 = 2 * MINUTE;

/// A signal takes the seconds since `ONSET`, and noise from the standard normal distribution.
type Signal = fn(i64, f64) -> Option<f64>;

async fn scan(signals: &[Signal], past: i64, window: i64) -> Value {
    let items = (1..).zip(signals).map(|(id, signal)| {
        let mut random = random(id);
        let values = samples(Span::new(NOW - past, NOW), STEP, |time| {
            signal(time - ONSET, gauss(&mut random))
        });
        (
            item(id, ValueType::NumericFloat, STEP),
            Values::of_samples(values),
        )
    });
    Server::new(web(items))
        .answer(
            "find_changes",
            json!({"host": "web", "time_from": (NOW - window).0}),
        )
        .await
}

fn between(seconds: i64, minutes: i64) -> f64 {
    f64::from((0..minutes * MINUTE).contains(&seconds))
}

#[tokio::test]
async fn each_kind_of_change_is_named_and_dated() {
    let cases: [(Signal, &str, i64); 7] = [
        (
            |at, noise| Some(20.0 + noise + 50.0 * between(at, 2)),
            "spike",
            0,
        ),
        (
            |at, noise| Some(50.0 + noise - 45.0 * between(at, 30)),
            "drop",
            0,
        ),
        (
            |at, noise| Some(20.0 + noise + 15.0 * between(at, 999)),
            "level_shift",
            0,
        ),
        (
            |at, noise| Some(20.0 + noise + 2.5 * between(at, 999)),
            "level_shift",
            60,
        ),
        (
            |at, noise| Some(20.0 + noise + at.max(0) as f64 / 200.0),
            "ramp",
            15,
        ),
        (
            |at, noise| (between(at, 20) == 0.0).then_some(20.0 + noise),
            "went_silent",
            0,
        ),
        (
            |at, _| Some(if at < 0 { at + 9 * DAY } else { at } as f64),
            "drop",
            0,
        ),
    ];
    for (place, (signal, kind, minutes)) in cases.into_iter().enumerate() {
        let found = scan(&[signal], 8 * DAY, 4 * HOUR).await;
        assert_eq!(
            column(&found["changes"], "kind"),
            json!([kind]),
            "case {place}"
        );
        assert!(
            (epoch(&found["changes"][0]["onset_at"]) - ONSET).abs() <= minutes * MINUTE,
            "case {place}: {found}"
        );
    }
}

#[tokio::test]
async fn a_nightly_job_does_not_make_a_slight_dip_beside_it_a_change() {
    let signal: Signal = |at, noise| {
        // A little lower than one of three days ago.
        let dips = 0.3 * between(at - 2 * HOUR, 2) + 0.25 * between(at + 3 * DAY - 2 * HOUR, 2);
        Some(1.0 + noise / 100.0 - dips + 900.0 * between(at.rem_euclid(DAY), 40))
    };
    let found = scan(&[signal], 8 * DAY, 4 * HOUR).await;
    assert_eq!(found["changes"], json!([]));
}

#[tokio::test]
async fn habits_are_not_changes() {
    let habits: [Signal; 8] = [
        |at, noise| Some(50.0 + 30.0 * (TAU * at as f64 / DAY as f64).sin() + noise),
        |at, noise| Some(1.0 + noise / 10.0 + 900.0 * between(at.rem_euclid(DAY), 40)),
        // The same job, twenty minutes later than on other nights.
        |at, noise| {
            let into_job = if at > -HOUR {
                at - 20 * MINUTE
            } else {
                at.rem_euclid(DAY)
            };
            Some(1.0 + noise / 10.0 + 900.0 * between(into_job, 40))
        },
        |at, _| Some((at + 90 * DAY) as f64),
        |at, noise| Some(40.0 + at as f64 / DAY as f64 + noise / 100.0),
        |_, noise| Some((1.5 * noise).exp()),
        |at, noise| (between(at.rem_euclid(DAY), 120) == 0.0).then_some(20.0 + noise),
        |_, _| Some(7.0),
    ];
    let found = scan(&habits, 8 * DAY, 4 * HOUR).await;
    assert_eq!(found["changes"], json!([]));
    assert_eq!(found["items_scanned"], 8);
    assert_eq!(found["items_not_judged"], 0);
}

#[tokio::test]
async fn twenty_quiet_minutes_are_past_enough_and_none_is_said_to_be_none() {
    let load: Signal = |at, noise| {
        let busy = if at > 3 * HOUR - 7 * MINUTE {
            90.0
        } else {
            0.0
        };
        Some(2.0 + noise / 4.0 + busy)
    };
    assert_eq!(
        list(&scan(&[load], 30 * MINUTE, 10 * MINUTE).await["changes"]).len(),
        1
    );
    assert_eq!(
        scan(&[load], 30 * MINUTE, HOUR).await["not_judged_because"],
        json!({"too_little_past": 1})
    );
}

#[tokio::test]
async fn a_silence_of_the_whole_host_is_one_entry_and_hides_nothing() {
    let stops: Signal = |at, noise| (at < HOUR).then_some(20.0 + noise);
    let spikes_then_stops: Signal =
        |at, noise| (at < HOUR).then_some(20.0 + noise + 8.0 * between(at, 10));
    let found = scan(
        &[spikes_then_stops, stops, stops, stops, stops, stops, stops],
        2 * DAY,
        4 * HOUR,
    )
    .await;
    assert_eq!(
        column(&found["changes"], "kind"),
        json!(["went_silent", "spike"])
    );
    assert_eq!(found["changes"][0]["count"], 7);
}

#[tokio::test]
async fn new_text_is_a_change_and_familiar_text_is_not() {
    let lines = |line: fn(i64) -> String| {
        let all = Span::new(NOW - 2 * DAY, NOW)
            .slices(10 * MINUTE)
            .map(|slice| Reading {
                time: slice.from,
                value: line(slice.from - ONSET).into(),
            });
        Values::of_lines(all.collect())
    };
    let steady = |slice: Span| Reading {
        time: slice.from,
        value: "routine".into(),
    };
    let items = [
        (
            item(1, ValueType::Log, 600),
            lines(|at| {
                if at == 0 {
                    "disk on fire".to_owned()
                } else {
                    format!("paid {at}")
                }
            }),
        ),
        (
            item(2, ValueType::Character, 600),
            lines(|at| if at < 0 { "1.0" } else { "1.1" }.to_owned()),
        ),
        (
            item(3, ValueType::Log, 600),
            lines(|at| {
                if at % DAY == 0 {
                    "nightly job ran".to_owned()
                } else {
                    format!("paid {at}")
                }
            }),
        ),
        (
            item(4, ValueType::Text, 600),
            lines(|at| format!("checked at {at}")),
        ),
        (
            item(5, ValueType::Character, 600),
            Values::of_lines(
                Span::new(NOW - 2 * DAY, ONSET)
                    .slices(600)
                    .map(steady)
                    .collect(),
            ),
        ),
        (
            item(6, ValueType::Log, 600),
            Values::of_lines(Span::new(ONSET, NOW).slices(600).map(steady).collect()),
        ),
    ];
    let found = Server::new(web(items))
        .answer(
            "find_changes",
            json!({"host": "web", "time_from": "now-4h"}),
        )
        .await;
    assert_eq!(
        column(&found["changes"], "observed"),
        json!(["disk on fire", "1.1", "none for 3h 10m"])
    );
    assert_eq!(found["not_judged_because"], json!({"too_little_past": 1}));
}

#[tokio::test]
async fn text_is_compared_whole_and_masked_as_it_leaves() {
    let states = Span::new(NOW - 2 * DAY, NOW).slices(600).map(|slice| {
        let password = if slice.from < ONSET { "one" } else { "two" };
        let state = if slice.from < ONSET {
            "valid"
        } else {
            "expired"
        };
        [
            format!("token: {state}"),
            format!("password=SECRET-{password}"),
        ]
        .map(|text| Reading {
            time: slice.from,
            value: text.into(),
        })
    });
    let (tokens, passwords) = states.map(Into::into).unzip();
    let items = [
        (item(1, ValueType::Character, 600), Values::of_lines(tokens)),
        (
            item(2, ValueType::Character, 600),
            Values::of_lines(passwords),
        ),
    ];
    let asked = json!({"host": "web", "time_from": "now-4h"});
    let found = Server::new(web(items)).answer("find_changes", asked).await;
    assert_eq!(
        column(&found["changes"], "observed"),
        json!(["token: expired", "password=******"])
    );
}

#[tokio::test]
async fn blips_hours_apart_do_not_read_as_one_long_outage() {
    let is_down = |time: Time| time >= NOW - 10 * HOUR && (NOW - time) % (3 * HOUR) == HOUR;
    let up = samples(Span::new(NOW - 9 * DAY, NOW), 60, |time| {
        Some(f64::from(!is_down(time)))
    });
    let estate = web([(item(1, ValueType::NumericFloat, 60), Values::of_samples(up))]);
    let asked = json!({"host": "web", "time_from": "now-12h"});
    let found = Server::new(estate).answer("find_changes", asked).await;
    assert_eq!(found["changes"][0]["count"], 4);
    assert_eq!(found["changes"][0]["seconds_away"], 4 * MINUTE);
}
