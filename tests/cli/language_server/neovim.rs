//! The language server under a real client.

use crate::cli::project::{Project, finish};
use std::path::Path;
use std::process::Command;

#[test]
#[ignore = "needs Neovim 0.8 or later on the PATH"]
fn neovim_edits_a_project() {
    let project = Project::new("use army\r\nvar hero=army.Soldier( )\r\nprint(\"🍮é\", hreo.rank)\r\n");
    let project = project.with("army.cog", "class Soldier { var rank = 1 }\n").with("other.q0l", "x = 1;\n");
    let (root, cogc) = (Path::new(env!("CARGO_MANIFEST_DIR")), Path::new(env!("CARGO_BIN_EXE_cogc")));
    let others = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([cogc.with_file_name("")].into_iter().chain(std::env::split_paths(&others)));

    let mut neovim = Command::new("nvim");
    neovim.args(["--headless", "-n", "-i", "NONE", "-u"]).arg(root.join("editors/neovim/cog.lua"));
    neovim.arg("-S").arg(root.join("tests/cli/language_server/neovim.lua"));
    neovim.current_dir(project.path("")).env("PATH", path.unwrap()).env("XDG_STATE_HOME", project.path(".state"));
    finish(&mut neovim).has_status(0).prints(
        "other.q0l: ;\ngame.cog: hreo\nhover: var hero: Soldier  // predicted\nsignature: print(values...)\n\
         completion: rank\ndefinition: grade\n",
    );
    let text = |name: &str| String::from_utf8(project.read(name)).unwrap();
    assert_eq!(text("game.cog"), "use army\r\nvar hero = army.Soldier()\r\nprint(\"🍮é\", hero.grade)\r\n");
    assert_eq!(text("army.cog"), "class Soldier { var grade = 1 }\n");
}
