//! Where the evidence of a defect is.

use std::path::{Component, Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// The provider that it is about.
    pub label: String,
    pub file: PathBuf,
    /// The defect to open, if the file is a report's page.
    pub defect: Option<String>,
}

/// With nothing left that could begin a scheme or a fragment, or end a Markdown link.
fn encoded(bytes: &[u8]) -> String {
    let encode = |&byte: &u8| match byte.is_ascii_alphanumeric() || b"-._/".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    bytes.iter().map(encode).collect()
}

fn relative(file: &Path, folder: &Path) -> Option<PathBuf> {
    let (file, folder) = (file.canonicalize().ok()?, folder.canonicalize().ok()?);
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    Some(up.chain(file.components().skip(shared)).collect())
}

impl Link {
    /// For a terminal.
    pub fn text(&self) -> String {
        let fragment = self.defect.as_ref().map(|id| format!("#defect={id}"));
        format!("{}{}", self.file.display(), fragment.unwrap_or_default())
    }

    /// As seen from the folder, or else from the working directory.
    pub fn url(&self, folder: Option<&Path>) -> String {
        let file = folder.and_then(|it| relative(&self.file, it));
        // Going by components drops a doubled slash, which would name a host.
        let file = file.unwrap_or_else(|| self.file.components().collect());
        let fragment = self.defect.as_ref().map(|id| format!("#defect={}", encoded(id.as_bytes())));
        encoded(file.as_os_str().as_encoded_bytes()) + &fragment.unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_a_path() {
        let url = |file: &str| {
            Link { label: String::new(), file: file.into(), defect: Some("a\"b".into()) }.url(None)
        };
        assert_eq!(
            url("javascript:x #(é)/r.html"),
            "javascript%3Ax%20%23%28%C3%A9%29/r.html#defect=a%22b"
        );
        assert_eq!(url("//host/r.html"), "/host/r.html#defect=a%22b");
    }
}
