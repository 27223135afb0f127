//! A handler that panics. The inspector calls its host's code, so there a test can make one.

use askgraph_runtime::{END, START, State, Store, Workflow};
use askgraph_server::Inspector;
use serde::{Deserialize, Serialize};

use crate::http::send;

#[derive(Clone, Serialize, Deserialize)]
struct Count(u32);

impl State for Count {
    type Update = u32;

    fn apply(&mut self, count: u32) {
        self.0 = count;
    }
}

#[tokio::test]
async fn a_panic_is_answered_without_its_words_and_the_server_goes_on() {
    let workflow = Workflow::<Count>::builder().pure("add", |it, _| Ok(it.0 + 1));
    let (workflow, store) =
        (workflow.chain([START, "add", END]).build().unwrap(), Store::in_memory());
    let run = workflow.run((), ()).store(&store).start(Count(0));
    let id = run.id();
    run.outcome().await.unwrap();
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/api/runs/{id}", listener.local_addr().unwrap());
    let inspector = Inspector::with_setting(workflow, &store, |_| panic!("hush"));
    tokio::spawn(inspector.serve(listener, "t"));

    #[allow(deprecated, reason = "the product uses ring too")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let (code, reply) = send(client.post(format!("{url}/replay")).bearer_auth("t")).await;
    assert!(
        code == 500 && reply["error"] == "internal" && !reply.to_string().contains("hush"),
        "{reply}"
    );
    assert_eq!(send(client.get(url).bearer_auth("t")).await.0, 200);
}
