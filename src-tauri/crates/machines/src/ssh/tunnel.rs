//! A jump: libssh2 needs a real socket, so a thread pumps a forwarded channel into one.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::Duration;

use dbdyno_model::{Problem, ProblemCode, Result};
use rustix::event::PollFlags;
use ssh2::Channel;

use super::connection::{Connection, code};
use super::route::Hop;
use super::socket::{moved, wait};

/// A socket that leads to `to`. Closing it closes the connection to the jump host.
pub(super) fn open(connection: Connection, jump: &Hop, to: &Hop) -> Result<TcpStream> {
    connection.block_for(to.timeout);
    let forwarded = connection.session.channel_direct_tcpip(&to.host, to.port, None);
    let mut channel = forwarded.map_err(|error| {
        if error.message().contains("prohibited") {
            let message = format!("The jump host {jump} does not allow forwarding to {to}.");
            return Problem::new(ProblemCode::Permission, message)
                .advise("Check AllowTcpForwarding and PermitOpen in its sshd_config.");
        }
        let how =
            if error.code() == code::TIMEOUT { "got no answer from" } else { "could not reach" };
        Problem::new(ProblemCode::Unreachable, format!("The jump host {jump} {how} {to}."))
            .advise("Check the address as the jump host sees it, and that the machine is up.")
    })?;
    let (near, far) = socket_pair().map_err(|it| Problem::io("open a loopback socket", &it))?;
    std::thread::spawn(move || {
        // However it ends, the other side sees its socket close.
        let _ = pump(&connection, &mut channel, far);
        drop(connection);
    });
    Ok(near)
}

/// Over loopback, which every system has.
fn socket_pair() -> io::Result<(TcpStream, TcpStream)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let near = TcpStream::connect(listener.local_addr()?)?;
    loop {
        // Another local user could have connected first.
        let (far, peer) = listener.accept()?;
        if peer == near.local_addr()? {
            return Ok((near, far));
        }
    }
}

fn pump(connection: &Connection, channel: &mut Channel, mut socket: TcpStream) -> io::Result<()> {
    connection.session.set_blocking(false);
    socket.set_nonblocking(true)?;
    socket.set_nodelay(true)?;
    let (mut outward, mut inward) = (Vec::new(), Vec::new());
    let mut buffer = [0; 32_768];
    loop {
        let mut progress = 0;
        if outward.is_empty() {
            match socket.read(&mut buffer) {
                Ok(0) => return Ok(()),
                outcome => outward.extend_from_slice(&buffer[..moved(outcome)?]),
            }
        }
        if !outward.is_empty() {
            let count = moved(channel.write(&outward))?;
            progress += outward.drain(..count).len();
        }
        // After the write, which may have taken data off the socket that `wait` watches.
        if inward.is_empty() {
            let count = moved(channel.read(&mut buffer))?;
            inward.extend_from_slice(&buffer[..count]);
            if count == 0 && channel.eof() {
                return Err(ErrorKind::UnexpectedEof.into());
            }
        }
        if !inward.is_empty() {
            let count = moved(socket.write(&inward))?;
            progress += inward.drain(..count).len();
        }
        if progress == 0 {
            let (mut here, mut there) = (PollFlags::empty(), connection.awaited());
            here.set(PollFlags::IN, outward.is_empty());
            here.set(PollFlags::OUT, !inward.is_empty());
            if !inward.is_empty() {
                there.remove(PollFlags::IN);
            }
            wait(&[(&socket, here), (&connection.socket, there)], Duration::MAX);
        }
    }
}
