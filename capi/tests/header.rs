//! The committed header is what the source generates. `COG_BLESS=1` rewrites it.

use std::path::Path;

#[test]
fn the_header_is_up_to_date() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs")).generate().unwrap();
    let (mut generated, path) = (Vec::new(), root.join("include/cog.h"));
    bindings.write(&mut generated);
    if std::env::var_os("COG_BLESS").is_some_and(|value| value == "1") {
        std::fs::write(&path, &generated).unwrap();
    }
    assert!(std::fs::read(&path).unwrap() == generated, "cog.h is stale: run this test with COG_BLESS=1");
}
