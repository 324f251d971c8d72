//! The profile as an SVG picture: one flame graph of time and one of allocation. It holds no script.

use super::Profile;
use super::calls::{Calls, Name};
use super::report::Measure;
use crate::ir::Program;
use crate::xml::escaped;
use std::fmt::Write;
use std::hash::BuildHasher;

// In pixels.
const WIDTH: f64 = 1200.0;
const MARGIN: f64 = 12.0;
const ROW: f64 = 20.0;
const HEADING: f64 = 40.0;
const CHARACTER: f64 = 7.3;
const NARROWEST: f64 = 0.3;

struct Bar {
    node: usize,
    depth: usize,
    x: f64,
    width: f64,
}

fn bars(calls: &Calls, measure: Measure) -> Vec<Bar> {
    let scale = (WIDTH - 2.0 * MARGIN) / measure.of(calls.nodes[0].total).max(1) as f64;
    let width_of = |node: usize| measure.of(calls.nodes[node].total) as f64 * scale;
    let (mut bars, mut pending) = (Vec::new(), vec![Bar { node: 0, depth: 0, x: MARGIN, width: width_of(0) }]);
    while let Some(bar) = pending.pop() {
        if bar.width < NARROWEST {
            continue;
        }
        let (mut children, mut x) = (calls.nodes[bar.node].children.clone(), bar.x);
        children.sort_by(|a, b| width_of(*b).total_cmp(&width_of(*a)));
        for node in children {
            pending.push(Bar { node, depth: bar.depth + 1, x, width: width_of(node) });
            x += width_of(node);
        }
        bars.push(bar);
    }
    bars
}

fn colour(name: Name, label: &str, measure: Measure) -> String {
    let shade = rustc_hash::FxBuildHasher.hash_one(label) % 64;
    match (name, measure) {
        (Name::Function(_), Measure::Time) => format!("rgb(250,{},{})", 140 + shade * 5 / 4, 90 + shade / 2),
        (Name::Function(_), Measure::Allocation) => format!("rgb({},{},235)", 120 + shade, 180 + shade * 2 / 3),
        _ => "rgb(210,210,210)".to_owned(),
    }
}

/// Gives where the graph ends.
fn draw(out: &mut String, calls: &Calls, program: &Program, measure: Measure, top: f64) -> f64 {
    let (bars, all) = (bars(calls, measure), calls.nodes[0].total);
    let heading = if matches!(measure, Measure::Time) { "Time" } else { "Allocation" };
    let amount = if bars.is_empty() { "none was seen".to_owned() } else { measure.amount(all) };
    let y = top + HEADING - 14.0;
    let _ = writeln!(out, r#"<text x="{MARGIN}" y="{y}" font-size="15" font-weight="bold">{heading}: {amount}</text>"#);
    let bottom = top + HEADING + ROW * bars.iter().map(|bar| bar.depth + 1).max().unwrap_or(0) as f64;
    for Bar { node, depth, x, width } in bars {
        let (node, y) = (&calls.nodes[node], bottom - ROW * (depth + 1) as f64);
        let (label, place, share) =
            (node.name.label(program), node.name.place(program), measure.share(node.total, all));
        let title = format!("{}: {}, {share}", format!("{label} {place}").trim_end(), measure.amount(node.total));
        let (fill, height) = (colour(node.name, &label, measure), ROW - 1.0);
        let _ = write!(out, "<g><title>{}</title>", escaped(&title));
        // An inner picture clips a name whose letters are wider than was reckoned.
        let drawn = (width - 1.0).max(NARROWEST);
        let _ = write!(out, r#"<svg x="{x:.1}" y="{y}" width="{drawn:.1}" height="{height}">"#);
        let _ = write!(out, r#"<rect width="{drawn:.1}" height="{height}" rx="2" fill="{fill}"/>"#);
        let room = ((width - 6.0) / CHARACTER) as usize;
        let fitting =
            [title, format!("{label} {share}"), label.clone()].into_iter().find(|it| it.chars().count() <= room);
        let cut = || (room > 2).then(|| label.chars().take(room - 1).chain(['…']).collect());
        if let Some(text) = fitting.or_else(cut) {
            let _ = write!(out, r#"<text x="3" y="14">{}</text>"#, escaped(&text));
        }
        out.push_str("</svg></g>\n");
    }
    bottom
}

impl Profile {
    pub fn flame_graph(&self) -> String {
        let (record, mut graphs) = (self.record(), String::new());
        let below = |top, measure| draw(&mut graphs, &record.calls, &self.program, measure, top);
        let height = Measure::BOTH.into_iter().fold(0.0, below) + MARGIN;
        let title = escaped(self.program.tables.files.first().map_or("", String::as_str));
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="monospace" font-size="12">
<title>Profile of {title}</title>
<rect width="100%" height="100%" fill="white"/>
{graphs}</svg>
"#
        )
    }
}
