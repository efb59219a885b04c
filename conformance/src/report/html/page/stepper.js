/** @import { Catalogue, Failure, Timeline } from "./data.d.ts" */
import { drawDiagram, legendOf } from "./diagram.js";
import { button, described, el, figure, freedomsOf, prose, sentence } from "./dom.js";
import { historyOf } from "./history.js";
import { stateView } from "./state.js";

/** Only this many steps are drawn at once, so a long trace is as quick as a short one. */
const DRAWN = 100;

/** @type {Record<string, string>} */
const CAVEATS = {
  warning: "A SHOULD is broken, or a freedom is used with no visible cause.",
  note: "This rests on a contested reading of the specification.",
};

/**
 * @param {Failure} failure
 * @param {Timeline} timeline
 * @param {Catalogue} rules
 * @param {(step: number) => void} go
 */
function explanation(failure, timeline, rules, go) {
  const { step, rule, proven, because, also, assumptions } = failure;
  const [entry, frame] = [rules[rule], timeline.steps[step - 1]];
  const link = (/** @type {number} */ to) => button(`Step ${to}`, () => go(to), "link");
  const reasons = because.map((reason) => el("li", "", link(reason.step), ` ${reason.did}`));
  const others = el(
    "details",
    "",
    el("summary", "", also.join(", ")),
    also.flatMap((id) => [
      el("p", "", el("b", "", id), " ", prose(rules[id]?.statement ?? "")),
      ...freedomsOf(rules[id]),
    ]),
  );
  const observed = [
    el("code", "muted", frame?.call),
    el("b", "", frame?.outcome),
    frame?.headers && el("small", "muted", frame.headers),
  ];
  const relax = ". The provider file can relax these under [assumptions].";
  return el(
    "section",
    `card explanation ${proven ? failure.level : "doubt"}`,
    el("h2", "", link(step), ` ${proven ? "breaks" : "may break"} ${rule}`),
    el("p", "statement", prose(entry?.statement ?? "")),
    el(
      "p",
      "muted source",
      `${entry?.level} · Jakarta Messaging 3.1, `,
      el("a", { href: entry?.address ?? "" }, entry?.section),
    ),
    el(
      "dl",
      "",
      described("Observed", el("div", "observed", observed)),
      described("Allowed", el("div", "allowed", failure.allowed)),
      described("Because", reasons.length > 0 && el("ul", "because", reasons)),
      described(proven ? "Also breaks" : "Perhaps also", also.length > 0 && others),
      described(sentence(failure.level), CAVEATS[failure.level]),
      described("Assumes", assumptions.length > 0 && assumptions.join(", ") + relax),
    ),
    freedomsOf(entry),
  );
}

/**
 * The diagram, the explanation and the model's state, all at one step.
 * @param {Timeline} timeline It has steps.
 * @param {Catalogue} rules
 * @param {number} opensAt Its failures are explained until the reader reaches another.
 * @param {(step: number) => void} onStep Told when the reader moves.
 */
