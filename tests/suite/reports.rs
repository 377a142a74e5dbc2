//! The definitions behind a report and a ranking.

use serde_json::json;
use zabbix_investigation_mcp::{
    adapters::memory::{Estate, Values},
    domain::{
        boundary::Ceiling,
        event::{Event, NamedEvent, Suppression},
        host::{Group, Host},
        ids::{GroupId, HostId},
        item::{Item, ValueType},
        tag::Tag,
        time::{DAY, HOUR, Span},
        trigger::Trigger,
    },
};

use crate::support::{INSIDE, NOW, Server, column, estate::*, merged, mock::scripted};

fn scoped(id: u64, scopes: &[&str], hosts: &[Host]) -> Trigger {
    let tags = scopes
        .iter()
        .map(|scope| Tag::new("scope", scope))
        .collect();
    Trigger {
        tags,
        ..trigger(id, &scopes.join("+"), hosts)
    }
}

fn estate() -> Estate {
    let hosts = vec![
        host(1, "web", &[INSIDE]),
        host(2, "db", &[INSIDE]),
        Host {
            monitored: false,
            ..host(3, "old", &[INSIDE])
        },
    ];
    let triggers = vec![
        scoped(1, &["availability"], &hosts[..1]),
        scoped(2, &["availability", "capacity"], &hosts[..2]),
        scoped(3, &[], &hosts[2..]),
    ];
    let mut events = vec![
        problem(1, &triggers[0], NOW - 30 * DAY, Some(NOW - 29 * DAY)),
        problem(2, &triggers[0], NOW - 11 * DAY, Some(NOW - 9 * DAY)),
        problem(3, &triggers[1], NOW - 5 * DAY, Some(NOW - DAY)),
        problem(4, &triggers[2], NOW - DAY, None),
        problem(5, &triggers[0], NOW - HOUR, None),
    ];
    events[4].event.suppressed = true;
    events[4].suppressions = vec![Suppression {
        maintenance_id: None,
        suppress_until: None,
    }];
    Estate {
        hosts,
        triggers,
        events,
        ..web([])
    }
}

#[tokio::test]
async fn a_low_disk_is_a_problem_of_both_its_hosts_and_an_outage_of_neither() {
    let report = Server::new(estate())
        .answer(
            "get_incident_report",
            json!({"time_from": (NOW - 10 * DAY).0}),
        )
        .await;
    // The hour of the suppressed outage leaves the whole: 119 and 215 of 239 hours.
    assert_eq!(
        column(&report["hosts"], "problem_free_percent"),
        json!([49.7908, 60.0])
    );
    assert_eq!(
        column(&report["hosts"], "availability_percent"),
        json!([89.9582, null])
    );
    let totals = [
        "incident_count",
        "already_open_count",
        "suppressed_count",
        "disabled_count",
    ]
    .map(|total| &report["totals"][total]);
    assert_eq!(totals, [&json!(1); 4]);
    assert_eq!(
        (
            &report["previous_period"]["incident_count"],
            &report["partial"]
        ),
        (&json!(1), &json!(false))
    );
}

#[tokio::test]
async fn only_an_old_recovery_proves_that_the_period_before_is_kept() {
    let long_ago = NOW - 100 * DAY;
    for (recovered, is_kept) in [
        (Some(long_ago + DAY), true),
        (Some(NOW - HOUR), false),
        (None, false),
    ] {
        for is_the_only_problem in [true, false] {
            let mut estate = estate();
            let trigger = &estate.triggers[0];
            estate.events = vec![problem(1, trigger, long_ago, recovered)];
            if !is_the_only_problem {
                let later = problem(2, trigger, NOW - 12 * DAY, Some(NOW - 11 * DAY));
                estate.events.push(later);
            }
            let asked = json!({"time_from": "now-10d"});
            let report = Server::new(estate)
                .answer("get_incident_report", asked)
                .await;
            let count_before = &report["previous_period"]["incident_count"];
            assert_eq!(count_before.is_number(), is_kept, "{report}");
            assert_eq!(report["partial"], is_the_only_problem && !is_kept);
        }
    }
}

