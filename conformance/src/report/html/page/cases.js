/** @import { Case, Expected, Finding, ReportData, Timeline, TraceData } from "./data.d.ts" */
import { badge, count, dotted, el, sentence } from "./dom.js";

/**
 * A case is named after its trace's file, such as `TX-006-1`.
 * @param {string} path
 */
const stemOf = (path) => path.replace(/^.*[\\/]|\.toml$/g, "");

/** @param {Finding} finding */
function factsOf(finding) {
  const { occurrences, steps, shrunk_from, minimal, reproduced, waited, defect } = finding;
  const shrinking = minimal ? `shrunk from ${shrunk_from}` : "not fully shrunk";
  return [
    finding.selected ? "" : "outside the rules that were asked for",
    finding.harm + (defect ? `, defect ${defect}` : ""),
    finding.trigger.length > 0 ? `with ${finding.trigger.join(", ")}` : "",
    waited === null ? "" : `waited ${(waited / 1000).toFixed(1)} s`,
    count(steps, "step") +
      (shrunk_from === null || (minimal && shrunk_from === steps) ? "" : `, ${shrinking}`),
    `seen ${count(occurrences, "time")}`,
    reproduced ? `failed ${reproduced.times} of ${count(reproduced.of, "replay")}` : "",
  ];
}

/**
 * @param {ReportData} data
 * @returns {{ findings: Case[], doubts: Case[] }}
 */
export function casesOf({ report, ...timelines }) {
  const findings = report.findings.map((finding, index) => ({
    id: stemOf(finding.trace),
    badge: finding.expected ? "expected" : finding.level,
    rule: finding.rule,
    rules: [finding.rule, ...finding.also],
    title: sentence(finding.shape),
    facts: factsOf(finding),
    files: /** @type {Case["files"]} */ ([
      ["Java reproducer", finding.reproducer],
      ["Bug report", finding.bug_report],
      ["Trace file", finding.trace],
    ]),
    expected: finding.expected,
    threads: finding.thread_dump,
    opensAt: finding.steps,
    timeline: /** @type {Timeline} */ (timelines.findings[index]),
  }));
  const doubts = report.doubts.map((doubt, index) => {
    const timeline = /** @type {Timeline} */ (timelines.doubts[index]);
    const suspect = timeline.failures.find(({ proven, shape }) => !proven && shape === doubt.shape);
    return {
      id: doubt.trace ? stemOf(doubt.trace) : `trouble-${index + 1}`,
      badge: doubt.expected ? "expected" : "doubt",
      rule: doubt.rule,
      rules: doubt.rule ? [doubt.rule] : [],
      title: sentence(doubt.reason),
      facts: [`seen ${count(doubt.occurrences, "time")}`, "not held against the provider"],
      files: /** @type {Case["files"]} */ ([["Trace file", doubt.trace]]),
      expected: doubt.expected,
      threads: null,
      opensAt: suspect?.step ?? timeline.steps.length,
      timeline,
    };
  });
  return { findings, doubts };
}

/**
 * @param {TraceData} data
 * @returns {Case}
 */
export function loneCase({ name, provider, timeline }) {
  const { failures, unjudged, steps } = timeline;
  const proven = failures.filter((failure) => failure.proven);
  const worst = ["violation", "warning", "note"]
    .map((level) => proven.find((failure) => failure.level === level))
    .find(Boolean);
  const failure = worst ?? failures[0];
  const otherwise = failure ? "doubt" : unjudged ? "not-judged" : "no-rule-broken";
  return {
    id: "step",
    badge: worst?.level ?? otherwise,
    rule: failure?.rule ?? null,
    rules: [],
    title: failure ? sentence(failure.shape) : name,
    facts: [failure ? name : "", provider ?? "", count(steps.length, "step"), unjudged ?? ""],
    files: [],
    expected: null,
    threads: null,
    opensAt: failure?.step ?? 1,
    timeline,
  };
}

/**
 * Why a failure is expected. Only a web address becomes a link.
 * @param {Expected} expected
 */
export function excuse({ reason, link }) {
  const ticket = /^https?:\/\//i.test(link) ? el("a", { href: link }, link) : link;
  return el("p", "excuse", `Listed as expected: ${reason || "no reason given"} `, ticket);
}

/** @param {Case} item */
export function caseHeader(item) {
  const links = item.files.map(([label, path]) => {
    const href = path?.split(/[\\/]/).map(encodeURIComponent).join("/");
    return href && el("a", { href: `./${href}` }, label);
  });
  const threads = el("summary", "", "Where the provider's threads were");
  return el(
    "header",
    "case",
    el("h1", { tabindex: "-1" }, badge(item.badge), " ", item.title),
    el("p", "facts", el("span", "muted", dotted(item.facts)), links),
    item.expected && excuse(item.expected),
    item.threads && el("details", "threads", threads, el("pre", "", item.threads)),
  );
}
