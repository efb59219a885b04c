//! Runs that share a broker.
#![cfg(unix)]

mod common;

use common::*;
use rstest::rstest;
use std::sync::mpsc::channel;
use std::thread;

const ADAPTER: &str = r#"read -r line
echo '{"id":1,"type":"hello","protocol":1,"product":"x","jms":"2.0","pool":true}'; cat >/dev/null"#;
const POOL: &str = "pool = { queues = ['HOST.a', 'HOST.b'] }";
const CRASH: &str = "failure = { crash = ['kill', 'HOST'], restart = ['true'] }";

/// The adapter connects nowhere.
fn file(keys: &str, url: &str, host: &str) -> Folder {
    let adapter =
        format!("adapter = {{ command = ['sh', 'a.sh'], settings = {{ url = '{url}' }} }}");
    let folder = Folder::with(&format!("name = 'x'\n{keys}\n{adapter}").replace("HOST", host));
    folder.write("a.sh", ADAPTER);
    folder
}

#[rstest]
#[case::one_pool((POOL, "tcp://HOST:1"), (POOL, "failover:(tcp://u:p@HOST:1)?x=y"), true)]
#[case::no_address((POOL, ""), (POOL, ""), true)]
#[case::crashes((CRASH, ""), (CRASH, ""), true)]
#[case::a_crash_and_any_run((CRASH, "HOST:1"), ("", "HOST:1"), true)]
#[case::two_brokers((POOL, "HOST:1"), (POOL, "HOST:2"), false)]
#[case::nothing_to_share(("", "HOST:1"), ("", "HOST:1"), false)]
fn runs_take_turns_if_they_would_clash(
    #[case] first: (&str, &str),
    #[case] second: (&str, &str),
    #[case] waits: bool,
) {
    let host = format!("h{}.invalid", fastrand::u64(..));
    let folders = [first, second].map(|(keys, url)| file(keys, url, &host));
    assert_eq!(folders[0].find().unwrap().needs_broker_to_itself(), !first.0.is_empty());
    let running = folders[0].start().unwrap();
    let (tell, news) = channel();
    thread::scope(|scope| {
        scope.spawn(|| {
            folders[1].find().unwrap().start(&|it| tell.send(it.to_owned()).unwrap()).unwrap();
        });
        assert_eq!(news.recv().unwrap().starts_with("waiting for another run"), waits);
        assert!(news.recv_timeout(std::time::Duration::from_millis(200)).is_err());
        drop(running);
    });
    assert_eq!(news.try_recv().is_ok(), waits, "the adapter starts after the wait");
}
