//! The reference as Markdown: a section for each library and each kind of value.

use super::{Entry, Home, Kind, built_in, hosted};
use cog_runtime::declarations::Declarations;
use cog_runtime::guess::did_you_mean;
use cog_runtime::tag::{Tag, Tags};

const OPENING: &str = "\
A parameter that ends in `?` is optional, and one that ends in `...` takes any number of values. A name without
parentheses is read, not called.
";

fn section_of(entry: &Entry) -> &str {
    match &entry.home {
        _ if entry.kind == Kind::Command => "Commands",
        Home::Global => "Global",
        Home::Library(name) if name == "Vec2" || name == "Vec3" => "Vectors",
        Home::Object(name) if name == "Entity" => "Entities",
        Home::Object(name) if name == "Canvas" => "Canvases",
        Home::Library(name) | Home::Object(name) => name,
        Home::Values(tags) if tags.within(Tags::VECTOR) => "Vectors",
        Home::Values(tags) => match tags.only() {
            Some(Tag::Text) => "Strings",
            Some(Tag::Array) => "Arrays",
            Some(Tag::Map) => "Maps",
            Some(Tag::Thread) => "Threads",
            _ => "Events",
        },
        Home::Types => &entry.name,
        Home::Hooks => "Hooks",
        Home::Imports => "Libraries",
    }
}

fn note(section: &str) -> &'static str {
    match section {
        "math" => "The names shown bare can also be written after `math.`.",
        "Events" => "Maps, instances and host objects have these methods.",
        "Hooks" => "The host calls a script's functions of these names.",
        "Libraries" => "`import` takes these names.",
        _ => "",
    }
}

/// Longer backticks around it keep any inside it as text.
fn code(text: &str) -> String {
    let (ticks, pad) = ("`".repeat(1 + text.matches('`').count()), if text.contains('`') { " " } else { "" });
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

fn cell(markdown: &str) -> String {
    markdown.replace('|', "\\|").replace('\n', " ")
}

/// In the table of built-ins, a row without a doc is one that the player provides.
fn sections(entries: &[Entry], are_built_in: bool) -> String {
    let mut titles: Vec<&str> = Vec::new();
    for title in entries.iter().map(section_of) {
        titles.extend((!titles.contains(&title)).then_some(title));
    }
    let rank = |title: &str| ["Commands", "Hooks", "Libraries"].iter().position(|last| *last == title);
    titles.sort_by_key(|title| (*title != "Global", rank(title)));
    let mut text = String::new();
    for title in titles {
        text += &format!("\n## {title}\n");
        let (types, mut rows): (Vec<&Entry>, Vec<&Entry>) =
            entries.iter().filter(|entry| section_of(entry) == title).partition(|entry| entry.home == Home::Types);
        for paragraph in
            types.iter().map(|declared| &*declared.doc).chain([note(title)]).filter(|text| !text.is_empty())
        {
            text += &format!("\n{paragraph}\n");
        }
        let is_list = rows.iter().all(|entry| matches!(entry.home, Home::Hooks | Home::Imports));
        let listed: Vec<&Entry> =
            rows.extract_if(.., |entry| is_list || are_built_in && entry.doc.is_empty()).collect();
        if !rows.is_empty() {
            text += "\n| Written as | Does or gives |\n|---|---|\n";
            text.extend(rows.iter().map(|entry| format!("| {} | {} |\n", cell(&code(&entry.usage)), cell(&entry.doc))));
        }
        if !listed.is_empty() {
            text += if is_list {
                "\n"
            } else {
                "\nThese are declared in every host, and only the player provides them:\n\n"
            };
            text.extend(listed.iter().map(|entry| format!("- {}\n", code(&entry.usage))));
        }
    }
    text
}

/// The host's declarations, if it has any, and then the built-ins. `only` is a section or a name.
pub fn page(host: &Declarations, only: Option<&str>) -> Result<String, String> {
    let (mut of_host, mut of_cog) = (hosted(host), built_in());
    let names = |entry: &Entry| {
        let qualified = match &entry.home {
            Home::Library(owner) | Home::Object(owner) => format!("{owner}.{}", entry.name),
            _ => entry.name.clone(),
        };
        let owner = qualified.rsplit_once('.').map_or("", |(owner, _)| owner).to_owned();
        [entry.name.clone(), section_of(entry).to_owned(), qualified, owner]
    };
    if let Some(only) = only {
        let all: Vec<String> = of_host.iter().chain(&of_cog).flat_map(names).collect();
        let is_it = |name: &String| name.trim_end_matches('!').eq_ignore_ascii_case(only.trim_end_matches('!'));
        if !all.iter().any(is_it) {
            let guess = did_you_mean(only, all.iter().map(String::as_str));
            return Err(format!("'{only}' is neither built in nor declared by the host{guess}"));
        }
        for entries in [&mut of_host, &mut of_cog] {
            entries.retain(|entry| names(entry).iter().any(is_it));
        }
    }
    let opening = if only.is_some() { String::new() } else { format!("\n{OPENING}") };
    let parts = [
        (!of_host.is_empty()).then(|| format!("# The host's API\n{}", sections(&of_host, false))),
        (!of_cog.is_empty()).then(|| format!("# Built-ins\n{opening}{}", sections(&of_cog, true))),
    ];
    Ok(parts.into_iter().flatten().collect::<Vec<_>>().join("\n"))
}
