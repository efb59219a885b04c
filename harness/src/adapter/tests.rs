use super::protocol::{Line, RealNames, Reply, Request};
use crate::Names;
use serde_json::{Value, json};
use std::collections::HashMap;

const PAGE: &str = include_str!("../../../docs/protocol.md");

/// Each request is exactly what jmscheck would send, and each reply is one that it would accept.
#[test]
fn the_documented_exchanges_are_valid() {
    let mut unanswered = HashMap::new();
    let mut exchanges = 0;
    for line in PAGE.lines() {
        if let Some(text) = line.strip_prefix("> ") {
            let request: Line<Request> = serde_json::from_str(text).expect(line);
            assert_eq!(json!(request), text.parse::<Value>().unwrap());
            if let Request::Call { call, real, .. } = &request.body {
                let names = Names::new(42, 1);
                let named = |it| Ok::<_, ()>(names.destination(it));
                let mut expected = RealNames::of(call, &names, named).unwrap();
                expected.port = real.port;
                assert_eq!(*real, expected, "{line}");
            }
            unanswered.insert(request.id, request.body);
        } else if let Some(text) = line.strip_prefix("< ") {
            let reply: Line<Reply> = serde_json::from_str(text).expect(line);
            match (unanswered.remove(&reply.id).expect(line), reply.body) {
                (Request::Call { call, .. }, Reply::Outcome { outcome }) => {
                    assert!(call.can_give(&outcome), "{line}");
                }
                (Request::Hello { .. }, Reply::Hello { product: Some(_), jms: Some(_), .. })
                | (Request::Ping { .. } | Request::CloseLane { .. }, Reply::Done)
                | (Request::Crashing | Request::Restarted, Reply::Done)
                | (Request::ThreadDump { .. }, Reply::Threads { .. })
                | (Request::Load { .. }, Reply::Progress(_))
                | (_, Reply::Trouble { .. }) => {}
                _ => panic!("this does not answer its request: {line}"),
            }
            exchanges += 1;
        }
    }
    assert!(exchanges > 0 && unanswered.is_empty());
}

#[test]
fn every_call_is_documented() {
    // The error for an unknown call lists the known ones.
    let error = serde_json::from_value::<jms_model::vocabulary::Call>(json!({"call": "?"}));
    let error = error.unwrap_err().to_string();
    let names: Vec<_> = error.split('`').skip(3).step_by(2).collect();
    assert!(names.contains(&"connect"));
    for name in names {
        assert!(PAGE.contains(&format!("`{name}`")), "docs/protocol.md lacks `{name}`");
    }
}