export function stepper(timeline, rules, opensAt, onStep) {
  const { steps, failures, judged } = timeline;
  const history = historyOf(steps);
  const failing = new Set(failures.map((failure) => failure.step));
  // The model has no state for after a forbidden outcome, so the one before it is shown.
  const basis = (/** @type {number} */ step) => (failing.has(step) ? step - 1 : step);
  const stateAt = (/** @type {number} */ step) => (step > judged ? null : history(basis(step)));

  let current = 0;
  let first = 0;
  /** @type {HTMLElement[]} */
  let rows = [];
  let explained = failures.filter((failure) => failure.step === opensAt);

  const go = (/** @type {number} */ step) => {
    show(step);
    onStep(current);
  };
  const nextFailure = () => {
    const inOrder = [...failing].sort((one, other) => one - other);
    go(inOrder.find((step) => step > current) ?? inOrder[0] ?? current);
  };
  const back = button("← Back", () => go(current - 1), { title: "Left arrow key" });
  const forward = button("Forward →", () => go(current + 1), { title: "Right arrow key" });
  const range = { type: "range", min: "1", max: String(steps.length), "aria-label": "Step" };
  const slider = el("input", range);
  slider.addEventListener("input", () => go(slider.valueAsNumber));
  const position = el("output", "position");
  const jump = failing.size > 1 ? `Next of ${figure(failing.size)} failures` : "Failing step";
  const toFailure = failing.size > 0 && button(jump, nextFailure, { title: "F key" });
  const controls = el("div", "controls", back, forward, slider, position, toFailure);

  const diagram = el("div", { class: "diagram", tabindex: "0", "aria-label": "Sequence diagram" });
  diagram.addEventListener("click", ({ target }) => {
    const row = target instanceof Element && target.closest(".row");
    if (row) go(Number(row.getAttribute("data-step")));
  });
  const legend = el("ul", "legend");
  const why = el("div", "why");
  const state = el("section", "card state");

  function draw() {
    first = Math.max(1, Math.min(current - DRAWN / 2, steps.length - DRAWN + 1));
    const last = Math.min(steps.length, first + DRAWN - 1);
    const drawn = drawDiagram(timeline, stateAt, first, last);
    const [before, after] = [first - 1, steps.length - last];
    if (before > 0) {
      const earlier = button(`↑ ${figure(before)} earlier`, () => go(first - 1), "more");
      drawn.sheet.firstElementChild?.after(earlier);
    }
    if (after > 0)
      drawn.sheet.append(button(`↓ ${figure(after)} later`, () => go(last + 1), "more"));
    rows = drawn.rows;
    diagram.replaceChildren(drawn.sheet);
    legend.replaceChildren(...legendOf(drawn.sheet));
  }

  function showState() {
    const known = stateAt(current);
    const isAfter = basis(current) === current;
    const changes = isAfter ? (steps[current - 1]?.changes ?? []) : [];
    state.replaceChildren(
      el("h2", "", `The model ${isAfter ? "after" : "before"} step ${current}`),
      known
        ? stateView(known, new Set(changes.map((change) => change.key)))
        : el("p", "muted", `Not judged. ${sentence(timeline.unjudged ?? "")}.`),
    );
  }

  /** Scrolls the diagram alone, never the page. */
  function reveal() {
    const row = rows[current - first]?.getBoundingClientRect();
    const heads = diagram.querySelector(".heads")?.getBoundingClientRect();
    if (!row || !heads) return;
    const margin = 40;
    const below = row.bottom + margin - diagram.getBoundingClientRect().bottom;
    diagram.scrollTop += Math.min(row.top - margin - heads.bottom, Math.max(below, 0));

    // An arrow matters more than a mark, and both its ends more than its label.
    const drawn = (/** @type {string} */ kind) =>
      Array.from(rows[current - first]?.querySelectorAll(kind) ?? [], (it) =>
        it.getBoundingClientRect(),
      );
    const arrows = drawn(".arrow");
    const boxes = arrows.length > 0 ? arrows : drawn(".mark span").slice(0, 1);
    const half = arrows.length > 0 ? (diagram.querySelector(".line")?.clientWidth ?? 0) / 2 : 0;
    const from = Math.min(...boxes.map((it) => it.left)) - half;
    const to = Math.max(...boxes.map((it) => it.right)) + half;
    const { left, top } = diagram.getBoundingClientRect();
    // A row may be taller than the diagram.
    const lowest = Math.max(...boxes.map((it) => it.bottom)) + 10;
    diagram.scrollTop += Math.max(0, lowest - top - diagram.clientHeight);
    const edge = left + (diagram.querySelector(".heads .words")?.clientWidth ?? 0);
    const right = left + diagram.clientWidth;
    if (from < edge || to > right) diagram.scrollLeft += (from + to - edge - right) / 2;
  }
  new ResizeObserver(reveal).observe(diagram);

  /** @param {number} step */
  function show(step) {
    current = Math.max(1, Math.min(step, steps.length));
    if (!rows[current - first]) draw();
    if (failing.has(current)) explained = failures.filter((failure) => failure.step === current);
    if (why.getAttribute("data-step") !== String(explained[0]?.step)) {
      why.setAttribute("data-step", String(explained[0]?.step));
      why.replaceChildren(...explained.map((it) => explanation(it, timeline, rules, go)));
    }
    const reasons = new Set(explained.flatMap((it) => it.because.map((reason) => reason.step)));
    rows.forEach((row, index) => {
      row.ariaCurrent = first + index === current ? "step" : null;
      row.classList.toggle("explains", reasons.has(first + index));
    });
    slider.valueAsNumber = current;
    position.value = `Step ${figure(current)} of ${figure(steps.length)}`;
    back.ariaDisabled = String(current === 1);
    forward.ariaDisabled = String(current === steps.length);
    showState();
    reveal();
  }

  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowLeft: () => go(current - 1),
    ArrowRight: () => go(current + 1),
    Home: () => go(1),
    End: () => go(steps.length),
    f: nextFailure,
  };
  const trace = el("section", "card trace", controls, diagram, legend);
  return { element: el("div", "stepper", el("div", "side", why, state), trace), show, keys };
}
