//! Maintenance, suppression, missing data and parts of a host.

use serde_json::{Value, json};
use zabbix_investigation_mcp::{
    adapters::memory::{Estate, Values},
    domain::{
        event::{Acknowledgement, Suppression},
        host::{Group, Host, Maintenance},
        ids::{GroupId, HostId, ItemId, MaintenanceId},
        item::ValueType,
        maintenance::{MaintenancePlan, Period, TagCondition, TagRule},
        tag::Tag,
        time::{DAY, HOUR, Span, Time},
        trigger::Trigger,
    },
    ports::Fault,
};

use crate::support::{NOW, Server, estate::*, merged, mock::scripted};

const TEN_DAYS: Span = Span {
    from: Time(NOW.0 - 10 * DAY),
    to: NOW,
};

fn days(from: i64, to: i64) -> Span {
    Span::new(TEN_DAYS.from + from * DAY, TEN_DAYS.from + to * DAY)
}

pub fn unreachable(hosts: &[Host]) -> Trigger {
    Trigger {
        tags: vec![Tag::new("scope", "availability")],
        ..trigger(1, "Unreachable", hosts)
    }
}

/// The host is down in these spans. An old problem shows that Zabbix has kept its events.
pub fn down(outages: &[Span]) -> Estate {
    let mut estate = web([]);
    let trigger = unreachable(&estate.hosts);
    estate.events = vec![problem(1, &trigger, NOW - 900 * DAY, Some(NOW - 899 * DAY))];
    for (id, outage) in (2..).zip(outages) {
        let end = (outage.to < NOW).then_some(outage.to);
        estate.events.push(problem(id, &trigger, outage.from, end));
    }
    estate.triggers = vec![trigger];
    estate
}

fn plan(window: Span) -> MaintenancePlan {
    MaintenancePlan {
        active: window,
        periods: vec![Period::Once(window)],
        hosts: vec![HostId(1)],
        ..MaintenancePlan::default()
    }
}

async fn report(server: Server, more: Value) -> Value {
    server
        .answer(
            "get_incident_report",
            merged(json!({"time_from": TEN_DAYS.from.0}), more),
        )
        .await
}

async fn row(estate: Estate) -> Value {
    report(Server::new(estate), json!({})).await["hosts"][0].take()
}

#[tokio::test]
async fn maintenance_leaves_the_outage_and_the_whole() {
    let mut estate = down(&[days(1, 2), days(2, 5)]);
    estate.maintenance_plans = vec![plan(days(1, 3))];
    let found = report(Server::new(estate), json!({})).await;
    assert_eq!(found["totals"]["incident_count"], 1);
    assert_eq!(found["totals"]["suppressed_count"], 1);
    assert_eq!(found["hosts"][0]["maintenance_seconds"], 2 * DAY);
    assert_eq!(found["hosts"][0]["availability_percent"], 75.0);
}

#[tokio::test]
async fn a_window_of_a_parent_group_counts_even_outside_the_ceiling() {
    let mut estate = down(&[days(1, 2)]);
    let group = |id, name: &str| Group {
        group_id: GroupId(id),
        name: name.into(),
    };
    estate.hosts[0].groups.push(group(8, "OUTSIDE/Rack 1"));
    estate.maintenance_plans = vec![
        MaintenancePlan {
            hosts: vec![],
            groups: vec![group(7, "OUTSIDE")],
            ..plan(days(1, 2))
        },
        MaintenancePlan {
            hosts: vec![],
            groups: vec![group(9, "OUT")],
            ..plan(days(4, 5))
        },
    ];
    let row = row(estate).await;
    assert_eq!(row["maintenance_seconds"], DAY);
    assert_eq!(row["availability_percent"], 100.0);
}

#[tokio::test]
async fn a_window_with_tags_covers_only_the_problems_that_have_them() {
    for (any_is_enough, conditions, covers) in [
        (false, vec![("service", "shop", true)], true),
        (false, vec![("service", "sho", true)], false),
        (false, vec![("service", "sho", false)], true),
        (
            false,
            vec![("service", "crm", true), ("service", "shop", true)],
            true,
        ),
        (
            false,
            vec![("service", "shop", true), ("team", "db", true)],
            false,
        ),
        (
            true,
            vec![("service", "shop", true), ("team", "db", true)],
            true,
        ),
        (true, vec![("team", "", false)], false),
    ] {
        let mut estate = down(&[days(1, 2)]);
        estate.triggers[0].inherited_tags = vec![Tag::new("service", "shop")];
        let conditions = conditions
            .into_iter()
            .map(|(tag, value, is_exact)| TagCondition {
                tag: Tag::new(tag, value),
                is_exact,
            });
        let tags = TagRule {
            any_is_enough,
            conditions: conditions.collect(),
        };
        estate.maintenance_plans = vec![MaintenancePlan {
            tags: tags.clone(),
            ..plan(days(1, 2))
        }];
        let row = row(estate).await;
        assert_eq!(
            row["availability_percent"],
            if covers { 100.0 } else { 90.0 },
            "{tags:?}"
        );
        assert_eq!(
            row["maintenance_seconds"],
            if covers { DAY } else { 0 },
            "{tags:?}"
        );
    }
}

