//! Keeps the manual true: runs its examples and those in `examples/`, and writes the page of built-ins and the chart.
//!
//! Every `cog` block of a page is a script that carries its answers; `docs/README.md` lists the markers.

#[path = "docs/chart.rs"]
mod chart;
mod support;

use cog_runtime::builtins;
use std::fs;
use std::path::{Path, PathBuf};
use support::parallel::check_all;
use support::process::{cogc, execute};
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
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |line: &str| -> Option<String> {
        let words = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        Some(words.chars().filter(|letter| letter.is_alphanumeric() || "-_".contains(*letter)).collect())
    };
    let pages = ["", "docs", "benches"].into_iter().flat_map(entries_of).filter(|path| has_extension(path, "md"));
    let mut broken = Vec::new();
    for page in pages {
        let text = std::fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        for link in prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0)) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name("").join(file) };
            let has_heading = |text: String| text.lines().filter_map(anchor).any(|found| found == heading);
            let is_there =
                target.exists() && (heading.is_empty() || std::fs::read_to_string(target).is_ok_and(has_heading));
            broken.extend((!is_there && !link.starts_with("http")).then(|| format!("{}: {link}", page.display())));
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn every_promise_names_tests_that_exist() {
    fn sources(path: &Path) -> String {
        match path.read_dir() {
            Ok(entries) => entries.map(|entry| sources(&entry.unwrap().path())).collect(),
            Err(_) if has_extension(path, "rs") => std::fs::read_to_string(path).unwrap(),
            Err(_) => String::new(),
        }
    }
    let (tests, page) =
        (sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests")), include_str!("../docs/promises.md"));
    let is_name =
        |code: &&str| code.contains('_') && code.chars().all(|letter| matches!(letter, 'a'..='z' | '0'..='9' | '_'));
    let (found, missing): (Vec<_>, Vec<_>) =
        page.split('`').skip(1).step_by(2).filter(is_name).partition(|name| tests.contains(&format!("fn {name}(")));
    assert!(found.len() > 20 && missing.is_empty(), "{missing:?}");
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

/// Where the manual says more about a section of `cogc doc`.
const FURTHER_READING: &[(&str, &str)] = &[
    ("math", "[Arithmetic](operators.md#arithmetic)"),
    ("json", "[JSON](collections.md#json)"),
    ("Strings", "[Text](text.md)"),
    ("Arrays", "[Arrays](collections.md#arrays)"),
    ("Maps", "[Maps](collections.md#maps)"),
    ("Vectors", "[Vectors](operators.md#vectors)"),
    ("Threads", "[Threads and events](threads.md)"),
    ("Events", "[Events](threads.md#events)"),
    ("Scene", "[The scene](scene.md)"),
    ("Entities", "[Entities](scene.md#entities)"),
    ("Canvases", "[Canvases](scene.md#canvases)"),
    ("storage", "[Storage](libraries.md#storage)"),
    ("q0shell", "[Files](libraries.md#files)"),
    ("Commands", "[Commands](modules.md#commands)"),
    ("Libraries", "[Libraries and hosts](libraries.md)"),
];

fn builtins_page() -> String {
    for (_, row) in builtins::all().filter(|(_, row)| row.doc.is_empty()) {
        let hosts = builtins::libraries::hosts_of(&row.full_name());
        assert!(hosts == Some(builtins::libraries::Hosts::Player), "{} has no doc", row.name);
    }
    let origin = "<!-- Written from `cogc doc` by `COG_BLESS=1 cargo test --test docs`. Do not edit. -->";
    let mut page = execute(cogc().arg("doc")).unwrap().stdout.replacen("\n", &format!("\n\n{origin}\n"), 1);
    for (title, link) in FURTHER_READING {
        let heading = format!("\n## {title}\n");
        assert!(page.contains(&heading), "there is no section {title}");
        page = page.replace(&heading, &format!("{heading}\nSee {link}.\n"));
    }
    page
}
