//! Keeps the manual true: runs its examples and those in `examples/`, and writes the page of built-ins and the chart.
//!
//! Every `cog` block of a page is a script that carries its answers; `docs/README.md` lists the markers.

#[path = "docs/chart.rs"]
mod chart;
mod support;

use cog_runtime::builtins::{self, Builtin, BuiltinConstant, CONSTANTS, LIBRARIES, Owner};
use cog_runtime::image::{Constant, LayoutId};
use cog_runtime::tag::{Tag, Tags};
use std::fs;
use std::path::{Path, PathBuf};
use support::parallel::check_all;
use support::{Mode, check_script};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const ENTRY: &str = "main.cog";
/// The kinds of block that are run, each with the file that it is saved as.
const ENTRIES: &[(&str, &str)] = &[("cog", ENTRY), ("gsc", "main.gsc"), ("q0lang", "main.q0l")];

#[test]
fn the_manual_says_what_happens() {
    let mut pages: Vec<PathBuf> = entries_of("docs").filter(|path| has_extension(path, "md")).collect();
    pages.push(Path::new(ROOT).join("README.md"));
    let examples: Vec<Example> = pages.iter().flat_map(|page| examples_on(page)).collect();
    check_all(&examples, |example| example.check().map_err(|why| format!("the block at {}: {why}", example.place)));
}

#[test]
fn the_examples_run_and_build() {
    let scripts: Vec<PathBuf> = entries_of("examples")
        .map(|path| if path.is_dir() { path.join(ENTRY) } else { path })
        .filter(|path| has_extension(path, "cog") && path.exists())
        .collect();
    check_all(&scripts, |script| {
        [Mode::Jit, Mode::Aot].into_iter().try_for_each(|mode| {
            check_script(script, mode).map_err(|why| format!("{} ({mode:?}): {why}", script.display()))
        })
    });
}

#[test]
fn the_page_of_builtins_is_current() {
    check_generated("docs/builtins.md", &builtins_page());
}

#[test]
fn the_chart_is_current() {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/performance.md")).unwrap();
    check_generated("docs/performance.svg", &chart::draw(&page));
}

fn check_generated(name: &str, text: &str) {
    let path = Path::new(ROOT).join(name);
    if std::env::var_os("COG_BLESS").is_some_and(|value| value == "1") {
        fs::write(&path, text).unwrap();
    }
    let is_current: bool = fs::read_to_string(&path).is_ok_and(|stored| stored.lines().eq(text.lines()));
    assert!(is_current, "{name} is stale: run `COG_BLESS=1 cargo test --test docs`");
}

fn entries_of(folder: &str) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|entry| entry.unwrap().path())
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}

struct Example {
    /// The page and the line of the opening fence, from which the script's lines count.
    place: String,
    /// The path and text of each file, the entry script included.
    files: Vec<(String, String)>,
    entry: &'static str,
}

impl Example {
    fn check(&self) -> Result<(), String> {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in &self.files {
            let path: PathBuf = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        // Linking each would be slow, and the language cases already show that builds agree with runs.
        check_script(&folder.path().join(self.entry), Mode::Jit)
    }
}

/// A block whose first line names a file belongs to the next `cog` block that names none.
fn examples_on(page: &Path) -> Vec<Example> {
    let text: String = fs::read_to_string(page).unwrap();
    let (mut examples, mut files) = (Vec::<Example>::new(), Vec::<(String, String)>::new());
    let mut lines = (1_usize..).zip(text.lines());
    while let Some((number, line)) = lines.next() {
        let Some(language) = line.trim_start().strip_prefix("```") else { continue };
        let body: Vec<&str> = lines.by_ref().map(|(_, line)| line).take_while(|line| line.trim() != "```").collect();
        let name: Option<&str> =
            body.first().and_then(|first| first.strip_prefix("// file: ").or(first.strip_prefix("# file: ")));
        if let Some(name) = name {
            files.push((name.to_owned(), body.join("\n")));
        } else if let Some(&(_, entry)) = ENTRIES.iter().find(|(known, _)| *known == language) {
            files.push((entry.to_owned(), body.join("\n")));
            let place = format!("{}:{number}", page.display());
            examples.push(Example { place, files: std::mem::take(&mut files), entry });
        }
    }
    assert!(files.is_empty(), "{} ends with a file that no example follows", page.display());
    examples
}

const BUILTINS_OPENING: &str = "\
# Built-ins

<!-- Written from the table in runtime/src/builtins by `COG_BLESS=1 cargo test --test docs`. Do not edit. -->

A parameter that ends in `?` is optional, and one that ends in `...` takes any number of values. A name without
parentheses is read, not called.
";

struct Section {
    title: &'static str,
    /// What the table does not know: properties that compiled code reads itself, and where to read on.
    note: &'static str,
    owners: &'static [Owner],
    /// The libraries whose constants are listed here.
    constants: &'static [&'static str],
}

const fn section(title: &'static str, owners: &'static [Owner], note: &'static str) -> Section {
    Section { title, note, owners, constants: &[] }
}

