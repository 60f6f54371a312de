import { formatSize, isJsonObject, type Json, type JsonObject, localDate } from "@cambium/protocol";
import { clock, type Mask, maskedArguments } from "./format.ts";
import type { Recorded } from "./recorded.ts";
import { chooseRequest, type Request, requestsOf } from "./requests.ts";

/** A body in the terms that all wires share. */
interface Reading {
  settings: JsonObject;
  system: Json | undefined;
  tools: JsonObject[];
  messages: JsonObject[];
}

/** Every message of one request, as its provider saw it. */
export function prompt(audit: Recorded, mask: Mask, which?: string): string[] {
  const request = chooseRequest(requestsOf(audit), which);
  const { settings, system, tools, messages } = readingOf(audit.body(request.start));
  return [
    headline(request),
    JSON.stringify(mask.json(settings)),
    ...(tools.length > 0 ? [`tools: ${tools.map((tool) => tool.name ?? tool.type).join(", ")}`] : []),
    ...(system ? ["", "── system", spell(system, mask)] : []),
    ...messages.flatMap((message) => ["", `── ${message.role ?? message.type}`, spell(message, mask)]),
  ];
}

/** The system prompt of one request, and the tools that came with it. */
export function system(audit: Recorded, mask: Mask, which?: string): string[] {
  const request = chooseRequest(requestsOf(audit), which);
  const { system: text, tools } = readingOf(audit.body(request.start));
  const catalogue = tools.flatMap(({ name, type, description, parameters, input_schema }) => [
    "",
    `── tool ${name ?? type}`,
    ...(description ? [spell(description, mask)] : []),
    JSON.stringify(mask.json(parameters ?? input_schema ?? {})),
  ]);
  return [headline(request), "", "── system", text ? spell(text, mask) : "(none)", ...catalogue];
}

/** The body itself. It is byte for byte what was sent unless it holds something to mask. */
export function rawBody(audit: Recorded, mask: Mask, which?: string): string {
  const sent = audit.body(chooseRequest(requestsOf(audit), which).start).toString();
  const masked = maskedArguments(sent, mask);
  return masked === maskedArguments(sent, { text: (text) => text, json: (value) => value }) ? sent : masked;
}

function headline({ number, role, start, end }: Request): string {
  const when = `${localDate(start.at)} ${clock(start.at)}`;
  return `Request #${number} (${role}) to ${start.model}${end ? ` at ${end.url}` : ""}, ${when}, ${formatSize(start.body.bytes)}`;
}

function readingOf(body: Buffer): Reading {
  const { system, instructions, tools, messages, input, ...settings } = parsed(body.toString());
  const all = objectsIn(messages ?? input);
  const leading = all[0]?.role === "system" ? all.shift() : undefined;
  return {
    settings,
    system: system ?? instructions ?? leading?.content,
    tools: objectsIn(tools).map((tool) => (isJsonObject(tool.function) ? tool.function : tool)),
    messages: all,
  };
}

/** A provider of the user's own may send anything. */
function parsed(body: string): JsonObject {
  try {
    const value: Json = JSON.parse(body);
    return isJsonObject(value) ? value : { body };
  } catch {
    return { body };
  }
}

function objectsIn(value: Json | undefined): JsonObject[] {
  return Array.isArray(value) ? value.filter(isJsonObject) : [];
}

/** A message or a part of one, from any wire. What has no known shape is shown as JSON, so nothing is hidden. */
function spell(value: Json | undefined, mask: Mask): string {
  if (typeof value === "string") return mask.text(value);
  if (Array.isArray(value)) return joined(value.map((item) => spell(item, mask)));
  if (!isJsonObject(value)) return "";
  const marker = value.cache_control ? "[cache marker]" : "";
  const call = isJsonObject(value.function) ? value.function : value;
  const given = call.arguments ?? call.input;
  if (typeof call.name === "string" && given !== undefined) {
    const json = typeof given === "string" ? given : JSON.stringify(given);
    return `[call ${joined([value.call_id ?? value.id, call.name], " ")}] ${maskedArguments(json, mask)}`;
  }
  if (String(value.type).includes("image"))
    return joined([`[image, ${formatSize(JSON.stringify(value).length)}]`, marker]);

  const answers = value.tool_use_id ?? value.tool_call_id ?? value.call_id ?? value.tool_name;
  const thinking =
    value.thinking ?? value.reasoning_content ?? (value.type === "reasoning" ? value.summary : undefined);
  const content = value.text ?? value.content ?? value.output;
  if (value.role === undefined && content === undefined && thinking === undefined)
    return JSON.stringify(mask.json(value));
  return joined([
    answers && `[result of ${answers}${value.is_error ? ", failed" : ""}]`,
    thinking !== undefined && `[thinking] ${spell(thinking, mask)}`,
    spell(content, mask),
    Array.isArray(value.images) && `[images: ${value.images.length}]`,
    spell(value.tool_calls, mask),
    marker,
  ]);
}

function joined(pieces: readonly (Json | undefined)[], separator = "\n"): string {
  return pieces.filter(Boolean).join(separator);
}
