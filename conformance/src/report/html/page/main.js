/** @import { Case, Data, Filter, Item } from "./data.d.ts" */
import { addressOf, readAddress } from "./address.js";
import { caseHeader, itemsOf, loneCase } from "./cases.js";
import { el } from "./dom.js";
import { overview } from "./overview.js";
import { stepper } from "./stepper.js";

/** Browsers limit how often the address may change, and a held key steps faster than that. */
const ADDRESS_DELAY_MS = 150;

/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
const items = "report" in data ? itemsOf(data) : [];
const front = "report" in data ? overview(data, items) : null;
const subject = "report" in data ? data.report.provider : data.name;

/** @type {Record<string, (() => void) | undefined>} */
let shortcuts = {};
let addressTimer = 0;

/** Where the reader left the report, and the item that was open last. */
const visit = {
  scroll: 0,
  /** @type {Element | null} */
  link: null,
  /** @type {Item | undefined} */
  item: undefined,
};

/**
 * Previous and Next keep to the items that the filter lets through.
 * @param {Item} item
 * @param {Filter} filter
 */
function navigation(item, filter) {
  const matching = front?.select(filter) ?? [];
  const all = matching.includes(item) ? matching : items;
  const index = all.indexOf(item);
  /** @type {(to: Item | undefined, rel: string, text: string) => HTMLAnchorElement | undefined} */
  const link = (to, rel, text) =>
    to && el("a", { href: addressOf(to.place, filter), rel, title: `${rel[0]} key` }, text);
  const previous = link(all[index - 1], "prev", "‹ Previous");
  const next = link(all[index + 1], "next", "Next ›");
  const position = `${index + 1} of ${all.length}${all.length < items.length ? " matching" : ""}`;
  const up = el("a", { href: addressOf("", filter), class: "up" }, `← Report on ${subject}`);
  const pager = el("div", "pager", previous, el("span", "muted", position), next);
  const keys = { Escape: () => up.click(), p: () => previous?.click(), n: () => next?.click() };
  return { element: el("nav", "", up, pager), keys };
}

/**
 * @param {Case} shown
 * @param {Item | undefined} item The line of the report that it belongs to.
 * @param {ReturnType<typeof readAddress>} address
 */
function showCase(shown, item, { place, step, filter }) {
  const { timeline } = shown;
  const remember = (/** @type {number} */ reached) => {
    clearTimeout(addressTimer);
    const [from, to] = [location.hash, addressOf(`${item ? place : shown.id}/${reached}`, filter)];
    const update = () => location.hash === from && history.replaceState(null, "", to);
    addressTimer = window.setTimeout(update, ADDRESS_DELAY_MS);
  };
  const view =
    timeline.steps.length > 0 ? stepper(timeline, data.rules, shown.opensAt, remember) : null;
  const nav = item && navigation(item, filter);
  const sentences = "report" in data ? data.features : {};
  const header = caseHeader(shown, item, sentences, filter);
  const page = el("main", "explorer", nav?.element, header, view?.element);
  const rel = document.activeElement?.getAttribute("rel");
  document.body.replaceChildren(page);
  document.title = `${item?.id ?? shown.rule ?? "Trace"} · ${subject} · jmscheck`;
  window.scrollTo(0, 0);
  view?.show(step || shown.opensAt);
  shortcuts = { ...view?.keys, ...nav?.keys };
  // Whoever pressed Enter on Next can press it again.
  const again = Array.from(page.querySelectorAll("a")).find((it) => rel && it.rel === rel);
  (again ?? page.querySelector("h1"))?.focus({ preventScroll: true });
}

/**
 * @param {NonNullable<typeof front>} report
 * @param {ReturnType<typeof readAddress>} address
 */
function showReport(report, { place, filter }) {
  const wasShown = report.element.isConnected;
  report.show(filter);
  const name = place.includes("=") ? place.replace("=", " ") : `finding ${place}`;
  document.querySelector(".absent-case")?.remove();
  if (!wasShown) document.body.replaceChildren(report.element);
  if (place) document.body.prepend(el("p", "flag absent-case", `This report has no ${name}.`));
  document.title = `${subject} · jmscheck`;
  shortcuts = { "/": () => report.search.focus() };
  if (wasShown) return;

  const { scroll, link, item } = visit;
  const own = link instanceof HTMLElement && link.dataset.place === item?.place ? link : null;
  const back = [own, item && report.linkOf(item)].find((it) => !place && it?.checkVisibility());
  window.scrollTo(0, back ? scroll : 0);
  (back ?? report.element.querySelector("h1"))?.focus({ preventScroll: true });
  back?.scrollIntoView({ block: "nearest" });
}

function route() {
  clearTimeout(addressTimer);
  const address = readAddress();
  if (!("report" in data)) return showCase(loneCase(data), undefined, address);
  const isNamed = (/** @type {Case} */ it) => it.id === address.place;
  const item = items.find((it) => it.place === address.place || it.cases.some(isNamed));
  if (!item) return front && showReport(front, address);
  if (front?.element.isConnected) [visit.scroll, visit.link] = [scrollY, document.activeElement];
  visit.item = item;
  showCase(item.cases.find(isNamed) ?? item.cases[0], item, address);
}

history.scrollRestoration = "manual";
window.addEventListener("hashchange", route);
window.addEventListener("keydown", (event) => {
  const action = shortcuts[event.key];
  const isTaken = document.querySelector('dialog[open], [type="search"]:focus');
  if (action && !isTaken && !(event.altKey || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    action();
  }
});
route();
