//! Listeners, failures and distributed transactions.

use super::*;

pub fn listener() -> Scope {
    Scope {
        name: "listener",
        about: "an AUTO session with listeners on 2 queues, against a CLIENT one; they return, \
                throw, stop and close, while another thread stops and closes; 2 messages",
        setup: [
            vec![connect(1), session(1, 1, Auto), session(1, 2, Client)],
            vec![consumer(1, 1, Q1), consumer(1, 2, Q2), consumer(2, 3, Q2)],
            [1, 2, 3].map(listen).to_vec(),
            vec![connect(2), session(2, 3, Auto), producer(3, 1, None), start(1)],
        ]
        .concat(),
        calls: [
            vec![send(1, Some(Q1)), send(1, Some(Q2)), Call::Await { wait: 0 }],
            vec![leave(1, false), leave(1, true), leave(2, false), within(2, acknowledge(3))],
            vec![begin(stop(1)), start(1), begin(close(SessionId(2)))],
            vec![begin_within(1, stop(1)), begin_within(1, close(SessionId(1)))],
        ]
        .concat(),
        afterwards: vec![],
        messages: 2,
        properties: SerialListeners | HaltsWait | SilenceWhileStopped | NoLoss | MarkedRedelivery,
    }
}

pub fn failure() -> Scope {
    Scope {
        name: "failure",
        about: "a transacted session that reads one queue and writes another, and an AUTO one that \
                does the reverse; a cut or a crash; a new connection; 2 messages of either mode",
        setup: [
            vec![connect_with(1, Api::Classic, true), start(1)],
            vec![session(1, 1, Transacted), producer(1, 1, Some(Q2)), consumer(1, 1, Q1)],
            vec![session(1, 2, Auto), producer(2, 2, Some(Q1)), consumer(2, 2, Q2)],
        ]
        .concat(),
        calls: [
            vec![send(1, None), send(2, None), send_non_persistent(2)],
            vec![receive(1), receive(2), commit(1)],
            vec![cut(1), Call::Crash {}, close(ConnectionId(1))],
        ]
        .concat(),
        afterwards: [
            vec![connect(2), session(2, 3, Auto), consumer(3, 3, Q1), consumer(3, 4, Q2)],
            vec![start(2), receive(3), receive(4)],
        ]
        .concat(),
        messages: 2,
        properties: SurvivesFailure | WholeCommitInDoubt | AtomicTransactions,
    }
}

pub fn failover() -> Scope {
    Scope {
        name: "failover",
        about: "a client that reconnects, with a transacted session that reads one queue and \
                writes another, and an AUTO one that does the reverse; a CLIENT rival on a sound \
                connection; a cut, after which any call may fail; 2 messages",
        setup: [
            vec![connect_with(1, Api::Classic, true), start(1)],
            vec![session(1, 1, Transacted), producer(1, 1, Some(Q2)), consumer(1, 1, Q1)],
            vec![session(1, 2, Auto), producer(2, 2, Some(Q1)), consumer(2, 2, Q2)],
            vec![connect(2), start(2), session(2, 3, Client)],
        ]
        .concat(),
        calls: [
            vec![send(1, None), send(2, None), receive(1), receive(2), commit(1), rollback(1)],
            vec![consumer(3, 3, Q1), receive(3), acknowledge(3), recover(3)],
            vec![cut(1), close(ConnectionId(1))],
        ]
        .concat(),
        afterwards: vec![],
        messages: 2,
        properties: WholeCommitAfterReconnect | ResumesDelivery | WholeCommitInDoubt,
    }
}

pub fn xa() -> Scope {
    use XaAction::*;
    Scope {
        name: "xa",
        about: "1 branch that sends to and receives from a queue, against an AUTO rival; a close \
                or a crash; new connections that recover and finish it; 2 messages",
        setup: [
            vec![connect_with(1, Api::Xa, false), start(1), session(1, 1, Transacted)],
            vec![producer(1, 1, Some(Q1)), consumer(1, 1, Q1), branch(1, Start)],
            vec![connect(2), start(2), session(2, 2, Auto), producer(2, 2, Some(Q1))],
        ]
        .concat(),
        calls: [
            vec![send(1, None), send(2, None), consumer(2, 2, Q1), receive(1), receive(2)],
            [End, Suspend, Resume, Prepare].map(|it| branch(1, it)).to_vec(),
            [Commit, CommitOnePhase, Rollback].map(|it| branch(1, it)).to_vec(),
            vec![Call::Crash {}, close(ConnectionId(1)), close(ConnectionId(2))],
        ]
        .concat(),
        afterwards: [
            vec![connect_with(3, Api::Xa, false), session(3, 3, Transacted)],
            vec![Call::XaRecover { session: SessionId(3) }],
            [Prepare, Commit, Rollback].map(|it| branch(3, it)).to_vec(),
            vec![connect(4), session(4, 4, Auto), consumer(4, 3, Q1), start(4), receive(3)],
        ]
        .concat(),
        messages: 2,
        properties: PreparedIsHidden | PreparedSurvives | AtomicTransactions | MarkedRedelivery,
    }
}
