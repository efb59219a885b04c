import assert from "node:assert/strict";
import { assertFitsAPhone, pageTest, textOf } from "./browser.js";

/** @import { Page } from "playwright-core" */

/**
 * The first row of the section whose title begins so.
 * @param {Page} page
 * @param {string} title
 */
const firstRow = (page, title) => page.locator(`section[aria-label^="${title}"] tbody tr`).first();

/**
 * Checks that the page has opened the defect with this title, in the report of that folder.
 * @param {Page} page
 * @param {string} folder
 * @param {string} title
 */
async function assertOpened(page, folder, title) {
  await page.waitForURL(new RegExp(`/${folder}/report\\.html#.*defect=`));
  await page.locator("h1", { hasText: title }).waitFor();
  await page.getByRole("slider").waitFor();
}

pageTest("each link opens its defect in its own report", "comparison.html", async (page) => {
  /** @type {[section: string, cause: string, folders: string[]][]} */
  const expectations = [
    ["New in", "receiveBody", ["new"]],
    ["Mended in", "LIKE", ["old%231"]],
    ["Shared", "rolling back", ["new", "old%231"]],
  ];
  for (const [section, cause, folders] of expectations) {
    for (const [place, folder] of folders.entries()) {
      const row = firstRow(page, section);
      const title = (await row.locator("td").nth(1).textContent()) ?? "";
      assert.ok(title.includes(cause), title);
      await row.getByRole("link").nth(place).click();
      await assertOpened(page, folder, title);
      await page.goBack();
    }
  }
});

pageTest("the keyboard reaches the worst new defect first", "comparison.html", async (page) => {
  const title = (await firstRow(page, "New in").locator("td").nth(1).textContent()) ?? "";
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await assertOpened(page, "new", title);
});

for (const address of ["comparison.html", "matrix.html"]) {
  pageTest(`${address} fits a phone, with no cell cut off`, address, async (page) => {
    assert.match(await textOf(page, '[aria-label^="Behaviours"]'), /Priority, in a backlog/);
    await assertFitsAPhone(page);
    const edges = await page
      .locator("td")
      .evaluateAll((cells) => cells.map((it) => it.getBoundingClientRect().right));
    assert.ok(edges.length > 20 && Math.max(...edges) <= 375, String(Math.max(...edges)));
  });
}
