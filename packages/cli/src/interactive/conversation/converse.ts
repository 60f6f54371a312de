import type { Terminal } from "../terminal/terminal.ts";
import type { Backend, Conversation } from "./backend.ts";
import { noticeRows } from "./blocks.ts";
import { type Visit, visit } from "./visit.ts";

/** Stays with a conversation, and with those that commands move on to, until the user leaves. */
export async function converse(terminal: Terminal, backend: Backend, first: Conversation): Promise<number> {
  const fault = Promise.withResolvers<never>();
  let current: Visit | undefined;

  async function leaveCurrent(): Promise<void> {
    const unsent = await current?.end();
    if (unsent) terminal.restoreDraft(unsent);
  }

  async function enter(conversation: Conversation): Promise<void> {
    current = await visit(terminal, backend, conversation, switchTo);
    current.following.catch(fault.reject);
    terminal.attach(current.client);
  }

  async function switchTo(id: string): Promise<void> {
    // What is sent during the move is held for the conversation that it was meant for.
    terminal.attach(undefined);
    try {
      const next = await backend.open(id);
      await leaveCurrent();
      await enter(next);
    } catch (error) {
      terminal.attach(current?.client);
      throw error;
    }
  }

  await enter(first);
  for (const warning of backend.warnings) terminal.print(["", ...noticeRows("warning", warning, terminal.columns)]);
  try {
    return await Promise.race([terminal.left, fault.promise]);
  } finally {
    await leaveCurrent().finally(backend.leave);
  }
}
