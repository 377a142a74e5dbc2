//! From a symptom to the host where it began.

mod screening;

use std::f64::consts::TAU;

use serde_json::{Value, json};
use zabbix_investigation_mcp::{
    adapters::memory::{Estate, Values},
    domain::{
        ids::{GroupId, HostId, ItemId, TriggerId},
        item::ValueType,
        tag::Tag,
        time::{DAY, HOUR, MINUTE, Span, Time},
        trigger::Dependency,
    },
};

use crate::support::{
    INSIDE, NOW, OUTSIDE, Server, column, estate::*, gauss, list, merged, random,
};

const ONSET: Time = Time(NOW.0 - 70 * MINUTE);

/// Hosts are numbered from 1, and so are items and triggers.
struct Site(Estate);

impl Site {
    fn new() -> Self {
        Self(Estate {
            groups: vec![group(INSIDE), group(OUTSIDE)],
            ..Estate::default()
        })
    }

    fn host(&mut self, name: &str, group: GroupId, service: &str) -> HostId {
        let mut made = host(self.0.hosts.len() as u64 + 1, name, &[group]);
        made.tags.push(Tag::new("service", service));
        self.0.hosts.push_mut(made).id()
    }

    /// `signal` takes the seconds since `ONSET`. Noise of deviation 1 is added to all but 0.
    fn metric(
        &mut self,
        host: HostId,
        key: &str,
        signal: impl Fn(i64) -> Option<f64> + Send + Sync + 'static,
    ) -> ItemId {
        let id = self.0.items.len() as u64 + 1;
        let mut made = item(id, ValueType::NumericFloat, MINUTE);
        made.host_id = host;
        made.key = key.into();
        let mut random = random(id);
        let all = samples(Span::new(NOW - 4 * DAY, NOW), MINUTE, |time| {
            let value = signal(time - ONSET)?;
            Some(value + f64::from(value != 0.0) * gauss(&mut random))
        });
        self.0.items.push((made, Values::of_samples(all)));
        ItemId(id)
    }

    fn trigger(&mut self, item: ItemId, depends_on: Option<TriggerId>) -> TriggerId {
        let item = self.0.items[item.0 as usize - 1].0.clone();
        let host = self.0.hosts[item.host_id.0 as usize - 1].clone();
        let mut made = trigger(self.0.triggers.len() as u64 + 1, "Slow", &[host]);
        made.items.push(item);
        let in_problem = false;
        made.depends_on = Vec::from_iter(depends_on.map(|id| Dependency { id, in_problem }));
        self.0.triggers.push_mut(made).id
    }

    fn fire(&mut self, trigger: TriggerId) {
        let trigger = &mut self.0.triggers[trigger.0 as usize - 1];
        trigger.in_problem = true;
        let event = problem(1, trigger, ONSET + 7 * MINUTE, None);
        self.0.events.push(event);
    }

    async fn changes(self, more: Value) -> Value {
        let asked = merged(json!({"time_from": "now-2h"}), more);
        Server::new(self.0).answer("find_changes", asked).await
    }
}

fn step(minutes: i64, height: f64) -> impl Fn(i64) -> Option<f64> + Copy {
    move |at| Some(50.0 + height * f64::from(at >= minutes * MINUTE))
}

fn keys(entries: &Value) -> Vec<&Value> {
    list(entries).iter().map(|it| &it["item"]["key"]).collect()
}

/// The database slows, and two web hosts follow. Others move at other times, or are not allowed.
fn shop() -> (Site, ItemId) {
    let mut site = Site::new();
    let [web, twin, database, batch, idle] =
        ["web-1", "web-2", "db", "batch", "idle"].map(|name| site.host(name, INSIDE, "shop"));
    let outside = site.host("OUTSIDE", OUTSIDE, "shop");
    let symptom = site.metric(web, "latency", step(3, 90.0));
    site.metric(twin, "latency", step(3, 90.0));
    site.metric(database, "disk", step(0, 30.0));
    site.metric(batch, "cpu", step(45, 900.0));
    site.metric(idle, "cpu", step(0, 0.0));
    site.metric(outside, "disk", step(-1, 900.0));
    let trigger = site.trigger(symptom, None);
    site.fire(trigger);
    (site, symptom)
}

