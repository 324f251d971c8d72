//! The standard libraries: their symbols, and which of the two standard hosts has each.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hosts {
    Shell,
    Player,
    Both,
}

impl Hosts {
    /// Follows the words "not available in this host: ".
    pub fn advice(self) -> &'static str {
        match self {
            Hosts::Shell => "the shell host has it ('cogc run')",
            Hosts::Player => "the player has it ('cogc play DIR')",
            Hosts::Both => "the shell host and the player have it",
        }
    }
}

pub struct Library {
    /// As `import` takes it.
    pub name: &'static str,
    /// Symbols as scripts write them, parted by spaces.
    groups: &'static [(Hosts, &'static str)],
}

impl Library {
    pub fn symbols(&self) -> impl Iterator<Item = (&'static str, Hosts)> {
        self.groups.iter().flat_map(|&(hosts, symbols)| symbols.split(' ').map(move |symbol| (symbol, hosts)))
    }
}

/// The events that `listen` knows in every host.
pub const EVENTS: &str = "mouse.down mouse.up mouse.move mouse.click mouse.double mouse.wheel mouse.over mouse.out";

const fn library(name: &'static str, groups: &'static [(Hosts, &'static str)]) -> Library {
    Library { name, groups }
}

use Hosts::{Both, Player, Shell};

#[rustfmt::skip]
pub const LIBRARIES: &[Library] = &[
    library("q0.core", &[(Both, "do! listen xlisten pb pr func if else while for in range break continue return true false null and or not")]),
    library("q0.math", &[(Both, "pi tau sin cos tan sqrt abs min max clamp lerp floor ceil round")]),
    library("q0.timeline", &[(Player, "gorun! gostop! frame label")]),
    library("q0.object", &[
        (Both, "self.name self.id"),
        (Player, "self.x self.y self.frame self.playing self.width self.height self.left self.right self.top self.bottom self.hovered self.mouse_x self.mouse_y"),
    ]),
    library("q0.mouse", &[(Player, EVENTS), (Player, "mouse.x mouse.y mouse.inside mouse.wheel_x mouse.wheel_y")]),
    library("q0.input", &[(Player, "input.left input.right input.jump input.jump_pressed")]),
    library("q0.scene", &[(Player, "stage.width stage.height player.x player.y player.left player.right player.top player.bottom player.width player.height q0scene.switch!")]),
    library("q0.time", &[(Both, "time.dt")]),
    library("q0.rig", &[(Player, "q0rig.position! q0rig.value! q0rig.reset! q0rig.pose! q0rig.pose_reset!")]),
    library("q0.physics", &[(Player, "q0physics.start! q0physics.pause! q0physics.reset! q0physics.push! q0physics.velocity! q0physics.spin! q0physics.teleport! q0physics.gravity! q0physics.cut!")]),
    library("q0.particles", &[(Player, "q0particles.start! q0particles.stop! q0particles.burst! q0particles.move! q0particles.clear!")]),
    library("q0.light", &[(Player, "q0light.on! q0light.off! q0light.move! q0light.color! q0light.brightness! q0light.size! q0light.darkness!")]),
    library("q0.window", &[(Player, "q0window.decorations! q0window.titlebar! q0window.icon!")]),
    library("q0shell", &[
        (Both, "q0shell.print!"),
        (Shell, "q0shell.read! q0shell.write! q0shell.append! q0shell.mkdir! q0shell.list! q0shell.move! q0shell.delete! q0shell.read q0shell.list q0shell.exists"),
    ]),
    library("storage", &[(Both, "storage.get storage.set")]),
];

/// The hosts that have a symbol, spelt as in the table.
pub fn hosts_of(symbol: &str) -> Option<Hosts> {
    LIBRARIES.iter().flat_map(Library::symbols).find(|(known, _)| *known == symbol).map(|(_, hosts)| hosts)
}

/// The message for a standard symbol that this host lacks.
pub fn not_available(symbol: &str) -> Option<String> {
    hosts_of(symbol).map(|hosts| format!("{symbol} is not available in this host: {}", hosts.advice()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::builtins::{self, Owner};

    #[test]
    fn the_table_and_the_rows_name_the_same_commands() {
        let symbols = LIBRARIES.iter().flat_map(Library::symbols).map(|(symbol, _)| symbol.to_owned());
        let mut listed: Vec<String> = symbols.filter(|symbol| symbol.ends_with('!') && symbol != "do!").collect();
        let rows = builtins::all().filter(|(_, row)| row.owner == Owner::Command);
        let mut declared: Vec<String> = rows.map(|(_, row)| row.full_name()).collect();
        listed.sort();
        declared.sort();
        assert_eq!(listed, declared);
    }
}
