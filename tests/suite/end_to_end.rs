//! The binary itself, on the demo, through each of its interfaces.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{Child, Command},
};
use zabbix_investigation_mcp::adapters::zabbix::client_builder;

use crate::support::{
    Server, column,
    estate::web,
    list,
    stand_in::{json_rpc, serve},
};

fn binary(folder: &tempfile::TempDir, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_zabbix-investigation-mcp"));
    command
        .args(arguments)
        .env_clear()
        .current_dir(folder)
        .kill_on_drop(true);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

fn request(method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string()
}

/// What the demo prints on starting.
struct Welcome {
    url: String,
    bearer: String,
}

async fn welcome(demo: &mut Child) -> Welcome {
    let mut lines = BufReader::new(demo.stdout.as_mut().unwrap()).lines();
    let mut url = String::new();
    loop {
        let line = lines.next_line().await.unwrap().unwrap();
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["Address", address] => url = address.to_owned(),
            ["Bearer", bearer] => {
                let bearer = bearer.to_owned();
                return Welcome { url, bearer };
            }
            _ => {}
        }
    }
}

fn http_client() -> reqwest::Client {
    let builder = client_builder().no_proxy().tls_certs_only([]);
    builder.build().unwrap()
}

/// The answer, or `{"error": …}`.
async fn call_over_http(url: &str, bearer: &str, tool: &str, arguments: Value) -> Value {
    let call = json!({"name": tool, "arguments": arguments});
    let post = http_client()
        .post(url)
        .bearer_auth(bearer)
        .header("Content-Type", "application/json")
        .body(request("tools/call", call));
    let reply = post.send().await.unwrap().text().await.unwrap();
    let reply: Value = serde_json::from_str(&reply).unwrap();
    serde_json::from_str(reply["result"]["content"][0]["text"].as_str().unwrap()).unwrap()
}

#[tokio::test]
async fn call_prints_an_answer_writes_a_chart_and_fails_on_a_refusal() {
    let folder = tempfile::tempdir().unwrap();
    let call = async |arguments: &[&str]| {
        let output = binary(&folder, &[&["--demo", "call"], arguments].concat())
            .output()
            .await
            .unwrap();
        (
            output.status.success(),
            serde_json::from_slice::<Value>(&output.stdout).unwrap(),
        )
    };
    assert_eq!(
        column(&call(&["find_hosts", "query=api"]).await.1["hosts"], "host"),
        json!(["api-1", "api-2"])
    );
    let (succeeded, refusal) = call(&["get_host_overview", "host=payroll-1"]).await;
    assert_eq!(
        (succeeded, &refusal["error"]["code"]),
        (false, &json!("HOST_NOT_ALLOWED"))
    );

    let (_, chart) = call(&[
        "render_chart",
        "host=orders-db",
        "items=icmpping",
        "items=system.cpu.util",
        "time_from=now-1h",
    ])
    .await;
    assert!(
        std::fs::read(folder.path().join(chart["image_file"].as_str().unwrap()))
            .unwrap()
            .starts_with(b"\x89PNG")
    );
}

#[tokio::test]
async fn without_settings_nothing_starts_and_doctor_says_why() {
    let folder = tempfile::tempdir().unwrap();
    let server = binary(&folder, &[]).output().await.unwrap();
    assert!(
        !server.status.success()
            && String::from_utf8_lossy(&server.stderr).contains("ZABBIX_MCP_AUTH_TOKEN")
    );
    let doctor = binary(&folder, &["doctor"]).output().await.unwrap();
    assert!(
        !doctor.status.success() && String::from_utf8_lossy(&doctor.stdout).contains("ZABBIX_URL")
    );
    let demo = binary(&folder, &["--demo", "doctor"])
        .output()
        .await
        .unwrap();
    assert!(
        demo.status.success() && String::from_utf8_lossy(&demo.stdout).contains("Shop/Databases")
    );
}

#[tokio::test]
async fn doctor_fails_where_a_value_or_a_trend_cannot_be_read() {
    let item = json!({
        "itemid": "1", "hostid": "1", "name": "Load", "key_": "load", "value_type": "0",
        "units": "", "status": "0", "state": "0", "error": "", "type": "0", "delay": "1m",
        "history": "7d", "trends": "365d", "lastvalue": "1", "lastclock": "1",
    });
    for (broken, finding) in [
        ("none", "No faults"),
        ("history.get", "FAIL  history"),
        ("trend.get", "FAIL  trends"),
    ] {
        let item = item.clone();
        let answer = move |call: &Value| match call["method"].as_str().unwrap() {
            "apiinfo.version" => json!({"result": "7.0.9"}),
            method if method == broken => json!({"result": [{"in": "another form"}]}),
            "item.get" => json!({"result": [item]}),
            _ => json!({"result": [{
                "hostid": "1", "host": "web", "name": "web", "status": "0", "groupid": "1",
                "itemid": "1", "clock": "1", "value": "1",
                "num": "1", "value_min": "1", "value_avg": "1", "value_max": "1",
            }]}),
        };
        let zabbix = serve(move |request| json_rpc(request, &answer)).await;
        let folder = tempfile::tempdir().unwrap();
        let mut doctor = binary(&folder, &["doctor"]);
        doctor
            .env("ZABBIX_URL", zabbix.uri())
            .env("ZABBIX_API_TOKEN", "any");
        let report = String::from_utf8(doctor.output().await.unwrap().stdout).unwrap();
        assert!(report.contains(finding), "{report}");
    }
}

