//! Draws the performance page's table of programs as a bar chart.

use std::fmt::Write;

const PEERS: [(&str, &str); 2] = [("LuaJIT", "#2f6fb0"), ("Node", "#e08a2e")];
const LEFT: f64 = 130.0;
const TOP: f64 = 58.0;
const ROW: f64 = 24.0;
const BAR: f64 = 9.0;
/// The length of a bar that takes as long as its peer.
const UNIT: f64 = 440.0;

/// Each name in backticks that two ratios follow, slowest last.
fn programs(page: &str) -> Vec<(&str, [f64; 2])> {
    let section = page.split("\n## ").find(|section| section.starts_with("Programs")).unwrap();
    let cells: Vec<&str> = section.split('|').map(str::trim).collect();
    let mut rows: Vec<(&str, [f64; 2])> = cells
        .windows(3)
        .filter_map(|cells| {
            Some((cells[0].strip_prefix('`')?.strip_suffix('`')?, [cells[1].parse().ok()?, cells[2].parse().ok()?]))
        })
        .collect();
    rows.sort_by(|a, b| a.1[0].max(a.1[1]).total_cmp(&b.1[0].max(b.1[1])));
    rows
}

pub fn draw(page: &str) -> String {
    let mut rows = programs(page);
    assert!(!rows.is_empty(), "the page has no table of programs");
    let mean = |peer: usize| (rows.iter().map(|row| row.1[peer].ln()).sum::<f64>() / rows.len() as f64).exp();
    rows.push(("geometric mean", [mean(0), mean(1)]));
    let longest = rows.iter().flat_map(|row| row.1).fold(1.0, f64::max);
    let (width, bottom) = (LEFT + longest * UNIT + 50.0, TOP + ROW * rows.len() as f64);

    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{}\" font-family=\"sans-serif\" font-size=\"12\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n\
         <text x=\"10\" y=\"20\" font-size=\"14\">Cog's CPU time over its peer's. Shorter is faster, and 1 is a tie.</text>\n",
        bottom + 26.0
    );
    for (x, (name, colour)) in [LEFT, LEFT + 100.0].into_iter().zip(PEERS) {
        writeln!(svg, "<rect x=\"{x}\" y=\"33\" width=\"12\" height=\"12\" fill=\"{colour}\"/>").unwrap();
        writeln!(svg, "<text x=\"{}\" y=\"44\">to {name}</text>", x + 17.0).unwrap();
    }
    for ratio in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let (x, colour) = (LEFT + ratio * UNIT, if ratio == 1.0 { "#444" } else { "#ddd" });
        writeln!(svg, "<path d=\"M{x} {}V{bottom}\" stroke=\"{colour}\"/>", TOP - 4.0).unwrap();
        writeln!(svg, "<text x=\"{x}\" y=\"{}\" text-anchor=\"middle\">{ratio}</text>", bottom + 16.0).unwrap();
    }
    for (index, (name, ratios)) in rows.iter().enumerate() {
        let (top, weight) = (TOP + ROW * index as f64, if index + 1 == rows.len() { "bold" } else { "normal" });
        let name = name.replace('&', "&amp;").replace('<', "&lt;");
        let (x, y) = (LEFT - 8.0, top + 13.0);
        writeln!(svg, "<text x=\"{x}\" y=\"{y}\" text-anchor=\"end\" font-weight=\"{weight}\">{name}</text>").unwrap();
        for ((y, ratio), (_, colour)) in [top, top + BAR].into_iter().zip(ratios).zip(PEERS) {
            let length = (ratio * UNIT).round();
            writeln!(svg, "<rect x=\"{LEFT}\" y=\"{y}\" width=\"{length}\" height=\"{BAR}\" fill=\"{colour}\"/>")
                .unwrap();
            writeln!(svg, "<text x=\"{}\" y=\"{}\" font-size=\"9\">{ratio:.2}</text>", LEFT + length + 3.0, y + 8.0)
                .unwrap();
        }
    }
    svg + "</svg>\n"
}
