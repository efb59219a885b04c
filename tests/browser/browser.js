// Opens the pages that tests/tests/pages.rs has jmscheck write.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { Page } from "playwright-core" */

export const folder = process.env.PAGES ?? assert.fail("PAGES names the folder of the pages");

const executablePath =
  process.env.CHROMIUM ??
  process.env.PATH?.split(delimiter)
    .map((place) => join(place, "chromium"))
    .find((path) => existsSync(path)) ??
  assert.fail("put chromium on the PATH, or its path in CHROMIUM");

const browser = await chromium.launch({ executablePath });
after(() => browser.close());

/** @param {string} path In the folder. */
export const read = (path) => readFileSync(join(folder, path), "utf8");

/**
 * A test that also fails on a script error, a breach of the page's policy, a dialog or a request.
 * @param {string} name
 * @param {string} address A file in the folder, with or without a fragment.
 * @param {(page: Page, problems: string[]) => Promise<void>} check
 */
export function pageTest(name, address, check) {
  test(name, async (context) => {
    const page = await browser.newPage({ offline: true, viewport: { width: 1280, height: 800 } });
    context.after(() => page.close());
    // Ample, so that a busy machine changes nothing.
    page.setDefaultTimeout(60_000);
    /** @type {string[]} */
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => problems.push(message.text()));
    page.on("dialog", (dialog) => problems.push(dialog.message()));
    page.on("request", (it) => it.isNavigationRequest() || problems.push(it.url()));
    await page.goto(new URL(address, pathToFileURL(`${folder}/`)).href);
    await check(page, problems);
    assert.deepEqual(problems, []);
  });
}

/**
 * @param {Page} page
 * @param {string} selector
 */
export const textOf = async (page, selector) => (await page.locator(selector).textContent()) ?? "";

/**
 * The messages that the model's state lists under a label.
 * @param {Page} page
 * @param {string} key
 * @param {string} label
 */
export const listed = (page, key, label) =>
  page.locator(`[data-key="${key}"] [aria-label="${label}"] li`).allTextContents();

/**
 * @param {Page} page
 * @param {number} step
 */
export const goTo = (page, step) => page.getByRole("slider").fill(String(step));

/** @param {Page} page */
export const currentStep = async (page) =>
  Number(await page.locator("[aria-current]").getAttribute("data-step"));

/** @param {Page} page */
export async function assertFitsAPhone(page) {
  await page.setViewportSize({ width: 375, height: 700 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
}

/**
 * Waits until the page of a defect, doubt or other line of the report is open.
 * @param {Page} page
 * @param {string} id
 */
export const opened = (page, id) =>
  page.waitForFunction((it) => document.title.startsWith(`${it} · `), id);

/**
 * Fails unless both ends of the current step's arrow, if it has one, are on the screen.
 * @param {Page} page
 */
export async function assertArrowInView(page) {
  const covered = await page.evaluate(async () => {
    // A change of size takes effect in the next frame.
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    return Array.from(document.querySelectorAll("[aria-current] .arrow")).flatMap((arrow) => {
      const { left, right, bottom } = arrow.getBoundingClientRect();
      const isSeen = (/** @type {number} */ x) =>
        arrow.parentElement?.contains(document.elementFromPoint(x, bottom - 1));
      return [left, right].filter((x) => !isSeen(x));
    });
  });
  assert.deepEqual(covered, [], page.url());
}
