/** @import { Case, Catalogue, ReportData, RuleResult } from "./data.d.ts" */
import { excuse } from "./cases.js";
import { badge, count, described, dotted, el, figure, prose, sentence } from "./dom.js";

/** What each status means, the most pressing first. */
const STATUSES = {
  failed: "A finding breaks the rule.",
  "expected-failure": "Only listed failures break the rule.",
  inconclusive: "A suspicion is open, or another failure hides whether the rule is kept.",
  passed: "The rule could have been broken, and never was.",
  unsupported: "The provider lacks a call that the rule is about.",
  "not-exercised": "No trace put the rule to the test.",
  "not-applicable": "The rule is newer than the provider's JMS version.",
  "not-modelled": "jmscheck does not judge the rule.",
};

/**
 * @param {Case} item
 * @param {Catalogue} rules
 */
function caseItem(item, rules) {
  const statement = item.rule && rules[item.rule]?.statement;
  return el(
    "li",
    `card entry ${item.badge}`,
    el("h3", "", badge(item.badge), " ", el("a", { href: `#${item.id}` }, item.title)),
    item.rule && el("p", "", el("b", "", item.rule), " ", prose(statement ?? "")),
    el("p", "muted", dotted(item.facts)),
    item.expected && excuse(item.expected),
  );
}

/**
 * @param {RuleResult} result
 * @param {Catalogue} rules
 * @param {Case[]} cases
 */
function ruleRow({ id, status, exercised }, rules, cases) {
  const { level, section, statement = "", unjudged } = rules[id] ?? {};
  const related = cases.filter((item) => item.rules.includes(id));
  const links = related.map((item) => el("a", { href: `#${item.id}` }, item.id));
  const source = el("span", "muted", ` ${dotted([`${level}, ${section}`, unjudged])}`);
  return el(
    "tr",
    { "data-rule": id },
    el("th", { scope: "row" }, id),
    el("td", "text", prose(statement), source, links),
    el("td", "", badge(status)),
    el("td", "exercised", exercised > 0 ? count(exercised, "trace") : ""),
  );
}

/** @param {ReportData} data */
function verdictHeader({ report, conclusion, seed }) {
  const [verdict = "", ...tally] = conclusion.split(": ");
  const run = [
    report.product,
    `JMS ${report.jms}`,
    count(report.traces, "trace"),
    count(report.steps, "step"),
    report.crashes > 0 && `${report.crashes} ${report.crashes === 1 ? "crash" : "crashes"}`,
    `${report.seconds.toFixed(1)} s`,
    seed && `seed ${seed}`,
    report.strict && "strict",
  ];
  return el(
    "header",
    `card verdict ${report.verdict}`,
    el(
      "p",
      "muted",
      "jmscheck made JMS calls on this provider, and judged each answer by a model of the specification.",
    ),
    el(
      "h1",
      { tabindex: "-1" },
      report.provider && `${report.provider}: `,
      el("em", "", verdict.toLowerCase()),
    ),
    el("p", "tally", tally.join(": ")),
    el("p", "muted", dotted(run)),
    report.incidents.map((it) => el("p", "", it)),
  );
}

/**
 * The verdict, the findings, the doubts and the rules, under one set of filters.
 * @param {ReportData} data
 * @param {{ findings: Case[], doubts: Case[] }} cases
 */
