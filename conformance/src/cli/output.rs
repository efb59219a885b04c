//! Printing.

use jmscheck::Report;
use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Prints a line. A reader that has gone, such as `head`, does not change the exit status.
pub fn say(text: impl Display) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

/// Likewise on standard error.
pub fn tell(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

/// The word as a shell needs it in a command.
pub fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| format!("{word:?}"), Into::into)
}

/// `NO_COLOR` outranks a terminal and `CLICOLOR_FORCE` alike.
pub fn honour_no_color() {
    if std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
        console::set_colors_enabled(false);
        console::set_colors_enabled_stderr(false);
    }
}

/// `folder` is what the report's paths are relative to, and `provider` the flags of a replay.
pub fn print(report: &Report, folder: &Path, provider: Option<&str>) {
    let located = |trace: &Path| quoted(&folder.join(trace).to_string_lossy());
    for finding in &report.findings {
        let trace = located(&finding.trace);
        let beside = [("java", &finding.reproducer), ("report", &finding.bug_report)];
        let line = |(label, path): (_, &Option<PathBuf>)| {
            Some(format!("{label:10}{}\n", located(path.as_deref()?)))
        };
        let beside: String = beside.into_iter().filter_map(line).collect();
        match provider {
            _ if finding.selected && finding.defect.is_none() && finding.shrunk_from.is_some() => {
                let headline = finding.headline();
                say(format!(
                    "{headline}\nuntraced  it holds a known trigger, and there was no time to tell\ntrace     {trace}\n"
                ))
            }
            _ if finding.expected.is_some() || !finding.selected => {
                say(format!("{}\ntrace     {trace}\n", finding.headline()))
            }
            Some(flags) => {
                say(format!("{finding}replay    jmscheck replay {trace}{flags}\n{beside}"))
            }
            None => say(format!("{finding}trace     {trace}\n{beside}")),
        }
    }
    for doubt in &report.doubts {
        let trace = doubt.trace.as_deref().map(|trace| format!("trace     {}\n", located(trace)));
        say(format!("{doubt}{}", trace.unwrap_or_default()));
    }
    say(report.summary());
}
