//! `/metrics`. Prometheus gives up after ten seconds and a scan can take minutes, so a scrape is answered from the
//! last one that finished, and starts the next behind itself. Until there is one, only its own series are left out.

mod gauges;

use std::pin::pin;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use axum::Extension;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::{MethodRouter, get};
use tokio::sync::{OwnedMutexGuard, watch};
use tracewheel_engine::{Engine, Scope, View, Week};

use crate::access::Caller;
use crate::error::Failure;

/// How long the first scrape waits for its series.
const FIRST_WAIT: Duration = Duration::from_secs(7);
/// A small store's scan ends within this, so that even its first scrape has all series.
const SCAN_WAIT: Duration = Duration::from_secs(1);
const NOT_YET: &str = "# The first scan has not finished yet.\n";

/// The text, or the status and message of the failure.
type Scanned = Result<String, (StatusCode, String)>;
/// What a text was made from: the store as of one commit, and the week that it then was.
type Basis = Option<(Weak<View>, Week)>;

struct Board {
    /// None until the first values are known.
    last: watch::Sender<Option<Scanned>>,
    /// Whoever refreshes holds the lock.
    basis: Arc<tokio::sync::Mutex<Basis>>,
}

impl Board {
    /// If the scan is slow and there is nothing else to show, the values are shown meanwhile.
    async fn wait_for<T>(&self, scan: impl Future<Output = T>, values: &str) -> T {
        let mut scan = pin!(scan);
        if let Ok(found) = tokio::time::timeout(SCAN_WAIT, &mut scan).await {
            return found;
        }
        if self.last.borrow().is_none() {
            self.last.send_replace(Some(Ok(format!("{values}{NOT_YET}"))));
        }
        scan.await
    }
}

/// One for each scope, so that no token is shown what was scanned for another's projects or role.
#[derive(Default)]
struct Boards(Mutex<Vec<(Scope, Arc<Board>)>>);

impl Boards {
    fn of(&self, scope: &Scope) -> Arc<Board> {
        let mut boards = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, board)) = boards.iter().find(|(known, _)| known == scope) {
            return Arc::clone(board);
        }
        let board = Arc::new(Board { last: watch::Sender::new(None), basis: Arc::default() });
        boards.push((scope.clone(), Arc::clone(&board)));
        board
    }
}

pub(crate) fn route() -> MethodRouter {
    let boards = Arc::new(Boards::default());
    get(move |Extension(caller): Extension<Caller>| scrape(Arc::clone(&boards), caller))
}

async fn scrape(boards: Arc<Boards>, caller: Caller) -> Result<impl IntoResponse, Failure> {
    let board = boards.of(caller.engine().scope());
    if let Ok(basis) = Arc::clone(&board.basis).try_lock_owned() {
        // In a task of its own, so that it outlives the scrape.
        tokio::spawn(refresh(Arc::clone(&board), basis, caller));
    }
    let mut last = board.last.subscribe();
    let first = async { last.wait_for(Option::is_some).await.ok().and_then(|found| Option::clone(&found)) };
    let scanned = tokio::time::timeout(FIRST_WAIT, first).await.ok().flatten();
    let text = scanned.unwrap_or_else(|| Ok(NOT_YET.to_owned())).map_err(|(status, cause)| Failure(status, cause))?;
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text))
}

async fn refresh(board: Arc<Board>, mut basis: OwnedMutexGuard<Basis>, caller: Caller) {
    let (began, known) = (Instant::now(), Option::clone(&basis));
    let (made_from, scanned) = match caller.queries().run(scan(caller.engine(), known, Arc::clone(&board))).await {
        Ok(None) => return,
        Ok(Some((made_from, text))) => (made_from, Ok(text)),
        // Old values would hide from Prometheus that the scans fail.
        Err(Failure(status, cause)) => (None, Err((status, cause))),
    };
    *basis = made_from;
    board.last.send_replace(Some(scanned));
    // A store that takes commits all day would otherwise be scanned without a pause.
    tokio::time::sleep(began.elapsed()).await;
}

/// None if nothing has changed since the known basis.
async fn scan(engine: Arc<Engine>, known: Basis, board: Arc<Board>) -> Result<Option<(Basis, String)>, Failure> {
    let view = engine.view().await?;
    let (store, week) = (Arc::downgrade(&view), Week::now(view.settings().timezone));
    if known.is_some_and(|(old_store, old_week)| old_store.ptr_eq(&store) && old_week == week) {
        return Ok(None);
    }
    let values = gauges::values(&view).await?;
    let findings = board.wait_for(gauges::findings(&engine), &values).await?;
    Ok(Some((Some((store, week)), format!("{values}{findings}"))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_values_are_shown_while_only_the_first_scan_runs() {
        let board = Board { last: watch::Sender::new(None), basis: Arc::default() };
        for values in ["first\n", "second\n"] {
            board.wait_for(tokio::time::sleep(2 * SCAN_WAIT), values).await;
            assert_eq!(*board.last.borrow(), Some(Ok(format!("first\n{NOT_YET}"))));
        }
    }
}
