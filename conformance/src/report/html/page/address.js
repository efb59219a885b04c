/** @import { Filter } from "./data.d.ts" */

// An address has a place, and then the filter, as in `#defect=3f9a1c/7&harm=loss`. The place is a
// defect, or a finding such as `TX-006-1`, and may end in a step. With none, it is the report.

/** @type {Filter} */
export const NO_FILTER = { q: "", harm: "", feature: "", area: "", status: "" };

export function readAddress() {
  const [filter, places] = [{ ...NO_FILTER }, /** @type {string[]} */ ([])];
  for (const [key, value] of new URLSearchParams(location.hash.slice(1))) {
    if (Object.hasOwn(filter, key)) filter[/** @type {keyof Filter} */ (key)] = value;
    else places.push(value ? `${key}=${value}` : key);
  }
  const [place = "", step = ""] = places[0]?.split("/") ?? [];
  return { place, step: Number.parseInt(step, 10) || 0, filter };
}

/**
 * @param {string} place
 * @param {Partial<Filter>} filter
 */
export function addressOf(place, filter) {
  const query = new URLSearchParams(Object.entries(filter).filter(([, value]) => value));
  return `#${[place, String(query)].filter(Boolean).join("&")}`;
}
