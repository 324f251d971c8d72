//! Errors as data.

use super::fixture::{both_ways, every_way};
use cogc::ErrorKind;

#[test]
fn a_run_time_error_has_a_message_a_place_and_a_trace() {
    every_way(|way| {
        let game = way.load("class Unit {\n fn hit() { throw \"ouch\" }\n}\nfn attack() {\n Unit().hit()\n}")?;
        let mut thread = game.thread("attack", &[])?;
        for error in [game.call("attack", &[]).unwrap_err(), thread.run(100).unwrap_err(), thread.run(1).unwrap_err()] {
            assert_eq!((error.kind(), error.message()), (ErrorKind::Script, "ouch"));
            let place = error.place().unwrap();
            assert_eq!((place.file.as_ref(), place.line), (way.path("main.cog").as_path(), 2));
            let trace: Vec<_> = error.trace().iter().map(|entry| (&*entry.function, entry.place.line)).collect();
            assert_eq!(trace, [("Unit.hit", 2), ("attack", 5)]);
            let boxed: Box<dyn std::error::Error + Send + Sync> = error.into();
            assert!(boxed.to_string().contains("main.cog:2: ouch\n    in Unit.hit"));
        }
        assert_eq!((thread.result(), game.log.take()), (None, vec![]));
        Ok(())
    });
}

#[test]
fn a_load_error_lists_every_mistake() {
    both_ways(|way| {
        let error = way.load("var score = 1\nprint(scroe)\n  prnt(1)").err().unwrap();
        let places = error.mistakes().iter().map(|mistake| mistake.place().unwrap());
        assert_eq!(places.map(|place| (place.line, place.column)).collect::<Vec<_>>(), [(2, Some(7)), (3, Some(3))]);
        assert_eq!((error.kind(), error.place()), (ErrorKind::Load, error.mistakes()[0].place()));
        assert!(error.message().contains("scroe") && error.to_string().contains("prnt(1)"));
        Ok(())
    });
}
