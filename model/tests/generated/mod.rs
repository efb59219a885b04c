//! Files of the repository that a test generates. `INSTA_UPDATE=always` rewrites them, as it does
//! snapshots.

use std::path::{Path, PathBuf};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub fn read(path: &str) -> String {
    std::fs::read_to_string(in_repository(path)).unwrap_or_default()
}

#[track_caller]
pub fn assert_current(path: &str, text: &str) {
    if read(path) != text {
        let may_write = std::env::var("INSTA_UPDATE").is_ok_and(|it| it == "always");
        assert!(may_write, "{path} is out of date; INSTA_UPDATE=always rewrites it as:\n{text}");
        std::fs::write(in_repository(path), text).unwrap();
    }
}
