//! Answers say nothing twice, and stay within their sizes.

use serde_json::{Value, json};
use zabbix_investigation_mcp::{
    adapters::memory::Values,
    domain::{
        boundary::Ceiling,
        ids::{GroupId, HostId},
        item::{Item, ValueType},
        raw_query::{RawReply, Row},
        tag::Tag,
        time::{HOUR, Span},
        trigger::Trigger,
    },
};

use crate::{
    demo::assert_fits_schema,
    support::{
        INSIDE, NOW, Server, column,
        estate::{host, item, problem, samples, trigger, web},
        list,
        mock::scripted_with,
    },
};

fn characters(answer: &Value) -> usize {
    answer.to_string().chars().count()
}

fn measured(item: Item) -> (Item, Values) {
    let rows = samples(Span::new(NOW - HOUR, NOW), 60, |_| Some(1234.5678));
    (item, Values::of_samples(rows))
}

/// As the stock templates for switches discover it: they have the longest names and the most tags.
fn port_counter(port: u64) -> Item {
    Item {
        name: format!("Interface Gi1/0/{port}(desk {port}): Outbound packets with errors").into(),
        key: format!("net.if.out.errors[ifOutErrors.{port}]").into(),
        tags: vec![
            Tag::new("component", "network"),
            Tag::new("description", &format!("desk {port}")),
            Tag::new("interface", &format!("Gi1/0/{port}")),
        ],
        ..item(100_000 + port, ValueType::NumericFloat, 60)
    }
}

#[tokio::test]
async fn thirty_brief_metrics_of_a_switch_fit_12000_characters() {
    let server = Server::new(web((1..=48).map(port_counter).map(measured)));
    let tool = "list_relevant_metrics";
    let full = server.answer(tool, json!({"host": "web"})).await;
    let brief = json!({"host": "web", "brief": true});
    let brief = server.answer(tool, brief).await;

    assert_fits_schema(&server, tool, &brief);
    assert_eq!(list(&brief["metrics"]).len(), 30);
    assert!(characters(&brief) <= 12_000, "{}", characters(&brief));
    for field in ["item_id", "name", "key", "last_value", "last_clock_local"] {
        let values = column(&brief["metrics"], field);
        assert!(!values[0].is_null(), "{field}");
        assert_eq!(values, column(&full["metrics"], field), "{field}");
    }
}

#[tokio::test]
async fn a_brief_metric_says_that_it_is_disabled_or_unsupported() {
    let broken = Item {
        enabled: false,
        error: Some("No such object".into()),
        ..port_counter(1)
    };
    let server = Server::new(web([broken, port_counter(2)].map(measured)));
    let asked = json!({"host": "web", "brief": true});
    let metrics = &server.answer("list_relevant_metrics", asked).await["metrics"];

    assert_eq!(column(metrics, "disabled"), json!([null, true]));
    assert_eq!(column(metrics, "error"), json!([null, "No such object"]));
}

async fn raw_hosts(server: &Server, params: &Value) -> Value {
    let asked = json!({"method": "host.get", "params": params});
    server.answer("query_zabbix", asked).await
}

#[tokio::test]
async fn a_ceiling_of_500_groups_adds_one_sentence_to_a_raw_answer() {
    let narrow = Server::new(web([]));
    let groups = (10_001..10_500).map(GroupId).chain([INSIDE]);
    let wide = narrow.within(Ceiling::Groups(groups.collect()));
    let params = json!({"output": ["host"]});
    let short = raw_hosts(&narrow, &params).await;
    let long = raw_hosts(&wide, &params).await;

    assert_eq!(short["params_applied"]["groupids"], json!([INSIDE]));
    assert_eq!(long["rows"], short["rows"]);
    assert!(characters(&long) <= characters(&short) + 100, "{long}");
    assert!(long["notes"].to_string().contains("all 500 allowed groups"));

    let chosen: Vec<_> = (10_001..10_100).map(GroupId).collect();
    let part = raw_hosts(&wide, &json!({"groupids": chosen})).await;
    assert_eq!(part["params_applied"]["groupids"], json!(chosen));
}

