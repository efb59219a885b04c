use super::*;
use rstest::rstest;
use strum::VariantArray;

fn value(spelling: &str) -> Value {
    spelling.parse().unwrap()
}

#[test]
fn the_marked_cases_of_table_3_7_convert_and_no_others() {
    let table = [
        ("boolean:true", "X.......X."),
        ("byte:1", ".XX.XX..X."),
        ("short:1", "..X.XX..X."),
        ("char:65", "...X....X."),
        ("int:1", "....XX..X."),
        ("long:1", ".....X..X."),
        ("float:1", "......XXX."),
        ("double:1", ".......XX."),
        ("string:1", "XXX.XXXXX."),
        ("bytes:01", ".........X"),
    ];
    for (written, marks) in table {
        for (&to, mark) in ValueType::VARIANTS.iter().zip(marks.chars()) {
            let refusal = (mark == '.').then_some(MessageFormatException);
            assert_eq!(convert(&value(written), to).err(), refusal, "{written} as {to}");
        }
    }
}

#[rstest]
#[case("null", ValueType::Boolean, Ok("boolean:false"))]
#[case("null", ValueType::Long, Err(NumberFormatException))]
#[case("null", ValueType::Float, Err(NullPointerException))]
#[case("null", ValueType::Char, Err(NullPointerException))]
#[case("string:tRuE", ValueType::Boolean, Ok("boolean:true"))]
#[case("string:+010", ValueType::Byte, Ok("byte:10"))]
#[case("string:128", ValueType::Byte, Err(NumberFormatException))]
#[case("string: 3", ValueType::Int, Err(NumberFormatException))]
#[case("string:-٤２", ValueType::Int, Ok("int:-42"))]
#[case("string: 2.5f\n", ValueType::Double, Ok("double:2.5"))]
#[case("string:-Infinity", ValueType::Float, Ok("float:-Infinity"))]
#[case("string:inf", ValueType::Float, Err(NumberFormatException))]
#[case("string:NaNf", ValueType::Float, Err(NumberFormatException))]
#[case("string:0x10", ValueType::Float, Err(NumberFormatException))]
#[case("string:-0x1.8p1d", ValueType::Float, Ok("float:-3.0"))]
#[case("string:0x1p-1074", ValueType::Double, Ok("double:5e-324"))]
#[case("float:0.1", ValueType::Double, Ok("double:0.10000000149011612"))]
#[case("float:1e7", ValueType::String, Ok("string:1.0E7"))]
#[case("double:0.001", ValueType::String, Ok("string:0.001"))]
#[case("double:5e-324", ValueType::String, Ok("string:4.9E-324"))]
#[case("double:-0.0", ValueType::String, Ok("string:-0.0"))]
fn values_convert_as_in_java(
    #[case] from: &str,
    #[case] to: ValueType,
    #[case] expected: Result<&str, ExceptionClass>,
) {
    assert_eq!(convert(&value(from), to), expected.map(value));
}

#[test]
fn a_double_may_be_printed_with_any_digits_that_identify_it() {
    let printed = |text| reads_as(&Value::double(2e23), ValueType::String, &Value::string(text));
    assert!(printed("2.0E23") && printed("1.9999999999999998E23"));
    assert!(!printed("2.1E23"));
}

#[rstest]
#[case("short:-2", ValueType::Short, "fffe")]
#[case("int:258", ValueType::Int, "00000102")]
#[case("float:NaN", ValueType::Float, "7fc00000")]
#[case("double:-0.0", ValueType::Double, "8000000000000000")]
#[case("string:a\0😀", ValueType::String, "000961c080eda0bdedb880")]
fn bytes_are_big_endian_and_modified_utf_8(
    #[case] written: &str,
    #[case] read_as: ValueType,
    #[case] layout: &str,
) {
    let bytes = encode(&value(written)).unwrap();
    assert_eq!(hex::encode(&bytes), layout);
    assert_eq!(decode(&bytes, read_as), Ok((value(written), bytes.len())));
    assert_eq!(decode(&bytes[..bytes.len() - 1], read_as), Err(MessageEOFException));
}
