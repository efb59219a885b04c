/** @import { Case, Cure, Defect, Doubt, Exhibit, Expected, Filter } from "./data.d.ts" */
/** @import { Finding, Item, ReportData, TraceData } from "./data.d.ts" */
import { addressOf } from "./address.js";
import { toolsOf } from "./attachments.js";
import { badge, count, dotted, el, prose, sentence } from "./dom.js";

/** The groups of lines in their order, each with what it holds. */
export const GROUPS = {
  Violations: "JMS forbids these. Worst first.",
  "Expected violations": "These are listed as known, and do not fail the run.",
  Warnings: "Each breaks what JMS recommends, or uses a freedom with no visible cause.",
  Notes: "Each rests on a contested reading of the specification.",
  "Other failures": "These were not traced to a defect, or are outside the rules asked for.",
  Doubts: "These traces have no verdict, and are not held against the provider.",
};

/** More than this are folded away, to leave the screen to the failing step. */
const MOST_FEATURES = 10;

/** @type {Record<string, string>} */
const UNSURE = {
  race: "It does not replay, so these stand for its trigger:",
  features: "The steps that touch it have:",
  open: "It was not traced to its cause. Its steps have:",
};

/**
 * A case is named after its trace's file, such as `TX-006-1`.
 * @param {string} path
 */
const stemOf = (path) => path.replace(/^.*[\\/]|\.toml$/g, "");

/** @param {string[]} words */
const distinct = (words) => [...new Set(words)];

/** @param {Finding} finding */
function factsOf(finding) {
  const { occurrences, steps, shrunk_from, minimal, reproduced, waited, defect } = finding;
  const shrinking = minimal ? `shrunk from ${shrunk_from}` : "not fully shrunk";
  return [
    defect ? `defect ${defect}` : "",
    finding.selected ? "" : "outside the rules that were asked for",
    waited === null ? "" : `waited ${(waited / 1000).toFixed(1)} s`,
    count(steps, "step") +
      (shrunk_from === null || (minimal && shrunk_from === steps) ? "" : `, ${shrinking}`),
    `seen ${count(occurrences, "time")}`,
    reproduced ? `failed ${reproduced.times} of ${count(reproduced.of, "replay")}` : "",
    finding.unlike_listed ?? "",
  ];
}

/**
 * @param {Finding} finding
 * @param {Exhibit} exhibit
 * @returns {Case}
 */
function findingCase(finding, exhibit) {
  const { trigger: features, stack_trace: stack, thread_dump: threads } = finding;
  return {
    ...exhibit,
    id: stemOf(finding.trace),
    badges: [finding.harm, finding.level, ...(finding.expected ? ["expected"] : [])],
    rule: finding.rule,
    title: sentence(finding.shape),
    facts: factsOf(finding),
    trigger: { term: UNSURE[finding.attribution] ?? "Trigger:", features },
    expected: finding.expected,
    dumps: [
      { heading: `The stack trace of step ${stack?.step}`, text: stack?.text ?? "" },
      { heading: "Where the provider's threads were", text: threads ?? "" },
    ].filter((it) => it.text),
    opensAt: finding.steps,
  };
}

/**
 * @param {ReportData} data
 * @param {number[]} places Those of its findings, of which there is at least one.
 * @param {Defect} [defect]
 * @returns {Item}
 */
function itemOf(data, places, defect) {
  const findings = places.map((place) => /** @type {Finding} */ (data.report.findings[place]));
  const cases = /** @type {Item["cases"]} */ (
    findings.map((it, index) =>
      findingCase(it, /** @type {Exhibit} */ (data.findings[places[index] ?? 0])),
    )
  );
  const [lead] = cases;
  const text = findings.flatMap((it) => [it.shape, it.level, it.expected?.reason ?? ""]);
  if (defect) lead.title = sentence(defect.title);
  const [harms, cure] = [distinct(findings.map((it) => it.harm)), defect?.cure ?? null];
  const isExpected = defect?.expected && defect.level === "violation";
  const group = defect ? `${isExpected ? "expected " : ""}${defect.level}s` : "other failures";
  return {
    kind: defect ? "defect" : "other failure",
    place: defect ? `defect=${defect.id}` : lead.id,
    id: defect?.id ?? lead.id,
    group: sentence(group),
    marks: [
      ...harms.slice(1).map((harm) => `also ${harm.replace("-", " ")}`),
      defect ? "" : (findings[0]?.level ?? ""),
      findings.every((it) => it.expected) ? "expected" : "",
      cure ? `cure: ${cure.name}` : "",
    ],
    cure,
    cases,
    harms,
    features: distinct(findings.flatMap((it) => (it.attribution === "open" ? [] : it.trigger))),
    areas: distinct(cases.flatMap((it) => it.areas)),
    rules: distinct(findings.flatMap((it) => [it.rule, ...it.also])),
    text: [...text, cure?.advice].join(" "),
  };
}

/**
 * @param {Doubt} doubt
 * @param {Exhibit} exhibit
 * @param {number} index
 * @returns {Item}
 */