#[tokio::test]
async fn http_lists_the_tools_that_the_registry_has_whatever_the_id() {
    let folder = tempfile::tempdir().unwrap();
    let mut demo = binary(&folder, &["--demo"]);
    let mut demo = demo.env("MCP_PORT", "0").spawn().unwrap();
    let Welcome { url, bearer } = welcome(&mut demo).await;
    let id = r#""tools":[]"#;
    let list_as = async |protocol: &str| {
        let mut asked = json!({"jsonrpc": "2.0", "id": id, "method": "tools/list"});
        if protocol >= "2026" {
            asked["params"]["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": protocol,
                "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        let post = http_client()
            .post(&url)
            .bearer_auth(&bearer)
            .header("Content-Type", "application/json")
            .header("MCP-Protocol-Version", protocol)
            .header("Mcp-Method", "tools/list")
            .body(asked.to_string());
        let reply = post.send().await.unwrap();
        (reply.status().as_u16(), reply.text().await.unwrap())
    };

    let registry = Server::new(web([])).registry;
    let tools: Vec<_> = registry.tools().collect();
    for protocol in ["2025-11-25", "2026-07-28"] {
        let reply: Value = serde_json::from_str(&list_as(protocol).await.1).unwrap();
        assert_eq!(reply["id"], id);
        assert_eq!(reply["result"]["tools"], json!(tools), "{protocol}");
    }

    let (status, refusal) = list_as("1999-01-01").await;
    assert_eq!(status, 400);
    assert!(!refusal.contains("find_hosts"), "{refusal}");
}

#[tokio::test]
async fn stdio_speaks_mcp() {
    let folder = tempfile::tempdir().unwrap();
    let mut child = binary(&folder, &["--demo", "stdio"]).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut exchange = async |line: String| {
        input
            .write_all(format!("{line}\n").as_bytes())
            .await
            .unwrap();
        serde_json::from_str::<Value>(&output.next_line().await.unwrap().unwrap()).unwrap()
    };
    let mut ask = async |line: String| {
        let mut reply = exchange(line).await;
        reply
            .get("error")
            .cloned()
            .unwrap_or_else(|| reply["result"].take())
    };
    let client = json!({
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    });
    assert!(
        ask(request("initialize", client)).await["instructions"]
            .as_str()
            .unwrap()
            .len()
            < 1500
    );
    let found = ask(request(
        "tools/call",
        json!({"name": "find_hosts", "arguments": {"query": "주문"}}),
    ))
    .await;
    assert_eq!(
        found["content"][0]["text"],
        found["structuredContent"].to_string()
    );
    let deep =
        request("tools/call", json!("?")).replace("\"?\"", &("[".repeat(500) + &"]".repeat(500)));
    assert!(ask(deep).await["message"].as_str().unwrap().contains("32"));
    let half_an_emoji = request("tools/call", json!({"name": "?"})).replace('?', "\\ud83d");
    for (line, code) in [
        (half_an_emoji, -32700),
        ("not JSON".to_owned(), -32700),
        (r#"{"id": 1}"#.to_owned(), -32600),
        ("x".repeat(9 << 20), -32600),
    ] {
        assert_eq!(ask(line).await["code"], code);
    }
    assert_eq!(
        list(&ask(request("prompts/list", json!({}))).await["prompts"]).len(),
        3
    );
    let prompt = ask(request(
        "prompts/get",
        json!({"name": "investigate_incident", "arguments": {"host": "{time}"}}),
    ))
    .await;
    assert!(
        prompt["messages"][0]["content"]["text"]
            .as_str()
            .unwrap()
            .contains("Host: \"{time}\". Event id: not known.")
    );
}

#[tokio::test]
async fn http_serves_only_its_own_clients() {
    let folder = tempfile::tempdir().unwrap();
    let mut child = binary(&folder, &["--demo"])
        .env("MCP_PORT", "0")
        .spawn()
        .unwrap();
    let Welcome { url, bearer } = welcome(&mut child).await;
    let client = http_client();
    let post = |body: String| {
        client
            .post(&url)
            .header("Content-Type", "application/json")
            .header("Accept", "application/json")
            .body(body)
    };
    let call = || post(request("tools/call", json!({"name": "get_problems"})));
    let get = |path: &str| client.get(url.replace("/mcp", path));

    for (request, status, words) in [
        (call().bearer_auth(&bearer), 200, "TLS certificate"),
        (
            call()
                .bearer_auth(&bearer)
                .header("Origin", "http://localhost:6274"),
            200,
            "TLS certificate",
        ),
        (call(), 401, "Bearer"),
        (call().bearer_auth(&bearer[1..]), 401, "Bearer"),
        (
            call()
                .bearer_auth(&bearer)
                .header("Origin", "http://elsewhere.example"),
            403,
            "Origin",
        ),
        (
            call().bearer_auth(&bearer).header("Origin", "null"),
            403,
            "Origin",
        ),
        (
            call()
                .bearer_auth(&bearer)
                .header("Host", "elsewhere.example"),
            403,
            "MCP_ALLOWED_HOSTS",
        ),
        (post("[".repeat(500)).bearer_auth(&bearer), 400, "32"),
        (
            post(" ".repeat((1 << 20) + 1)).bearer_auth(&bearer),
            413,
            "1 MiB",
        ),
        (get("/healthz"), 200, "ok"),
        (get("/readyz"), 200, "ready"),
        (get("/metrics"), 401, "Bearer"),
        (
            get("/metrics").bearer_auth(&bearer),
            200,
            "tool_calls_total{tool=\"get_problems\"} 2",
        ),
    ] {
        let response = request.send().await.unwrap();
        let got = response.status().as_u16();
        let body = response.text().await.unwrap();
        assert!(got == status && body.contains(words), "{got} {body}");
    }
    let port = url::Url::parse(&url).unwrap().port().unwrap().to_string();
    let is_healthy = async || {
        binary(&folder, &["healthcheck"])
            .env("MCP_PORT", &port)
            .output()
            .await
            .unwrap()
            .status
            .success()
    };
    assert!(is_healthy().await);
    child.kill().await.unwrap();
    assert!(!is_healthy().await);
}

const TEAMS: &str = "
[web]
token = 'token-of-web'
group_ids = [21]

[databases]
token = 'token-of-databases'
group_ids = ['22']
";

#[tokio::test]
async fn a_team_sees_only_its_own_hosts_and_is_named_in_the_log() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("teams.toml"), TEAMS).unwrap();
    let mut child = binary(&folder, &["--demo"])
        .env("MCP_PORT", "0")
        .env("ZABBIX_MCP_CLIENTS_FILE", "teams.toml")
        .spawn()
        .unwrap();
    let Welcome { url, bearer } = welcome(&mut child).await;
    let web = ["api-1", "api-2", "cache-1", "kiosk-1"];
    let databases = ["orders-db", "orders-replica"];

    let mut expected_log = Vec::new();
    // The default client goes first, so that the server has met every host before a team asks.
    for (client, token, own) in [
        ("default", &*bearer, [&web[..], &databases].concat()),
        ("web", "token-of-web", web.to_vec()),
        ("databases", "token-of-databases", databases.to_vec()),
    ] {
        let both_groups = json!({"group_ids": [21, 22]});
        let found = call_over_http(&url, token, "find_hosts", both_groups).await;
        let mut names: Vec<String> =
            serde_json::from_value(column(&found["hosts"], "host")).unwrap();
        names.sort();
        assert_eq!(names, own, "{client}");
        expected_log.push(json!([client, "ok"]));

        for host in ["api-1", "orders-db"] {
            let asked = json!({"host": host});
            let answer = call_over_http(&url, token, "get_host_overview", asked).await;
            if own.contains(&host) {
                assert_eq!(answer["host"], host, "{client}: {answer}");
                expected_log.push(json!([client, "ok"]));
            } else {
                assert_eq!(answer["error"]["code"], "HOST_NOT_ALLOWED", "{client}");
                expected_log.push(json!([client, "HOST_NOT_ALLOWED"]));
            }
        }
    }

    child.start_kill().unwrap();
    let log = String::from_utf8(child.wait_with_output().await.unwrap().stderr).unwrap();
    let mut calls = Vec::new();
    for line in log.lines() {
        let line: Value = serde_json::from_str(line).unwrap();
        if line["message"] == "tool call" {
            calls.push(json!([line["client"], line["outcome"]]));
        }
    }
    assert_eq!(calls, expected_log);
    assert!(!log.contains("token-of") && !log.contains(&bearer), "{log}");
}
