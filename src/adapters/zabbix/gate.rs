//! The cap on requests to Zabbix, over all clients, who take turns.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use futures::channel::oneshot;
use itertools::Itertools;
use prometheus_client::metrics::gauge::Gauge;
use tokio::time::Instant;

use super::{
    budget::{Account, OURSELVES},
    failure::Failure,
};

/// Each client has a queue of its own.
const QUEUE_FOR_EACH_SLOT: usize = 64;
/// A client that had a turn this recently is likely to come again.
const RECENT: Duration = Duration::from_secs(10);
/// A request that takes this long keeps one of Zabbix's processors busy.
const SLOW: Duration = Duration::from_millis(250);

pub struct Gate {
    slots: usize,
    /// Fewer than the slots, so that reports leave room for quick calls.
    heavy_slots: usize,
    state: Mutex<State>,
    waiting: Gauge,
}

#[derive(Default)]
struct State {
    tickets: u64,
    waiting: BTreeMap<u64, Request>,
    running: BTreeMap<u64, Request>,
    turns: u64,
    /// Of each client who had one recently.
    last_turns: BTreeMap<Arc<str>, Turn>,
    /// When a slow request of each last ended, if that was recently.
    last_slow: BTreeMap<Arc<str>, Instant>,
}

struct Turn {
    number: u64,
    time: Instant,
}

struct Request {
    client: Arc<str>,
    call: u64,
    is_heavy: bool,
    started: Option<Instant>,
    wake: Option<oneshot::Sender<()>>,
}

/// A place in the queue, and then a slot.
pub struct Pass {
    gate: Arc<Gate>,
    ticket: u64,
}

impl Drop for Pass {
    fn drop(&mut self) {
        let mut state = self.gate.state();
        state.waiting.remove(&self.ticket);
        if let Some(request) = state.running.remove(&self.ticket)
            && request.started.is_some_and(|time| time.elapsed() >= SLOW)
        {
            state.last_slow.insert(request.client, Instant::now());
        }
        self.gate.admit(&mut state);
    }
}

fn count_of(client: &str, requests: &BTreeMap<u64, Request>) -> usize {
    requests.values().filter(|it| *it.client == *client).count()
}

impl Gate {
    pub fn new(slots: usize, waiting: Gauge) -> Arc<Self> {
        Arc::new(Self {
            slots,
            heavy_slots: (slots - slots.div_ceil(4)).max(1),
            state: Mutex::default(),
            waiting,
        })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether no request is running, and several may.
    pub fn is_idle(&self) -> bool {
        self.slots > 1 && self.state().running.is_empty()
    }

    /// Refuses at once if the client's queue is full, and after `patience` if it does not move.
    pub async fn enter(
        self: &Arc<Self>,
        account: &Account,
        is_heavy: bool,
        patience: Duration,
    ) -> Result<Pass, Failure> {
        let (wake, woken) = oneshot::channel();
        let pass = self.queue(Request {
            client: Arc::clone(&account.client),
            call: account.call,
            is_heavy,
            started: None,
            wake: Some(wake),
        })?;
        match tokio::time::timeout(patience, woken).await {
            Ok(Ok(())) => Ok(pass),
            _ => Err(Failure::Busy),
        }
    }

    fn queue(self: &Arc<Self>, request: Request) -> Result<Pass, Failure> {
        let mut state = self.state();
        if count_of(&request.client, &state.waiting) >= self.slots * QUEUE_FOR_EACH_SLOT {
            return Err(Failure::Busy);
        }
        state.tickets += 1;
        let ticket = state.tickets;
        state.waiting.insert(ticket, request);
        self.admit(&mut state);
        let gate = Arc::clone(self);
        Ok(Pass { gate, ticket })
    }

    fn admit(&self, state: &mut State) {
        let now = Instant::now();
        state.last_turns.retain(|_, turn| now - turn.time < RECENT);
        state.last_slow.retain(|_, time| now - *time < RECENT);
        while let Some(ticket) = self.next(state)
            && let Some(mut request) = state.waiting.remove(&ticket)
        {
            if let Some(wake) = request.wake.take() {
                wake.send(()).ok();
            }
            state.turns += 1;
            let turn = Turn {
                number: state.turns,
                time: now,
            };
            state.last_turns.insert(Arc::clone(&request.client), turn);
            request.started = Some(now);
            state.running.insert(ticket, request);
        }
        self.waiting.set(state.waiting.len() as i64);
    }

    /// Of the client that has the fewest running and has waited longest, the oldest call's request.
    fn next(&self, state: &State) -> Option<u64> {
        let free = self.slots - state.running.len();
        if free == 0 {
            return None;
        }
        let heavy = state.running.values().filter(|it| it.is_heavy).count();
        let queues = state.waiting.values().counts_by(|request| &*request.client);
        let mut with_share_left = HashMap::new();
        for (client, queued) in queues {
            let running = count_of(client, &state.running);
            if running < self.share_of(client, queued, state) {
                with_share_left.insert(client, running);
            }
        }
        let mut candidates = Vec::new();
        for (ticket, request) in &state.waiting {
            if let Some(running) = with_share_left.get(&*request.client)
                && (!request.is_heavy || heavy < self.heavy_slots)
            {
                let last_turn = state.last_turns.get(&request.client);
                let last_turn = last_turn.map(|turn| turn.number);
                candidates.push((running, last_turn, request.call, *ticket));
            }
        }
        candidates.into_iter().min().map(|(.., ticket)| ticket)
    }

    /// One client's requests must not shut the others out if they hang, nor take all of Zabbix's
    /// processors from others who are at work.
    fn share_of(&self, client: &str, queued: usize, state: &State) -> usize {
        let running = state.running.values().map(|request| &request.client);
        let mut at_work = running.chain(state.last_turns.keys());
        let is_alone = at_work.all(|it| **it == *client || **it == *OURSELVES);
        if self.slots <= 2 {
            self.slots
        } else if is_alone {
            self.slots - 1
        } else if queued > self.slots && state.last_slow.contains_key(client) {
            self.slots.div_ceil(4).max(2)
        } else {
            self.slots.div_ceil(2)
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    /// As many requests of one client, running or queued.
    fn ask(gate: &Arc<Gate>, client: &str, count: usize) -> Vec<Pass> {
        let request = || Request {
            client: client.into(),
            call: 0,
            is_heavy: false,
            started: None,
            wake: None,
        };
        (0..count).map(|_| gate.queue(request()).unwrap()).collect()
    }

    fn running(gate: &Gate, client: &str) -> usize {
        count_of(client, &gate.state().running)
    }

    #[tokio::test(start_paused = true)]
    async fn only_a_long_queue_of_a_slow_client_is_held_to_a_quarter() {
        for (took, asked, share) in [(SLOW, 20, 2), (SLOW, 8, 4), (SLOW / 2, 20, 4)] {
            let gate = Gate::new(8, Gauge::default());
            ask(&gate, "on-call", 1);
            let first = ask(&gate, "reports", 4);
            let _later = ask(&gate, "reports", asked);
            advance(took).await;
            drop(first);
            assert_eq!(running(&gate, "reports"), share);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_client_is_at_work_while_its_request_runs_and_for_a_while_after_its_turn() {
        let gate = Gate::new(8, Gauge::default());
        let long = ask(&gate, "on-call", 1);
        advance(2 * RECENT).await;
        let _reports = ask(&gate, "reports", 20);
        assert_eq!(running(&gate, "reports"), 4);
        drop(long);
        assert_eq!(running(&gate, "reports"), 7);
    }
}
