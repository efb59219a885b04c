//! A table of text, for a terminal, Markdown and HTML.

use crate::report::markdown::escaped;
use crate::report::terminal::inert;
use console::{Alignment, Style, measure_text_width, pad_str};
use html_escape::{encode_double_quoted_attribute, encode_text};
use jms_specs::Rule;

const EMPTY: &str = "None.";

/// In a terminal, a table with a longer cell than this gives each cell a line.
const WIDEST_CELL: usize = 70;

#[derive(Debug)]
pub struct Table {
    pub title: String,
    pub about: String,
    pub heads: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Cell {
    text: String,
    tone: Tone,
    /// Shown only where there is room.
    detail: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Good,
    Bad,
    Faint,
}

impl Cell {
    pub fn toned(text: impl Into<String>, tone: Tone) -> Self {
        Self { text: text.into(), tone, detail: "" }
    }

    pub fn plain(text: String) -> Self {
        Self::toned(text, Tone::Plain)
    }

    pub fn rule(rule: Rule) -> Self {
        Self { detail: rule.statement(), ..Self::plain(rule.to_string()) }
    }

    fn styled(&self) -> String {
        let style = match self.tone {
            Tone::Plain => Style::new(),
            Tone::Good => Style::new().green(),
            Tone::Bad => Style::new().red(),
            Tone::Faint => Style::new().dim(),
        };
        style.apply_to(inert(&self.text)).to_string()
    }

    fn html(&self) -> String {
        let class = match self.tone {
            Tone::Plain => "",
            Tone::Good => "passed",
            Tone::Bad => "failed",
            Tone::Faint => "muted",
        };
        let (text, detail) = (encode_text(&self.text), encode_text(self.detail).replace('`', ""));
        format!(r#"<td class="{class}">{text}<small class="muted">{detail}</small></td>"#)
    }
}

impl Table {
    pub fn text(&self) -> String {
        let bold = |text: &String| Style::new().bold().apply_to(inert(text)).to_string();
        let heads: Vec<_> = self.heads.iter().map(bold).collect();
        let rows = self.rows.iter().map(|row| row.iter().map(Cell::styled).collect());
        let rows: Vec<Vec<_>> = [heads].into_iter().chain(rows).collect();
        let width = |column: usize| rows.iter().map(|row| measure_text_width(&row[column])).max();
        let widths: Vec<_> = (0..self.heads.len()).filter_map(width).collect();
        let across = |row: &Vec<String>| {
            let padded = row.iter().zip(&widths);
            let padded = padded.map(|(text, &width)| pad_str(text, width, Alignment::Left, None));
            padded.collect::<Vec<_>>().join("  ").trim_end().to_owned()
        };
        let down = |row: &Vec<String>| {
            let labelled = rows[0].iter().zip(row).skip(1);
            labelled.fold(row[0].clone(), |all, (head, text)| format!("{all}\n  {head}: {text}"))
        };

        let mut lines = vec![bold(&self.title)];
        lines.extend(Some(self.about.clone()).filter(|it| !it.is_empty()));
        match () {
            () if self.rows.is_empty() => lines.push(EMPTY.to_owned()),
            () if widths.iter().all(|&it| it <= WIDEST_CELL) => {
                lines.extend(rows.iter().map(across))
            }
            () => lines.extend(rows[1..].iter().map(down)),
        }
        lines.join("\n") + "\n"
    }

    pub fn markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let row = |row: &Vec<Cell>| line(row.iter().map(|it| escaped(&it.text)).collect());
        let mut parts = vec![format!("## {}\n", escaped(&self.title))];
        parts.extend(Some(format!("{}\n", self.about)).filter(|_| !self.about.is_empty()));
        parts.push(match self.rows.is_empty() {
            true => format!("{EMPTY}\n"),
            false => format!(
                "{}|{}\n{}",
                line(self.heads.iter().map(|it| escaped(it)).collect()),
                "---|".repeat(self.heads.len()),
                self.rows.iter().map(row).collect::<String>()
            ),
        });
        parts.join("\n")
    }

    fn html(&self) -> String {
        let head = |text: &String| format!(r#"<th scope="col">{}</th>"#, encode_text(text));
        let row = |row: &Vec<Cell>| {
            format!("<tr>{}</tr>\n", row.iter().map(Cell::html).collect::<String>())
        };
        let body = match self.rows.is_empty() {
            true => format!("<p>{EMPTY}</p>"),
            false => format!(
                "<table><thead><tr>{}</tr></thead>\n<tbody>{}</tbody></table>",
                self.heads.iter().map(head).collect::<String>(),
                self.rows.iter().map(row).collect::<String>()
            ),
        };
        format!(
            "<section class=\"card\" aria-label=\"{}\"><h2>{}</h2><p class=\"muted\">{}</p>\n{body}</section>\n",
            encode_double_quoted_attribute(&self.title),
            encode_text(&self.title),
            encode_text(&self.about)
        )
    }
}

pub fn page(tables: &[Table]) -> String {
    let styles = [include_str!("../html/page/base.css"), include_str!("../html/page/matrix.css")];
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>jmscheck: comparison</title>
<style>{}</style>
<main class="matrix">
<h1>JMS providers compared</h1>
{}</main>
</html>
"#,
        styles.concat(),
        tables.iter().map(Table::html).collect::<String>()
    )
}
