/** @import { Answer, Item, ReportData } from "./data.d.ts" */
import { addressOf } from "./address.js";
import { count, dotted, el, sentence } from "./dom.js";

/**
 * @param {Answer} answer
 * @param {Item[]} items
 */
function answerRow({ harm, question, reply, says, details, brief }, items) {
  const href = addressOf("", { harm });
  const isListed = items.some((item) => item.harms.includes(harm));
  return el(
    "div",
    { class: reply === "yes" ? harm : reply, "data-harm": harm },
    el("dt", "", isListed ? el("a", { href }, `Can it ${question}`) : `Can it ${question}`),
    " ",
    el(
      "dd",
      "",
      el("b", "", sentence(says)),
      el("span", "long", details),
      el("span", "short", brief),
    ),
  );
}

/**
 * The verdict, and the answer for each harm with what the answers do not cover.
 * @param {ReportData} data
 * @param {Item[]} items
 */
export function verdictHeader({ report, conclusion, seed, scope, answers, caveats }, items) {
  const verdict = report.verdict.replaceAll("-", " ");
  const run = [
    report.product,
    !verdict.includes("conform") && `JMS ${report.jms}`,
    count(report.traces, "trace"),
    report.probes > 0 && count(report.probes, "probe"),
    report.loads > 0 && count(report.loads, "load"),
    report.crashes > 0 && count(report.crashes, "broker restart"),
    `${report.seconds.toFixed(1)} s`,
    seed && `seed ${seed}`,
    report.strict && "strict",
  ];
  return el(
    "header",
    `card verdict ${report.verdict}`,
    el(
      "h1",
      { tabindex: "-1" },
      report.provider && `${report.provider}: `,
      el("em", "", verdict),
      verdict.includes("conform") && ` to JMS ${report.jms}`,
      !report.complete && " (incomplete)",
      scope && el("span", "scope", `, ${scope}`),
    ),
    el("p", "muted run", dotted(run)),
    report.steps > 0 &&
      el(
        "dl",
        { class: "answers", "aria-label": "Answers" },
        answers.map((it) => answerRow(it, items)),
      ),
    el("p", "muted tally", conclusion.replace(/^.*?: /, "")),
    caveats.length > 0 && el("p", "muted caveats", `Limits of this run: ${caveats.join("; ")}.`),
  );
}
