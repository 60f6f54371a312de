import type { RecordedRequest, SeenMessage } from "../server/request.ts";

/** Writes a request out for a reader, leaving out whatever it repeats of the one that they read before. */
export function describeRequest(request: RecordedRequest, earlier?: RecordedRequest): string {
  const { index, wire, model, usage, system, tools, messages } = request;
  const sections = [`=== request ${index + 1}: ${wire}, ${model}, ${usage.input} tokens (${usage.cacheRead} cached)`];
  if (system && system !== earlier?.system) sections.push(`--- system\n${system}`);
  if (!same(tools, earlier?.tools ?? [])) {
    const lines = tools.map((tool) => `${tool.name}: ${tool.description}\n  ${JSON.stringify(tool.parameters)}`);
    sections.push(`--- tools\n${lines.join("\n") || "(none)"}`);
  }
  const fresh = messages.findIndex((message, at) => !same(message, earlier?.messages[at]));
  const known = fresh < 0 ? messages.length : fresh;
  if (known > 0) sections.push(`(${known} earlier ${known === 1 ? "message" : "messages"} as before)`);
  const names = new Map(request.calls.map(({ id, name }) => [id, name]));
  return [...sections, ...messages.slice(known).map((message) => describeMessage(message, names))].join("\n");
}

function describeMessage(message: SeenMessage, names: ReadonlyMap<string, string>): string {
  const { role, text, images, calls, callId } = message;
  return [
    callId === undefined ? `--- ${role}` : `--- result of ${names.get(callId)}`,
    ...(text ? [text] : []),
    ...Array<string>(images).fill("(an image)"),
    ...calls.map((call) => `call ${call.name} ${JSON.stringify(call.arguments)}`),
  ].join("\n");
}

function same(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
