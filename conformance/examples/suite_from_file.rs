//! Conformance tests for the provider that `provider.toml` in the current folder describes.

fn main() -> std::process::ExitCode {
    jmscheck::Suite::from_file("provider.toml").regressions("regressions").run()
}
