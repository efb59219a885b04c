//! A table of text, for a terminal, Markdown and HTML.

use super::link::Link;
use crate::report::html::MARK;
use crate::report::markdown::sentence;
use crate::report::terminal::{defects, one_line};
use console::{Alignment, Style, measure_text_width, pad_str};
use html_escape::{encode_double_quoted_attribute, encode_text};
use jms_specs::Rule;
use std::path::Path;

/// In a terminal, a table with a longer cell than this gives each cell a line.
const WIDEST_CELL: usize = 70;

#[derive(Debug)]
pub struct Table {
    title: String,
    about: String,
    heads: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    list: Option<List>,
    /// What stands in place of no rows.
    empty: &'static str,
}

/// A table of defects, which a terminal shows with no heads and abridged.
#[derive(Clone, Copy, Debug)]
struct List {
    shown: usize,
    /// They come first. The other rows are warnings and notes.
    violations: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Cell {
    text: String,
    tone: Tone,
    /// Shown only where there is room.
    detail: &'static str,
    links: Vec<Link>,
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
        Self { text: text.into(), tone, detail: "", links: Vec::new() }
    }

    pub fn plain(text: String) -> Self {
        Self::toned(text, Tone::Plain)
    }

    pub fn rule(rule: Rule) -> Self {
        Self { detail: rule.statement(), ..Self::plain(rule.to_string()) }
    }

    pub fn links(links: Vec<Link>) -> Self {
        let first = links.first().map(Link::text).unwrap_or_default();
        Self { links, ..Self::toned(first, Tone::Faint) }
    }

    fn markdown(&self) -> String {
        let link = |it: &Link| format!("[{}]({})", sentence(&it.label), it.url(None));
        match self.links.is_empty() {
            true => sentence(&self.text),
            false => Vec::from_iter(self.links.iter().map(link)).join(", "),
        }
    }

    fn styled(&self) -> String {
        let style = match self.tone {
            Tone::Plain => Style::new(),
            Tone::Good => Style::new().green(),
            Tone::Bad => Style::new().red(),
            Tone::Faint => Style::new().dim(),
        };
        style.apply_to(one_line(&self.text)).to_string()
    }

