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
