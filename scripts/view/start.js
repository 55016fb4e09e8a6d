// Shows the view over the demo mailbox. Arguments and MAILWARDEN_ variables are passed on to mailwarden.

import { startHost } from "./host.js";

/** @type {Record<string, string>} */
const settings = {};
for (const [name, value = ""] of Object.entries(process.env)) {
  if (name.startsWith("MAILWARDEN_") && name !== "MAILWARDEN_BIN") settings[name] = value;
}

// npm runs a script in its package's folder, but a path among the arguments is meant from where it was typed.
process.chdir(process.env.INIT_CWD ?? ".");

try {
  const { url } = await startHost({ flags: process.argv.slice(2), settings });
  console.log(`Open ${url} in a browser. Press Ctrl+C to stop.`);
} catch (error) {
  console.error(`mailwarden did not start: ${error}\nRun \`cargo build\` first, or set MAILWARDEN_BIN to the program.`);
  process.exitCode = 1;
}
