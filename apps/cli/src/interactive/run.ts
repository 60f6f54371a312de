import { converse, paragraph, type Terminal } from "@cambium/cli/interactive";
import { hasCode } from "@cambium/protocol";
import { backendOf, createHost, type Host, maskOf, type OwnedSession, type Target } from "@cambium/sdk";
import { EXIT_CODES, maskErrorsWith } from "../exit.ts";
import type { Flags } from "../flags.ts";
import { hostOptionsOf, surroundingsOf, targetOf } from "../start.ts";

export async function run(terminal: Terminal, flags: Flags, build: string): Promise<number> {
  const surroundings = await surroundingsOf(flags);
  const host = await createHost(surroundings, { ...hostOptionsOf(flags), canAsk: true, streaming: true });
  maskErrorsWith(maskOf(host));
  try {
    const session = await openOrFork(terminal, host, targetOf(flags));
    if (!session) return EXIT_CODES.failed;
    const backend = await backendOf(host, session, { version: build.split(" ")[0], warnings: host.config.warnings });
    const code = await converse(terminal, backend, session);
    const { id, context } = backend.session;
    if (context.state.messages.length > 0) terminal.print(["", `To go on: cambium --session ${id}`]);
    terminal.close();
    return code;
  } finally {
    await host.close();
  }
}

async function openOrFork(terminal: Terminal, host: Host, target: Target): Promise<OwnedSession | undefined> {
  try {
    return await host.open(target);
  } catch (error) {
    if (!hasCode(error, "session_busy")) throw error;
    terminal.print(paragraph("", error.message, terminal.columns));
    const options = [
      { label: "Yes, fork it", key: "y" },
      { label: "No, exit", key: "n" },
    ];
    const fork = (await terminal.choose({ title: "Continue in a copy?", options })) === 0;
    return fork ? host.open({ ...target, fork }) : undefined;
  }
}
