import * as z from "zod";
import { FrameError } from "./frames.ts";

const id = z.union([z.string().min(1).max(200), z.int().transform(String)], "expected a string of 1 to 200 characters");
const session = z.string().optional();
const mount = z.object({ source: z.string(), target: z.string(), mode: z.enum(["ro", "rw"]) });
const decision = z.enum(["allow", "once", "session", "always", "deny"]);

const REQUESTS = [
  z.strictObject({ op: z.literal("ping"), id: id.optional() }),
  z.strictObject({
    op: z.literal("send"),
    id,
    session,
    input: z.string().regex(/\S/, "expected some text"),
    cwd: z.string().optional(),
  }),
  z.strictObject({ op: z.literal("resume"), session, after: z.int().min(0).default(0) }),
  z.strictObject({ op: z.literal("open"), session, follow: z.boolean().default(false) }),
  z.strictObject({ op: z.literal("cancel"), id, session }),
  z.strictObject({ op: z.literal("approve"), run: id, id, decision, reason: z.string().optional() }),
  z.strictObject({
    op: z.literal("start"),
    session: z.string(),
    workspace: z.string().optional(),
    mounts: z.array(mount).default([]),
    cwd: z.string().optional(),
  }),
] as const;

const OPS = REQUESTS.map(({ shape }) => shape.op.value).join(", ");
const schema = z.discriminatedUnion("op", REQUESTS, `expected an object whose "op" is one of ${OPS}`);

export type Request<Op = string> = Extract<z.output<typeof schema>, { op: Op }>;

/** A blank line is no request. */
export function parseRequest(line: Uint8Array): Request | undefined {
  let value: unknown;
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(line);
    if (text.trim() === "") return undefined;
    value = JSON.parse(text);
  } catch {
    throw new FrameError("EBADMSG", 'The frame is not JSON in UTF-8. Send one object a line, such as {"op":"ping"}.');
  }
  const { data, error } = schema.safeParse(value);
  if (data) return data;
  const problems = error.issues.map(({ path, message }) => [...path.map(String), message].join(": "));
  throw new FrameError("EINVAL", `The request is not valid. ${problems.join("; ").slice(0, 500)}.`);
}
