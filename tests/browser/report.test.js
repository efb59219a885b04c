// The report of the reference provider with several faults. What the page shows is checked against
// report.json.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { assertFitsAPhone, currentStep, opened, pageTest, read, textOf } from "./browser.js";

/** @import { Page } from "playwright-core" */
/** @import { Finding, Report } from "../../conformance/src/report/html/page/data.d.ts" */

/** @type {Omit<Report, "findings"> & { findings: (Finding & { reproducer: string, junit_test: string })[] }} */
const { defects, findings, rules } = JSON.parse(read("report.json"));

/** @param {string} feature */
const defectWith = (feature) =>
  defects.find((it) => it.trigger.includes(feature)) ?? assert.fail(`no defect has ${feature}`);
const [xa, body, temporary] = [
  defectWith("xa-suspend"),
  defectWith("wrong-body-type"),
  defectWith("deleted-destination"),
];

/** @param {(finding: Finding) => boolean} suits */
const idsWith = (suits) =>
  defects.map((it) => it.id).filter((id) => findings.some((it) => it.defect === id && suits(it)));
const losses = idsWith((it) => it.harm === "loss");
assert.ok(losses.includes(xa.id) && losses.includes(body.id) && !losses.includes(temporary.id));

/**
 * @param {Page} page
 * @param {string} within
 */
const shown = (page, within = ".listing:not([aria-label=Doubts], [aria-label^=Other])") =>
  page
    .locator(`${within} .item:visible`)
    .evaluateAll((lines) => lines.map((it) => it.getAttribute("data-id")));

/** @param {Page} page */
const shownRules = (page) => page.locator("[data-rule]:visible th").allTextContents();

/** @param {Page} page */
const focused = (page) =>
  page.evaluate(() => {
    const element = /** @type {HTMLElement} */ (document.activeElement);
    const { top, bottom } = element.getBoundingClientRect();
    const name = element.dataset.place ?? element.getAttribute("rel") ?? element.ariaLabel;
    return top >= 0 && bottom <= innerHeight ? name : `${name}, out of view`;
  });

/** @param {Page} page */
const hashOf = (page) => page.evaluate(() => location.hash);

/** @param {Page} page */
const backInReport = (page) => page.locator(".overview").waitFor();

pageTest("it opens on the answers, and then the worst defects", "report.html", async (page) => {
  assert.match(
    await textOf(page, "h1"),
    /^reference.*: does not conform to JMS 3\.1, without browser$/,
  );
  assert.match(await textOf(page, ".caveats"), /left out of scope: browser/);
  const answer = (/** @type {string} */ harm) => page.locator(`[data-harm="${harm}"]`).innerText();
  assert.match(await answer("loss"), /^Can it lose a message\?\s+Yes, with .*receiveBody/);
  assert.match(await answer("stall"), /^Can it stall\?\s+Not seen in [\d,]+ traces/);
  assert.deepEqual(
    await shown(page),
    defects.map((it) => it.id),
  );
  assert.equal(defects[0]?.harm, "loss");

  for (const size of [
    { width: 1280, height: 800 },
    { width: 390, height: 844 },
  ]) {
    await page.setViewportSize(size);
    const third = await page.locator(".listing .item").nth(2).boundingBox();
    assert.ok(third && third.y + third.height <= size.height, `${third?.y} of ${size.height}`);
  }
  await assertFitsAPhone(page);

  await page.getByRole("link", { name: "Can it lose a message?" }).click();
  await page.getByRole("button", { name: "Show all" }).waitFor();
  assert.deepEqual(await shown(page), losses);
});

pageTest("the search finds harms, features, areas, rules and ids", "report.html", async (page) => {
  const found = async (/** @type {string} */ words) => {
    await page.getByRole("searchbox").fill(words);
    return shown(page);
  };
  assert.deepEqual(await found("loss"), losses);
  assert.match(await textOf(page, ".count"), RegExp(`^${losses.length} of ${defects.length} def`));
  assert.deepEqual(await found("LOST"), losses);
  assert.deepEqual(
    await found("wrong-body-type"),
    idsWith((it) => it.trigger.includes("wrong-body-type")),
  );
  const distributed = idsWith((it) => it.trigger.includes("xa"));
  assert.deepEqual(await found("distributed transactions"), distributed);
  assert.deepEqual(await found("xa"), distributed);
  assert.deepEqual(await found(temporary.id), [temporary.id]);
  assert.deepEqual(await found(`${temporary.id} loss`), []);
  assert.ok((await found(body.rule.toLowerCase())).includes(body.id));
  assert.deepEqual(await shownRules(page), [body.rule]);

  assert.deepEqual([await found("no such words (*"), await shownRules(page)], [[], []]);
  assert.match(await textOf(page, ".count"), /^0 of \d+ defects .*0 of \d+ rules/);
  await page.getByRole("button", { name: "Show all" }).click();
  assert.equal((await shown(page)).length, defects.length);
  assert.equal(await page.getByRole("searchbox").inputValue(), "");
});

pageTest("the filters add up, and are kept in the address", "report.html", async (page) => {
  const menu = (/** @type {string} */ name) => page.getByRole("combobox", { name });
  await menu("Harm").selectOption("loss");
  assert.deepEqual(await shown(page), losses);
  await menu("Feature").selectOption("receive-body");
  const both = idsWith((it) => it.trigger.includes("receive-body") && it.harm === "loss");
  assert.deepEqual(await shown(page), both);
  await menu("Area").selectOption("CTX");
  await page.getByRole("searchbox").fill("a&message");
  assert.equal(await hashOf(page), "#q=a%26message&harm=loss&feature=receive-body&area=CTX");

  await page.reload();
  assert.deepEqual(await shown(page), both);
  assert.equal(await menu("Feature").inputValue(), "receive-body");
  assert.equal(await page.getByRole("searchbox").inputValue(), "a&message");
  await menu("Area").selectOption("BROWSE");
  assert.deepEqual(await shown(page), []);

  await page.getByRole("button", { name: "Show all" }).click();
  await page.getByLabel(/\d failed/).check();
  await page.reload();
  assert.deepEqual(
    await shownRules(page),
    rules.filter((it) => it.status === "failed").map((it) => it.id),
  );
});