    fn html(&self, head: &str, folder: Option<&Path>) -> String {
        let class = match self.tone {
            Tone::Plain => "",
            Tone::Good => "passed",
            Tone::Bad => "failed",
            Tone::Faint => "muted",
        };
        let link =
            |it: &Link| format!(r#"<a href="{}">{}</a>"#, it.url(folder), encode_text(&it.label));
        let mut text = match self.links.is_empty() {
            true => encode_text(&self.text).into_owned(),
            false => self.links.iter().map(link).collect(),
        };
        if !self.detail.is_empty() {
            let detail = encode_text(self.detail).replace('`', "");
            text += &format!(r#"<small class="muted">{detail}</small>"#);
        }
        let head = encode_double_quoted_attribute(head);
        format!(r#"<td class="{class}" data-head="{head}">{text}</td>"#)
    }
}

fn bold(text: &str) -> String {
    Style::new().bold().apply_to(one_line(text)).to_string()
}

impl Table {
    pub fn new(
        title: impl Into<String>,
        heads: impl IntoIterator<Item = String>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        let (heads, rows) = (Vec::from_iter(heads), Vec::from_iter(rows));
        Self { title: title.into(), about: String::new(), heads, rows, list: None, empty: "none" }
    }

    pub fn about(self, about: impl Into<String>) -> Self {
        Self { about: about.into(), ..self }
    }

    pub fn if_empty(self, empty: &'static str) -> Self {
        Self { empty, ..self }
    }

    pub fn abridged_to(self, shown: usize, violations: usize) -> Self {
        Self { list: Some(List { shown, violations }), ..self }
    }

    pub fn text(&self, is_whole: bool) -> String {
        let mut heading = bold(&self.title);
        if self.rows.is_empty() {
            return format!("{heading}: {}\n", self.empty);
        }
        let lines = match self.list {
            Some(list) => {
                let shown = if is_whole { self.rows.len() } else { list.shown };
                heading += &format!(": {}", self.count(list, shown));
                self.list_lines(shown)
            }
            None => self.grid_lines(),
        };
        if !self.about.is_empty() {
            heading += &format!(". {}", one_line(&self.about));
        }
        [heading].into_iter().chain(lines).map(|line| line + "\n").collect()
    }

    fn count(&self, list: List, shown: usize) -> String {
        let text = defects(list.violations, self.rows.len() - list.violations);
        if shown < self.rows.len() { text + " (--all lists each)" } else { text }
    }

    fn list_lines(&self, shown: usize) -> Vec<String> {
        let line = |row: &Vec<Cell>| {
            let cells: Vec<_> = row.iter().map(Cell::styled).collect();
            let harm = pad_str(&cells[0], 10, Alignment::Left, None);
            format!("  {harm}  {}", cells[1..].join("  ")).trim_end().to_owned()
        };
        self.rows[..shown].iter().map(line).collect()
    }

    fn grid_lines(&self) -> Vec<String> {
        let heads: Vec<_> = self.heads.iter().map(|it| bold(it)).collect();
        let rows = self.rows.iter().map(|row| row.iter().map(Cell::styled).collect());
        let rows: Vec<Vec<_>> = [heads].into_iter().chain(rows).collect();
        let width = |column: usize| rows.iter().map(|row| measure_text_width(&row[column])).max();
        let widths: Vec<_> = (0..self.heads.len()).filter_map(width).collect();
        let across = |row: &Vec<String>| {
            let padded = row.iter().zip(&widths);
            let padded = padded.map(|(text, &width)| pad_str(text, width, Alignment::Left, None));
            format!("  {}", padded.collect::<Vec<_>>().join("  ")).trim_end().to_owned()
        };
        let down = |row: &Vec<String>| {
            let labelled = rows[0].iter().zip(row).skip(1);
            labelled.fold(row[0].clone(), |all, (head, text)| format!("{all}\n  {head}: {text}"))
        };
        match widths.iter().all(|&it| it <= WIDEST_CELL) {
            true => rows.iter().map(across).collect(),
            false => rows[1..].iter().map(down).collect(),
        }
    }

    pub fn markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let row = |row: &Vec<Cell>| line(row.iter().map(Cell::markdown).collect());
        let mut parts = vec![format!("## {}\n", sentence(&self.title))];
        parts.extend(Some(sentence(&self.about) + "\n").filter(|_| self.has_about()));
        parts.push(match self.rows.is_empty() {
            true => format!("There is {}.\n", self.empty),
            false => format!(
                "{}|{}\n{}",
                line(self.heads.iter().map(|it| sentence(it)).collect()),
                "---|".repeat(self.heads.len()),
                self.rows.iter().map(row).collect::<String>()
            ),
        });
        parts.join("\n")
    }

    fn has_about(&self) -> bool {
        !self.about.is_empty() && !self.rows.is_empty()
    }

    fn html(&self, folder: Option<&Path>) -> String {
        let head = |text: &String| format!(r#"<th scope="col">{}</th>"#, encode_text(text));
        let row = |row: &Vec<Cell>| {
            let cells = row.iter().zip(&self.heads).map(|(cell, head)| cell.html(head, folder));
            format!("<tr>{}</tr>\n", cells.collect::<String>())
        };
        let body = match self.rows.is_empty() {
            true => format!("<p>There is {}.</p>", self.empty),
            false => format!(
                "<div class=\"scroll\"><table class=\"{}\"><thead><tr>{}</tr></thead>\n<tbody>{}</tbody></table></div>",
                if self.list.is_some() { "list" } else { "grid" },
                self.heads.iter().map(head).collect::<String>(),
                self.rows.iter().map(row).collect::<String>()
            ),
        };
        format!(
            "<section class=\"card\" aria-label=\"{}\"><h2>{}</h2><p class=\"muted\">{}</p>\n{body}</section>\n",
            encode_double_quoted_attribute(&self.title),
            encode_text(&self.title),
            encode_text(if self.has_about() { self.about.as_str() } else { "" })
        )
    }
}

/// Its links are relative to the folder, or else to the working directory.
pub fn page(heading: &str, notes: &[String], tables: &[Table], folder: Option<&Path>) -> String {
    let styles = [include_str!("../html/page/base.css"), include_str!("../html/page/matrix.css")];
    format!(
        r#"{MARK}<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>jmscheck: comparison</title>
<style>{}</style>
<main class="matrix">
<h1>{}</h1>
{}{}</main>
</html>
"#,
        styles.concat(),
        encode_text(heading),
        notes.iter().map(|it| format!("<p>{}</p>\n", encode_text(it))).collect::<String>(),
        tables.iter().map(|it| it.html(folder)).collect::<String>()
    )
}
