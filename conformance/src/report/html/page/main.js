/** @import { Case, Data } from "./data.d.ts" */
import { caseHeader, casesOf, loneCase } from "./cases.js";
import { el } from "./dom.js";
import { overview } from "./overview.js";
import { stepper } from "./stepper.js";

/** Browsers limit how often the address may change, and a held key steps faster than that. */
const ADDRESS_DELAY_MS = 150;

/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
const { findings, doubts } =
  "report" in data ? casesOf(data) : { findings: [loneCase(data)], doubts: [] };
const cases = [...findings, ...doubts];
const front = "report" in data ? overview(data, { findings, doubts }) : null;
const subject = "report" in data ? data.report.provider : data.name;

/** @type {Record<string, () => void>} */
let shortcuts = {};
let addressTimer = 0;
let frontScroll = 0;

/** @param {Case} item */
function navigation(item) {
  const index = cases.indexOf(item);
  const [previous, next] = [cases[index - 1], cases[index + 1]];
  const pager = [
    previous && el("a", { href: `#${previous.id}`, rel: "prev" }, "‹ Previous"),
    el("span", "muted", `${index + 1} of ${cases.length}`),
    next && el("a", { href: `#${next.id}`, rel: "next" }, "Next ›"),
  ];
  const up = el("a", { href: "#", class: "up" }, `← Report on ${subject}`);
  return el("nav", "", up, el("div", "pager", pager));
}

/**
 * @param {Case} item
 * @param {number} step 0 for the one that matters most.
 */
function showCase(item, step) {
  const { timeline } = item;
  const remember = (/** @type {number} */ reached) => {
    clearTimeout(addressTimer);
    const update = () => history.replaceState(null, "", `#${item.id}/${reached}`);
    addressTimer = window.setTimeout(update, ADDRESS_DELAY_MS);
  };
  const view =
    timeline.steps.length > 0 ? stepper(timeline, data.rules, item.opensAt, remember) : null;
  const page = el("main", "explorer", front && navigation(item), caseHeader(item), view?.element);
  document.body.replaceChildren(page);
  document.title = `${item.rule ?? "Trace"} · ${subject} · jmscheck`;
  window.scrollTo(0, 0);
  view?.show(step || item.opensAt);
  shortcuts = { ...view?.keys, ...(front && { Escape: () => location.assign("#") }) };
}

/** The address is `#TX-006-1` for a finding, and `#TX-006-1/7` for one of its steps. */
function route() {
  clearTimeout(addressTimer);
  if (front?.isConnected) frontScroll = window.scrollY;
  const [id, step = ""] = location.hash.slice(1).split("/");
  const item = front ? cases.find((it) => it.id === id) : cases[0];
  if (item) {
    showCase(item, Number.parseInt(step, 10) || 0);
  } else if (front) {
    const missing = id && el("p", "flag missing", `This report has no finding ${id}.`);
    document.body.replaceChildren(el("div", "", missing, front));
    document.title = `${subject} · jmscheck`;
    window.scrollTo(0, frontScroll);
    shortcuts = {};
  }
  document.querySelector("h1")?.focus({ preventScroll: true });
}

window.addEventListener("hashchange", route);
window.addEventListener("keydown", (event) => {
  const action = shortcuts[event.key];
  if (action && !(event.altKey || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    action();
  }
});
route();
