/** @import { Filter, Item, Report, ReportData } from "./data.d.ts" */
import { addressOf, NO_FILTER } from "./address.js";
import { verdictHeader } from "./answers.js";
import { excuse, GROUPS } from "./cases.js";
import { badge, button, count, described, dotted, el, figure } from "./dom.js";
import { filterBar, selector } from "./filters.js";
import { areasSection } from "./rules.js";

/** @param {Item} item */
function itemLine({ place, id, cases: [lead], marks }) {
  return el(
    "li",
    { class: "item", "data-id": id },
    badge(lead.badges[0] ?? ""),
    " ",
    el(
      "span",
      "title",
      el("a", { "data-place": place }, lead.title),
      el("span", "muted", ` ${dotted(marks)}`),
    ),
    " ",
    el("code", "muted", dotted([lead.rule, id])),
  );
}

/**
 * @param {string} title
 * @param {string} about
 * @param {HTMLElement[]} lines
 */
const listing = (title, about, lines) =>
  el(
    "section",
    { class: "card listing", "aria-label": title, hidden: lines.length > 0 ? "" : "hidden" },
    el("header", "", el("h2", "", title), " ", el("span", "muted", about)),
    el("ul", "", lines),
  );

/**
 * What the report says beside its defects and rules.
 * @param {Report} report
 */
function appendices({ stale, limits, incidents, behaviours, assumptions, departures }) {
  const notes = (/** @type {string} */ title, /** @type {(HTMLElement | false)[]} */ ...parts) =>
    el("details", "card notes", el("summary", "", title), parts);
  const plain = (/** @type {string} */ text) => el("li", "", text);
  const assumed = Object.entries(assumptions).map(([name, it]) => described(name, String(it)));
  const answered = behaviours.map((it) => described(it.question, it.answer ?? "not measured"));
  return [
    listing(
      "Expected, but mended",
      "The traces of these listed defects now pass.",
      stale.map((it) => el("li", "", el("b", "", `${it.rule}: ${it.title}`), excuse(it))),
    ),
    listing(
      "Not offered",
      "The adapter or the set-up does not offer these in full. What it declined was not tested.",
      limits.map((it) => el("li", "", el("b", "", it.name), `: ${it.reason}`)),
    ),
    listing("Incidents", "The broker needed help to start after a crash.", incidents.map(plain)),
    behaviours.length > 0 &&
      el(
        "section",
        { class: "card behaviours", "aria-label": "Behaviour" },
        el("h2", "", "Behaviour"),
        el("p", "muted", "The specification leaves these to the provider. Each was measured once."),
        el("dl", "", answered),
      ),
    notes(
      "What this run assumed",
      el("dl", "", assumed),
      departures.length > 0 && el("p", "", "The set-up is the vendor's own, except:"),
      el("ul", "", departures.map(plain)),
    ),
  ];
}

/**
 * The answers, a line for each item, and the rules, under one filter.
 * @param {ReportData} data
 * @param {Item[]} items
 */
export function overview(data, items) {
  const select = selector(data, items);
  let filter = NO_FILTER;
  /** @param {Partial<Filter>} change */
  const onChange = (change) => {
    show({ ...filter, ...change });
    history.replaceState(null, "", addressOf("", filter));
  };
  const bar = filterBar(data, items, onChange);
  const lines = new Map(items.map((item) => [item, itemLine(item)]));
  const groups = Object.entries(GROUPS).map(([title, about]) => {
    const own = [...lines].flatMap(([item, line]) => (item.group === title ? [line] : []));
    return listing(title, about, own);
  });
  const areas = areasSection(data, items, itemLine, onChange);
  const tally = el("output", "");
  const clear = button(
    "Show all",
    () => {
      onChange(NO_FILTER);
      bar.search.focus();
    },
    "link",
  );
  const element = el(
    "main",
    "overview",
    verdictHeader(data, items),
    el("div", "finder", bar.element, el("p", "count", tally, " ", clear)),
    groups,
    areas.element,
    appendices(data.report),
    el(
      "footer",
      "muted",
      "jmscheck made JMS calls on this provider, and judged each answer by a model of the specification.",
    ),
  );

  /** @param {Filter} next */
  function show(next) {
    if (tally.value && addressOf("", next) === addressOf("", filter)) return;
    filter = next;
    const shown = select(filter);
    bar.show(filter);
    for (const [item, line] of lines) line.hidden = !shown.includes(item);
    for (const group of groups) group.hidden = !group.querySelector(".item:not([hidden])");
    for (const link of element.querySelectorAll("[data-place]")) {
      link.setAttribute("href", addressOf(link.getAttribute("data-place") ?? "", filter));
    }
    const rules = areas.show(filter, shown);
    clear.hidden = !Object.values(filter).some(Boolean);
    /** @type {(part: number, all: number, noun: string) => string} */
    const share = (part, all, noun) =>
      (clear.hidden ? "" : `${figure(part)} of `) + count(all, noun);
    const shares = ["defect", "other failure", "doubt"].map((noun) => {
      const number = (/** @type {Item[]} */ them) => them.filter((it) => it.kind === noun).length;
      return (noun === "defect" || number(items) > 0) && share(number(shown), number(items), noun);
    });
    tally.value = dotted([
      ...shares,
      !clear.hidden && share(rules, data.report.rules.length, "rule"),
    ]);
  }

  /** @param {Item} item */
  const linkOf = (item) => lines.get(item)?.querySelector("a");
  return { element, show, select, linkOf, search: bar.search };
}
