/** @import { Filter, Item, ReportData } from "./data.d.ts" */
import { el } from "./dom.js";

/**
 * What else a reader may call each harm.
 * @type {Record<string, string>}
 */
const SYNONYMS = {
  loss: "loses lost losses",
  duplicate: "duplicates duplicated repeats repeated twice",
  stall: "stalls stalled hangs",
  "wrong-data": "altered changed corrupted misdelivered",
  order: "reorders reordered",
};

/** @param {string} text */
const wordsOf = (text) =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}-]+/gu, " ")
    .trim();

/**
 * The text in the form that `hasWords` takes. `receiveBody` and `receive-body` have `body` too.
 * @param {(string | null | undefined)[]} parts
 */
export function searchable(parts) {
  const text = parts.join(" ");
  const pieces = text.replace(/(?<=\p{Ll})(?=\p{Lu})|-/gu, " ");
  return ` ${wordsOf(text)} ${wordsOf(pieces)}`;
}

/**
 * Whether each word of the query begins one of the text's, so that `xa` does not find `exact`.
 * @param {string} text
 * @param {string} query
 */
export const hasWords = (text, query) =>
  wordsOf(query)
    .split(" ")
    .every((word) => text.includes(` ${word}`));

/**
 * @param {ReportData} data
 * @param {Item[]} items
 * @returns {(filter: Filter) => Item[]} The items that a filter lets through.
 */
export function selector({ areas, rules }, items) {
  const titles = Object.fromEntries(areas);
  const texts = items.map((item) =>
    searchable([
      item.id,
      item.text,
      ...item.marks,
      ...item.cases.flatMap((it) => [it.id, it.title, ...it.badges]),
      ...item.harms.flatMap((harm) => [harm, SYNONYMS[harm]]),
      ...item.features,
      ...item.areas.flatMap((area) => [area, titles[area]]),
      ...item.rules,
      ...item.cases.map((it) => it.rule && rules[it.rule]?.statement),
    ]),
  );
  const has = (/** @type {string[]} */ all, /** @type {string} */ one) => !one || all.includes(one);
  return ({ q, harm, feature, area }) =>
    items.filter(
      (item, index) =>
        has(item.harms, harm) &&
        has(item.features, feature) &&
        has(item.areas, area) &&
        hasWords(texts[index] ?? "", q),
    );
}

/**
 * The search box, and a menu each for harm, feature and area.
 * @param {ReportData} data
 * @param {Item[]} items
 * @param {(change: Partial<Filter>) => void} onChange
 */
export function filterBar({ answers, areas }, items, onChange) {
  const search = el("input", {
    type: "search",
    placeholder: "Search: a harm, feature, area, rule or id",
    "aria-label": "Search",
    "aria-keyshortcuts": "/",
  });
  search.addEventListener("input", () => onChange({ q: search.value }));
  const features = [...new Set(items.flatMap((item) => item.features))].sort();
  /** @type {[keyof Filter, string, string[][]][]} */
  const kinds = [
    ["harm", "Harm", answers.map(({ harm }) => [harm, harm.replace("-", " ")])],
    ["feature", "Feature", features.map((name) => [name, name])],
    ["area", "Area", areas.map(([id, title]) => [id, `${id}: ${title}`])],
  ];
  const menus = kinds.map(([key, label, choices]) => {
    const options = choices.map(([value = "", text = ""]) => new Option(text, value));
    const menu = el("select", { "aria-label": label }, new Option(`Any ${key}`, ""), options);
    menu.addEventListener("input", () => onChange({ [key]: menu.value }));
    return { key, menu };
  });
  /** @param {Filter} filter */
  const show = (filter) => {
    if (search.value !== filter.q) search.value = filter.q;
    for (const { key, menu } of menus) {
      menu.value = filter[key];
      // An address may name what this report does not have, and the reader must see why it is empty.
      if (menu.selectedIndex < 0) menu.add(new Option(filter[key], filter[key], false, true));
    }
  };
  const element = el("search", "filters", search, ...menus.map(({ menu }) => menu));
  return { element, show, search };
}
