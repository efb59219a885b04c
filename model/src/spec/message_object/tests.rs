use super::*;
use crate::vocabulary::ExceptionClass::{self, *};
use crate::vocabulary::{Body, BodyClass, Header, ValueType as As};

type Step = (Access, Outcome);

fn value(spelling: &str) -> Value {
    spelling.parse().unwrap()
}

fn gives(spelling: &str) -> Outcome {
    Outcome::Value(value(spelling))
}

fn threw(class: ExceptionClass) -> Outcome {
    Outcome::threw(class, "")
}

fn done(access: Access) -> Step {
    (access, Outcome::Ok)
}

fn set_property(name: &str, spelling: &str) -> Access {
    Access::SetProperty { name: Some(name.into()), value: value(spelling), as_object: true }
}

fn property(name: &str, read_as: As) -> Access {
    Access::GetProperty { name: name.into(), read_as }
}

fn set_item(name: &str, spelling: &str) -> Access {
    Access::SetItem { name: Some(name.into()), value: value(spelling), as_object: false }
}

fn item(read_as: As) -> Access {
    Access::GetItem { name: "k".into(), read_as }
}

fn write(spelling: &str) -> Access {
    Access::Write { value: value(spelling), as_object: true }
}

fn next(read_as: As) -> Access {
    Access::ReadNext { read_as }
}

fn chunk(buffer: u32) -> Access {
    Access::ReadBytes { buffer, length: None }
}

fn names(names: &[&str]) -> Outcome {
    Outcome::Names(names.iter().map(|&name| name.into()).collect())
}

fn content(body: Body) -> Content {
    let properties = [("a".to_owned(), value("int:7"))].into();
    Content { body: Some(body), properties, jms_type: Some("t".into()), ..Content::default() }
}

fn received(body: Body) -> MessageObject {
    MessageObject::received(&content(body), None)
}

fn text() -> MessageObject {
    received(Body::Text(value("string:hi")))
}

fn stream(fields: &[&str]) -> MessageObject {
    received(Body::Stream(fields.iter().map(|field| value(field)).collect()))
}

#[track_caller]
fn after(mut message: MessageObject, steps: &[Step]) -> MessageObject {
    for (access, outcome) in steps {
        message.admits(access, Version::V3_1).unwrap();
        message.judge(access, outcome, Version::V3_1).unwrap();
    }
    message
}

fn judge(message: &MessageObject, access: &Access, outcome: &Outcome) -> Verdict {
    message.clone().judge(access, outcome, Version::V3_1)
}

/// The right outcome keeps the rule, and the wrong one is blamed on it.
#[track_caller]
fn tests(rule: Rule, message: &MessageObject, access: Access, right: Outcome, wrong: Outcome) {
    message.admits(&access, Version::V3_1).unwrap();
    assert!(judge(message, &access, &right).unwrap().contains(rule));
    assert_eq!(judge(message, &access, &wrong).unwrap_err().rule, rule);
}

#[test]
fn properties_convert_and_refuse() {
    let new = after(MessageObject::new(BodyKind::None), &[done(set_property("s", "string:1.5"))]);
    tests(PROP_002, &new, set_property("", "int:1"), threw(IllegalArgumentException), Outcome::Ok);
    tests(
        PROP_003,
        &text(),
        set_property("b", "int:1"),
        threw(MessageNotWriteableException),
        Outcome::Ok,
    );
    tests(PROP_005, &text(), property("a", As::Long), gives("long:7"), gives("long:8"));
    tests(PROP_006, &new, property("s", As::Int), threw(NumberFormatException), gives("int:1"));
    tests(
        PROP_007,
        &text(),
        property("a", As::Double),
        threw(MessageFormatException),
        gives("double:7"),
    );
    tests(PROP_008, &new, set_property("b", "list:1"), threw(MessageFormatException), Outcome::Ok);
    tests(
        PROP_009,
        &new,
        property("b", As::Float),
        threw(NullPointerException),
        threw(NumberFormatException),
    );
    tests(
        PROP_010,
        &text(),
        Access::PropertyNames {},
        names(&["vendor", "a"]),
        names(&["a", "JMSType"]),
    );
    tests(PROP_011, &new, set_property("JMSXGroupSeq", "int:1"), Outcome::Ok, threw(JMSException));
}

