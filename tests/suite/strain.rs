//! A Zabbix whose SQL fails or hangs, and a crowd of calls.

mod failed_sql;
mod faults;
mod hidden_matches;

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use async_trait::async_trait;
use bytes::Bytes;
use futures::future::join_all;
use itertools::Itertools;
use tokio::time::{Instant, sleep};
use zabbix_investigation_mcp::{
    adapters::{
        telemetry::Metrics,
        zabbix::{Exchange, Failure, HttpZabbix, Session},
    },
    domain::{
        error::Code,
        ids::ItemId,
        item::ValueType,
        time::{DAY, Span},
    },
    ports::{Credential, HistoryQuery, ZabbixPort},
};

use crate::support::{NOW, connection};

const SECOND: Duration = Duration::from_secs(1);

/// Answers each batch of one call with `result` after `delay`, whether or not anyone still waits.
#[derive(Default)]
struct Php {
    delay: Duration,
    result: String,
    started: AtomicUsize,
}

#[async_trait]
impl Exchange for Php {
    async fn post(&self, body: Bytes, _: Option<&str>) -> Result<Bytes, Failure> {
        if body.starts_with(b"{") {
            return Ok(r#"{"id":0,"result":"7.0.9"}"#.into());
        }
        self.started.fetch_add(1, SeqCst);
        sleep(self.delay).await;
        if self.result.is_empty() {
            return Ok(Bytes::new());
        }
        Ok(format!(r#"[{{"id":0,"result":{}}}]"#, self.result).into())
    }
}

struct Site {
    php: Arc<Php>,
    zabbix: HttpZabbix,
    metrics: Arc<Metrics>,
}

impl Site {
    /// Each reply is one line of `bytes`, or no reply at all for 0.
    async fn new(delay: Duration, bytes: usize, slots: &str) -> Self {
        let mut php = Php {
            delay,
            ..Php::default()
        };
        if bytes > 0 {
            php.result = format!(r#"[{{"clock":"1","value":"{}"}}]"#, "x".repeat(bytes));
        }
        let php = Arc::new(php);
        let settings = [("ZABBIX_MAX_CONCURRENCY", slots)];
        let connection = connection("http://zabbix.invalid", "any", &settings);
        let metrics = Arc::new(Metrics::default());
        let zabbix = HttpZabbix::over(php.clone(), connection, Arc::clone(&metrics));
        zabbix.session(&Credential::Server).version().await.unwrap();
        Self {
            php,
            zabbix,
            metrics,
        }
    }

    fn port(&self, client: &str) -> Session {
        self.zabbix.session_for(client, &Credential::Server)
    }

    async fn call(&self, client: &str, rows: usize) -> Result<(), Code> {
        read(&self.port(client), rows).await
    }

    fn gauge(&self, name: &str) -> usize {
        let text = self.metrics.render().unwrap();
        let start = format!("zabbix_mcp_{name} ");
        let value = text.lines().find_map(|line| line.strip_prefix(&start));
        value.unwrap().parse().unwrap()
    }
}

async fn read(port: &Session, limit: usize) -> Result<(), Code> {
    let query = HistoryQuery {
        items: vec![ItemId(1)],
        value_type: ValueType::Text,
        span: Span::new(NOW - DAY, NOW),
        containing: None,
        limit,
        from_end: false,
    };
    let lines = port.lines(query).await;
    lines.map(drop).map_err(|error| error.code)
}

#[tokio::test(start_paused = true)]
async fn an_empty_reply_is_a_fault_of_the_database() {
    let site = Site::new(SECOND, 0, "8").await;
    let error = site.port("a").groups().await.unwrap_err();
    assert_eq!(error, Failure::Database.into());
}

#[tokio::test(start_paused = true)]
async fn a_request_that_timed_out_keeps_its_slot_and_is_not_sent_again() {
    let site = Site::new(100 * SECOND, 1, "2").await;
    let outcomes = join_all((0..3).map(|_| site.call("a", 1))).await;
    let late = Err(Code::ZabbixTimeout);
    assert_eq!(outcomes, [late, late, Err(Code::ZabbixBusy)]);
    assert_eq!(site.php.started.load(SeqCst), 2);
    sleep(60 * SECOND).await;
    assert_eq!(site.call("a", 1).await, late);
    assert_eq!(site.php.started.load(SeqCst), 3);
}

#[tokio::test(start_paused = true)]
async fn a_client_that_fills_its_queue_delays_another_by_one_request_at_most() {
    for (slots, longest) in [("1", 2 * SECOND), ("4", SECOND)] {
        let site = Site::new(SECOND, 1, slots).await;
        let crowd = join_all((0..300).map(|_| site.call("crowd", 1)));
        let other = async {
            sleep(SECOND / 2).await;
            let start = Instant::now();
            site.call("other", 1).await.map(|()| start.elapsed())
        };
        let (crowd, took) = tokio::join!(crowd, other);
        assert!(crowd.contains(&Err(Code::ZabbixBusy)));
        assert!(took.unwrap() <= longest, "{took:?} with {slots}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_crowd_that_cannot_all_be_served_still_gets_answers() {
    let site = Site::new(SECOND, 1, "2").await;
    let start = Instant::now();
    let answered = AtomicUsize::new(0);
    let call = async || {
        let port = site.port("crowd");
        for _ in 0..20 {
            read(&port, 1).await?;
        }
        Ok::<_, Code>(())
    };
    let client = async |number| {
        sleep(SECOND / 2 * number).await;
        while start.elapsed() < 400 * SECOND {
            let outcome = tokio::time::timeout(55 * SECOND, call()).await;
            if outcome == Ok(Ok(())) && start.elapsed() > 200 * SECOND {
                answered.fetch_add(1, SeqCst);
            }
            sleep(SECOND).await;
        }
    };
    join_all((0..40).map(client).collect_vec()).await;
    // Zabbix has time for 20 in the last 200 seconds.
    assert!(answered.load(SeqCst) >= 15, "{answered:?}");
}

#[tokio::test(start_paused = true)]
async fn a_client_takes_half_the_slots_while_another_is_at_work_and_a_quarter_if_it_is_slow() {
    for (latency, share) in [(SECOND / 10, 4), (SECOND, 2)] {
        let site = Site::new(latency, 1, "8").await;
        let crowd = join_all((0..40).map(|_| site.call("crowd", 1)).collect_vec());
        let other = async {
            sleep(latency / 2).await;
            site.call("other", 1).await.unwrap();
            site.php.started.load(SeqCst)
        };
        assert_eq!(tokio::join!(crowd, other).1, 7 + 1 + share);
    }
}

#[tokio::test(start_paused = true)]
async fn large_calls_wait_for_memory_by_their_real_size_and_small_ones_pass() {
    const REPLY: usize = 6 << 20;
    let site = Site::new(SECOND, REPLY, "8").await;
    let held = AtomicUsize::new(0);
    let most = AtomicUsize::new(0);
    // Each expects little, and needs more while it holds some.
    let large = async || {
        let port = site.port("reports");
        for _ in 0..2 {
            read(&port, 1).await.unwrap();
            most.fetch_max(held.fetch_add(REPLY, SeqCst) + REPLY, SeqCst);
        }
        sleep(10 * SECOND).await;
        held.fetch_sub(2 * REPLY, SeqCst);
    };
    let small = async {
        sleep(8 * SECOND).await;
        assert!(site.gauge("memory_requests_waiting") > 0);
        assert!(site.gauge("memory_used_bytes") >= held.load(SeqCst));
        let started = site.php.started.load(SeqCst);
        let call = tokio::time::timeout(SECOND / 2, site.call("other", 1));
        call.await.unwrap_err();
        assert_eq!(site.php.started.load(SeqCst), started + 1);
    };
    tokio::join!(join_all((0..10).map(|_| large()).collect_vec()), small);
    assert!(most.into_inner() <= site.gauge("memory_budget_bytes") + 2 * REPLY);
    assert_eq!(site.gauge("memory_used_bytes"), 0);
}

#[tokio::test(start_paused = true)]
async fn a_reply_that_can_never_fit_is_refused() {
    let site = Site::new(SECOND, 17 << 20, "8").await;
    assert_eq!(site.call("a", 1).await, Err(Code::ScanLimitExceeded));
    assert_eq!(site.php.started.load(SeqCst), 1);
}