export function overview(data, { findings, doubts }) {
  const { report, rules } = data;
  /** @type {{ element: HTMLElement, text: string, results: RuleResult[] }[]} */
  const filtered = [];
  /**
   * @param {HTMLElement} element
   * @param {string[]} ids The rules that it is about.
   */
  const filterable = (element, ids) => {
    const text = `${element.textContent} ${ids.join(" ")}`.toLowerCase();
    filtered.push({ element, text, results: report.rules.filter(({ id }) => ids.includes(id)) });
    return element;
  };
  /**
   * @param {string} title
   * @param {string} about
   * @param {HTMLElement[]} items
   */
  const listing = (title, about, items) =>
    items.length > 0 &&
    el(
      "section",
      { class: "group", "aria-label": title },
      el("h2", "", title),
      el("p", "muted", about),
      el("ul", "entries", items),
    );
  const entry = (/** @type {Case} */ item) => filterable(caseItem(item, rules), item.rules);
  const stale = report.stale.map((it) => {
    const title = el("h3", "", `${it.rule}: ${it.title}`);
    return filterable(el("li", "card entry", title, excuse(it)), [it.rule]);
  });

  const areaOf = (/** @type {RuleResult} */ { id }) => rules[id]?.area ?? "";
  const areas = [...new Set(report.rules.map(areaOf))];
  const tables = areas.map((name) => {
    const results = report.rules.filter((result) => areaOf(result) === name);
    const passed = results.filter((result) => result.status === "passed").length;
    const rows = results.map((it) =>
      filterable(ruleRow(it, rules, [...findings, ...doubts]), [it.id]),
    );
    const score = el("span", "muted", ` ${passed} of ${results.length} passed`);
    const heads = ["Rule", "Statement", "Status", "Kept in"].map((it) =>
      el("th", { scope: "col" }, it),
    );
    const table = el("table", "", el("thead", "", el("tr", "", heads)), el("tbody", "", rows));
    return el("section", "group card area", el("h3", "", name, score), table);
  });

  const search = el("input", {
    type: "search",
    placeholder: "Search findings and rules",
    "aria-label": "Search",
  });
  const options = areas.map((name) => el("option", "", name));
  const area = el("select", { "aria-label": "Area" }, el("option", "", "All areas"), options);
  const toggles = Object.entries(STATUSES).flatMap(([status, meaning]) => {
    const number = report.rules.filter((result) => result.status === status).length;
    const box = el("input", { type: "checkbox", value: status });
    const text = `${figure(number)} ${status.replace("-", " ")}`;
    return number > 0
      ? [el("label", { class: `toggle ${status}`, title: meaning }, box, text)]
      : [];
  });
  const filters = el(
    "search",
    "filters",
    search,
    area,
    el("div", "toggles", el("span", "muted", "Rules"), toggles),
  );
  const none = el("p", { class: "card muted", hidden: "hidden" }, "Nothing matches these filters.");
  const assumptions = Object.entries(report.assumptions).map(([name, value]) =>
    described(name, String(value)),
  );
  const behaviours = report.behaviours.map((it) =>
    described(it.question, it.answer ?? "not measured"),
  );
  const meanings = Object.entries(STATUSES).map(([status, meaning]) =>
    described(sentence(status.replace("-", " ")), meaning),
  );

  const page = el(
    "main",
    "overview",
    verdictHeader(data),
    filters,
    none,
    listing(
      "Findings",
      "Each is a sequence of calls with an answer that the specification forbids. Open one to step through it.",
      findings.map(entry),
    ),
    listing("Doubts", "These traces have no verdict.", doubts.map(entry)),
    listing("Expected, but mended", "The traces of these listed defects now pass.", stale),
    listing(
      "Not offered",
      "The adapter or the set-up does not offer these in full. What it declined was not tested.",
      report.limits.map((it) =>
        filterable(el("li", "card entry", el("h3", "", it.name), el("p", "muted", it.reason)), []),
      ),
    ),
    el("section", { class: "group", "aria-label": "Rules" }, el("h2", "", "Rules"), tables),
    behaviours.length > 0 &&
      el(
        "section",
        { class: "card behaviours", "aria-label": "Behaviour" },
        el("h2", "", "Behaviour"),
        el("p", "muted", "The specification leaves these to the provider. Each was measured once."),
        el("dl", "", behaviours),
      ),
    el(
      "details",
      "card notes",
      el("summary", "", "What each status means"),
      el("dl", "", meanings),
    ),
    el(
      "details",
      "card notes",
      el("summary", "", "What this run assumed"),
      el("dl", "", assumptions),
      report.departures.length > 0 && el("p", "", "The set-up is the vendor's own, except:"),
      el(
        "ul",
        "",
        report.departures.map((it) => el("li", "", it)),
      ),
    ),
  );

  filters.addEventListener("input", () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const statuses = Array.from(filters.querySelectorAll("input:checked"), (box) =>
      box.getAttribute("value"),
    );
    const isNarrowed = statuses.length > 0 || area.selectedIndex > 0;
    const suits = (/** @type {RuleResult} */ result) =>
      (statuses.length === 0 || statuses.includes(result.status)) &&
      (area.selectedIndex === 0 || areaOf(result) === areas[area.selectedIndex - 1]);
    for (const { element, text, results } of filtered) {
      element.hidden =
        (isNarrowed && !results.some(suits)) || !words.every((word) => text.includes(word));
    }
    for (const group of page.querySelectorAll(".group")) {
      group.toggleAttribute(
        "hidden",
        !group.querySelector(":is(.entry, [data-rule]):not([hidden])"),
      );
    }
    none.hidden = filtered.some(({ element }) => !element.hidden);
  });
  return page;
}
