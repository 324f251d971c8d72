//! `Script::reload`: each test runs a script, edits it, and looks at what it prints next.

mod functions;
mod hosts;
mod random_edits;
mod threads;
mod values;

use super::fixture::{Game, Way, every_jit_way};
use cogc::{ReloadReport, Result};

struct Live {
    game: Game,
    source: String,
}

impl Live {
    /// What the top level and `start` print is dropped.
    fn load(way: &Way, source: &str) -> Result<Live> {
        let game = way.load(source)?;
        game.log.take();
        Ok(Live { game, source: source.to_owned() })
    }

    /// Replaces the first of each text with the second.
    #[track_caller]
    fn try_edit(&mut self, changes: &[(&str, &str)]) -> Result<ReloadReport> {
        let mut source = self.source.clone();
        for (before, after) in changes {
            assert!(source.contains(before), "the script has no '{before}'");
            source = source.replacen(before, after, 1);
        }
        self.game.script.reload(&source).inspect(|_| self.source = source)
    }

    /// An edit that everything follows.
    #[track_caller]
    fn edit(&mut self, changes: &[(&str, &str)]) {
        let report = self.try_edit(changes).unwrap();
        assert!(report.is_clean(), "{report}");
    }

    /// Gives the messages of the report, one to a line.
    #[track_caller]
    fn edit_with_notes(&mut self, changes: &[(&str, &str)]) -> String {
        let report = self.try_edit(changes).unwrap();
        report.notes().map(|note| note.message.as_str()).collect::<Vec<_>>().join("\n")
    }

    /// Runs frames of a quarter of a second, and gives all that was printed since the last time.
    fn frames(&self, count: usize) -> String {
        (0..count).for_each(|_| self.game.step().unwrap());
        self.game.log.take().join(" | ")
    }

    /// What a function of the script gives, as text.
    #[track_caller]
    fn call(&self, name: &str) -> String {
        self.game.call(name, &[]).unwrap().to_string()
    }
}

/// Makes a test of a script and what is done with it.
macro_rules! live_tests {
    ($($name:ident($live:ident = $source:expr) $body:block)*) => {$(
        #[test]
        fn $name() {
            super::every_jit_way(|way| {
                let mut $live = super::Live::load(way, $source)?;
                $body
                Ok(())
            });
        }
    )*};
}
use live_tests;
