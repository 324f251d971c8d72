//! The debugger as a host offers it: on a loopback port, to one client at a time.

use super::client::Client;
use super::session::{Role, Session, Shared};
use cog_runtime::inspect::Traps;
use cog_runtime::{Error, ErrorKind, Result, World};
use std::io::Write;
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, mpsc};
use std::time::Duration;

/// A client that stops reading must not hold up the game for good.
const LONGEST_WRITE: Duration = Duration::from_secs(5);

/// Lets an editor debug a world's scripts, by the Debug Adapter Protocol, until it is dropped.
///
/// It listens on 127.0.0.1 only. Any program on this machine can connect, and then change the scripts'
/// variables and call their functions, so leave it out of a game that ships. Scripts run at full speed
/// until a client attaches, and again once it has gone. While a script is stopped, the call into the
/// world that runs it does not return, and other OS threads wait for the world.
#[derive(Debug)]
pub struct DebugServer {
    port: u16,
    shared: Arc<Lobby>,
}

#[derive(Debug, Default)]
struct Lobby {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Debug, Default)]
struct State {
    connection: Option<TcpStream>,
    is_configured: bool,
    is_closed: bool,
}

impl Lobby {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }
}

impl DebugServer {
    /// With a `port` of 0, the system picks a free one. The server keeps the world alive.
    pub fn listen(world: &World, port: u16) -> Result<DebugServer> {
        let refused =
            |why: String| Error::new(ErrorKind::Refused, format!("cannot offer a debugger on port {port}: {why}"));
        if !world.has_compiler() {
            return Err(refused("scripts that were built ahead of time cannot be debugged".to_owned()));
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| refused(error.to_string()))?;
        let port = listener.local_addr().map_err(|error| refused(error.to_string()))?.port();
        let (shared, world) = (Arc::new(Lobby::default()), world.clone());
        let lobby = Arc::clone(&shared);
        let accept = move || {
            for connection in listener.incoming().take_while(|_| !lobby.state().is_closed) {
                match connection {
                    Ok(connection) => {
                        // A connection that fails only ends its own session.
                        let _ = serve(&connection, &world, &lobby);
                        let _ = connection.shutdown(Shutdown::Both);
                        let state = &mut *lobby.state();
                        (state.connection, state.is_configured) = (None, false);
                    }
                    Err(_) => std::thread::sleep(Duration::from_millis(100)),
                }
            }
        };
        std::thread::Builder::new().spawn(accept).map_err(|error| refused(error.to_string()))?;
        Ok(DebugServer { port, shared })
    }

    /// The port that it listens on.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Blocks until a client has attached and set its breakpoints, so that they hold from the first script on. Gives false if the time ran out.
    pub fn wait_for_client(&self, time: Duration) -> bool {
        let waited = self.shared.changed.wait_timeout_while(self.shared.state(), time, |state| !state.is_configured);
        waited.is_ok_and(|(state, _)| state.is_configured)
    }
}

impl Drop for DebugServer {
    fn drop(&mut self) {
        let mut state = self.shared.state();
        state.is_closed = true;
        let _ = state.connection.take().map(|connection| connection.shutdown(Shutdown::Both));
        drop(state);
        // Nothing else wakes a thread that is accepting.
        let _ = TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, self.port).into(), Duration::from_secs(1));
    }
}

/// Ends the connection when a write fails, so that a client that has stopped reading holds up the game only once.
struct Impatient(TcpStream);

impl Write for Impatient {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.write(bytes).inspect_err(|error| {
            if error.kind() != std::io::ErrorKind::Interrupted {
                let _ = self.0.shutdown(Shutdown::Both);
            }
        })
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.0.flush()
    }
}

fn serve(connection: &TcpStream, world: &World, lobby: &Arc<Lobby>) -> std::io::Result<()> {
    connection.set_nodelay(true)?;
    connection.set_write_timeout(Some(LONGEST_WRITE))?;
    match &mut *lobby.state() {
        State { is_closed: true, .. } => return Ok(()),
        state => state.connection = Some(connection.try_clone()?),
    }
    let (client, traps, (wake, woken)) =
        (Client::new(Impatient(connection.try_clone()?)), Arc::new(Traps::default()), mpsc::channel());
    let (armed, told) = (Arc::clone(&traps), Arc::clone(lobby));
    let wake = move || {
        armed.ask_for_attention();
        let _ = wake.send(());
    };
    let requests = client.read(connection.try_clone()?, wake).map_err(std::io::Error::other)?;
    let mut session = Session::new(client.clone(), requests, traps, Role::Host);
    session.on_configured = Some(Box::new(move || {
        told.state().is_configured = true;
        told.changed.notify_all();
    }));
    let session = Shared::new(session);
    // The scripts keep their speed until the client has said something.
    let _ = woken.recv();
    if let Err(why) = world.attach_debugger(Box::new(session.clone())) {
        client.output("important", &format!("error: {why}\n"));
        return Ok(());
    }
    // A world that runs no script meets no trap, so its requests are answered from here.
    while !session.lock().is_over() && woken.recv().is_ok() {
        world.call_idle_debugger();
    }
    world.detach_debugger();
    Ok(())
}