#[tokio::test]
async fn a_role_without_maintenance_get_is_told_what_counts_as_outage() {
    let server = scripted(down(&[days(1, 2)]), |mock| {
        mock.expect_maintenance_plans()
            .returning(|| Err(Fault::Denied.error("denied")));
    });
    let found = report(server, json!({})).await;
    assert!(
        found["notes"]
            .to_string()
            .contains("past maintenance counts as outage")
    );
}

#[tokio::test]
async fn a_maintenance_in_force_counts_even_without_maintenance_get() {
    let mut estate = down(&[days(1, 2)]);
    estate.hosts[0].maintenance = Some(Maintenance {
        maintenance_id: MaintenanceId(1),
        name: None,
        started_at: days(8, 10).from,
        collects_data: true,
    });
    let server = scripted(estate, |mock| {
        mock.expect_maintenance_plans()
            .returning(|| Err(Fault::Denied.error("denied")));
    });
    let found = report(server, json!({})).await;
    assert_eq!(found["hosts"][0]["maintenance_seconds"], 2 * DAY);
    assert_eq!(found["hosts"][0]["availability_percent"], 87.5);
}

#[tokio::test]
async fn the_period_before_has_no_figure_unless_the_host_was_watched_in_it() {
    let new = pinged(&[], |time| days(6, 10).contains(time), Time(0)).await;
    assert_eq!(new["previous_availability_percent"], json!(null));
    let old = pinged(&[days(-2, -1)], |_| true, Time(0)).await;
    assert_eq!(old["previous_availability_percent"], 90.0);
}

#[tokio::test]
async fn a_suppression_counts_from_when_it_began() {
    let mut estate = down(&[days(4, 10)]);
    let open = &mut estate.events[1];
    open.event.suppressed = true;
    open.suppressions = vec![Suppression {
        maintenance_id: None,
        suppress_until: None,
    }];
    open.acknowledgements = vec![Acknowledgement {
        acknowledgement_id: "1".to_owned(),
        user_id: "1".to_owned(),
        time: days(8, 10).from,
        action: 32,
        ..Acknowledgement::default()
    }];
    let before = report(
        Server::new(estate.clone()),
        json!({"time_to": days(0, 5).to.0}),
    )
    .await;
    assert_eq!(before["hosts"][0]["availability_percent"], 80.0);
    assert_eq!(before["totals"]["suppressed_count"], 0);
    let whole = row(estate).await;
    assert_eq!(whole["outage_seconds"], 4 * DAY);
    assert_eq!(whole["availability_percent"], 50.0);
}

/// The item behind the trigger has a value each minute, where `is_heard`.
async fn pinged(outages: &[Span], is_heard: impl Fn(Time) -> bool, history_from: Time) -> Value {
    let mut estate = down(outages);
    let measured = samples(days(-5, 10), 60, |time| is_heard(time).then_some(1.0));
    let values = Values {
        history_from,
        ..Values::of_samples(measured)
    };
    estate.items = vec![(item(1, ValueType::NumericFloat, 60), values)];
    estate.triggers[0].item_ids = vec![ItemId(1)];
    row(estate).await
}

#[tokio::test]
async fn time_without_data_is_unknown_unless_an_outage_is_open() {
    let row = pinged(&[days(3, 4)], |time| !days(2, 5).contains(time), Time(0)).await;
    assert_eq!(row["unknown_seconds"], 2 * DAY);
    assert_eq!(row["availability_percent"], 87.5);

    let from_trends = pinged(&[], |time| !days(2, 5).contains(time), NOW - DAY).await;
    let unknown = from_trends["unknown_seconds"].as_i64().unwrap();
    assert_eq!(
        unknown,
        3 * DAY - HOUR,
        "an hour with any value counts as heard"
    );
}

#[tokio::test]
async fn history_that_was_not_read_is_no_silence_and_is_said_to_be_unread() {
    let mut estate = down(&[]);
    let measured = samples(days(-10, 10), 60, |time| {
        (!days(7, 8).contains(time)).then_some(1.0)
    });
    let values = Values {
        trends: Span::new(NOW, NOW),
        ..Values::of_samples(measured)
    };
    estate.items = vec![(item(1, ValueType::NumericFloat, 60), values)];
    estate.triggers[0].item_ids = vec![ItemId(1)];
    let whole = report(Server::new(estate.clone()), json!({})).await;
    assert_eq!(whole["hosts"][0]["unknown_seconds"], DAY);
    assert_eq!(whole["hosts"][0].get("unread_from"), None);

    let two_days = [
        ("INVESTIGATION_MAX_SOURCE_POINTS", "2880"),
        ("DEFAULT_TIMEZONE", "UTC"),
    ];
    let cut = report(Server::with(estate.clone(), &two_days), json!({})).await;
    let row = &cut["hosts"][0];
    assert_eq!(row["unknown_seconds"], 0);
    assert_eq!(row["availability_percent"], 100.0);
    let unread_from = row["unread_from"].as_str().unwrap();
    assert!(unread_from.starts_with("2026-10-25"), "{cut}");
    assert!(cut["notes"].to_string().contains("too long to read"));

    // The silent day that is not read would change the share of an outage.
    estate.events = down(&[days(1, 2)]).events;
    let whole = report(Server::new(estate.clone()), json!({})).await;
    let cut = report(Server::with(estate, &two_days), json!({})).await;
    assert_eq!(whole["hosts"][0]["availability_percent"], 88.8889);
    assert_eq!(cut["hosts"][0]["availability_percent"], json!(null));
}

