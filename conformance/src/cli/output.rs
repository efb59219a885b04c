//! Printing.

use std::fmt::Display;
use std::io::Write;

/// Prints a line. A reader that has gone, such as `head`, does not change the exit status.
pub fn say(text: impl Display) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

/// Likewise on standard error.
pub fn tell(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

/// `NO_COLOR` outranks a terminal and `CLICOLOR_FORCE` alike.
pub fn honour_no_color() {
    if std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
        console::set_colors_enabled(false);
        console::set_colors_enabled_stderr(false);
    }
}