#[test]
fn any_of_coinciding_errors_may_be_reported() {
    for class in [IllegalArgumentException, MessageFormatException, MessageNotWriteableException] {
        assert_eq!(judge(&text(), &set_property("", "list:1"), &threw(class)).unwrap().len(), 1);
    }
    let set_bytes = |jms| {
        let mut map = MessageObject::new(BodyKind::Map);
        map.judge(&set_item("", "bytes:01"), &threw(NullPointerException), jms).is_ok()
    };
    assert!(set_bytes(Version::V1_1) && !set_bytes(Version::V2_0));
}

#[test]
fn clearing_is_blamed_for_what_it_left_or_took() {
    let header = || Access::GetHeader { header: Header::Type };
    let cleared = after(text(), &[done(Access::ClearProperties {})]);
    tests(PROP_004, &cleared, property("a", As::Object), gives("null"), gives("int:7"));
    tests(PROP_004, &cleared, Access::PropertyNames {}, names(&["JMSXUserID"]), names(&["a"]));
    tests(
        PROP_004,
        &cleared,
        set_property("b", "int:1"),
        Outcome::Ok,
        threw(MessageNotWriteableException),
    );
    tests(PROP_004, &cleared, Access::GetPayload {}, gives("string:hi"), gives("null"));
    tests(PROP_004, &cleared, header(), gives("string:t"), gives("null"));
    let cleared = after(text(), &[done(Access::ClearBody {})]);
    tests(BODY_003, &cleared, Access::GetPayload {}, gives("null"), gives("string:hi"));
    tests(BODY_003, &cleared, property("a", As::Int), gives("int:7"), threw(NumberFormatException));
    tests(BODY_003, &cleared, header(), gives("string:t"), gives("null"));
}

#[test]
fn clearing_is_not_blamed_for_a_default() {
    let steps = [done(set_item("k", "int:0")), done(Access::ClearBody {})];
    let map = after(MessageObject::new(BodyKind::Map), &steps);
    tests(BODY_008, &map, item(As::Int), threw(NumberFormatException), gives("int:0"));
    let symptom = |read_as, read| judge(&map, &item(read_as), &gives(read)).unwrap_err().symptom;
    assert_eq!(symptom(As::Int, "int:0"), symptom(As::Char, "char:0"));
}

#[test]
fn received_headers_are_writable() {
    let set = |header, spelling| Access::SetHeader { header, value: value(spelling) };
    let steps = [done(set(Header::Type, "string:u")), done(Access::ClearBody {})];
    let message = after(text(), &steps);
    tests(
        MSG_013,
        &message,
        Access::GetHeader { header: Header::Type },
        gives("string:u"),
        gives("string:t"),
    );
    let refusal =
        |access| judge(&text(), &access, &threw(MessageNotWriteableException)).unwrap_err();
    assert!(!refusal(set(Header::CorrelationId, "string:c")).contested);
    assert!(refusal(set(Header::Priority, "int:1")).contested);
}

