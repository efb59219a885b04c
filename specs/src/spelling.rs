/// The name that takes the fewest edits to reach from the word, whatever the case.
pub fn nearest<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // No name is this long, and the cost of a distance grows with the word.
    let word = word.chars().take(64).collect::<String>().to_lowercase();
    names.into_iter().min_by_key(|name| strsim::osa_distance(&word, &name.to_lowercase()))
}
