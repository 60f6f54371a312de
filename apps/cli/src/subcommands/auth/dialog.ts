import { createInterface, type Interface } from "node:readline";
import { Writable } from "node:stream";
import type { LoginRequest } from "@cambium/providers/access";
import { showInBrowser } from "@cambium/providers/sign-in";
import { readPipedInput } from "../../stdin.ts";

/** A sign-in at the terminal. Everything that it asks goes to stderr. `interrupt` is called for Ctrl-C at a prompt. */
export function terminalDialog(openBrowser: boolean, interrupt: () => void): LoginRequest["dialog"] {
  /** Reads lines without showing them, and without the terminal's limit on a line's length. */
  function hiddenLines(signal?: AbortSignal): Interface {
    const output = new Writable({ write: (_chunk, _encoding, done) => done() });
    const lines = createInterface({
      input: process.stdin,
      output,
      terminal: process.stdin.isTTY,
      historySize: 0,
      signal,
    });
    return lines.on("SIGINT", () => {
      interrupt();
      lines.close();
    });
  }

  return {
    async askKey(provider) {
      if (!process.stdin.isTTY) return readPipedInput();
      const lines = hiddenLines();
      process.stderr.write(`API key for ${provider} (not shown): `);
      const { value = "" } = await lines[Symbol.asyncIterator]().next();
      lines.close();
      process.stderr.write("\n");
      return value;
    },
    visit(url, code) {
      process.stderr.write(
        code ? `Visit ${url} and enter the code ${code}\n` : `Visit this address to sign in:\n\n${url}\n\n`,
      );
      if (openBrowser) showInBrowser(url);
    },
    pasted(signal) {
      const lines = hiddenLines(signal);
      process.stderr.write(
        "If the browser is on another machine, paste the address that it ends at here (not shown).\n",
      );
      return lines;
    },
  };
}
