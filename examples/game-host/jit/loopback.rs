//! Two processes on loopback. One runs its script under the JIT, and asks the other, which has the
//! same script built in, to run an `async` call.
//!
//! `cargo run -p game-host-jit --example loopback` starts the first, which starts the second.

use cogc::{Engine, Fingerprint, Script, Value};
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::Command;
use std::time::Duration;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SCRIPT: &str = "../scripts/routes.cog";
/// Tells the second process that it is that, and where the first is listening.
const PORT: &str = "COG_LOOPBACK_PORT";
const LONGEST_MESSAGE: u32 = 1 << 20;

fn send(stream: &mut TcpStream, bytes: &[u8]) -> Result<()> {
    stream.write_all(&u32::try_from(bytes.len())?.to_le_bytes())?;
    Ok(stream.write_all(bytes)?)
}

fn receive(stream: &mut TcpStream) -> Result<Vec<u8>> {
    let mut length = [0; 4];
    stream.read_exact(&mut length)?;
    let mut bytes = Vec::new();
    stream.take(u32::from_le_bytes(length).min(LONGEST_MESSAGE).into()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Loads the script, and makes sure that the other side has the same one.
fn greet(engine: &Engine, name: &str, stream: &mut TcpStream) -> Result<Script> {
    let script = engine.load(SCRIPT)?;
    script.set_global("host", name)?;
    stream.set_read_timeout(Some(Duration::from_secs(60)))?;
    send(stream, &script.fingerprint().to_bytes())?;
    let theirs = Fingerprint::from_bytes(receive(stream)?.as_slice().try_into()?);
    if theirs == script.fingerprint() { Ok(script) } else { Err("the other side has other code".into()) }
}

fn call(script: &Script, name: &str, argument: Value) -> Result<Value> {
    Ok(script.invoke(&script.function(name).ok_or("the script has no such function")?, &[argument])?)
}

fn serve(port: u16) -> Result<()> {
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    let script = greet(&Engine::linked(cogc::linked_scripts!()), "the built process", &mut stream)?;
    let question = script.from_wire(&receive(&mut stream)?)?;
    send(&mut stream, &script.to_wire(&call(&script, "answer", question)?)?)
}

fn ask() -> Result<Value> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let port = listener.local_addr()?.port().to_string();
    let mut other = Command::new(std::env::current_exe()?).env(PORT, port).spawn()?;
    let (mut stream, _) = listener.accept()?;

    std::env::set_current_dir(env!("CARGO_MANIFEST_DIR"))?;
    let script = greet(&Engine::new(), "the JIT process", &mut stream)?;
    send(&mut stream, &script.to_wire(&call(&script, "question", 10.into())?)?)?;
    let answer = script.from_wire(&receive(&mut stream)?)?;
    other.wait()?;
    Ok(answer)
}

/// Gives the answer, in the process that asked.
fn play_part() -> Result<Option<Value>> {
    match std::env::var(PORT) {
        Ok(port) => serve(port.parse()?).map(|()| None),
        Err(_) => ask().map(Some),
    }
}

fn main() -> Result<()> {
    play_part()?.inspect(|answer| println!("{answer}"));
    Ok(())
}

/// The second process is this test again.
#[test]
fn the_call_runs_in_the_other_process() {
    if let Some(answer) = play_part().unwrap() {
        assert_eq!(answer.to_string(), r#"{ by: "the built process", steps: 6, cost: 60 }"#);
    }
}