#[tokio::test]
async fn the_host_that_moved_first_outranks_louder_victims() {
    let (site, symptom) = shop();
    let found = site.changes(json!({"like_item_id": symptom})).await;
    assert_eq!(
        column(&found["hosts"], "host"),
        json!(["db", "web-2", "web-1", "batch"])
    );
    assert_eq!(found["hosts_scanned"], 5);
    let why = found["hosts"][0]["why"].as_str().unwrap();
    assert!(why.contains("moved before it"), "{why}");
    assert_eq!(shop().0.changes(json!({})).await["hosts"][0]["host"], "db");
}

#[tokio::test]
async fn a_loud_host_that_moved_at_another_time_is_no_suspect() {
    let server = Server::new(shop().0.0);
    let found = server
        .answer("investigate_event", json!({"event_id": 1}))
        .await;
    assert_eq!(column(&found["suspects"], "host"), json!(["db", "web-2"]));
    assert_eq!(found["suspects"][0]["related_by"], "tag service=shop");
    assert_eq!(found["related_hosts_scanned"], 4);
    assert!(!found.to_string().contains("OUTSIDE"));
}

#[tokio::test]
async fn related_hosts_with_more_items_than_one_read_takes_are_scanned_whole_or_not_at_all() {
    // A scan takes a quarter as many items as this, and the related hosts have 100.
    for (source_points, scanned) in [("404", json!(4)), ("400", json!(4)), ("396", json!(null))] {
        let (mut site, _) = shop();
        for id in 100..196 {
            let mut idle = item(id, ValueType::NumericFloat, MINUTE);
            idle.host_id = HostId(5);
            site.0.items.push((idle, Values::of_samples(Vec::new())));
        }
        let settings = [("INVESTIGATION_MAX_SOURCE_POINTS", source_points)];
        let found = Server::with(site.0, &settings)
            .answer("investigate_event", json!({"event_id": 1}))
            .await;
        assert_eq!(found["related_hosts_scanned"], scanned);
        let is_refused = found["notes"].to_string().contains("No suspects were");
        assert_eq!(is_refused, scanned.is_null());
    }
}

#[tokio::test]
async fn groups_widen_the_search_for_suspects() {
    let (mut site, _) = shop();
    for number in 0..10 {
        let stranger = site.host(&format!("other-{number}"), INSIDE, "other");
        site.metric(stranger, "queue", step(-3, 200.0 * f64::from(number == 0)));
    }
    let server = Server::new(site.0);
    let first = async |asked| {
        let found = server.answer("investigate_event", asked).await;
        json!([found["suspects"][0]["host"], found["related_hosts_scanned"]])
    };
    assert_eq!(first(json!({"event_id": 1})).await, json!(["db", 4]));
    let widened = json!({"event_id": 1, "group_ids": [INSIDE]});
    assert_eq!(first(widened).await, json!(["other-0", 14]));
}

#[tokio::test]
async fn a_tag_that_most_hosts_have_relates_them_only_if_nothing_else_does() {
    let scanned = async |mut site: Site, untagged: usize| {
        for number in 0..40 {
            site.host(&format!("other-{number}"), INSIDE, "other");
        }
        for host in &mut site.0.hosts {
            host.tags.push(Tag::new("env", "prod"));
        }
        for number in 0..untagged {
            site.host(&format!("test-{number}"), INSIDE, "test");
        }
        let asked = json!({"event_id": 1});
        let found = Server::new(site.0).answer("investigate_event", asked).await;
        json!([found["related_hosts_scanned"], found["partial"]])
    };
    assert_eq!(scanned(shop().0, 0).await, json!([4, false]));
    assert_eq!(scanned(shop().0, 50).await, json!([30, true]));
    let mut alone = shop().0;
    alone.0.hosts[0].tags.clear();
    assert_eq!(scanned(alone, 0).await, json!([30, true]));
}

