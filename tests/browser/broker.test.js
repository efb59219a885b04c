// The report of ActiveMQ 5.17. What the page shows is checked against the files beside it.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { assertFitsAPhone, currentStep, folder, pageTest, textOf } from "./browser.js";

/** @import { Failure, Finding, RuleResult } from "../../conformance/src/report/html/page/data.d.ts" */

const read = (/** @type {string} */ path) => readFileSync(join(folder, path), "utf8");

/** @type {{ rules: RuleResult[], findings: (Finding & Failure)[] }} */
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
    .filter((it) => it.shape.includes("arrived changed") && RECEIVE.test(stepsOf(it).at(-1) ?? ""))
    .sort((one, other) => one.steps - other.steps)[0] ?? assert.fail("no message arrived changed");
const id = basename(finding.trace, ".toml");

pageTest("the report opens on its verdict, and filters", "report.html", async (page) => {
  const findings = page.locator('[aria-label="Findings"] .entry:visible');
  const rules = () =>
    page
      .locator("[data-rule]:visible th")
      .allTextContents()
      .then((ids) => ids.sort());
  const ids = (/** @type {(rule: RuleResult) => boolean} */ suits) =>
    report.rules
      .filter(suits)
      .map((rule) => rule.id)
      .sort();
  assert.equal(await textOf(page, "h1"), "debian-activemq: does not conform");
  assert.equal(await findings.count(), report.findings.length);
  assert.deepEqual(
    await rules(),
    ids(() => true),
  );
  const passed = report.rules.find((it) => it.status === "passed" && it.exercised > 1);
  const exercised = await textOf(page, `[data-rule="${passed?.id}"] .exercised`);
  assert.equal(exercised, `${passed?.exercised} traces`);

  await page.getByLabel(/\d failed/).check();
  assert.deepEqual(
    await rules(),
    ids((it) => it.status === "failed"),
  );
  await page.getByLabel(/\d failed/).uncheck();

  await page.getByLabel("Area", { exact: true }).selectOption({ index: 1 });
  assert.deepEqual(
    await rules(),
    ids((it) => it.id.startsWith("CONN-")),
  );
  await page.getByLabel("Area", { exact: true }).selectOption({ index: 0 });

  await page.getByRole("searchbox").fill("no such words anywhere");
  assert.deepEqual([await findings.count(), await rules()], [0, []]);
  assert.ok(await page.getByText("Nothing matches").isVisible());

  await page.getByRole("searchbox").fill(finding.rule.toLowerCase());
  const breaking = report.findings.filter((it) => [it.rule, ...it.also].includes(finding.rule));
  assert.equal(await findings.count(), breaking.length);
  await assertFitsAPhone(page);

  await findings.locator(`[href="#${id}"]`).click();
  assert.equal(await currentStep(page), finding.steps);
  await page.keyboard.press("Escape");
  assert.equal(await page.getByRole("searchbox").inputValue(), finding.rule.toLowerCase());
});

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

pageTest("each finding has a link, its explanation and its files", "report.html", async (page) => {
  for (const { trace, rule, steps, allowed, because, reproducer, bug_report } of report.findings) {
    await page.goto(new URL(`#${basename(trace, ".toml")}`, page.url()).href);
    await page.locator(`.facts [href="./${trace}"]`).waitFor();
    assert.equal(await textOf(page, ".explanation h2"), `Step ${steps} breaks ${rule}`);
    assert.match(await textOf(page, ".source"), /3\.1, (section \d|Javadoc )/);
    assert.equal(await textOf(page, ".allowed"), allowed);
    assert.deepEqual(
      await page.locator(".because li").allTextContents(),
      because.map(({ step, did }) => `Step ${step} ${did}`),
    );
    assert.equal(await page.locator(".state .parts, .state :text('Nothing is open')").count(), 1);
    for (const path of [reproducer, bug_report].filter((it) => typeof it === "string")) {
      assert.ok(existsSync(join(folder, path)));
      assert.equal(await page.locator(`.facts [href="./${path}"]`).count(), 1);
    }
  }
});