function doubtItem(doubt, exhibit, index) {
  const { failures, steps } = exhibit.timeline;
  const suspect = failures.findLast(({ proven, shape }) => !proven && shape === doubt.shape);
  const id = doubt.trace ? stemOf(doubt.trace) : `trouble-${index + 1}`;
  /** @type {Case} */
  const only = {
    ...exhibit,
    id,
    badges: ["doubt", ...(doubt.expected ? ["expected"] : [])],
    rule: doubt.rule,
    title: sentence(doubt.reason),
    facts: [`seen ${count(doubt.occurrences, "time")}`, "not held against the provider"],
    trigger: null,
    expected: doubt.expected,
    dumps: [],
    opensAt: suspect?.step ?? steps.length,
  };
  return {
    kind: "doubt",
    place: id,
    id,
    group: "Doubts",
    marks: doubt.expected ? ["expected"] : [],
    cure: null,
    cases: [only],
    harms: doubt.harm ? [doubt.harm] : [],
    features: [],
    areas: exhibit.areas,
    rules: doubt.rule ? [doubt.rule] : [],
    text: "",
  };
}

/**
 * The report's lines, in their order.
 * @param {ReportData} data
 */
export function itemsOf(data) {
  const { defects, findings, doubts } = data.report;
  const items = [
    ...defects.map((defect, index) => itemOf(data, data.members[index] ?? [], defect)),
    ...findings.flatMap((it, place) => (it.defect ? [] : [itemOf(data, [place])])),
    ...doubts.map((it, index) => doubtItem(it, /** @type {Exhibit} */ (data.doubts[index]), index)),
  ];
  return Object.keys(GROUPS).flatMap((group) => items.filter((item) => item.group === group));
}

/**
 * @param {TraceData} data
 * @returns {Case}
 */
export function loneCase({ name, provider, timeline, opens_on }) {
  const { failures, unjudged, steps } = timeline;
  const failure = failures[opens_on ?? 0];
  const violations = failures.filter(
    (it) => it !== failure && it.proven && it.level === "violation",
  );
  const otherwise = failure ? "doubt" : unjudged ? "not-judged" : "no-rule-broken";
  return {
    id: "step",
    badges: [failure?.proven ? failure.level : otherwise],
    rule: failure?.rule ?? null,
    title: failure ? sentence(failure.shape) : name,
    facts: [
      failure ? name : "",
      provider ?? "",
      count(steps.length, "step"),
      violations.length > 0 ? count(violations.length, "other violation") : "",
      unjudged ?? "",
    ],
    trigger: null,
    expected: null,
    dumps: [],
    opensAt: failure?.step ?? 1,
    timeline,
    areas: [],
    replay: [],
    files: [],
  };
}

/**
 * Why a failure is expected. Only a web address becomes a link.
 * @param {Expected} expected
 */
export function excuse({ reason, link }) {
  const ticket = /^https?:\/\//i.test(link) ? el("a", { href: link }, link) : link;
  return el("p", "excuse", prose(`Listed as expected: ${reason || "no reason given"} `), ticket);
}

/** @param {Cure} cure */
function cureOf({ advice, cost, provider }) {
  const text = ` ${advice.replace(/\.$/, "")}. ${cost} The provider ${provider} has it on.`;
  return el("p", "cure", el("b", "", "A setting cures it:"), text);
}

/**
 * @param {Case} shown
 * @param {Item | undefined} item The line of the report that it belongs to.
 * @param {Record<string, string>} sentences Those of the features.
 * @param {Filter} filter
 */
export function caseHeader(shown, item, sentences, filter) {
  const { badges, title, trigger, facts, expected, dumps } = shown;
  const feature = (/** @type {string} */ name) => {
    const href = item?.features.includes(name) ? addressOf("", { feature: name }) : "";
    return el("a", { href, title: sentences[name] ?? "" }, name);
  };
  const features = trigger?.features.map(feature) ?? [];
  const cause = features.length > 0 ? features.flatMap((it) => [" ", it]) : " the plainest use";
  const others = item?.cases.filter((it) => it !== shown) ?? [];
  const other = (/** @type {Case} */ it) =>
    el(
      "li",
      "",
      badge(it.badges[0] ?? ""),
      " ",
      el("a", { href: addressOf(it.id, filter) }, it.title),
      el("span", "muted", ` ${dotted([it.rule, it.trigger?.features.join(", ")])}`),
    );
  const details = (/** @type {string} */ summary, /** @type {HTMLElement} */ body) =>
    el("details", "", el("summary", "", summary), body);
  return el(
    "header",
    "case",
    el("h1", { tabindex: "-1" }, ...badges.map((it) => [badge(it), " "]), title),
    el("p", "muted facts", dotted(facts)),
    trigger &&
      (features.length > MOST_FEATURES
        ? details(`${trigger.term} ${count(features.length, "feature")}`, el("p", "trigger", cause))
        : el("p", "muted trigger", trigger.term, cause)),
    expected && excuse(expected),
    item?.cure && cureOf(item.cure),
    toolsOf(shown),
    others.length > 0 &&
      details(
        `${count(others.length, "other finding")} of this defect`,
        el("ul", "siblings", others.map(other)),
      ),
    dumps.map(({ heading, text }) => details(heading, el("pre", "", text))),
  );
}
