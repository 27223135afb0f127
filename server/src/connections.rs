//! Accepts connections. axum's own loop gives hyper no timer, so headers could take for ever.

use std::pin::pin;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::limits::PATIENCE;

/// Serves until `shutdown` completes, and then until the requests in progress have finished.
pub async fn serve(
    mut listener: impl Listener,
    router: Router,
    shutdown: impl Future<Output = ()>,
) {
    let (connections, closing) = (TaskTracker::new(), CancellationToken::new());
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE);
    let mut shutdown = pin!(shutdown);
    loop {
        let (socket, _) = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut shutdown => break,
        };
        let service = TowerToHyperService::new(router.clone());
        let (connection, closing) =
            (http.serve_connection(TokioIo::new(socket), service), closing.child_token());
        // An error means that the client went away or was too slow, and there is no one to tell.
        connections.spawn(async move {
            let mut connection = pin!(connection);
            if closing.run_until_cancelled(&mut connection).await.is_none() {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
            }
        });
    }
    drop(listener);
    closing.cancel();
    connections.close();
    connections.wait().await;
}
