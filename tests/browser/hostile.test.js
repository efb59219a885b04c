import assert from "node:assert/strict";
import { assertFitsAPhone, pageTest, textOf } from "./browser.js";

/** @import { Page } from "playwright-core" */

const MARKUP = "</script><img src=x onerror=alert(1)><!--<script>";
const RAW = `${MARKUP}'"\u2028&lt;`;
/** As calls and outcomes quote it. */
const QUOTED = `${MARKUP}'\\"\\u{2028}&lt;`;

/**
 * @param {Page} page
 * @param {[selector: string, text: string][]} expectations
 */
async function assertText(page, expectations) {
  for (const [selector, text] of expectations) {
    const shown = await textOf(page, selector);
    assert.ok(shown.includes(text), `${selector} has ${shown}`);
  }
  assert.equal(await page.locator("img, body script, [href^=javascript]").count(), 0);
  await assertFitsAPhone(page);
}

pageTest("a trace's text stays text", "hostile.trace.html", (page) =>
  assertText(page, [
    [".facts", `provider ${RAW}`],
    ['[data-key="c1"]', `selector ${MARKUP}`],
    ['.row[data-step="6"] code', `body ${QUOTED}`],
    [".observed", `exception ${QUOTED}`],
  ]),
);

pageTest("a report's text stays text", "report.html", async (page) => {
  await assertText(page, [
    ["h1", `name ${RAW}`],
    [".run", `product ${RAW}`],
    [".caveats", `limit ${RAW}`],
    ['[aria-label="Expected violations"] a', `shape ${RAW}`],
    ['[aria-label="Expected violations"] .title', `cure: switch ${RAW}`],
    ['[aria-label="Doubts"] a', `Doubt ${RAW}`],
    ['[aria-label="Expected, but mended"] b', `stale ${RAW}`],
  ]);
  await page.click('[aria-label="Expected violations"] a');
  await page.getByText("Where the provider's threads were").click();
  await assertText(page, [
    [".excuse", `reason ${RAW} javascript:alert(1)`],
    [".cure", `advice ${RAW}`],
    ["details:not([open]) pre", `stack ${RAW}`],
    ["pre:visible", `threads ${RAW}`],
    [".observed", `exception ${QUOTED}`],
  ]);
  await page.getByRole("button", { name: "Trace file" }).click();
  await assertText(page, [["dialog pre", `exception ${MARKUP}`]]);
  await page.keyboard.press("Escape");
  await page.click("[rel=next]");
  await page.locator("h1 .doubt").waitFor();
  await assertText(page, [["h1", `Doubt ${RAW}`]]);
});

const query = new URLSearchParams({ defect: "<img src=x>", q: MARKUP, feature: MARKUP });
pageTest("an address's text stays text", `report.html#${query}`, async (page) => {
  await assertText(page, [
    [".absent-case", "no defect <img src=x>."],
    ['[aria-label="Feature"] :checked', MARKUP],
    [".count", "0 of 1 defect"],
  ]);
  assert.equal(await page.getByRole("searchbox").inputValue(), MARKUP);
});

pageTest(
  "the policy refuses what the page did not bring",
  "report.html",
  async (page, problems) => {
    const refused = await page.evaluate(async () => {
      const violation = new Promise((resolve) => {
        document.addEventListener("securitypolicyviolation", (it) =>
          resolve(it.effectiveDirective),
        );
      });
      document.head.append(Object.assign(document.createElement("style"), { textContent: "* {}" }));
      const directive = await violation;
      try {
        document.body.innerHTML = "<b></b>";
        return [directive];
      } catch {
        return [directive, "markup"];
      }
    });
    assert.deepEqual(refused, ["style-src-elem", "markup"]);
    problems.length = 0;
  },
);
