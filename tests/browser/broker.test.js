// The report of ActiveMQ 5.17. What the page shows is checked against the files beside it.

import assert from "node:assert/strict";
import { basename } from "node:path";
import {
  assertArrowInView,
  assertFitsAPhone,
  currentStep,
  pageTest,
  read,
  textOf,
} from "./browser.js";

/** @import { Failure, Finding } from "../../conformance/src/report/html/page/data.d.ts" */

/** @type {{ findings: (Finding & Failure & { symptom: string })[] }} */
const report = JSON.parse(read("report.json"));

/** The lines of a finding's trace file that are steps. */
const stepsOf = (/** @type {Finding} */ { trace }) =>
  read(trace)
    .split("\n")
    .filter((line) => line.startsWith("  { call"));

// The shortest finding in which a message is sent, and then arrives with something wrong.
const RECEIVE = /^ {2}\{ call = "receive".*received = \{ message = "(m\d+)"/;
const finding =
  report.findings
    .filter((it) => it.symptom.includes("-changed") && RECEIVE.test(stepsOf(it).at(-1) ?? ""))
    .sort((one, other) => one.steps - other.steps)[0] ?? assert.fail("no message arrived changed");
const id = basename(finding.trace, ".toml");

pageTest("stepping through a finding follows its message", `report.html#${id}`, async (page) => {
  const steps = stepsOf(finding);
  const message = steps.at(-1)?.match(RECEIVE)?.[1];
  const sent = 1 + steps.findIndex((it) => it.includes('"send"') && it.includes(`"${message}"`));
  const copies = (/** @type {string} */ place) =>
    page.locator(`${place} .chip`, { hasText: new RegExp(`^${message}\\b`) }).count();
  assert.equal(await textOf(page, ".state h2"), `The model before step ${finding.steps}`);
  assert.ok((await copies('[aria-label="Queued"]')) > 0);

  for (let step = finding.steps; step > sent; step--) await page.keyboard.press("ArrowLeft");
  assert.equal(await currentStep(page), sent);
  assert.ok((await copies(".changed")) > 0);
  await page.getByRole("button", { name: "Back" }).click();
  assert.equal(await copies(".state"), 0);

  await page.waitForURL((url) => url.hash === `#${id}/${sent - 1}`);
  await page.reload();
  assert.equal(await currentStep(page), sent - 1);
  await page.keyboard.press("End");
  assert.equal(await currentStep(page), finding.steps);
  await assertFitsAPhone(page);
});

pageTest("each finding has an address and its explanation", "report.html", async (page) => {
  for (const { trace, rule, steps, allowed, because } of report.findings) {
    await page.goto(new URL(`#${basename(trace, ".toml")}`, page.url()).href);
    await page.locator(".replay", { hasText: trace }).waitFor();
    assert.equal(await textOf(page, ".explanation h2"), `Step ${steps} breaks ${rule}`);
    assert.match(await textOf(page, ".source"), /3\.1, (section \d|Javadoc )/);
    assert.equal(await textOf(page, ".allowed"), allowed);
    assert.deepEqual(
      await page.locator(".because li").allTextContents(),
      because.map(({ step, did }) => `Step ${step} ${did}`),
    );
    assert.equal(await page.locator(".state .parts, .state :text('Nothing is open')").count(), 1);
    await assertArrowInView(page);
  }
});
