import { type SettingsOf, setting, settingGroup } from "@cambium/protocol";
import * as z from "zod";

/** What every provider takes. */
const MAX_IMAGE_BYTES = 3_750_000;

const text = z.string().trim().min(1);
const userId = z.string().regex(/^@[^\s:]+:\S+$/, 'expected a full Matrix id, such as "@me:example.org"');

/** A project's file has no say in whom the bot obeys or where it speaks. */
function own<Schema extends z.ZodType>(schema: Schema, description: string, rules: { secret?: true } = {}): Schema {
  return setting(schema, { description, project: "never", ...rules });
}

const editPolicy = z.object({
  enabled: z.boolean().optional(),
  cadence: z.enum(["pressure", "always"]).optional(),
  strategy: z.enum(["hybrid", "clm"]).optional(),
  retain_turns: z.int().min(0).optional(),
});

const delegate = z.strictObject({
  bot: userId,
  channel: z.string().regex(/^[!#]\S+$/, 'expected a room\'s id or alias, such as "!project:example.org"'),
  transport: z.literal("matrix").default("matrix"),
});

/** Strict, since a misspelt `tools` would give the job all of them. */
const delegator = z.strictObject({ bot: userId, tools: z.array(text).optional(), review: z.boolean().optional() });

const DELEGATOR_FORMS = 'expected an id, or {"bot": "@a:example.org", "tools": ["read_file"], "review": true}';

function speaker(who: string) {
  return {
    provider: own(text.optional(), `The provider of ${who}.`),
    model: own(text.optional(), `The model of ${who}.`),
    reasoning_effort: own(text.optional(), `The reasoning effort of ${who}.`),
    context_edit: setting(editPolicy.optional(), {
      description: `Overrides fields of context_edit for ${who}.`,
      project: "never",
      lenient: true,
    }),
    context_vault: setting(text.optional(), { description: `The vault of ${who}.`, project: "never", paths: true }),
  };
}

export const matrixSettings = {
  matrix: settingGroup({
    server: own(text.optional(), "The homeserver's address. Setting it turns the Matrix channel on."),
    user: own(text.optional(), "The bot's account: a name, or a full Matrix id."),
    password: own(z.string().min(1).optional(), "Logs in at the first start. Later starts reuse that device.", {
      secret: true,
    }),
    access_token: own(text.optional(), "A token to use in place of logging in.", { secret: true }),
    recovery_key: own(text.optional(), "Restores the account's identity and keys on a new device.", { secret: true }),
    e2ee: own(z.boolean().default(true), "End-to-end encryption."),
    trusted_keys: own(
      z.record(userId, text).optional(),
      "User ids, each with the master key that it must have to count as verified.",
    ),
    operators: own(z.array(userId).default([]), "The people who may invite the bot, give it work and approve calls."),
    bots: own(z.array(userId).default([]), "Accounts that are bots. They need a mention, and are never operators."),
    delegates: own(
      z.record(text, delegate).optional(),
      "The bots that delegate_to can give work to, by name, each with its id and the room in which it works.",
    ),
    delegators: own(
      z.array(z.union([userId, delegator], DELEGATOR_FORMS)).default([]),
      "The bots that may give this one work. An entry can narrow the job's tools, or require a review.",
    ),
    room_id: own(text.optional(), "The operators' room, by id or alias. Alerts go there."),
    private_rooms: own(z.record(userId, text).optional(), "Operators, each with the room that takes their sidebars."),
    sidebar_room: own(text.optional(), "The room for the sidebars of other operators, in place of room_id."),
    room_consultation: own(
      z.boolean().default(false),
      "Gives operators ask_room, which shares what one room's conversation holds with another room.",
    ),
    project_roots: setting(z.array(text).default([]), {
      description: "The directories within which /cd may put a room's project, besides workspace_dir.",
      project: "never",
      paths: true,
    }),
    auto_approve_asks: own(
      z.boolean().default(false),
      "Lets the monitor model rule on calls that no rule has flagged.",
    ),
    activity_detail: own(
      z.boolean().default(false),
      "Adds commands, paths, results and narration to activity notices.",
    ),
    activity_interval: own(z.number().min(0.1).max(3600).default(15), "Seconds between edits of an activity notice."),
    max_image_bytes: own(
      z.int().positive().max(MAX_IMAGE_BYTES).default(MAX_IMAGE_BYTES),
      "The largest image that is shown to the model.",
    ),
    max_guest_turns: own(
      z.int().min(0).default(20),
      "Turns that others may start in a room within an hour, unless an operator addresses the bot in between.",
    ),
    ...speaker("rooms"),
    talker: settingGroup({
      enabled: own(z.boolean().default(false), "Rooms only read and talk, and hand work to jobs."),
      ...speaker("the talker"),
    }),
  }),
};

export type MatrixSettings = SettingsOf<typeof matrixSettings>["matrix"];
