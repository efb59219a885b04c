/** @import { Arrow, Column, Failure, Frame, Part, Timeline } from "./data.d.ts" */
import { dotted, el, sentence } from "./dom.js";
import { MODES } from "./state.js";

/** Of more columns than this, only those that the drawn steps touch are shown. */
const MOST_IDLE_COLUMNS = 8;

/** @param {Arrow} arrow */
const endsOf = (arrow) => [arrow.session, arrow.destination];

/**
 * @param {Column[]} columns
 * @param {Frame[]} frames
 */
function columnsFor(columns, frames) {
  const touched = new Set(frames.flatMap(({ on, arrows = [] }) => [on, ...arrows.flatMap(endsOf)]));
  return columns.filter(({ id }) => columns.length <= MOST_IDLE_COLUMNS || touched.has(id));
}

/** @param {Column} column */
function columnHead({ kind, id, mode, connection }) {
  const about = dotted([mode && MODES[mode], connection, /^t[qt]/.test(id) && "temporary"]);
  return el("div", `head ${kind}`, el("b", "", `${sentence(kind)} ${id}`), el("small", "", about));
}

/**
 * The classes of a column's line.
 * @param {Column} column
 * @param {Map<string, Part> | null} state Null if it is not known.
 */
function lifeline({ kind, id }, state) {
  if (kind !== "session") return "destination";
  if (!state) return "unknown";
  const session = state.get(id);
  if (session?.kind !== "session") return "absent";
  const connection = state.get(session.connection);
  const link = connection?.kind === "connection" ? connection : undefined;
  const isPending = [...state.values()].some(
    (part) => part.kind === "task" && (part.on === id || part.on === session.connection),
  );
  const line = link?.broken ? "broken" : link?.started && !session.closed ? "started" : "stopped";
  return [line, session.held && "held", isPending && "pending"].filter(Boolean).join(" ");
}

/**
 * @param {HTMLElement} element
 * @param {number} one The index of the column at one end.
 * @param {number} other
 */
function spanning(element, one, other) {
  element.style.setProperty("--from", String(Math.min(one, other)));
  element.style.setProperty("--span", String(Math.abs(one - other)));
  return element;
}

/**
 * @param {Frame} frame
 * @param {Column[]} columns
 * @param {Map<string, Part> | null} before
 * @param {Map<string, Part> | null} after
 */
function lanes({ on, mark, arrows = [] }, columns, before, after) {
  const at = (/** @type {string | undefined} */ id) => columns.findIndex((it) => it.id === id);
  const lines = columns.map((column) => {
    const ends = after && !after.has(column.id);
    return el("i", `line ${lifeline(column, ends ? before : after)}`);
  });
  const drawn = arrows.map(({ kind, session, destination, label }) => {
    const isInbound = kind === "delivered" || kind === "looked";
    const [from, to] = isInbound ? [destination, session] : [session, destination];
    const heading = at(from) < at(to) ? "right" : "left";
    const arrow = el("div", `arrow ${kind} ${heading}`, el("span", "", label));
    return spanning(arrow, at(from), at(to));
  });
  if (mark) {
    const isConcerned = (/** @type {Column} */ { id, connection }) =>
      on !== undefined && (id === on || connection === on);
    const places = columns.flatMap((column, index) => (isConcerned(column) ? [index] : []));
    const pill = () => el("span", "", mark);
    const kind = mark === "cut" || mark === "crash" ? "mark failure" : "mark";
    const marks =
      places.length > 0
        ? places.map((index) => spanning(el("div", kind, pill()), index, index))
        : [el("div", `${kind} everywhere`, pill())];
    // A delivery leads to its mark, and any other arrow follows from it.
    drawn.splice(arrows[0]?.kind === "delivered" ? 1 : 0, 0, el("div", "marks", marks));
  }
  return el("div", { class: "lanes", "aria-hidden": "true" }, el("div", "lines", lines), drawn);
}

/** @param {Failure} failure */
const verdictTag = ({ proven, rule }) =>
  el("span", "tag breach", `${proven ? "breaks" : "may break"} ${rule}`);

/**
 * Draws the steps from `first` to `last`, counted from 1.
 * @param {Timeline} timeline
 * @param {(step: number) => Map<string, Part> | null} stateAfter
 * @param {number} first
 * @param {number} last
 */
export function drawDiagram(timeline, stateAfter, first, last) {
  const frames = timeline.steps.slice(first - 1, last);
  const columns = columnsFor(timeline.columns, frames);
  const rows = frames.map((frame, index) => {
    const step = first + index;
    const failures = timeline.failures.filter((failure) => failure.step === step);
    const outcome = frame.outcome !== "ok" && frame.outcome;
    const words = el(
      "div",
      "words",
      el("span", "number", String(step)),
      el(
        "div",
        "",
        el("code", "", frame.call, outcome && el("span", "outcome", ` → ${outcome}`)),
        frame.headers && el("code", "headers", frame.headers),
        failures.map(verdictTag),
        el("span", "tag reason", "explains it"),
      ),
    );
    const kind = failures.length > 0 ? "failing" : step > timeline.judged ? "unjudged" : "";
    const attributes = { class: `row ${kind}`, "data-step": String(step) };
    return el(
      "li",
      attributes,
      words,
      lanes(frame, columns, stateAfter(step - 1), stateAfter(step)),
    );
  });
  const heads = el("div", "lanes", columns.map(columnHead));
  const head = el("div", "heads", el("div", "words muted", "Call → what it gave"), heads);
  const sheet = el("div", "sheet", head, el("ol", "", rows));
  sheet.style.setProperty("--columns", String(Math.max(columns.length, 1)));
  // The columns are made narrow enough for each failing step's arrows to be in view at once.
  const reaches = timeline.failures.map(({ step }) => {
    const touched = (frames[step - first]?.arrows ?? []).flatMap(endsOf);
    const places = columns.flatMap(({ id }, index) => (touched.includes(id) ? [index] : []));
    return (places.at(-1) ?? 0) - (places[0] ?? 0) + 1;
  });
  sheet.style.setProperty("--reach", String(reaches.reduce((a, b) => Math.max(a, b), 1)));
  return { sheet, rows };
}

const NAMES = {
  conn: "connection",
  s: "session",
  p: "producer",
  c: "consumer",
  b: "browser",
  q: "queue",
  t: "topic",
  tq: "temporary queue",
  tt: "temporary topic",
  sub: "subscription",
  id: "client id",
  m: "message",
  d: "message object",
  w: "call on another thread",
  x: "XA branch",
};

const LINES = {
  started: "delivery started",
  stopped: "delivery stopped",
  held: "held in a listener",
  pending: "call pending",
  broken: "connection broken",
};

/**
 * Explains the names and lines that the drawn steps have.
 * @param {HTMLElement} sheet
 */
export function legendOf(sheet) {
  const text = Array.from(sheet.querySelectorAll("code"), (code) => code.textContent).join(" ");
  const names = Object.entries(NAMES).flatMap(([prefix, meaning]) => {
    const name = text.match(new RegExp(`\\b${prefix}\\d+\\b`))?.[0];
    return name ? [el("li", "", el("code", "", name), ` ${meaning}`)] : [];
  });
  const lines = Object.entries(LINES)
    .filter(([kind]) => sheet.querySelector(`.line.${kind}`))
    .map(([kind, meaning]) => el("li", "", el("i", `line ${kind}`), meaning));
  const waits = /\bawait\b/.test(text)
    ? [el("li", "", el("code", "", "await"), " wait for a callback, or for a call to end")]
    : [];
  return [...names, ...waits, ...lines];
}
