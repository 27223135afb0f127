//! A port on loopback that stands in front of a test's server.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{AbortHandle, JoinSet};

/// What to do with a packet of MySQL's protocol that the client sends.
pub type Rule = Arc<dyn Fn(&[u8]) -> Result<Vec<u8>, String> + Send + Sync>;

pub struct Relay {
    /// The server's own, with the relay's port.
    pub address: String,
    is_up: Arc<AtomicBool>,
    open: Arc<Mutex<JoinSet<()>>>,
    listening: AbortHandle,
}

impl Relay {
    pub async fn to(address: &str, rule: Option<Rule>) -> Self {
        let server = address.split(['@', '/']).nth(3).unwrap().to_owned();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = address.replace(&server, &listener.local_addr().unwrap().to_string());
        let (is_up, open) = (Arc::new(AtomicBool::new(true)), Arc::<Mutex<JoinSet<()>>>::default());
        let shared = (is_up.clone(), open.clone());
        let listening = tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                if shared.0.load(Ordering::Relaxed) {
                    let (server, rule) = (TcpStream::connect(&server).await.unwrap(), rule.clone());
                    shared
                        .1
                        .lock()
                        .unwrap()
                        .spawn(async { drop(pass(client, server, rule).await) });
                }
            }
        });
        Self { address, is_up, open, listening: listening.abort_handle() }
    }

    /// Either way, the open connections are cut.
    pub fn set_up(&self, is_up: bool) {
        self.is_up.store(is_up, Ordering::Relaxed);
        self.open.lock().unwrap().abort_all();
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.listening.abort();
    }
}

async fn pass(
    mut client: TcpStream,
    mut server: TcpStream,
    rule: Option<Rule>,
) -> std::io::Result<()> {
    client.set_nodelay(true).and(server.set_nodelay(true))?;
    let Some(rule) = rule else {
        return tokio::io::copy_bidirectional(&mut client, &mut server).await.map(drop);
    };
    let packet = |number: u8, body: &[u8]| {
        [&(body.len() as u32).to_le_bytes()[..3], &[number], body].concat()
    };
    let (mut reply, mut first) = (vec![0; 1 << 16], [0]);
    loop {
        tokio::select! {
            length = server.read(&mut reply) => match length? {
                0 => return Ok(()),
                length => client.write_all(&reply[..length]).await?,
            },
            _ = client.peek(&mut first) => {
                let head = client.read_u32_le().await?;
                let (mut body, number) = (vec![0; head as usize & 0xff_ffff], (head >> 24) as u8);
                client.read_exact(&mut body).await?;
                // Only a command is numbered 0. The rest is the sign-in.
                match if number == 0 { rule(&body) } else { Ok(body) } {
                    Ok(body) => server.write_all(&packet(number, &body)).await?,
                    Err(words) => {
                        let error = [b"\xff\x28\x04#HY000", words.as_bytes()].concat();
                        client.write_all(&packet(1, &error)).await?;
                    }
                }
            }
        }
    }
}
