//! Where a rule's sections are published.

use jms_specs::Rule;

const SITE: &str = "https://jakarta.ee/specifications/messaging/3.1";
const ANCHORS: &str = include_str!("sections.txt");

fn address(section: &str) -> Option<String> {
    if let Some(member) = section.strip_prefix("Javadoc ") {
        let class = member.split(['#', ' ']).next()?.to_lowercase();
        return Some(format!("{SITE}/apidocs/jakarta.messaging/jakarta/jms/{class}"));
    }
    let anchor = ANCHORS.lines().find_map(|line| line.strip_prefix(section)?.strip_prefix(' '))?;
    Some(format!("{SITE}/jakarta-messaging-spec-3.1.html#{anchor}"))
}

/// Each section that the rule cites, with its address.
pub(super) fn links(rule: Rule) -> impl Iterator<Item = (&'static str, String)> {
    rule.section().split("; ").map(|it| (it, address(it).unwrap_or_else(|| format!("{SITE}/"))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_section_that_a_rule_cites_has_an_address() {
        for section in jms_specs::Rules::all().iter().flat_map(|it| it.section().split("; ")) {
            assert!(address(section).is_some(), "{section}");
        }
    }

    #[test]
    fn a_heading_that_recurs_has_an_anchor_of_its_own() {
        assert!(address("3.6").unwrap().ends_with("#message-acknowledgment"));
        assert!(address("6.2.10").unwrap().ends_with("#message-acknowledgment-2"));
        assert!(address("Javadoc Session#recover").unwrap().ends_with("/jakarta/jms/session"));
    }
}
