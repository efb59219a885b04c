/** @import { Catalogue, Filter, Item, ReportData, RuleResult } from "./data.d.ts" */
import { badge, count, described, dotted, el, figure, freedomsOf, prose } from "./dom.js";
import { hasWords, searchable } from "./filters.js";

/** What each status means, the most pressing first. */
const STATUSES = {
  failed: "A finding breaks the rule.",
  "expected-failure": "Only listed failures break the rule.",
  inconclusive: "A suspicion is open, or another failure hides whether the rule is kept.",
  passed: "The rule could have been broken, and was not in this run.",
  unsupported: "The provider lacks a call that the rule is about.",
  "not-exercised": "No trace put the rule to the test.",
  "not-applicable": "The rule is newer than the provider's JMS version.",
  "not-modelled": "jmscheck does not judge the rule.",
};

/**
 * @param {RuleResult} result
 * @param {Catalogue} rules
 * @param {HTMLElement[]} links To the lines that are about it.
 */
function ruleRow({ id, status, exercised }, rules, links) {
  const { level, section, statement = "", unjudged } = rules[id] ?? {};
  const source = el("span", "muted", ` ${dotted([`${level}, ${section}`, unjudged])}`);
  return el(
    "tr",
    { "data-rule": id },
    el("th", { scope: "row" }, id),
    el("td", "text", prose(statement), source, links, freedomsOf(rules[id])),
    el("td", "", badge(status)),
    el("td", "exercised", exercised > 0 ? count(exercised, "trace") : ""),
  );
}

/** @param {Item} item */
const linkTo = (item) => el("a", { "data-place": item.place }, item.id);

/**
 * An area's defects and rules. A defect is there if its trigger is, whichever rule it breaks.
 * @param {ReportData} data
 * @param {[id: string, title: string]} area
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} lineOf
 */
function areaCard({ report, rules, answers }, [id, title], items, lineOf) {
  const results = report.rules.filter((it) => rules[it.id]?.area === id);
  const failures = items.filter((it) => it.kind !== "doubt" && it.areas.includes(id));
  const lines = failures.map((item) => ({ item, line: lineOf(item) }));
  const rows = results.map((result) => {
    const related = items.filter((item) => item.rules.includes(result.id));
    const { statement, section } = rules[result.id] ?? {};
    const text = searchable([result.id, title, statement, section]);
    return { result, related, text, row: ruleRow(result, rules, related.map(linkTo)) };
  });
  const passed = results.filter((it) => it.status === "passed").length;
  const harms = answers.filter(({ harm }) => failures.some((it) => it.harms[0] === harm));
  const score = [
    ...["defect", "other failure"].map((kind) => {
      const number = failures.filter((it) => it.kind === kind).length;
      return number > 0 && count(number, kind);
    }),
    results.length > 0 && `${passed} of its ${count(results.length, "rule")} passed`,
  ];
  const heads = ["Rule", "Statement", "Status", "Kept in"].map((it) =>
    el("th", { scope: "col" }, it),
  );
  const body = el("tbody", "", ...rows.map(({ row }) => row));
  const table = el("table", "", el("thead", "", el("tr", "", heads)), body);
  const element = el(
    "details",
    { class: "card area", "data-area": id },
    el(
      "summary",
      "",
      el("b", "", `${id}: ${title}`),
      el("span", "muted", ` ${dotted(score)} `),
      ...harms.map(({ harm }) => [badge(harm), " "]),
    ),
    el("ul", "lines-of-area", ...lines.map(({ line }) => line)),
    table,
  );
  /**
   * @param {Filter} filter
   * @param {Item[]} shown
   */
  const show = ({ q, harm, feature, area, status }, shown) => {
    const isHere = !area || area === id;
    for (const { result, related, text, row } of rows) {
      const isRelated = related.some((item) => shown.includes(item));
      const suits = harm || feature ? isRelated : hasWords(text, q);
      row.hidden = !(isHere && suits && (!status || status.split(",").includes(result.status)));
    }
    for (const { item, line } of lines) line.hidden = !isHere || !!status || !shown.includes(item);
    const number = rows.filter(({ row }) => !row.hidden).length;
    table.hidden = number === 0;
    element.hidden = number === 0 && lines.every(({ line }) => line.hidden);
    element.open = !!(q || area || status);
    return number;
  };
  return { element, show };
}

/**
 * The areas, with a filter by their rules' statuses.
 * @param {ReportData} data
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} lineOf
 * @param {(change: Partial<Filter>) => void} onChange
 */
export function areasSection(data, items, lineOf, onChange) {
  const cards = data.areas.map((area) => areaCard(data, area, items, lineOf));
  const boxes = Object.entries(STATUSES).flatMap(([status, meaning]) => {
    const number = data.report.rules.filter((result) => result.status === status).length;
    const box = el("input", { type: "checkbox", value: status });
    const text = `${figure(number)} ${status.replace("-", " ")}`;
    const label = el("label", { class: `toggle ${status}`, title: meaning }, box, text);
    return number > 0 ? [{ box, label }] : [];
  });
  const toggles = el("div", "toggles", ...boxes.map(({ label }) => label));
  toggles.addEventListener("input", () =>
    onChange({ status: boxes.flatMap(({ box }) => (box.checked ? [box.value] : [])).join() }),
  );
  const meanings = Object.entries(STATUSES).map(([status, meaning]) =>
    described(status.replace("-", " "), meaning),
  );
  const element = el(
    "section",
    { class: "areas", "aria-label": "Areas and rules" },
    el("h2", "", "Areas and rules"),
    toggles,
    ...cards.map((card) => card.element),
    el(
      "details",
      "card notes",
      el("summary", "", "What each status means"),
      el("dl", "", meanings),
    ),
  );
  /**
   * @param {Filter} filter
   * @param {Item[]} shown
   * @returns {number} How many rules are shown.
   */
  const show = (filter, shown) => {
    for (const { box } of boxes) box.checked = filter.status.split(",").includes(box.value);
    return cards.reduce((sum, card) => sum + card.show(filter, shown), 0);
  };
  return { element, show };
}
