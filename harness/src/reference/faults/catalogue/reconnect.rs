//! Faults of a client that reconnects.

macro_rules! reconnect {
    ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
        ReconnectCommitsTheRest(TX_003, FAULT_001, any_loss(), repeat()) =
            "A commit after a reconnect returns, and covers only what was done since.";
    }};
}
