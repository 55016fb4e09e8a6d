// Opens the view of the real binary in Chromium, and looks into the mailbox behind it.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";

import axe from "axe-core";
import { chromium } from "playwright-core";

import { startHost } from "../host.js";

/** Turns a view that hangs into a failure. Nothing is measured against it. */
const PATIENCE_MS = 60_000;

export function launchBrowser() {
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => {
    return ["chromium", "google-chrome"].map((name) => join(folder, name));
  });
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  assert.ok(executablePath, "Install Chromium, or set CHROMIUM to its path.");
  return chromium.launch({ executablePath, args: ["--disable-background-networking", "--disable-gpu"] });
}

/** Writes an mbox of `{ from, subject, headers }`, and gives the flags that load it. */
export async function mailbox(t, mails) {
  const folder = await mkdtemp(join(tmpdir(), "view-"));
  t.after(() => rm(folder, { recursive: true }));
  const messages = mails.map(({ from, subject = "News", headers = [] }, index) => {
    const date = new Date(Date.UTC(2024, 0, 1, 0, index)).toUTCString();
    const head = [`From: ${from}`, `Subject: ${subject}`, `Date: ${date}`, `Message-ID: <${index}@test.example>`];
    return ["From - Mon Jan  1 00:00:00 2024", ...head, ...headers, "", "Hello.", "", ""].join("\n");
  });
  await writeFile(join(folder, "mail.mbox"), messages.join(""));
  return ["--mbox", join(folder, "mail.mbox")];
}

/** `address` has the parameters of the host's page. `prepare` gets the page before it loads. */
export async function open(t, browser, { address = {}, prepare, width = 760, scale = 1, ...options } = {}) {
  const host = await startHost({
    ...options,
    settings: { MAILWARDEN_QUOTA: "100000000", ...options.settings },
  });
  const page = await browser.newPage({ viewport: { width, height: 800 }, deviceScaleFactor: scale });
  page.setDefaultTimeout(PATIENCE_MS);
  const calls = [];
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => {
    if (request.url().endsWith("/call")) calls.push(request.postDataJSON());
    if (!request.url().startsWith(host.url)) faults.push(`A request for ${request.url()}`);
  });
  t.after(async () => {
    await page.close();
    await host.close();
    assert.deepEqual(faults, []);
  });
  await prepare?.(page);
  await page.goto(`${host.url}/?${new URLSearchParams(address)}`);
  const view = page.frameLocator("iframe");
  const frame = () => page.frames()[1];
  const call = async (name, args = {}) => (await host.client.callTool({ name, arguments: args })).structuredContent;
  const button = (name) => view.getByRole("button", { name, exact: true });
  return {
    host,
    page,
    view,
    frame,
    call,
    button,
    /** The calls that the page has made to a tool. */
    callsTo: (name) => calls.filter((made) => made.name === name),
    count: async (query) => (await call("mailbox_census", { query })).messages,
    tick: (name) => view.getByRole("checkbox", { name }).click(),
    press: (name) => button(name).click(),
    primary: view.locator("button.primary"),
    sees: (text) => view.locator("main").getByText(text).first().waitFor(),
    reaches: (name) => view.getByRole("heading", { name, exact: true }).waitFor(),
    names: () => view.locator("tbody .strong").allTextContents(),
    async told(pattern) {
      await page.locator("#told", { hasText: pattern }).waitFor();
      return page.locator("#told").textContent();
    },
    /** In both themes and at both widths: axe finds nothing, and nothing sticks out at the side. */
    async isSound() {
      await frame().evaluate(axe.source);
      for (const [colorScheme, size] of [
        ["dark", 320],
        ["light", 760],
      ]) {
        await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
        await page.setViewportSize({ width: size, height: 800 });
        await frame().waitForFunction(
          ([theme, size]) => document.documentElement.style.colorScheme === theme && innerWidth === size,
          [colorScheme, size],
        );
        const { violations } = await frame().evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
        const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
        assert.deepEqual(found, [], `${colorScheme} at ${size}`);
        const tooWide = await frame().evaluate(() => {
          const all = [...document.querySelectorAll("main *")];
          return all
            .filter((each) => each.getBoundingClientRect().right > innerWidth + 1)
            .map((each) => each.outerHTML);
        });
        assert.deepEqual(tooWide, [], `${colorScheme} at ${size}`);
      }
    },
  };
}