#[tokio::test]
async fn the_next_page_of_hosts_needs_the_same_limit() {
    let server = Server::new(branch(9).0);
    let asked = json!({"time_from": "now-2h", "limit": 2});
    let cursor = server.answer("find_changes", asked).await["next_cursor"].clone();
    let next = |limit| json!({"time_from": "now-2h", "limit": limit, "cursor": cursor});
    assert_eq!(
        list(&server.answer("find_changes", next(2)).await["hosts"]).len(),
        2
    );
    let refusal = server.refusal("find_changes", next(5)).await;
    assert!(refusal.starts_with("INVALID_CURSOR"), "{refusal}");
}

#[tokio::test]
async fn a_symptom_outside_the_ceiling_is_refused_like_one_that_does_not_exist() {
    let server = Server::new(shop().0.0);
    for id in [6, 99] {
        let asked = json!({"time_from": "now-2h", "like_item_id": id});
        let refusal = server.refusal("find_changes", asked).await;
        assert!(refusal.starts_with("ITEM_NOT_FOUND: No allowed host has"));
    }
}

/// The switch notices its dead port later than the hosts behind it go dark.
fn branch(access_points: usize) -> Site {
    let mut site = Site::new();
    let switch = site.host("switch", INSIDE, "network");
    let port = site.metric(switch, "port", step(3, 40.0));
    site.metric(switch, "traffic", step(0, -20.0));
    let uplink = site.trigger(port, None);
    for number in 0..access_points {
        let host = site.host(&format!("ap-{number:02}"), INSIDE, "wifi");
        let ping = site.metric(host, "ping", step(0, -50.0));
        site.metric(host, "loss", step(0, 50.0));
        site.trigger(ping, (number < 4).then_some(uplink));
    }
    site.fire(TriggerId(2));
    site
}

#[tokio::test]
async fn ten_hosts_that_changed_alike_are_one_entry_below_what_they_rely_on() {
    let found = branch(10).changes(json!({})).await;
    assert_eq!(found["hosts"][0]["host"], "switch");
    assert_eq!(found["hosts"][1]["folded_count"], 9);
    assert_eq!(found["total_count"], 2);
    assert_eq!(found["partial"], false);
    assert_eq!(branch(9).changes(json!({})).await["total_count"], 10);

    let server = Server::new(branch(12).0);
    let found = server
        .answer("investigate_event", json!({"event_id": 1}))
        .await;
    assert_eq!(
        column(&found["suspects"], "related_by"),
        json!(["dependency", "tag service=wifi"])
    );
}

#[tokio::test]
async fn quiet_hosts_fill_the_list_and_silent_ones_are_named() {
    let site = || {
        let mut site = Site::new();
        for number in 0..6 {
            let host = site.host(&format!("host-{number}"), INSIDE, "shop");
            site.metric(host, "cpu", move |at| {
                (number > 0 || at < -DAY).then_some(9.0)
            });
        }
        site
    };
    let found = site().changes(json!({})).await;
    assert_eq!(column(&found["hosts"], "change_count"), json!([0, 0, 0]));
    assert_eq!(found["hosts_without_data"], json!(["host-0"]));
    assert_eq!(found["partial"], true);
    let found = site().changes(json!({"limit": 4})).await;
    assert_eq!(list(&found["hosts"]).len(), 4);
}

#[tokio::test]
async fn runners_up_follow_the_changes_and_a_repeated_fault_leads_them() {
    let site = || {
        let mut site = Site::new();
        let host = site.host("web", INSIDE, "shop");
        site.metric(host, "changed", step(0, 30.0));
        site.metric(host, "again", |at| {
            let lasts = |from: i64| f64::from((from..from + HOUR).contains(&at));
            Some(50.0 + 60.0 * lasts(0) + 80.0 * (lasts(-DAY) + lasts(-DAY + HOUR)))
        });
        for number in 0..6 {
            site.metric(host, &format!("quiet{number}"), step(0, 0.0));
        }
        site.metric(host, "still", |_| Some(0.0));
        site
    };
    let found = site().changes(json!({"host": "web"})).await;
    assert_eq!(keys(&found["changes"]), ["changed"]);
    assert_eq!(keys(&found["runners_up"]).len(), 3);
    assert_eq!(keys(&found["runners_up"])[0], "again");
    for (limit, count) in [(1, 0), (5, 4), (50, 7)] {
        let found = site().changes(json!({"host": "web", "limit": limit})).await;
        assert_eq!(keys(&found["runners_up"]).len(), count);
    }
}

