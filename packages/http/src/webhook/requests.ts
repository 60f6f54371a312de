import { decodeTextFile, isShallow, type Json, messageOf } from "@cambium/protocol";
import * as z from "zod";

const MAX_NAME = 256;
const MAX_DEPTH = 32;
const MAX_PAGE = 1000;

export type Parsed<Value> = { value: Value; problem?: undefined } | { problem: string };

const NAME = `a string of 1 to ${MAX_NAME} characters without control characters, or a whole number`;
// Half a surrogate pair does not survive storage, which would make two names one.
const name = z
  .union([z.string(), z.int()], NAME)
  .transform(String)
  .refine((text) => text.length <= MAX_NAME && text.trim() !== "" && !/[\p{Cc}\p{Cs}]/u.test(text), NAME);

const TEXT = "a string that is not blank";
const TIME = "an ISO 8601 time, or seconds or milliseconds since 1970";
/** As seconds this is in the year 5138, and as milliseconds in 1973. */
const MOST_SECONDS = 1e11;
const time = z
  .union([z.number().nonnegative(TIME), z.string().regex(/^\d{4}-\d\d-\d\d/, TIME)], TIME)
  .transform((value) => new Date(typeof value === "number" && value < MOST_SECONDS ? value * 1000 : value).getTime())
  .refine(Number.isFinite, TIME);

const message = z.object(
  {
    chatId: name,
    content: z.string(TEXT).regex(/\S/, TEXT),
    senderId: name.nullish(),
    id: name.nullish(),
    createdAt: time.nullish(),
    metadata: z
      .custom<Json>((value) => isShallow(value, MAX_DEPTH), `nested at most ${MAX_DEPTH} levels deep`)
      .optional(),
  },
  'an object such as {"chatId": "a", "content": "Hello"}',
);

const whole = (pattern: RegExp, expected: string) => z.string().regex(pattern, expected).transform(Number);
const page = z.object({
  chatId: name.optional(),
  after: whole(/^\d{1,15}$/, "the cursor of a reply").default(0),
  limit: whole(/^0*[1-9]\d*$/, "a whole number above 0")
    .transform((limit) => Math.min(limit, MAX_PAGE))
    .default(100),
});

export type Posted = z.output<typeof message>;
export type Page = z.output<typeof page>;

export function parseMessage(body: Uint8Array): Parsed<Posted> {
  let json: unknown;
  try {
    json = JSON.parse(decodeTextFile(body));
  } catch (error) {
    return { problem: `The body is not JSON: ${messageOf(error)}.` };
  }
  return check(message, json);
}

/** An empty parameter counts as left out, so that a client's first `after=` needs no special case. */
export function parsePage(query: Record<string, string>): Parsed<Page> {
  return check(page, Object.fromEntries(Object.entries(query).filter(([, value]) => value !== "")));
}

function check<Schema extends z.ZodType>(schema: Schema, input: unknown): Parsed<z.output<Schema>> {
  const { data, error } = schema.safeParse(input);
  if (!error) return { value: data };
  const problems = error.issues.map(({ path, message }) => `${String(path[0] ?? "The body")} must be ${message}.`);
  return { problem: problems.join(" ") };
}
