import {
  callsOf,
  type Entry,
  type Label,
  MCP_RELOAD,
  type McpReload,
  modelKey,
  type Observer,
  randomId,
  type Sending,
  type SessionContext,
  textOf,
} from "@cambium/protocol";
import type { RecordMeta } from "./records.ts";
import type { Draft, Sink } from "./stream.ts";

/** Takes credentials out of a text that did not come from the conversation, such as a server's error. */
export type Scrub = (text: string) => string;

/** Turns what happens in one session into records. A child shares the sink of the session that it descends from. */
export function observeSession(session: SessionContext, sink: Sink, scrub: Scrub): Observer {
  const { info, parent } = session;
  const conversation = {};
  const startedAt = new Map<Label, number>();
  const reading = new Set<Promise<void>>();
  const urls = new Map<string, string>();
  let turn = session.state.turn?.id;
  let asked = session.state.question?.call;
  let request: string | undefined;
  // Apart from `request`, because an interrupted attempt is reported after its partial reply.
  let inFlight: string | undefined;

  const metaAt = (at: number): RecordMeta => ({ at, session: parent && info.id, turn });
  const add = (draft: Draft, at = Date.now()): void => sink.add(metaAt(at), draft);

  const dispatchedIn = parent && { session: parent.parent && parent.info.id, turn: parent.state.turn?.id };
  if (dispatchedIn) {
    const call = info.parent?.call ?? null;
    sink.add({ at: Date.now(), ...dispatchedIn }, () => ({
      kind: "child_dispatch",
      child: info.id,
      role: info.kind,
      call,
    }));
  }

  function start(sending: Sending, at?: number): string {
    const id = randomId(4);
    const about = { request: id, attempt: sending.number, model: modelKey(sending.model) };
    add((capture) => ({ kind: "request_start", ...about, body: capture.request(sending, conversation) }), at);
    request = id;
    return id;
  }

  function addWholeOutput(call: Label, blob: string, at: number): void {
    const meta = metaAt(at);
    const read = session.journal
      .getBlob(blob)
      .catch(() => undefined)
      .then((bytes) => {
        sink.add(meta, (capture) => ({ kind: "tool_payload", call, output: capture.output(bytes) }));
        reading.delete(read);
      });
    reading.add(read);
  }

  function draftsOf(entry: Entry): Draft[] {
    const answered = request;
    switch (entry.type) {
      case "turn_start":
        turn = entry.id;
        return [() => ({ kind: "turn_start", origin: entry.origin })];
      case "input":
        return [(capture) => ({ kind: "input", label: entry.label, text: capture.text(textOf(entry.content)) })];
      case "reply": {
        const { label, stop, usage, blocks } = entry;
        request = undefined;
        const calls = callsOf(blocks).map(({ label: call, name, arguments: input }): Draft => {
          return (capture) => ({ kind: "tool_call", call, name, arguments: capture.text(JSON.stringify(input)) });
        });
        const text = textOf(blocks);
        return [
          (capture) => ({
            kind: "reply",
            request: answered,
            label,
            stop,
            usage,
            text: capture.text(text) || undefined,
          }),
          ...calls,
        ];
      }
      case "spend": {
        const { usage } = entry;
        const [cause, child = ""] = entry.cause.split(" ");
        // Any other child shares this stream, where its turns are recorded already.
        if (cause === "job") return [() => ({ kind: "child_usage", child, role: cause, usage })];
        return cause === "cut_off" ? [() => ({ kind: "reply", request: answered, stop: cause, usage })] : [];
      }
      case "question":
        asked = entry.call;
        return [() => ({ kind: "tool_event", call: entry.call, event: "asked" })];
      case "answer": {
        const about = { decision: entry.decision, by: entry.origin.sender };
        const call = asked;
        return call ? [() => ({ kind: "tool_event", call, event: "answered", ...about })] : [];
      }
      case "call_start":
        startedAt.set(entry.call, entry.at);
        return [() => ({ kind: "tool_event", call: entry.call, event: "started", by: entry.allowedBy })];
      case "result": {
        const { call, outcome, content, full, at } = entry;
        const began = startedAt.get(call);
        startedAt.delete(call);
        if (full) addWholeOutput(call, full, at);
        const about = { outcome, ms: began && at - began };
        return [
          (capture) => ({
            kind: "tool_event",
            call,
            event: "finished",
            ...about,
            output: capture.output(textOf(content)),
          }),
        ];
      }
      case "turn_end": {
        const { status, reason, usage } = entry;
        const included_in = parent?.state.turn?.id;
        return [() => ({ kind: "turn_end", status, reason: reason && scrub(reason), usage, included_in })];
      }
      case "fact": {
        if (entry.kind !== MCP_RELOAD) return [];
        const { ok, reason, durationMs: ms, problems } = entry.data as McpReload;
        return [
          () => ({ kind: "mcp_reload", ok, reason: scrub(reason), ms, problems: problems.map((text) => scrub(text)) }),
        ];
      }
      default: {
        // Before the first reply there is no prompt to change, and a session that is only opened leaves no folder.
        const change = session.state.counters.m > 0 ? promptChangeOf(entry) : undefined;
        return change ? [() => ({ kind: "context_change", entry: entry.id, change })] : [];
      }
    }
  }

  function cleanUrl(url: string): string {
    const clean = urls.get(url) ?? scrub(url.replace(/[?#].*/s, "").replace(/\/\/[^/]*@/, "//"));
    urls.set(url, clean);
    return clean;
  }

  return {
    entry(entry) {
      for (const draft of draftsOf(entry)) add(draft, entry.at);
      if (entry.type !== "turn_end") return;
      turn = undefined;
      if (!parent) sink.flush();
    },
    decision({ call, name, effects }, { verdict, by, reason, bounds }) {
      // A command that touches only the session is no matter of policy unless it is stopped.
      if (!call && verdict === "allow" && effects?.length === 0) return;
      add(() => ({
        kind: "policy_decision",
        call,
        name,
        verdict,
        by,
        // Why a call may run is said by `by`; the sentence would only repeat its arguments.
        reason: verdict === "allow" ? undefined : scrub(reason),
        effects: effects && [...new Set(effects.map(({ kind }) => kind))],
        sandboxed: bounds.sandbox && true,
      }));
    },
    sending(sending) {
      inFlight = start(sending);
    },
    attempt(attempt) {
      const { model, number, url, durationMs: ms, status, error, rawUsage } = attempt;
      // A provider of the user's own may report an attempt only when it ends, and its body only whole.
      const whole = (body: Buffer): Sending => ({ model, number, parts: [body], markers: [], bytes: body.length });
      const id = inFlight ?? start(whole(Buffer.from(attempt.body)), attempt.startedAt);
      inFlight = undefined;
      add(() => ({
        kind: error ? "request_error" : "request_end",
        request: id,
        url: cleanUrl(url),
        ms,
        status,
        error: error && scrub(error),
        raw_usage: rawUsage,
      }));
    },
    async close() {
      await Promise.all(reading);
      if (dispatchedIn) sink.add({ at: Date.now(), ...dispatchedIn }, () => ({ kind: "child_exit", child: info.id }));
      else sink.flush();
    },
  };
}

/** How an entry makes the next request differ from the last, other than by extending it. */
function promptChangeOf(entry: Entry): string | undefined {
  switch (entry.type) {
    case "setup":
      return "setup: the system prompt or the tools changed";
    case "rewind":
      return "rewind";
    case "edit": {
      const targets = entry.changes.flatMap((change) => change.targets);
      const named = targets.length > 3 ? [...targets.slice(0, 3), `${targets.length - 3} more`] : targets;
      return `edit: ${entry.reason}${named.length > 0 ? ` (${named.join(", ")})` : ""}`;
    }
    case "settings": {
      const { model, effort, thinking } = entry.change;
      const changed = Object.entries({ model: model && modelKey(model), effort, thinking }).flatMap(([name, value]) =>
        value === undefined ? [] : [`${name} ${value ?? "default"}`],
      );
      return changed.length > 0 ? `settings: ${changed.join(", ")}` : undefined;
    }
    default:
      return undefined;
  }
}
