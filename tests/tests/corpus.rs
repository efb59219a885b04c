//! Coverage, and the corpus that carries it from run to run.

use jmscheck::{Corpus, Reference, verify};
use jmscheck_tests::{Folder, generated};
use rstest::rstest;

fn combinations(folder: &Folder) -> usize {
    Corpus::load(&folder.path().join("kept")).unwrap().combinations()
}

#[test]
fn a_longer_run_covers_more_and_the_report_says_how_much() {
    let [short, long] = [200, 2000].map(|it| verify(&Reference::default(), &generated(it)));
    let (less, more) = (short.reach.unwrap(), long.reach.unwrap());
    assert!(0 < less.triples.reached && less.triples.reached < more.triples.reached);
    assert!(less.pairs.percent() < more.pairs.percent() && more.pairs.percent() <= 100);
    assert!(long.summary().contains(&more.to_string()), "{long}");
}

#[test]
fn a_second_run_with_the_corpus_goes_on_from_the_first_even_on_one_seed() {
    let (folder, line) =
        (Folder::default(), "verify --seed 1 --traces 300 --no-scenarios --corpus kept");
    folder.run(line, 0);
    let first = combinations(&folder);
    folder.run(line, 0);
    assert!(0 < first && first < combinations(&folder));
}

#[test]
fn shards_keep_a_file_each_and_all_are_read() {
    let folder = Folder::default();
    let [one, both] = ["1/2", "2/2"].map(|shard| {
        folder.run(
            &format!("verify --seed 1 --traces 300 --no-scenarios --corpus kept --shard {shard}"),
            0,
        );
        combinations(&folder)
    });
    assert!(one < both && folder.read("kept/corpus-1.json") != folder.read("kept/corpus-2.json"));
}

#[rstest]
fn format_1_opens_as_people_save_it(
    #[values("", "\u{feff}")] mark: &str,
    #[values("\n", "\r\n")] end: &str,
) {
    let folder = Folder::default();
    let text = include_str!("../fixtures/corpus-format-1.json").replace('\n', end);
    folder.write("kept/corpus.json", format!("{mark}{text}"));
    folder.write("kept/notes.txt", "not for jmscheck");
    assert_eq!(combinations(&folder), 2);
    folder.run("verify --seed 1 --traces 50 --no-scenarios --corpus kept", 0);
}

#[rstest]
#[case("{", "not a corpus")]
#[case(r#"{"format": 2}"#, "reads up to format 1")]
#[case(r#"{"format": 0}"#, "expected a nonzero")]
#[case(r#"{"format": 1, "combinations": [["topik", "xa"]], "traces": []}"#, "the nearest is topic")]
#[case(r#"{"format": 1, "combinations": [["xa"]], "traces": []}"#, "two features or three")]
fn a_bad_corpus_is_refused_and_left_alone(#[case] text: &str, #[case] cause: &str) {
    let folder = Folder::default();
    folder.write("kept/corpus.json", text);
    let error = folder.run("verify --corpus kept", 2).stderr;
    assert!(error.contains("corpus.json") && error.contains(cause), "{error}");
    assert_eq!(folder.read("kept/corpus.json"), text);
}
