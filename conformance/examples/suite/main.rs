//! A small broker written in Rust, with its conformance tests. From the `conformance` folder:
//!
//! ```sh
//! cargo run --example suite
//! cargo run --example suite -- area::TX
//! ```
//!
//! `broker.rs` stands for your code, and `provider.rs` is what you add for jmscheck. The areas that
//! the broker lacks are ignored, and the rest pass. To see a failure, take the line that counts a
//! delivery out of `State::take`.

mod broker;
mod provider;

use jmscheck::Suite;
use std::process::ExitCode;
use std::time::Duration;

fn main() -> ExitCode {
    Suite::new(broker::Broker::default())
        .regressions("examples/regressions")
        .expected("examples/expected.toml")
        .configure(|options| {
            options.traces = Some(300);
            // It redelivers at once, so no trace needs to wait for that.
            options.assumptions.redelivery_delay = Duration::ZERO;
        })
        .run()
}
