/** @import { Rule } from "./data.d.ts" */
/** @typedef {Node | string | null | undefined | false} Child */

/**
 * The only way in which the page makes an element. Strings become text nodes, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string>} attributes The classes alone, or all attributes.
 * @param {(Child | Child[])[]} children
 */
export function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  const all = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(all)) {
    if (value) element.setAttribute(name, value);
  }
  for (const child of children.flat()) {
    if (child) element.append(child);
  }
  return element;
}

/**
 * @param {string} label
 * @param {() => void} action
 * @param {string | Record<string, string>} attributes
 */
export function button(label, action, attributes = "") {
  const element = el("button", attributes, label);
  element.addEventListener("click", action);
  return element;
}

/** @param {number} number */
export const figure = (number) => number.toLocaleString("en");

/**
 * @param {number} number
 * @param {string} noun
 */
export const count = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;

/**
 * Capitalises a first word that is no name such as `readBytes`.
 * @param {string} text
 */
export const sentence = (text) => text.replace(/^[a-z](?=[a-z]*( |$))/, (it) => it.toUpperCase());

/** @param {string} kind A harm, level, status or verdict. */
export const badge = (kind) => el("span", `badge ${kind}`, kind.replaceAll("-", " "));

/** @param {Child[]} parts */
export const dotted = (parts) => parts.filter(Boolean).join(" · ");

/**
 * A term and its description, or nothing if there is none.
 * @param {string} term
 * @param {Child} description
 */
export const described = (term, description) =>
  description ? el("div", "", el("dt", "", term), el("dd", "", description)) : null;

/**
 * A rule's statement, with what it has between backticks as code.
 * @param {string} text
 */
export const prose = (text) =>
  text.split("`").map((piece, index) => (index % 2 ? el("code", "", piece) : piece));

/**
 * Explains the codes, such as L-20, that a rule's statement cites.
 * @param {Rule | undefined} rule
 */
export const freedomsOf = (rule) =>
  (rule?.freedoms ?? []).map(({ id, meaning, statement }) =>
    el("p", "muted freedom", el("b", "", id), ` is ${meaning}: `, prose(statement)),
  );
