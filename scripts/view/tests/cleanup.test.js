// The whole job, from the list of senders to undo.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { launchBrowser, open } from "./support.js";

const HARBOR = "in:inbox from:deals@harboroutfitters.example";
const FORGELINE = "in:inbox from:notifications@forgeline.example";
const SENDERS = "Who fills your inbox";
const REVIEW = "Review the changes";

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

const byMouse = {
  async trashTwo(s) {
    await s.tick("Harbor Outfitters");
    await s.tick("Forgeline");
    await s.press("Trash");
    await s.press("Review 2 senders");
  },
  untick: (s) => s.tick("Forgeline"),
  apply: (s) => s.primary.click(),
  undo: (s) => s.press("Undo"),
};

async function type(s, ...keys) {
  for (const key of keys) await s.page.keyboard.press(key);
}

async function tabTo(s, control) {
  for (let presses = 0; presses < 12; presses += 1) {
    if (await control.evaluate((element) => element.matches(":focus"))) return;
    await type(s, "Tab");
  }
  assert.fail(`Tab does not reach ${control}`);
}

const byKeyboard = {
  async trashTwo(s) {
    await tabTo(s, s.view.getByRole("checkbox", { name: "Harbor Outfitters" }));
    await type(s, "ArrowRight", "ArrowRight", "ArrowRight", "Enter", "ArrowDown");
    await type(s, "ArrowLeft", "ArrowLeft", "ArrowLeft", "Space");
    await tabTo(s, s.button("Trash"));
    // Choosing for the ticked senders moves the focus to Review.
    await type(s, "Enter", "Enter");
  },
  async untick(s) {
    await tabTo(s, s.view.getByRole("checkbox", { name: "Forgeline" }));
    await type(s, "Space");
  },
  async apply(s) {
    await tabTo(s, s.primary);
    await type(s, "Enter");
  },
  async undo(s) {
    await tabTo(s, s.button("Undo"));
    await type(s, "Enter");
  },
};

for (const [name, person, options] of [
  ["by mouse", byMouse, {}],
  ["by keyboard alone", byKeyboard, {}],
  ["at 320 pixels, with structuredContent stripped", byMouse, { width: 320, address: { strip: "structured" } }],
]) {
  test(`ticks, reviews, unticks, applies and undoes ${name}`, async (t) => {
    const s = await open(t, browser, options);
    await s.reaches(SENDERS);
    const counts = async () => [await s.count(HARBOR), await s.count(FORGELINE)];
    const [harbor, forgeline] = await counts();
    const starred = await s.count(`${HARBOR} is:starred`);
    assert.ok(starred > 0 && harbor > starred && forgeline > 0);

    await person.trashTwo(s);
    await s.reaches(REVIEW);
    await person.untick(s);
    assert.equal(await s.primary.textContent(), `Trash ${harbor - starred} messages`);
    assert.deepEqual(await counts(), [harbor, forgeline]);

    await person.apply(s);
    await s.reaches("Done");
    await s.sees("Left out");
    assert.deepEqual(await counts(), [starred, forgeline]);
    await s.told(`Trashed ${harbor - starred} messages`);

    await person.undo(s);
    await s.reaches("Undone");
    assert.deepEqual(await counts(), [harbor, forgeline]);
    assert.doesNotMatch(await s.told(`Put back ${harbor - starred} messages`), /harbor|forgeline|@/i);
  });
}

test("blocks and unsubscribes, starred mail too, and axe finds no fault on any screen", async (t) => {
  const s = await open(t, browser);
  const filters = async () => (await s.call("list_filters")).filters.length;
  const filtersBefore = await filters();
  await s.press("Block Harbor Outfitters");
  await s.press("Unsubscribe Harbor Outfitters");
  await s.press("Archive Forgeline");
  await s.press("Keep Circlely");
  await s.tick("Maple Home");
  await s.tick("Spare starred mail");
  await s.isSound();

  await s.press("Review 2 senders");
  await s.sees(/Includes \d+ starred/);
  await s.sees("Unsubscribing cannot be undone.");
  await s.tick("Forgeline");
  await s.isSound();

  await s.primary.click();
  await s.sees("unsubscribed and blocked");
  assert.equal(await s.count(HARBOR), 0);
  assert.equal(await filters(), filtersBefore + 1);
  await s.isSound();

  await s.press("Undo");
  await s.sees("Removed a filter.");
  await s.sees("You stay unsubscribed from 1 list.");
  assert.equal(await filters(), filtersBefore);
  await s.isSound();
});

test("a double click applies a plan once, and presses nothing on the next screen", async (t) => {
  const s = await open(t, browser);
  await s.press("Archive Harbor Outfitters");
  await s.primary.click();
  await s.reaches(REVIEW);
  // As when the review is drawn between the two clicks.
  await s.primary.dispatchEvent("click", { detail: 2 });
  await s.press("Back");
  await s.press("Review 1 sender");
  await s.reaches(REVIEW);
  assert.equal(s.callsTo("apply_plan").length, 0);

  let release;
  const released = new Promise((resolve) => (release = resolve));
  await s.page.route("**/call", (route) => released.then(() => route.continue()));
  await s.primary.dblclick();
  await type(s, "Enter", "Enter");
  await s.press("Back");
  release();
  await s.reaches("Done");
  assert.equal(s.callsTo("apply_plan").length, 1);

  await s.press("Back to senders");
  await s.reaches(SENDERS);
  assert.equal((await s.names())[0], "Forgeline");
  assert.equal(await s.primary.getAttribute("aria-disabled"), "true");
});