pageTest("a loss in an XA branch shows under XA", "report.html#area=XA", async (page) => {
  assert.ok(!xa.rule.startsWith("XA-"));
  assert.ok((await shown(page)).includes(xa.id));
  assert.ok((await shown(page, '[data-area="XA"]')).includes(xa.id));
  assert.match(await textOf(page, '[data-area="XA"] summary'), /\d defects? · .* loss/);
  assert.ok((await shownRules(page)).every((id) => id.startsWith("XA-")));
});

pageTest("Next and Previous keep to the filter", "report.html#harm=loss", async (page) => {
  await page.locator(".listing .item:visible a").first().click();
  for (const [index, id] of losses.entries()) {
    await opened(page, id);
    assert.match(await textOf(page, ".pager span"), RegExp(`^${index + 1} of \\d+ matching$`));
    assert.equal(await hashOf(page), `#defect=${id}&harm=loss`);
    if (index + 1 < losses.length) await page.click("[rel=next]");
  }
  await page.keyboard.press("ArrowLeft");
  await page.waitForURL(/#defect=\w+\/\d+&harm=loss$/);
  await page.click("[rel=prev]");
  await opened(page, losses.at(-2) ?? "");
  await page.click(".up");
  await backInReport(page);
  assert.deepEqual(await shown(page), losses);
});

pageTest("the keyboard reaches a defect, and keeps its place", "report.html", async (page) => {
  await page.keyboard.press("/");
  await page.keyboard.type("violation n/p");
  assert.equal(await page.getByRole("searchbox").inputValue(), "violation n/p");
  for (const _ of " n/p") await page.keyboard.press("Backspace");

  const [first = "", second = "", third = ""] = defects.map((it) => it.id);
  for (let tabs = 0; (await focused(page)) !== `defect=${first}`; tabs++) {
    assert.ok(tabs < 6);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
  await opened(page, first);
  await page.goBack();
  await backInReport(page);
  assert.equal(await focused(page), `defect=${first}`);

  await page.keyboard.press("Enter");
  await opened(page, first);
  await page.locator("[rel=next]").press("Enter");
  await opened(page, second);
  await page.keyboard.press("Enter");
  await opened(page, third);
  await page.keyboard.press("p");
  await opened(page, second);
  await page.keyboard.press("n");
  await opened(page, third);
  await page.keyboard.press("Escape");
  await backInReport(page);
  assert.equal(await focused(page), `defect=${third}`);
  assert.equal(await page.getByRole("searchbox").inputValue(), "violation");
});

pageTest("going back returns to a link far down the report", "report.html", async (page) => {
  await page.click('[data-area="XA"] summary');
  await page.locator(`[data-area="XA"] [data-id="${xa.id}"] a`).focus();
  const scroll = await page.evaluate(() => scrollY);
  assert.ok(scroll > 0);
  await page.keyboard.press("Enter");
  await opened(page, xa.id);
  await page.keyboard.press("Escape");
  await backInReport(page);
  assert.equal(await focused(page), `defect=${xa.id}`);
  assert.equal(await page.locator('[data-area="XA"] :focus').count(), 1);
  assert.equal(await page.evaluate(() => scrollY), scroll);
});

pageTest(
  "a page that is sent alone is whole",
  `alone/report.html#defect=${body.id}`,
  async (page) => {
    const lead = findings.find((it) => it.defect === body.id) ?? assert.fail("no finding");
    assert.ok((await textOf(page, "h1")).toLowerCase().endsWith(body.title.toLowerCase()));
    assert.equal(await currentStep(page), lead.steps);
    assert.match(await textOf(page, ".replay"), /^jmscheck replay .*--fault refused-body-is-lost/);
    assert.ok((await textOf(page, ".replay")).includes(lead.trace));

    for (const [name, path] of Object.entries({
      "Java reproducer": lead.reproducer,
      "JUnit test": lead.junit_test,
      "Trace file": lead.trace,
    })) {
      await page.getByRole("button", { name }).click();
      assert.equal(await textOf(page, "dialog pre"), read(path));
      const [download] = await Promise.all([page.waitForEvent("download"), page.click(".save")]);
      assert.ok(path.endsWith(`/${download.suggestedFilename()}`));
      assert.equal(readFileSync(await download.path(), "utf8"), read(path));
      // Esc closes the file, and not the defect behind it.
      await page.keyboard.press("Escape");
      await page.locator("dialog").waitFor({ state: "detached" });
      assert.equal(await textOf(page, ":focus"), name);
    }
    await assertFitsAPhone(page);
  },
);

pageTest("a cited freedom is explained", `report.html#defect=${temporary.id}`, async (page) => {
  const meaning = /^L-44 is a freedom on a contested reading: A send to a deleted/;
  assert.match(await textOf(page, ".explanation .statement"), /\(L-44\)/);
  assert.match(await textOf(page, ".explanation > .freedom"), meaning);
  await page.keyboard.press("Escape");
  assert.match(await textOf(page, '[data-rule="TEMP-007"] .freedom'), meaning);
});

pageTest("an unknown defect is said to be absent", "report.html#defect=000000", async (page) => {
  assert.equal(await textOf(page, ".absent-case"), "This report has no defect 000000.");
  assert.equal((await shown(page)).length, defects.length);
});