const SECTIONS: &[Section] = &[
    section("Global", &[Owner::Global], ""),
    section("log", &[Owner::Library("log")], ""),
    Section {
        constants: &["math"],
        ..section(
            "math",
            &[Owner::Library("math")],
            "The names shown bare can also be written after `math.`. See [Arithmetic](operators.md#arithmetic).",
        )
    },
    section("json", &[Owner::Library("json")], "See [JSON](collections.md#json)."),
    section("time", &[Owner::Library("time")], ""),
    section(
        "Strings",
        &[Owner::Method(Tags::of(&[Tag::Text]))],
        "A string also has the property `length`. See [Text](text.md).",
    ),
    section(
        "Arrays",
        &[Owner::Method(Tags::of(&[Tag::Array]))],
        "An array also has the property `length`, and the methods `map`, `filter`, `find`, `any`, `all`, `reduce` and\n\
         `sort`. See [Arrays](collections.md#arrays).",
    ),
    section("Maps", &[Owner::Method(Tags::of(&[Tag::Map]))], "See [Maps](collections.md#maps)."),
    Section {
        constants: &["Vec2", "Vec3"],
        ..section(
            "Vectors",
            &[Owner::Method(Tags::VECTOR), Owner::Method(Tags::of(&[Tag::Vec3]))],
            "A vector also has the properties `x`, `y` and, for a `Vec3`, `z`. See [Vectors](operators.md#vectors).",
        )
    },
    section(
        "Threads",
        &[Owner::Method(Tags::of(&[Tag::Thread]))],
        "A thread also has the property `done`. See [Threads and events](threads.md).",
    ),
    section(
        "Events",
        &[Owner::Method(Tags::WITH_LAYOUT)],
        "Maps, instances and host objects have these methods. See [Events](threads.md#events).",
    ),
    section("Scene", &[Owner::Library("Scene")], "See [The scene](scene.md)."),
    section(
        "Entities",
        &[Owner::Native(LayoutId::ENTITY)],
        "An entity also has the properties `name`, `id`, `position` and `alive`. See [Entities](scene.md#entities).",
    ),
    section("Canvases", &[Owner::Native(LayoutId::CANVAS)], "See [Canvases](scene.md#canvases)."),
    section("storage", &[Owner::Library("storage")], "See [Storage](libraries.md#storage)."),
    section("q0shell", &[Owner::Library("q0shell")], "See [Files](libraries.md#files)."),
    section(
        "The stage",
        &[Owner::Library("mouse"), Owner::Library("input"), Owner::Library("stage")],
        "See [Libraries and hosts](libraries.md).",
    ),
    section("Commands", &[Owner::Command], "See [Commands](modules.md#commands)."),
];

fn builtins_page() -> String {
    let rows: Vec<&Builtin> = builtins::all().map(|(_, row)| row).filter(|row| row.owner != Owner::Internal).collect();
    // Something new must not be left off the page in silence.
    for row in &rows {
        assert!(SECTIONS.iter().any(|section| section.owners.contains(&row.owner)), "no section for {}", row.name);
        assert!(!row.doc.is_empty() || is_the_players(row), "{} has no doc", row.name);
    }
    for BuiltinConstant { library, .. } in CONSTANTS {
        assert!(SECTIONS.iter().any(|section| section.constants.contains(library)), "no section for {library}");
    }

    let mut page = String::from(BUILTINS_OPENING);
    for section in SECTIONS {
        page += &section_text(section, &rows);
    }
    page + "\n## Libraries\n\n[`import`](modules.md#libraries) takes these names:\n\n"
        + &bullets(LIBRARIES.iter().map(|library| library.name.to_owned()))
}

fn is_the_players(row: &Builtin) -> bool {
    builtins::libraries::hosts_of(&row.full_name()) == Some(builtins::libraries::Hosts::Player)
}

fn section_text(section: &Section, rows: &[&Builtin]) -> String {
    let (provided, declared): (Vec<&Builtin>, Vec<&Builtin>) =
        rows.iter().filter(|row| section.owners.contains(&row.owner)).partition(|row| !row.doc.is_empty());
    let constants = CONSTANTS.iter().filter(|constant| section.constants.contains(&constant.library));

    let mut text = format!("\n## {}\n", section.title);
    if !section.note.is_empty() {
        text += &format!("\n{}\n", section.note);
    }
    text += &table("Written as | Does or gives", provided.iter().map(|row| (usage(row), row.doc.to_owned())));
    text += &table("Constant | Value", constants.map(constant_cells));
    if !declared.is_empty() {
        text += "\nThese are declared in every host, and only the player provides them:\n\n";
        text += &bullets(declared.into_iter().map(usage));
    }
    text
}

/// Gives nothing for a table without rows.
fn table(header: &str, rows: impl Iterator<Item = (String, String)>) -> String {
    let body: String = rows.map(|(code, text)| format!("| `{code}` | {} |\n", text.replace('|', "\\|"))).collect();
    if body.is_empty() { body } else { format!("\n| {header} |\n|---|---|\n{body}") }
}

fn bullets(items: impl Iterator<Item = String>) -> String {
    items.map(|code| format!("- `{code}`\n")).collect()
}

fn usage(row: &Builtin) -> String {
    match row.owner {
        Owner::Command => format!("{} {}", row.full_name(), row.parameters).trim_end().to_owned(),
        _ if row.is_property => row.full_name(),
        _ => format!("{}({})", row.full_name(), row.parameters),
    }
}

fn constant_cells(constant: &BuiltinConstant) -> (String, String) {
    let BuiltinConstant { library, name, is_bare, value } = constant;
    let shown: String = match value {
        Constant::Float(number) => number.to_string().to_lowercase(),
        Constant::Vec2([x, y]) => format!("({x}, {y})"),
        Constant::Vec3([x, y, z]) => format!("({x}, {y}, {z})"),
        _ => panic!("the page cannot show the value of {name}"),
    };
    (if *is_bare { name.to_string() } else { format!("{library}.{name}") }, format!("`{shown}`"))
}
