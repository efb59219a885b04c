//! Faults that need overlapping calls, an old session or great size.

macro_rules! load {
    ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
        OverlappingReceivesShare(QUEUE_001, TX_007, repeat()) =
            "Two consumers that receive from a queue at the same time can get the same message.";
    }};
}
