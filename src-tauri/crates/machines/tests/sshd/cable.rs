//! A loopback relay in front of a server, which a test can cut or silence.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;

use dbdyno_model::Machine;

use crate::server::Server;

pub struct Cable {
    pub machine: Machine,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    sockets: Mutex<Vec<TcpStream>>,
    is_cut: AtomicBool,
    /// Connections of an earlier era are silent.
    era: AtomicUsize,
}

impl Cable {
    pub fn to(server: &Server) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let machine =
            Machine { ssh: listener.local_addr().unwrap().to_string(), ..server.machine() };
        let (state, port) = (Arc::<State>::default(), server.port);
        let cable = Self { machine, state: state.clone() };
        thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let mut sockets = state.sockets.lock().unwrap();
                if state.is_cut.load(SeqCst) {
                    continue;
                }
                let far = TcpStream::connect(("127.0.0.1", port)).unwrap();
                for (from, to) in [(&near, &far), (&far, &near)] {
                    to.set_nodelay(true).unwrap();
                    let (from, to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                    let (state, era) = (state.clone(), state.era.load(SeqCst));
                    thread::spawn(move || relay(from, to, || state.era.load(SeqCst) == era));
                }
                sockets.extend([near, far]);
            }
        });
        cable
    }

    pub fn cut(&self) {
        self.state.is_cut.store(true, SeqCst);
        for socket in self.state.sockets.lock().unwrap().drain(..) {
            let _ = socket.shutdown(Shutdown::Both);
        }
    }

    pub fn mend(&self) {
        self.state.is_cut.store(false, SeqCst);
    }

    /// The present connections stay open but carry nothing more. New ones work.
    pub fn silence(&self) {
        self.state.era.fetch_add(1, SeqCst);
    }
}

impl Drop for Cable {
    fn drop(&mut self) {
        self.cut();
    }
}

fn relay(mut from: TcpStream, mut to: TcpStream, is_live: impl Fn() -> bool) {
    let mut buffer = [0; 16_384];
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        if is_live() && to.write_all(&buffer[..count]).is_err() {
            break;
        }
    }
    if is_live() {
        let _ = to.shutdown(Shutdown::Write);
    }
}
