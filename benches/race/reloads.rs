//! Edits a game under `cogc run --watch`: how soon an edit shows, when speed is back, and what many edits do to memory.

use crate::runners::Track;
use crate::support::measure::resident_megabytes;
use crate::support::programs::ONE_FILE_GAMES;
use crate::support::{bench_folder, cogc};
use std::io::{BufRead, BufReader, Error, Lines, Result};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};

const FRAMES_PER_SECOND: usize = 60;
/// The head of the loop that each game ends with, after its variable.
const MAIN_LOOP: &str = " in range(int(args[0])) {";

struct Game {
    process: Child,
    /// One for each frame: the edition that ran, and the seconds that its work took.
    frames: Lines<BufReader<ChildStdout>>,
    lines: usize,
    edited: PathBuf,
    text: String,
    edition: u32,
}

impl Drop for Game {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

/// Makes a game's main loop into a function that plays one turn of it.
fn as_module(game: &str) -> Result<String> {
    let source = std::fs::read_to_string(bench_folder("programs").join(game).join("main.cog"))?;
    let parts = source
        .split_once(MAIN_LOOP)
        .and_then(|(head, rest)| Some((head.rsplit_once("for ")?, rest.split_once("\n}\n")?.0)));
    let ((head, variable), body) = parts.ok_or_else(|| Error::other(format!("{game} has no main loop")))?;
    Ok(format!("{head}fn play_turn({variable}) {{{body}\n    return 0 // The edition\n}}\n"))
}

impl Game {
    /// Of its modules, the first `busy` play a turn in each frame.
    fn start(folder: &Path, modules: usize, busy: usize) -> Result<Game> {
        std::fs::create_dir_all(folder)?;
        let (mut entry, mut lines) = (String::new(), 0);
        for (number, game) in ONE_FILE_GAMES.iter().cycle().take(modules).enumerate() {
            let text = as_module(game)?;
            std::fs::write(folder.join(format!("part{number}.cog")), &text)?;
            entry += &format!("use part{number}\n");
            lines += text.lines().count();
        }
        let turns: Vec<String> = (0..busy).map(|number| format!("part{number}.play_turn(time.frame)")).collect();
        let turns = turns.join(" + ");
        entry +=
            &format!("fn update() {{\n    var began = time.clock()\n    print({turns}, time.clock() - began)\n}}\n");
        std::fs::write(folder.join("main.cog"), entry)?;
        let mut process = cogc("run", &folder.join("main.cog"))
            .arg("--watch")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let frames = BufReader::new(process.stdout.take().expect("it is piped")).lines();
        Ok(Game {
            process,
            frames,
            lines,
            edited: folder.join("part0.cog"),
            text: as_module(ONE_FILE_GAMES[0])?,
            edition: 0,
        })
    }

    fn frame(&mut self) -> Result<(u32, f64)> {
        let line = self.frames.next().ok_or_else(|| Error::other("the game has ended"))??;
        let frame = line.split_once(' ').and_then(|(edition, seconds)| edition.parse().ok().zip(seconds.parse().ok()));
        frame.ok_or_else(|| Error::other(format!("the game printed {line:?}")))
    }

    /// Plays on, and gives the median milliseconds of work in a frame.
    fn play(&mut self, frames: usize) -> Result<f64> {
        (0..frames).map(|_| Ok(self.frame()?.1 * 1e3)).collect::<Result<_>>().map(median)
    }

    /// Gives the milliseconds from saving a change to one function until a frame has shown it.
    fn edit(&mut self) -> Result<f64> {
        self.edition += 1;
        let staged = self.edited.with_extension("new");
        std::fs::write(&staged, self.text.replace("0 // The edition", &self.edition.to_string()))?;
        let saved = Instant::now();
        std::fs::rename(staged, &self.edited)?;
        while self.frame()?.0 != self.edition {
            if saved.elapsed() > Duration::from_secs(60) {
                return Err(Error::other("an edit never took effect"));
            }
        }
        Ok(saved.elapsed().as_secs_f64() * 1e3)
    }
}

fn median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers[numbers.len() / 2]
}

pub fn time(track: &Track) -> std::result::Result<(), String> {
    let (modules, second) = if track.options.small { (5, 4) } else { (25, FRAMES_PER_SECOND) };
    println!(
        "\n{:<40}{:>12}{:>12}{:>14}{:>14}{:>14}",
        "an edit", "ms to show", "at most", "ms per frame", "1st second", "3rd second"
    );
    let measure = |busy: usize| -> Result<()> {
        let mut game = Game::start(&track.scratch.path().join(format!("edited_{busy}")), modules, busy)?;
        let before = game.play(5 * second).and_then(|_| game.play(second))?;
        let mut delays = vec![game.edit()?];
        let (first, _, third) = (game.play(second)?, game.play(second)?, game.play(second)?);
        for edit in 0..3 * track.options.runs {
            game.play(second / 4)?;
            // A save can come at any moment of a frame.
            std::thread::sleep(Duration::from_millis(u64::from(edit) * 7 % 17));
            delays.push(game.edit()?);
        }
        let title = format!("{} lines, {busy} of {modules} modules busy", game.lines);
        let (longest, usual) = (delays.iter().copied().fold(0.0, f64::max), median(delays));
        println!("{title:<40}{usual:>12.0}{longest:>12.0}{before:>14.2}{first:>14.2}{third:>14.2}");
        Ok(())
    };
    [modules / 5, modules].into_iter().try_for_each(measure).map_err(|error| error.to_string())
}

pub fn memory(track: &Track) -> std::result::Result<(), String> {
    let marks = if track.options.small { [1, 2, 3] } else { [100, 600, 1100] };
    let measure = || -> Result<()> {
        let mut game = Game::start(&track.scratch.path().join("edited_often"), 2, 2)?;
        game.play(1)?;
        println!("\n{:<40}{:>12}", format!("edits to {} lines", game.lines), "resident MB");
        for mark in marks {
            (game.edition..mark).try_for_each(|_| game.edit().map(drop))?;
            let size = resident_megabytes(&game.process).ok_or_else(|| Error::other("ps gave no size"))?;
            println!("{mark:<40}{size:>12.1}");
        }
        Ok(())
    };
    measure().map_err(|error| error.to_string())
}