#[tokio::test]
async fn a_ranking_gives_a_name_or_key_once_only_if_every_row_has_it() {
    let on_db = Item {
        host_id: HostId(2),
        name: "Item 1".into(),
        key: "item1".into(),
        ..item(3, ValueType::NumericFloat, 60)
    };
    let on_web = [1, 2].map(|id| item(id, ValueType::NumericFloat, 60));
    let mut estate = web(on_web.into_iter().chain([on_db]).map(measured));
    estate.hosts.push(host(2, "db", &[INSIDE]));
    let server = Server::new(estate);
    let rank = |item| server.answer("rank_hosts", json!({"item": item, "time_from": "now-1h"}));

    let alike = rank("Item 1").await;
    assert_eq!(alike["item_name"], "Item 1");
    assert_eq!(alike["item_key"], "item1");
    assert_eq!(column(&alike["ranking"], "item/name"), json!([null, null]));
    assert_eq!(column(&alike["ranking"], "item/key"), json!([null, null]));

    let url = alike["item_url"].as_str().unwrap();
    assert!(url.ends_with("/history.php?itemids[]={item_id}"), "{url}");

    let mixed = rank("item*").await;
    for field in ["name", "key"] {
        assert_eq!(mixed.get(format!("item_{field}")), None);
        let own = column(&mixed["ranking"], &format!("item/{field}"));
        assert_eq!(list(&own).iter().filter_map(Value::as_str).count(), 3);
    }
}

/// On two hosts, whose availability triggers have these names.
async fn report_on(names: [&str; 2]) -> Value {
    let mut estate = web([]);
    estate.hosts.push(host(2, "db", &[INSIDE]));
    for (host, name) in estate.hosts.iter().zip(names) {
        estate.triggers.push(Trigger {
            tags: vec![Tag::new("scope", "availability")],
            ..trigger(host.id().0, name, std::slice::from_ref(host))
        });
    }
    let asked = json!({"time_from": "now-1d"});
    let server = Server::new(estate);
    server.answer("get_incident_report", asked).await
}

#[tokio::test]
async fn a_report_names_its_triggers_once_only_if_every_host_has_the_same() {
    let field = "availability_triggers";
    let alike = report_on(["Down", "Down"]).await;
    assert_eq!(alike[field], json!(["Down"]));
    assert_eq!(column(&alike["hosts"], field), json!([null, null]));

    let mixed = report_on(["Down", "No ping"]).await;
    assert_eq!(mixed.get(field), None);
    let names = column(&mixed["hosts"], field);
    assert!(list(&names).contains(&json!(["Down"])), "{names}");
    assert!(list(&names).contains(&json!(["No ping"])), "{names}");
}

/// A host whose two triggers have these names, and have each fired once and are still open.
fn firing(names: [&str; 2]) -> Server {
    let mut estate = web([]);
    for (id, name) in (1..).zip(names) {
        let trigger = trigger(id, name, &estate.hosts);
        estate.events.push(problem(id, &trigger, NOW - HOUR, None));
        estate.triggers.push(trigger);
    }
    Server::new(estate)
}

#[tokio::test]
async fn a_report_names_its_noisiest_triggers_once_only_if_they_are_named_alike() {
    let asked = json!({"time_from": "now-2h"});
    let tool = "get_incident_report";
    let alike = firing(["Hot", "Hot"]).answer(tool, asked.clone()).await;
    assert_eq!(alike["noisiest_name"], "Hot");
    let names = column(&alike["noisiest_triggers"], "name");
    assert_eq!(names, json!([null, null]));

    let mixed = firing(["Hot", "Cold"]).answer(tool, asked).await;
    assert_eq!(mixed.get("noisiest_name"), None);
    let names = column(&mixed["noisiest_triggers"], "name");
    assert_eq!(names, json!(["Hot", "Cold"]));
}

#[tokio::test]
async fn only_the_problems_of_a_window_say_whether_they_are_open() {
    let server = firing(["Hot", "Cold"]);
    for (asked, open) in [
        (json!({}), json!([null, null])),
        (json!({"time_from": "now-2h"}), json!([true, true])),
    ] {
        let found = server.answer("get_problems", asked).await;
        assert_eq!(column(&found["problems"], "open"), open);
    }
}

#[tokio::test]
async fn a_row_that_is_too_large_to_show_is_not_denied() {
    let fields = "itemid hostid type status state value_type flags templateid interfaceid \
                  valuemapid master_itemid";
    let fields: Vec<_> = fields.split(' ').collect();
    let row: Row = fields
        .iter()
        .map(|name| (name.to_string(), json!("1")))
        .collect();
    let least = [("INVESTIGATION_MAX_RAW_RESULT_CHARS", "100")];
    let server = scripted_with(web([]), &least, move |mock| {
        let rows = vec![row.clone()];
        mock.expect_raw()
            .returning(move |_| Ok(RawReply::Rows(rows.clone())));
    });
    let server = server.within(Ceiling::Open);
    let asked = json!({"method": "item.get", "params": {"output": fields}});
    let found = server.answer("query_zabbix", asked).await;
    assert_eq!(found["returned"], 0);
    let notes = found["notes"].to_string();
    assert!(
        notes.contains("cut to fit") && !notes.contains("No row"),
        "{notes}"
    );
}
