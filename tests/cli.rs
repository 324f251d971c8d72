//! The command line, as a user meets it: each test makes a project in a temporary folder and runs `cogc` there.

mod support;

mod cli {
    mod building;
    mod checking;
    mod debugging;
    mod editor;
    mod files;
    mod formatting;
    mod gsc;
    mod language_server;
    mod large_inputs;
    mod limits;
    #[cfg(feature = "player")]
    mod player;
    mod profiling;
    mod project;
    mod q0lang;
    mod repl;
    mod running;
    mod saves;
    mod shell;
    mod specialising;
    mod targets;
    mod testing;
    mod watching;
}