#[test]
fn bodies_have_modes_and_refuse_what_they_cannot_hold() {
    let (bytes, map) = (MessageObject::new(BodyKind::Bytes), MessageObject::new(BodyKind::Map));
    let read_only = || threw(MessageNotWriteableException);
    tests(BODY_002, &stream(&[]), write("int:1"), read_only(), Outcome::Ok);
    tests(
        BODY_004,
        &bytes,
        Access::BodyLength {},
        threw(MessageNotReadableException),
        gives("long:0"),
    );
    tests(BODY_011, &bytes, write("list:1"), threw(MessageFormatException), Outcome::Ok);
    tests(BODY_012, &bytes, write("null"), threw(NullPointerException), Outcome::Ok);
    tests(BODY_013, &map, set_item("", "int:1"), threw(IllegalArgumentException), Outcome::Ok);
    let reset = after(bytes, &[done(write("short:258")), done(Access::Reset {})]);
    tests(BODY_005, &reset, write("int:1"), read_only(), Outcome::Ok);
    tests(BODY_005, &reset, next(As::Byte), gives("byte:1"), threw(MessageNotReadableException));
    tests(BODY_006, &reset, next(As::Int), threw(MessageEOFException), gives("int:258"));
    tests(BODY_014, &reset, next(As::Byte), gives("byte:1"), gives("byte:2"));
    assert_eq!(judge(&reset, &chunk(4), &gives("bytes:0201")).unwrap_err().rule, BODY_014);
    let too_long = Access::ReadBytes { buffer: 1, length: Some(2) };
    tests(BODY_015, &reset, too_long, threw(IndexOutOfBoundsException), gives("bytes:01"));
    let spent = after(reset, &[(chunk(4), gives("bytes:0102"))]);
    tests(BODY_015, &spent, chunk(4), gives("int:-1"), gives("bytes:"));
}

#[test]
fn a_failed_read_leaves_the_position() {
    let fields = stream(&["string:x", "int:2"]);
    tests(BODY_007, &fields, next(As::Char), threw(MessageFormatException), gives("char:120"));
    let failed = after(fields, &[(next(As::Int), threw(NumberFormatException))]);
    tests(BODY_009, &failed, next(As::String), gives("string:x"), threw(MessageEOFException));
    tests(BODY_009, &failed, next(As::Long), threw(NumberFormatException), gives("long:2"));
    let unsaid = after(stream(&["null"]), &[(next(As::Char), threw(NullPointerException))]);
    assert_eq!(judge(&unsaid, &next(As::Object), &threw(MessageEOFException)), UNJUDGED);
}

#[test]
fn a_stream_gives_an_array_in_parts() {
    tests(BODY_016, &stream(&["null"]), chunk(2), gives("int:-1"), gives("bytes:"));
    tests(BODY_016, &stream(&["bytes:"]), chunk(2), gives("bytes:"), gives("int:-1"));
    let half = after(stream(&["bytes:01020304", "bytes:05"]), &[(chunk(2), gives("bytes:0102"))]);
    tests(BODY_016, &half, next(As::Object), threw(MessageFormatException), gives("bytes:05"));
    let filled = after(half.clone(), &[(chunk(2), gives("bytes:0304"))]);
    tests(BODY_016, &filled, chunk(2), gives("int:-1"), gives("bytes:05"));
    let short = after(half, &[(chunk(3), gives("bytes:0304"))]);
    after(short.clone(), &[(chunk(3), gives("bytes:05"))]);
    after(short, &[(chunk(3), gives("int:-1")), (chunk(3), gives("bytes:05"))]);
}

#[test]
fn arrays_and_objects_are_copied_in_and_out() {
    let map = after(MessageObject::new(BodyKind::Map), &[done(set_item("k", "bytes:01"))]);
    tests(BODY_010, &map, item(As::Bytes), gives("bytes:01"), gives("bytes:fe"));
    let object = received(Body::Object(value("list:1")));
    assert!(!judge(&object, &Access::GetPayload {}, &gives("list:1")).unwrap().contains(BODY_010));
    let read = after(object, &[(Access::GetPayload {}, gives("list:1"))]);
    tests(BODY_010, &read, Access::GetPayload {}, gives("list:1"), gives("list:"));
    let steps = [done(write("bytes:01")), done(Access::Reset {})];
    for kind in [BodyKind::Bytes, BodyKind::Stream] {
        let message = after(MessageObject::new(kind), &steps);
        tests(BODY_010, &message, chunk(2), gives("bytes:01"), gives("bytes:fe"));
    }
}