#[tokio::test]
async fn a_host_is_unknown_once_it_fell_silent_and_not_before_its_first_data() {
    let dead = pinged(&[], |time| time < days(-2, 0).from, Time(0)).await;
    let never = pinged(&[], |_| false, Time(0)).await;
    for row in [dead, never] {
        assert_eq!(row["unknown_seconds"], 10 * DAY);
        assert_eq!(row["availability_percent"], json!(null));
        assert_eq!(row["problem_free_percent"], json!(null));
    }
    let new = pinged(&[], |time| days(6, 10).contains(time), Time(0)).await;
    assert_eq!(new["unknown_seconds"], 0);
    assert_eq!(new["no_data_before"], json!(days(6, 10).from));
    assert_eq!(new["availability_percent"], 100.0);
}

#[tokio::test]
async fn a_discovered_trigger_about_a_port_is_no_outage_of_its_switch() {
    for (tag, percent) in [("interface", json!(null)), ("component", json!(90.0))] {
        let mut estate = down(&[days(1, 2)]);
        let mut port = item(1, ValueType::Character, 60);
        port.tags = vec![Tag::new(tag, "Gi1/0/7")];
        estate.items = vec![(port, Values::default())];
        estate.triggers[0].item_ids = vec![ItemId(1)];
        estate.triggers[0].is_discovered = true;
        let found = report(Server::new(estate), json!({})).await;
        assert_eq!(found["hosts"][0]["availability_percent"], percent);
        assert!(found["notes"].to_string().contains("discovered trigger"));
    }
}

#[tokio::test]
async fn availability_tags_match_inherited_and_expanded_tags() {
    let asked = json!({"availability_tags": [{"tag": "service", "value": "shop"}]});
    for configured in ["shop", "{$SERVICE}"] {
        let mut estate = down(&[days(1, 2)]);
        estate.triggers[0].inherited_tags = vec![Tag::new("service", configured)];
        estate.events[1].tags.push(Tag::new("service", "shop"));
        let found = report(Server::new(estate), asked.clone()).await;
        assert_eq!(found["hosts"][0]["outage_seconds"], DAY);
    }
}

#[tokio::test]
async fn no_percentage_rests_on_nothing_or_on_a_small_part_of_the_window() {
    let mut estate = down(&[days(8, 9)]);
    estate.events.remove(0);
    assert_eq!(row(estate).await["availability_percent"], json!(null));

    let mut estate = down(&[]);
    estate
        .hosts
        .insert(0, host(2, "bare", &[crate::support::INSIDE]));
    let bare = row(estate).await;
    assert_eq!(bare["host"], "bare");
    assert_eq!(bare["problem_free_percent"], json!(null));
}

#[tokio::test]
async fn no_choice_of_triggers_makes_a_dead_host_look_healthy() {
    let mut estate = down(&[]);
    let name = item(2, ValueType::Character, 60);
    estate.items = vec![
        (item(1, ValueType::NumericFloat, 60), Values::default()),
        (name, Values::default()),
    ];
    estate
        .triggers
        .push(trigger(2, "Name has changed", &estate.hosts));
    for (trigger, item) in estate.triggers.iter_mut().zip(1..) {
        trigger.item_ids = vec![ItemId(item)];
        trigger.inherited_tags = vec![Tag::new("site", "Geneva")];
    }
    for more in [
        json!({"availability_tags": [{"tag": "site"}]}),
        json!({"availability_tags": [{"tag": "other"}]}),
        json!({"min_severity": "high"}),
    ] {
        let found = report(Server::new(estate.clone()), more).await;
        assert_eq!(found["hosts"][0]["unknown_seconds"], 10 * DAY);
        assert_eq!(found["hosts"][0]["problem_free_percent"], json!(null));
    }
}

#[tokio::test]
async fn the_story_of_a_problem_says_that_it_began_in_a_maintenance_that_has_ended() {
    let mut estate = down(&[days(1, 2), days(4, 5)]);
    estate.maintenance_plans = vec![plan(days(1, 3))];
    let server = Server::new(estate);
    for (event, was_planned) in [(2, true), (3, false)] {
        let story = server
            .answer("investigate_event", json!({"event_id": event}))
            .await;
        assert_eq!(
            story["notes"].to_string().contains("planned maintenance"),
            was_planned
        );
    }
}
