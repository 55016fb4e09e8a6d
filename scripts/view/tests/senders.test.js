// The list of senders: what it offers, its states, and mail that is hard to show.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { launchBrowser, mailbox, open } from "./support.js";

const SENDERS = "Who fills your inbox";

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

const optionsOf = (s, name) => s.view.getByRole("row", { name }).getByRole("button").allTextContents();
const census = (args) => ({ arguments: JSON.stringify(args) });

test("offers only what can work", async (t) => {
  const always = ["Keep", "Archive", "Trash"];
  for (const [options, expected] of [
    [{}, [...always, "Unsubscribe", "Block"]],
    [{ settings: { MAILWARDEN_TOOLS: "read,manage" } }, [...always, "Unsubscribe"]],
    [{ address: census({ query: "in:inbox older_than:30d" }) }, [...always, "Unsubscribe"]],
    [{ settings: { MAILWARDEN_TOOLS: "read" } }, []],
  ]) {
    const s = await open(t, browser, options);
    await s.sees("Harbor Outfitters");
    assert.deepEqual(await optionsOf(s, "Harbor Outfitters"), expected);
    const withoutOptOut = expected.filter((option) => option !== "Unsubscribe");
    assert.deepEqual(await optionsOf(s, "Maple Home"), withoutOptOut);
    if (expected.length === 0) {
      assert.equal(await s.view.getByRole("checkbox").count(), 0);
      await s.isSound();
    }
  }
});

test("loads, sorts and searches 200 senders, and takes them in several plans", async (t) => {
  const shop = (number) => `Shop ${String(number).padStart(3, "0")}`;
  const mails = Array.from({ length: 200 }, (_, number) => ({ from: `${shop(number)} <news@shop${number}.example>` }));
  mails.push(mails[7], { ...mails[7], headers: ["Status: RO"] });
  const s = await open(t, browser, { flags: await mailbox(t, mails) });
  await s.reaches(SENDERS);
  while (await s.button("Load more").isVisible()) {
    await s.press("Load more");
    await s.view.locator(".busy").waitFor({ state: "detached" });
  }
  const calls = s.callsTo("mailbox_census").length;
  assert.equal((await s.names())[0], shop(7));
  await s.press("Unread");
  assert.equal((await s.names())[199], shop(7));
  await s.press("Sender");
  assert.deepEqual(await s.names(), [...Array(200).keys()].map(shop));

  await s.view.getByRole("searchbox").fill("no such shop");
  await s.sees("0 of 200 senders match.");
  await s.view.getByRole("searchbox").fill("SHOP 0");
  await s.press(`Keep ${shop(7)}`);
  await s.tick("Tick all");
  await s.sees("99 ticked");
  assert.equal(s.callsTo("mailbox_census").length, calls);

  await s.press("Archive");
  await s.press("Review 99 senders");
  await s.sees("49 more senders will follow.");
  await s.press("Archive 50 messages");
  await s.press("Review the other 49");
  await s.press("Archive 49 messages");
  await s.reaches("Done");
  assert.equal(await s.count("in:inbox"), 103);
});

test("puts no more opt-outs in a plan than it takes", async (t) => {
  const s = await open(t, browser, { address: census({ topN: 200 }) });
  await s.tick("Tick all");
  await s.view.getByRole("button", { name: /^Unsubscribe \(\d+\)$/ }).click();
  await s.primary.click();
  await s.sees("will follow.");
  await s.button("Unsubscribe from 25 lists").waitFor();
});

test("markup, right-to-left text and 2,000 characters stay text and break no layout", async (t) => {
  const markup = `<img src=x onerror=document.body.remove()></script><b>bold</b>`;
  const texts = [markup, "متجر الكتب 12 שלום", "W".repeat(2000), "long name ".repeat(200)];
  const mails = texts.map((text, index) => ({ from: `"${text}" <odd${index}@test.example>`, subject: text }));
  const s = await open(t, browser, { flags: await mailbox(t, mails) });
  const staysText = async (rows) => {
    await s.sees("<b>bold</b>");
    await s.sees(texts[1]);
    assert.equal(await s.view.locator("main :is(img, b, script)").count(), 0);
    const heights = await s.view.locator(rows).evaluateAll((all) => all.map((row) => row.offsetHeight));
    assert.equal(heights.length, texts.length);
    assert.ok(Math.max(...heights) < 1.2 * Math.min(...heights), `${heights}`);
    await s.isSound();
  };
  await staysText("tbody tr");
  await s.tick("Tick all");
  await s.press("Trash");
  await s.primary.click();
  await s.reaches("Review the changes");
  await staysText(".step");
  await s.press("Trash 4 messages");
  await s.reaches("Done");
  await staysText(".step");
});

test("says that it is loading, and then that the inbox is empty", async (t) => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const s = await open(t, browser, {
    flags: await mailbox(t, [{ from: "ann@lee.example", headers: ["X-Gmail-Labels: Archived"] }]),
    prepare: (page) => page.route("**/call", (route) => released.then(() => route.continue())),
  });
  await s.sees("Looking through your mail");
  await s.isSound();
  release();
  await s.reaches("Your inbox is empty");
  await s.isSound();
});

test("says why the opening call failed, and can count afresh", async (t) => {
  const s = await open(t, browser, { address: census({ cursor: "expired" }) });
  await s.reaches("That did not work.");
  await s.isSound();
  await s.press("Try again");
  await s.reaches(SENDERS);
});

test("shows sizes when the census is by size", async (t) => {
  const s = await open(t, browser, { address: census({ query: "in:anywhere", sortBy: "size" }) });
  await s.button("Size").waitFor();
  await s.sees(/^[\d.]+ MB$/);
  await s.isSound();
});

test("the host page answers no other site", async (t) => {
  const s = await open(t, browser);
  const call = { method: "POST", body: JSON.stringify({ name: "get_profile" }) };
  assert.equal((await fetch(`${s.host.url}/call`, call)).status, 200);
  const foreign = await fetch(`${s.host.url}/call`, { ...call, headers: { origin: "http://other.example" } });
  assert.equal(foreign.status, 403);
});