#[test]
fn a_body_is_read_whole_as_a_class_that_it_is_assignable_to() {
    let (get, hi) =
        (|class| Access::GetBody { class }, || Outcome::Body(Body::Text(value("string:hi"))));
    tests(BODY_017, &text(), get(BodyClass::Serializable), hi(), Outcome::Nothing);
    tests(BODY_017, &text(), get(BodyClass::Map), threw(MessageFormatException), hi());
    tests(
        BODY_017,
        &stream(&[]),
        get(BodyClass::Object),
        threw(MessageFormatException),
        Outcome::Nothing,
    );
    let (map, assignable) = (
        MessageObject::new(BodyKind::Map),
        Access::IsBodyAssignableTo { class: BodyClass::String },
    );
    tests(BODY_018, &map, assignable, gives("boolean:true"), gives("boolean:false"));
    let steps = [
        done(write("byte:1")),
        (get(BodyClass::Bytes), Outcome::Body(Body::Bytes(value("bytes:01")))),
    ];
    let bytes = after(MessageObject::new(BodyKind::Bytes), &steps);
    tests(BODY_019, &bytes, next(As::Byte), gives("byte:1"), threw(MessageEOFException));
}

#[test]
fn a_send_leaves_a_message_writable_but_for_a_sequential_body() {
    let mut message = after(MessageObject::new(BodyKind::Stream), &[done(write("int:1"))]);
    message.sent(None);
    let read_only = || threw(MessageNotWriteableException);
    tests(MSG_012, &message, set_property("a", "int:1"), Outcome::Ok, read_only());
    let body = |step| after(message.clone(), &[step]).content().and_then(|content| content.body);
    assert_eq!(body((write("int:2"), read_only())), Some(Body::Stream(vec![value("int:1")])));
    assert_eq!(body(done(write("int:2"))), None);
}

#[test]
fn undefined_calls_are_not_admitted() {
    let calls = [
        set_property("a-b", "int:1"),
        set_property("Like", "int:1"),
        set_property("JMSXUserID", "string:u"),
        property("a", As::Char),
        Access::SetHeader { header: Header::Priority, value: Value::Int(10) },
        Access::SetPayload { value: Value::Int(1) },
        Access::GetBody { class: BodyClass::String },
        Access::Reset {},
    ];
    for access in calls {
        assert!(text().admits(&access, Version::V1_1).is_err(), "{access:?}");
    }
}

#[test]
fn a_delivery_may_differ_only_by_added_properties_and_unlisted_nulls() {
    let mut sent = content(Body::Map([("k".to_owned(), Value::Null)].into()));
    sent.properties.insert("n".into(), Value::Null);
    let arrives = |change: fn(&mut Content)| {
        let mut received = content(Body::Map([].into()));
        change(&mut received);
        differences(&sent, &received).map_err(|mismatch| mismatch.rule)
    };
    let kept = BODY_001 | BODY_012 | PROP_001 | PROP_010 | MSG_009;
    assert_eq!(arrives(|it| drop(it.properties.insert("vendor".into(), Value::Int(1)))), Ok(kept));
    assert_eq!(
        arrives(|it| drop(it.properties.insert("JMS_x".into(), Value::Int(1)))),
        Ok(kept | PROP_012)
    );
    assert_eq!(arrives(|it| drop(it.properties.insert("a".into(), Value::Long(7)))), Err(PROP_001));
    assert_eq!(
        arrives(|it| drop(it.properties.insert("JMSType".into(), Value::Null))),
        Err(PROP_010)
    );
    assert_eq!(arrives(|it| it.jms_type = None), Err(MSG_009));
    assert_eq!(arrives(|it| it.body = Some(Body::None)), Err(BODY_001));
    assert_eq!(
        arrives(|it| it.body = Some(Body::Map([("k".into(), value("string:"))].into()))),
        Err(BODY_012)
    );
}
