import {
  type CallBlock,
  type ChildSession,
  callsOf,
  type Label,
  oneLine,
  type SessionContext,
  tellingArgument,
  topOf,
} from "@cambium/protocol";

export interface ChildWatcher {
  /** A call that the child has asked for, in a few words. */
  onCall(title: string): void;
  onRefused?(title: string, hint: string | undefined): void;
}

/** Follows a child until it closes. Its warnings become its parent's. */
export function watchChild(child: ChildSession, watcher: ChildWatcher): void {
  const titles = new Map<Label, string>();
  const follow = async (): Promise<void> => {
    for await (const item of child.follow(Number.MAX_SAFE_INTEGER)) {
      if (item.type === "notice" && item.level === "warning") child.context.parent?.emit(item);
      if (item.type === "result") {
        if (item.outcome === "refused") watcher.onRefused?.(titles.get(item.call) ?? item.name, item.refusal?.hint);
        titles.delete(item.call);
      }
      for (const call of item.type === "reply" ? callsOf(item.blocks) : []) {
        titles.set(call.label, titleOf(call));
        watcher.onCall(titleOf(call));
      }
    }
  };
  // Whoever waits for the child's turn is told of the same failure.
  follow().catch(() => undefined);
}

/** A pipe shows no running output, so there a step is a notice. */
export function showStep(session: SessionContext, call: Label | undefined, door: string, text: string): void {
  if (door === "pipe") topOf(session).emit({ type: "notice", level: "info", text: `  ${text}` });
  else if (call) session.emit({ type: "progress", call, text: `${text}\n` });
}

/** Whole words only: half a credential would no longer be recognised and masked. */
function titleOf({ name, arguments: given }: CallBlock): string {
  const title = oneLine(`${name} ${tellingArgument(given) ?? ""}`, 100);
  return title.replace(/\S*…$/, "…");
}
