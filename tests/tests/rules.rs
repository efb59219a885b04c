//! `jmscheck rules`, and the statements that it shows.

use jms_specs::{LATITUDE, Latitude, Rules};
use jmscheck_tests::Folder;

/// The ids that begin a line.
fn found(line: &str) -> Vec<String> {
    let text = Folder::default().run(line, 0).stdout;
    let firsts = text.lines().filter_map(|line| line.split(' ').next());
    firsts.filter(|it| it.contains('-')).map(String::from).collect()
}

#[test]
fn words_find_the_rules_and_freedoms_that_have_them_all() {
    assert_eq!(found("rules RECEIVEBODY dups_ok"), ["CTX-012"]);
    assert_eq!(found("rules round robin"), ["L-01"]);
    assert!(found("rules 6.2.7").contains(&"TX-003".to_owned()));
    let error = Folder::default().run("rules commit zebra", 2).stderr;
    assert!(error.contains("no rule or freedom has \"commit zebra\""), "{error}");
}

#[test]
fn the_name_of_an_area_is_searched_for_only_on_request() {
    assert!(found("rules queue").iter().all(|id| id.starts_with("QUEUE-")));
    assert!(found("rules --search queue").contains(&"BROWSE-002".to_owned()));
}

#[test]
fn every_freedom_that_is_cited_is_explained() {
    for line in ["rules", "rules L-11", "rules API-003"] {
        let text = Folder::default().run(line, 0).stdout;
        let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '-');
        let codes: Vec<_> = words.filter(|it| it.starts_with("L-")).collect();
        assert!(!codes.is_empty(), "{text}");
        for code in codes {
            let freedom = LATITUDE.iter().find(|it| it.id == code).expect(code);
            assert!(text.contains(freedom.statement), "{line}: {code}");
        }
    }
    assert!(Latitude::cited_in("as in SEL-010").is_empty());
}

#[test]
fn no_statement_leans_on_the_one_before_it() {
    let openings = ["It ", "That ", "Those ", "After that", "After such", "`close`", "Any other"];
    for rule in Rules::all() {
        let statement = rule.statement();
        assert!(!openings.iter().any(|it| statement.starts_with(it)), "{rule}: {statement}");
    }
}
