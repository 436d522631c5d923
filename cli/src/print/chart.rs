//! Weekly trends: as a line of blocks for text, and as SVG that needs no script.

use serde_json::Value;
use tracewheel_engine::Record;

use super::cells::{for_html, plain};
use super::field;

const BLOCKS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// Okabe and Ito's colours, which people with colour blindness can tell apart.
const COLOURS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"];
const LEFT: f64 = 60.0;
const WIDTH: f64 = 660.0;
const TOP: f64 = 10.0;
const HEIGHT: f64 = 150.0;

fn points(row: &Record) -> impl Iterator<Item = &Value> {
    field(row, "trend").as_array().into_iter().flatten()
}

fn highest(rows: &[&Record]) -> f64 {
    rows.iter().flat_map(|row| points(row)).filter_map(|point| point["value"].as_f64()).fold(0.0, f64::max)
}

/// From zero to the highest value of all the rows. A week without work is a dot.
pub(super) fn sparkline(rows: &[&Record]) -> impl Fn(&Record) -> String + use<> {
    let top = highest(rows).max(f64::MIN_POSITIVE);
    let block = move |value: f64| BLOCKS[((value / top * 7.0).round() as usize).min(7)];
    move |row| points(row).map(|point| point["value"].as_f64().map_or('·', block)).collect()
}

/// A line and an interval band for each row. `models` gives each its colour, the same in every chart.
pub(super) fn svg(rows: &[&Record], models: &[&Value], weeks: &[Value], show: fn(&Value) -> String) -> String {
    let top = Some(highest(rows) * 1.25).filter(|top| *top > 0.0).unwrap_or(1.0);
    let x = |week: usize| LEFT + WIDTH * (week as f64 + 0.5) / weeks.len() as f64;
    let y = |value: f64| TOP + HEIGHT * (1.0 - (value / top).min(1.0));
    let label = |x: f64, y: f64, anchor: &str, text: &str| {
        format!(r##"<text x="{x:.0}" y="{y:.0}" text-anchor="{anchor}" fill="#667">{}</text>"##, for_html(text))
    };
    let mut shapes = Vec::new();
    for level in [0.0, top / 2.0, top] {
        shapes.push(format!(r##"<path d="M{LEFT} {:.0}h{WIDTH}" stroke="#e3e5ea"/>"##, y(level)));
        shapes.push(label(LEFT - 6.0, y(level) + 4.0, "end", &show(&level.into())));
    }
    let named = weeks.iter().enumerate().rev().step_by(2);
    shapes.extend(named.map(|(index, week)| label(x(index), TOP + HEIGHT + 16.0, "middle", &plain(week))));

    let mut legend = Vec::new();
    for row in rows.iter().filter(|row| points(row).any(|point| point["value"].is_number())) {
        let colour =
            COLOURS[models.iter().position(|model| *model == field(row, "model")).unwrap_or(0) % COLOURS.len()];
        legend.push(format!(r#"<span style="color:{colour}">●</span>&nbsp;{}"#, for_html(&plain(field(row, "model")))));
        let weekly: Vec<_> = points(row).enumerate().collect();
        for run in weekly.split(|(_, point)| !point["value"].is_number()).filter(|run| !run.is_empty()) {
            let at = |name: &str| -> Vec<(f64, f64)> {
                run.iter().filter_map(|(week, point)| Some((x(*week), y(point[name].as_f64()?)))).collect()
            };
            let list =
                |places: Vec<(f64, f64)>| places.iter().map(|(x, y)| format!("{x:.0},{y:.1} ")).collect::<String>();
            let band = list(at("high").into_iter().chain(at("low").into_iter().rev()).collect());
            shapes.push(format!(
                r#"<polygon points="{band}" fill="{colour}" stroke="{colour}" stroke-width="3" opacity=".12"/>"#
            ));
            shapes.push(format!(
                r#"<polyline points="{}" fill="none" stroke="{colour}" stroke-width="2"/>"#,
                list(at("value"))
            ));
            shapes.extend(
                at("value")
                    .iter()
                    .map(|(x, y)| format!(r#"<circle cx="{x:.0}" cy="{y:.1}" r="2.5" fill="{colour}"/>"#)),
            );
        }
    }
    format!(
        r#"<svg viewBox="0 0 730 185" role="img" aria-label="Weekly values with 95% intervals" font-size="11">{}</svg><p><small>{}</small></p>"#,
        shapes.concat(),
        legend.join(" &emsp;")
    )
}