#[tokio::test]
async fn the_time_before_the_oldest_event_is_unknown_not_quiet() {
    let server = Server::new(estate());
    let report = server
        .answer("get_incident_report", json!({"time_from": "now-60d"}))
        .await;
    assert_eq!(
        (
            &report["partial"],
            &report["previous_period"]["incident_count"]
        ),
        (&json!(true), &json!(null))
    );
    for tool in ["get_problems", "get_incident_events"] {
        let long_ago = server
            .answer(
                tool,
                json!({"host": "web", "time_from": "now-60d", "time_to": "now-59d"}),
            )
            .await;
        assert_eq!(long_ago["partial"], true);
        assert!(
            long_ago["notes"].to_string().contains("unknown, not quiet"),
            "{tool}"
        );
    }
}

#[tokio::test]
async fn a_month_is_compared_with_the_whole_month_before() {
    let report = Server::new(estate())
        .answer(
            "get_incident_report",
            json!({"time_from": "now-1M/M", "time_to": "now-1M/M"}),
        )
        .await;
    assert_eq!(
        report["previous_period"]["window_local"],
        "2026-09-01 00:00:00 (Asia/Seoul) ~ 2026-10-01 00:00:00"
    );
}

#[tokio::test]
async fn a_day_or_a_week_in_which_the_clocks_change_is_compared_with_a_whole_one() {
    let server = Server::with(estate(), &[("DEFAULT_TIMEZONE", "Europe/Zurich")]);
    for (from, to, before) in [
        ("now-8d/d", "now-8d/d", "2026-10-24 00:00:00"),
        ("now-1w/w", "now-1w/w", "2026-10-19 00:00:00"),
    ] {
        let asked = json!({"time_from": from, "time_to": to});
        let report = server.answer("get_incident_report", asked).await;
        let found = report["previous_period"]["window_local"].as_str().unwrap();
        assert!(found.starts_with(before), "{found}");
    }
}

#[tokio::test]
async fn business_hours_over_midnight_are_refused_with_the_way_to_write_them() {
    let asked = json!({"time_from": "now-1d", "business_hours": "1-5,22:00-06:00"});
    let refusal = Server::new(estate())
        .refusal("get_incident_report", asked)
        .await;
    assert!(
        refusal.starts_with("INVALID_ARGUMENT") && refusal.contains("24:00;"),
        "{refusal}"
    );
}

#[tokio::test]
async fn a_report_that_cannot_fit_is_refused_with_its_size_after_one_page() {
    let page = NamedEvent {
        event: Event::default(),
        name: "".into(),
    };
    let server = scripted(estate(), move |mock| {
        let page = page.clone();
        mock.expect_events().returning(move |query| {
            assert_eq!(query.filter.problems.after_id, None);
            Ok(vec![page.clone(); query.limit])
        });
        mock.expect_count_events().returning(|_| Ok(100_000));
    });
    let refusal = server
        .refusal("get_incident_report", json!({"time_from": "now-1d"}))
        .await;
    for part in ["SCAN_LIMIT_EXCEEDED", "300000", "250000"] {
        assert!(refusal.contains(part), "{refusal}");
    }
}

