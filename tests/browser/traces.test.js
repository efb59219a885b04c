import assert from "node:assert/strict";
import {
  assertArrowInView,
  assertFitsAPhone,
  currentStep,
  goTo,
  listed,
  pageTest,
  textOf,
} from "./browser.js";

pageTest("the state follows the steps, both ways", "eventful.trace.html", async (page) => {
  assert.equal(await currentStep(page), 1);
  const both = ["m1", "m2 non-persistent"];
  await page.click('.row[data-step="5"]');
  assert.deepEqual(await listed(page, "s1", "Uncommitted sends"), both);
  assert.deepEqual(await listed(page, "q1", "Queued"), []);

  await page.keyboard.press("ArrowRight");
  assert.deepEqual(await listed(page, "s1", "Uncommitted sends"), []);
  assert.deepEqual(await listed(page, "q1", "Queued"), ["m1", "m2 should arrive, non-persistent"]);
  assert.equal(await textOf(page, "[aria-current] .arrow.right"), "m1, m2 committed");

  await page.getByRole("button", { name: "Back" }).click();
  assert.deepEqual(await listed(page, "s1", "Uncommitted sends"), both);
  await assertFitsAPhone(page);
});

pageTest("held listeners and pending calls show", "eventful.trace.html#step/13", async (page) => {
  assert.deepEqual(await listed(page, "s2", "Unacknowledged"), ["m1"]);
  assert.deepEqual(await page.locator(".state .flag").allTextContents(), [
    "Pending: conn2 stop",
    "Held inside the listener of c1",
  ]);
  assert.equal(await page.locator("[aria-current] .line.held.pending").count(), 1);

  await goTo(page, 16);
  assert.equal(await page.locator(".flag, [aria-current] :is(.held, .pending)").count(), 0);
  await goTo(page, 17);
  assert.equal(await textOf(page, "[aria-current] .arrow.left"), "m1 back");
});

pageTest("cuts, crashes and branches show", "eventful.trace.html#step/18", async (page) => {
  assert.equal(await textOf(page, '[data-key="conn1"] .flag'), "Broken: its socket was cut");
  assert.equal(await page.locator("[aria-current] .line.broken").count(), 1);

  await goTo(page, 28);
  assert.equal(await textOf(page, "[aria-current] .failure.everywhere"), "crash");
  assert.match(await textOf(page, '[data-key="x1"]'), /prepared/);
  await page.keyboard.press("End");
  assert.deepEqual(await listed(page, "s3", "Uncommitted sends"), ["m3 in x1"]);
  assert.ok((await listed(page, "q1", "Queued")).includes("m2 may arrive, non-persistent"));
});

pageTest("a trace that has not run is drawn, and not judged", "calls.trace.html", async (page) => {
  assert.equal(await textOf(page, "h1 .badge"), "not judged");
  assert.match(await textOf(page, ".state"), /no outcome/);
  assert.match(await textOf(page, ".arrow"), /^m1/);
});

pageTest("10,000 steps take no more drawing than a few", "long.trace.html", async (page) => {
  const elements = () => page.locator("body *").count();
  assert.equal(await textOf(page, ".position"), "Step 1 of 10,000");
  await goTo(page, 5005);
  assert.deepEqual((await listed(page, "q1", "Queued")).slice(-4), [
    "m8",
    "4,990 more",
    "m4999",
    "m5000",
  ]);
  assert.ok((await elements()) < 2000);

  for (let step = 0; step < 60; step++) await page.keyboard.press("ArrowRight");
  assert.equal(await currentStep(page), 5065);
  assert.equal((await listed(page, "q1", "Queued"))[0], "m61");
  const isInView = await page.locator("[aria-current]").evaluate((row) => {
    const { x, y, height } = row.getBoundingClientRect();
    return row.contains(document.elementFromPoint(x + 10, y + height / 2));
  });
  assert.ok(isInView);

  await page.keyboard.press("End");
  assert.deepEqual(await listed(page, "q1", "Queued"), [
    "m4996",
    "m4997",
    "m4998",
    "m4999",
    "m5000",
  ]);
  assert.ok((await elements()) < 2000);
});

pageTest("both ends of a long failing arrow are in view", "wide.trace.html", async (page) => {
  assert.equal(await textOf(page, "[aria-current].failing .arrow"), "m1");
  for (const width of [1280, 1000, 375]) {
    await page.setViewportSize({ width, height: 700 });
    await assertArrowInView(page);
  }
});

pageTest("a trace opens on the failure that ends it", "two-failures.trace.html", async (page) => {
  assert.equal(await currentStep(page), 11);
  assert.equal(await textOf(page, ".explanation h2"), "Step 11 breaks ACK-013");
  assert.match(await textOf(page, ".facts"), /1 other violation/);
  await page.keyboard.press("f");
  assert.equal(await textOf(page, ".explanation h2"), "Step 9 breaks ACK-010");
});
