//! `jmscheck::Suite` on the reference provider, with the fault that `BUG` names if it is set.

use jmscheck::{Reference, Suite};

fn main() -> std::process::ExitCode {
    let fault = std::env::var("BUG").ok().map(|it| it.parse().expect("a seeded fault"));
    Suite::new(Reference::default().with_faults(fault))
        .regressions("examples/regressions")
        .expected("examples/expected.toml")
        .configure(|options| options.traces = Some(3000))
        .run()
}
