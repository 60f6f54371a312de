import { createInterface } from "node:readline/promises";

/** Asks a yes-or-no question in the terminal. Anything but a yes is a no; Ctrl-C and Ctrl-D give no answer. */
export async function confirm(question: string): Promise<boolean | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<undefined>((resolve) => terminal.once("close", () => resolve(undefined)));
  const answer = await Promise.race([terminal.question(`${question} [y/N] `).catch(() => undefined), closed]);
  terminal.close();
  return answer === undefined ? undefined : /^y(es)?$/i.test(answer.trim());
}