#[tokio::test]
async fn a_total_loss_is_a_change_and_a_nightly_pause_is_not() {
    let mut site = Site::new();
    let host = site.host("web", INSIDE, "shop");
    // It rises and falls by more than its level at the onset, several times a day.
    let traffic = |at: i64| 900.0 - 800.0 * (TAU * at as f64 / (2.5 * HOUR as f64)).cos();
    let lost = move |at| Some(traffic(at) * f64::from(!(0..10 * MINUTE).contains(&at)));
    site.metric(host, "lost", lost);
    site.metric(host, "paused", move |at| lost(at.rem_euclid(DAY)));
    let found = site.changes(json!({"host": "web"})).await;
    assert_eq!(keys(&found["changes"]), ["lost"]);
    assert_eq!(found["changes"][0]["observed"], 0.0);
}

#[tokio::test]
async fn a_nightly_job_that_sets_a_small_record_is_no_change() {
    let mut site = Site::new();
    let host = site.host("web", INSIDE, "shop");
    site.metric(host, "backup", |at| {
        let size = if at >= 0 { 1100.0 } else { 900.0 };
        Some(5.0 + size * f64::from(at.rem_euclid(DAY) < 40 * MINUTE))
    });
    let found = site.changes(json!({"host": "web"})).await;
    assert_eq!(found["changes"], json!([]));
}

#[tokio::test]
async fn a_scan_that_cannot_fit_is_refused_with_its_size() {
    let settings = [("INVESTIGATION_MAX_SOURCE_POINTS", "1000")];
    let mut site = Site::new();
    let host = site.host("web", INSIDE, "shop");
    for id in 1..=251 {
        let mut made = item(id, ValueType::NumericFloat, MINUTE);
        made.host_id = host;
        site.0.items.push((made, Values::default()));
    }
    let server = Server::with(site.0, &settings);
    let refusal = server
        .ask("find_changes", json!({"time_from": "now-1h"}))
        .await;
    let refusal = refusal.to_string();
    assert!(refusal.contains("SCAN_LIMIT_EXCEEDED"), "{refusal}");
    assert!(refusal.contains("251 enabled items") && refusal.contains("250"));
}

#[tokio::test]
async fn a_loss_from_before_the_window_is_not_a_short_drop_in_it() {
    let mut site = Site::new();
    let host = site.host("web", INSIDE, "shop");
    site.metric(host, "ping", step(-110, -50.0));
    let found = site.changes(json!({"host": "web"})).await;
    assert_eq!(found["changes"], json!([]));
}

#[tokio::test]
async fn a_host_that_notices_late_is_still_the_cause_of_those_that_rely_on_it() {
    let late = || {
        let mut site = branch(12);
        // Only the port's state is left, which changes three minutes after the hosts go dark.
        site.0.items[1].1 = Values::default();
        site
    };
    assert_eq!(
        late().changes(json!({})).await["hosts"][0]["host"],
        "switch"
    );

    let mut site = late();
    let uplink = &mut site.0.triggers[0];
    uplink.in_problem = true;
    site.0
        .events
        .push(problem(2, uplink, ONSET + 4 * MINUTE, None));
    let asked = json!({"event_id": 2, "group_ids": [INSIDE]});
    let found = Server::new(site.0).answer("investigate_event", asked).await;
    assert_eq!(found["symptoms"]["host_count"], 1);
    assert_eq!(found["suspects"], json!([]));
}

#[tokio::test]
async fn incidents_an_hour_apart_do_not_explain_each_other() {
    let mut site = Site::new();
    for (name, minutes) in [("first", -300), ("second", -240)] {
        let host = site.host(name, INSIDE, "shop");
        site.metric(host, "load", step(minutes, 90.0));
    }
    let found = site.changes(json!({"time_from": "now-20h"})).await;
    assert_eq!(column(&found["hosts"], "change_count"), json!([1, 1]));
    assert!(
        !found["hosts"].to_string().contains("moved alike"),
        "{found}"
    );
}
