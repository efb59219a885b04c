//! Setting a provider up, as far as that needs no Java.

use jmscheck_tests::{Folder, command, output_of};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../harness/examples/python");

#[test]
fn init_writes_a_file_whose_comments_are_valid_and_overwrites_nothing() {
    let folder = Folder::default();
    folder.run("init", 0);
    let text = folder.read("provider.toml");
    assert!(folder.run("doctor provider.toml", 2).stderr.contains("\"lib/*\" matches nothing"));

    let is_setting = |line: &&str| line.starts_with('[') || line.contains(" = ");
    let lines = text.lines().map(|line| line.strip_prefix("# ").filter(is_setting).unwrap_or(line));
    let all: Vec<_> = lines.filter(|line| !line.starts_with("url =")).collect();
    folder.write("provider.toml", all.join("\n").replace("${", "{"));
    folder.write("lib/client.jar", "");
    let file = jmscheck::ProviderFile::find(folder.path().join("provider.toml").to_str().unwrap());
    assert!(format!("{:?}", file.unwrap()).contains("check.t4"));

    folder.write("provider.toml", "mine");
    assert!(folder.run("init", 2).stderr.contains("cannot create provider.toml"));
    assert_eq!(folder.read("provider.toml"), "mine");
}

#[test]
fn doctor_passes_the_reference_provider() {
    assert_eq!(
        Folder::default().run("doctor reference", 0).stdout.matches("round trip").count(),
        5
    );
}

/// The adapter says all that it was told, wherever it can.
#[cfg(unix)]
#[test]
fn passwords_reach_the_adapter_and_no_output() {
    let folder = Folder::default();
    folder.write(
        "provider.toml",
        "name = 'leaky'
        login = { user = 'ann', password = '${ONE}' }
        adapter = { command = ['sh', 'leaky.sh'], settings = { url = 'a://u:s3cret-two@h' } }",
    );
    folder.write(
        "leaky.sh",
        r#"read -r line; told=$(echo "$line" | tee told | tr -d '"'); echo "$told" >&2
        reply() { id=${line#*\"id\":}; printf '{"id":%s,%s}\n' "${id%%,*}" "$1"; }
        reply '"type":"hello","protocol":1,"jms":"2.0","product":"'"$told"'"'
        while read -r line; do case $line in
            *'"stop"'*) echo "$told";;
            *'"start"'*) reply '"type":"outcome","outcome":{"threw":{"class":"RuntimeException","text":"'"$told"'"}}';;
            *'"call"'*) reply '"type":"outcome","outcome":"ok"';;
            *) reply '"type":"done"';;
        esac; done"#,
    );
    for (call, status, files) in
        [("start", 1, &["report.json", "junit.xml"][..]), ("stop", 3, &["report.json"])]
    {
        let steps =
            ["connect", call].map(|it| format!("{{ call = '{it}', connection = 'conn1' }}"));
        folder.write("trace.toml", format!("steps = [{}]", steps.join(",\n")));
        let line = "replay trace.toml --provider provider.toml --out out";
        let output =
            output_of(command(folder.path()).args(line.split(' ')).env("ONE", "s3cret-one"));
        assert_eq!(output.status, status, "{output:?}");
        assert!(output.stdout.contains("password:***,url:a://u:***@h"), "{output:?}");
        let traces = std::fs::read_dir(folder.path().join("out/findings")).into_iter().flatten();
        let traces = traces.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap());
        let reports = files.iter().map(|name| folder.read(&format!("out/{name}")));
        for text in traces.chain(reports).chain([output.stdout, output.stderr]) {
            assert!(!text.contains("s3cret"), "{text}");
        }
    }
    assert!(folder.read("told").contains(r#""password":"s3cret-one","url":"a://u:s3cret-two@h""#));
}

#[test]
#[ignore = "needs Python 3.10 or later"]
fn the_python_example_conforms_and_a_broken_copy_does_not() {
    let folder = Folder::default();
    for name in ["provider.toml", "adapter.py"] {
        folder.write(name, std::fs::read(format!("{EXAMPLE}/{name}")).unwrap());
    }
    assert!(folder.run("doctor provider.toml", 0).stdout.contains("will not be tested"));
    let line = "verify provider.toml --seed 1 --traces 400 --strict";
    folder.run(line, 0);
    for (id, status) in [("TX-006", "passed"), ("TOPIC-001", "passed"), ("TEMP-001", "unsupported")]
    {
        assert_eq!(folder.status_of(id), status, "{id}");
    }

    folder
        .write("adapter.py", folder.read("adapter.py").replace("deliveries > 1", "deliveries > 2"));
    assert!(folder.run(line, 1).stdout.contains("FAIL ACK-010"));
    assert_ne!(folder.status_of("TX-006"), "passed");
}
