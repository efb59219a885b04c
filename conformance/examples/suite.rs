//! A provider written in Rust, with its conformance tests. From the `conformance` folder:
//!
//! ```sh
//! cargo run --example suite
//! BUG=rollback-keeps-sends cargo run --example suite -- area::TX
//! ```

use jmscheck::vocabulary::{Call, Outcome};
use jmscheck::{Identity, Lane, Names, Provider, Reference, Suite, Trouble, Version};
use std::process::ExitCode;

fn main() -> ExitCode {
    Suite::new(MyProvider::start())
        .regressions("examples/regressions")
        .expected("examples/expected.toml")
        .configure(|options| options.traces = Some(3000))
        .run()
}

/// The reference broker stands in for yours.
struct MyProvider(Reference);

/// The connections, sessions, producers and consumers of one trace.
struct MyLane<'a>(Box<dyn Lane + 'a>);

impl MyProvider {
    fn start() -> Self {
        match std::env::var("BUG") {
            Ok(bug) => Self(Reference::default().with_fault(bug.parse().expect("a seeded fault"))),
            Err(_) => Self(Reference::default()),
        }
    }
}

impl Provider for MyProvider {
    fn identity(&self) -> Identity {
        Identity::new("my-provider", "My Broker 1.0", Version::V3_1)
    }

    fn open_lane(&self, names: Names) -> Result<Box<dyn Lane + '_>, Trouble> {
        Ok(Box::new(MyLane(self.0.open_lane(names)?)))
    }

    // Leave these two out unless your lanes can do `Call::Cut` and `Call::Crash`.
    fn can_cut(&self) -> bool {
        true
    }

    fn can_crash(&self) -> bool {
        true
    }

    // Leave this and `now` out if your broker runs in real time.
    fn has_virtual_clock(&self) -> bool {
        true
    }
}

impl Lane for MyLane<'_> {
    /// Match on the call here, make it on your client, and say what happened.
    fn call(&mut self, call: &Call) -> Result<Outcome, Trouble> {
        self.0.call(call)
    }

    fn now(&self) -> u64 {
        self.0.now()
    }
}
