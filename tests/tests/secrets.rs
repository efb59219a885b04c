//! Hiding passwords and the values of variables changes no verdict.

use jmscheck_tests::{Folder, command, output_of};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../harness/examples/python");

#[test]
#[ignore = "needs Python 3.10 or later"]
fn common_passwords_accuse_nobody() {
    let folder = Folder::default();
    folder.write("adapter.py", std::fs::read(format!("{EXAMPLE}/adapter.py")).unwrap());
    let passwords = "ok m1 m10 admin string a 1 text message received auto transacted 2.0 \
                     hello outcome IllegalStateException closed";
    let settings = passwords.split_whitespace().map(|it| format!("'{it} password' = '{it}'\n"));
    let file = "name = 'x'\n[adapter]\ncommand = ['python3', 'adapter.py']\n[adapter.settings]\n";
    folder.write("provider.toml", file.to_owned() + &String::from_iter(settings));
    folder.run("verify provider.toml --seed 1 --traces 100 --no-scenarios --strict", 0);
    for id in ["BODY-001", "TX-005"] {
        assert_eq!(folder.status_of(id), "passed", "{id}");
    }
}

#[cfg(unix)]
#[test]
fn a_variables_value_comes_back_as_its_name() {
    let folder = Folder::default();
    let file =
        "name = 'x'\n[adapter]\ncommand = ['sh', 'a.sh']\nsettings = { a = '${SITE}', b = '${N}' }";
    folder.write("provider.toml", file);
    let reply = r#"{"id":1,"type":"trouble","cause":"bad-input","text":"no acme-7 after 1 try"}"#;
    folder.write("a.sh", format!("read -r _; echo '{reply}'; cat >/dev/null"));
    let mut verify = command(folder.path());
    let output =
        output_of(verify.args(["verify", "provider.toml"]).envs([("SITE", "acme-7"), ("N", "1")]));
    assert!(output.stderr.contains("no ${SITE} after 1 try"), "{output:?}");
}

#[cfg(unix)]
#[test]
fn a_stack_trace_reaches_the_bug_report_without_its_secrets() {
    let folder = Folder::default();
    let file =
        "name = 'x'\n[adapter]\ncommand = ['sh', 'a.sh']\nsettings = { password = 'open-sesame' }";
    folder.write("provider.toml", file);
    let script = r#"while read -r line; do
        id=${line#*\"id\":}
        case $line in
            *'"hello"'*) reply='"hello","protocol":1,"product":"Mock 1","jms":"2.0"' ;;
            *'"start"'*) reply='"outcome","outcome":{"threw":{"class":"JMSException","text":"no",
                "stack":"no for open-sesame\u001b[2J\n\tat com.example.Wire.start(Wire.java:7)"}}' ;;
            *'"type":"call"'*) reply='"outcome","outcome":"ok"' ;;
            *) reply='"done"' ;;
        esac
        printf '{"id":%s,"type":%s}' "${id%%,*}" "$reply" | tr -d '\n'; echo
    done"#;
    folder.write("a.sh", script);
    let steps =
        "{ call = 'connect', connection = 'conn1' }, { call = 'start', connection = 'conn1' }";
    folder.write("trace.toml", format!("steps = [{steps}]"));
    folder.run("replay trace.toml --provider provider.toml --out out", 1);

    let finding = &folder.json("out/report.json")["findings"][0];
    let saved = |key: &str| folder.read(&format!("out/{}", finding[key].as_str().unwrap()));
    let shown =
        "## Stack trace of step 2\n\n    no for *** [2J\n        at com.example.Wire.start(";
    assert!(saved("bug_report").contains(shown), "{}", saved("bug_report"));
    assert!(!saved("trace").contains("Wire.start"), "{}", saved("trace"));
    assert!(!folder.read("out/report.json").contains("open-sesame"));
}