test("shows the model's plan without applying it, also if the host drops the result", async (t) => {
  const steps = [
    { query: FORGELINE, actions: ["keep"] },
    { query: "in:inbox from:maplehome.example", actions: ["unsubscribe", "archive"] },
    { query: HARBOR, actions: "label", label: "Shops" },
  ];
  const address = { tool: "plan_changes", arguments: JSON.stringify({ steps }), strip: "everything" };
  const s = await open(t, browser, { address });
  await s.sees("Cannot unsubscribe.");
  await s.sees("Creates the label Shops.");
  await s.sees(/Includes \d+ starred/);
  await s.press("Spare starred mail");
  await s.sees("Starred mail is spared.");
  const maple = await s.count(`${steps[1].query} -is:starred`);
  const harbor = await s.count(`${HARBOR} -is:starred`);
  assert.equal(await s.primary.textContent(), `Archive ${maple} messages and label ${harbor}`);
  assert.equal(s.callsTo("apply_plan").length, 0);

  await s.primary.click();
  await s.reaches("Partly done");
  await s.sees("Could not unsubscribe.");
  assert.equal(await s.count("label:Shops"), harbor);
  await s.isSound();
});

test("says that a filter cannot be undone over Google's MCP server", async (t) => {
  const steps = [{ query: HARBOR, actions: ["trash", "filter"] }];
  const address = { tool: "plan_changes", arguments: JSON.stringify({ steps }) };
  const s = await open(t, browser, { address, settings: { MAILWARDEN_UPSTREAM: "google-mcp" } });
  await s.sees("Take note: Google's MCP server cannot delete a filter");
});

test("a click is no answer to the server's question", async (t) => {
  const answers = [false, true];
  const s = await open(t, browser, { confirm: () => answers.shift() });
  const harbor = await s.count(HARBOR);
  await byMouse.trashTwo(s);
  await s.reaches(REVIEW);
  await s.tick("Forgeline");
  await s.primary.click();
  await s.sees("You said no.");
  assert.equal(await s.count(HARBOR), harbor);
  assert.ok(await s.view.getByRole("checkbox", { name: "Forgeline" }).isDisabled());

  await s.primary.click();
  await s.reaches("Done");
  assert.deepEqual(answers, []);
});

test("says why a plan is refused", async (t) => {
  const s = await open(t, browser, { settings: { MAILWARDEN_CONFIRM: "require" } });
  const harbor = await s.count(HARBOR);
  await byMouse.trashTwo(s);
  await s.reaches(REVIEW);
  await s.primary.click();
  await s.sees(/That was not allowed\..*MAILWARDEN_CONFIRM/);
  assert.equal(await s.count(HARBOR), harbor);
  await s.isSound();
});

test("plans again when a plan has expired, and keeps what was unticked", async (t) => {
  const s = await open(t, browser);
  const forgeline = await s.count(FORGELINE);
  await byMouse.trashTwo(s);
  await s.reaches(REVIEW);
  await s.tick("Forgeline");
  // The server keeps 50 plans, and forgets the oldest as it does an expired one.
  for (let plans = 0; plans < 50; plans += 1) {
    await s.call("plan_changes", { steps: [{ query: "from:nobody@test.example", actions: ["archive"] }] });
  }
  await s.primary.click();
  await s.sees("This plan has expired.");
  await s.press("Plan again");
  await s.view.getByRole("button", { name: /^Trash \d+ messages$/ }).click();
  await s.reaches("Done");
  assert.equal(await s.count(FORGELINE), forgeline);
});

test("finishes a plan that was cut short", async (t) => {
  const s = await open(t, browser);
  await byMouse.trashTwo(s);
  await s.reaches(REVIEW);
  const planned = await s.primary.textContent();
  // The binary's demo has no faults, so this stands in for a first call that Gmail stopped before any change.
  const steps = [1, 2].map((step) => ({ step, modifiedMessages: 0, failedMessages: 5, reason: "Gmail is busy." }));
  const json = { content: [], structuredContent: { undoId: "none", incomplete: "Gmail is busy.", steps } };
  await s.page.route("**/call", (route) => route.fulfill({ json }), { times: 1 });
  await s.primary.click();
  await s.reaches("Partly done");
  await s.sees("Could not change 5 messages. Gmail is busy.");
  await s.isSound();
  await s.press("Try the rest again");
  await s.reaches("Done");
  await s.sees(planned.replace("Trash", "Trashed"));
});

test("can still undo when the answer to Apply was lost", async (t) => {
  const s = await open(t, browser);
  const harbor = await s.count(HARBOR);
  await s.press("Archive Harbor Outfitters");
  await s.primary.click();
  await s.reaches(REVIEW);
  const loseAnswer = async (route) => {
    await route.fetch();
    await route.fulfill({ status: 504, body: "Timed out." });
  };
  await s.page.route("**/call", loseAnswer, { times: 1 });
  await s.primary.click();
  await s.sees("This app did not complete the request.");
  await s.primary.click();
  await s.sees("Nothing was left to change");
  await s.press("Undo");
  await s.reaches("Undone");
  assert.equal(await s.count(HARBOR), harbor);
});