#[tokio::test]
async fn a_group_has_its_allowed_subgroups_by_name_and_not_by_id() {
    let mut estate = estate();
    for (id, name) in [
        (3, "group 1/Databases"),
        (4, "group 1/OUTSIDE"),
        (5, "group 10"),
    ] {
        let group = Group {
            group_id: GroupId(id),
            name: name.into(),
        };
        estate.hosts.push(Host {
            groups: vec![group.clone()],
            ..host(10 + id, &format!("in{id}"), &[])
        });
        estate.groups.push(group);
    }
    let server =
        Server::new(estate).within(Ceiling::Groups([INSIDE, GroupId(3), GroupId(5)].into()));
    for _ in 0..2 {
        let by_name = server
            .answer("find_hosts", json!({"groups": "group 1"}))
            .await;
        assert_eq!(
            column(&by_name["hosts"], "host"),
            json!(["db", "in3", "old", "web"])
        );
        assert_eq!(by_name["excluded_group_ids"], json!([]));
    }
    let by_id = server.answer("find_hosts", json!({"group_ids": [1]})).await;
    assert_eq!(by_id["total_count"], 3);
    assert!(by_id["notes"].to_string().contains("group 1/Databases"));
}

#[tokio::test]
async fn unlike_units_are_never_ranked_together() {
    let metric = |id: u64, unit: &str, level: Option<f64>| {
        let item = Item {
            host_id: HostId(id),
            key: "used".into(),
            unit: unit.to_owned(),
            ..item(id, ValueType::NumericFloat, 600)
        };
        (
            item,
            Values::of_samples(samples(Span::new(NOW - 3 * DAY, NOW), 600, |_| level)),
        )
    };
    let hosts = (1..=5)
        .map(|id| host(id, &format!("host{id}"), &[INSIDE]))
        .collect();
    let items = [
        metric(1, "%", Some(10.0)),
        metric(2, "%", Some(20.0)),
        metric(3, "B", Some(1e9)),
        metric(4, "%", None),
    ];
    let found = Server::new(Estate {
        hosts,
        ..web(items)
    })
    .answer("rank_hosts", json!({"item": "us*", "time_from": "now-2d"}))
    .await;
    assert_eq!(column(&found["ranking"], "host"), json!(["host2", "host1"]));
    assert_eq!(
        [
            "hosts_with_other_unit",
            "hosts_without_data",
            "hosts_without_item"
        ]
        .map(|count| &found[count]),
        [&json!(1); 3]
    );
}

#[tokio::test]
async fn what_a_report_leaves_out_never_reads_as_good_health() {
    let server = Server::new(estate());
    let last_minutes = server
        .answer("get_incident_report", json!({"time_from": "now-30m"}))
        .await;
    assert_eq!(
        (
            &last_minutes["totals"]["suppressed_count"],
            &last_minutes["totals"]["disabled_count"]
        ),
        (&json!(1), &json!(1))
    );
    let grave = server
        .answer(
            "get_incident_report",
            json!({"host": "web", "time_from": "now-10d", "min_severity": "high"}),
        )
        .await;
    assert_eq!(grave["hosts"][0]["availability_percent"], json!(null));
}

#[tokio::test]
async fn a_team_whose_hosts_were_quiet_is_not_told_that_the_time_is_unknown() {
    let mut estate = estate();
    estate.hosts.push(host(4, "quiet", &[GroupId(3)]));
    estate
        .triggers
        .push(trigger(4, "Never", &estate.hosts[3..]));
    let server = Server::new(estate).within(Ceiling::Groups([GroupId(3)].into()));
    let report = server
        .answer("get_incident_report", json!({"time_from": "now-7d"}))
        .await;
    assert_eq!(
        (
            &report["partial"],
            &report["hosts"][0]["problem_free_percent"]
        ),
        (&json!(false), &json!(100.0))
    );
}

#[tokio::test]
async fn a_report_and_a_list_count_the_same_problems_as_disabled() {
    let mut estate = estate();
    estate.triggers[1].enabled = false;
    let server = Server::new(estate);
    let asked = json!({"time_from": "now-10d"});
    let report = server.answer("get_incident_report", asked.clone()).await;
    let asked = merged(asked, json!({"policy": "long_term_capacity"}));
    let problems = server.answer("get_problems", asked).await;
    assert_eq!(problems["disabled_count"], 2);
    assert_eq!(report["totals"]["disabled_count"], 2);
}
