import { existsSync } from "node:fs";
import {
  failedAs,
  findHomeserver,
  type MatrixClient,
  openMatrixClient,
  PasswordNeeded,
  recoveryKeyFile,
} from "@cambium/matrix/client";
import { CambiumError, type Log } from "@cambium/protocol";
import { type SavedChoice, saveChoice } from "../../save-choice.ts";
import { readSurroundings } from "../../surroundings.ts";
import { access } from "../../wiring/access.ts";
import type { BotSurroundings } from "../options.ts";

/** What is left out stays as it is configured. */
export interface MatrixChoices {
  server?: string | undefined;
  user?: string | undefined;
  operators?: string[] | undefined;
  room_id?: string | undefined;
  provider?: string | undefined;
  model?: string | undefined;
  e2ee?: boolean | undefined;
}

export interface MatrixSetup extends SavedChoice {
  userId: string;
  deviceId: string;
  masterKey: string | undefined;
  /** The private room with the operators. */
  room: { id: string; encrypted: boolean; created: boolean };
  recoveryKeyFile: string | undefined;
}

export interface SetupDialog {
  /** Asked only when neither the stored login nor the configuration will do. The password is not kept. */
  password(): Promise<string>;
  log: Log;
}

const ROOM_NOTE = "configured-room";

/** Logs the bot in, opens a room with its operators and saves the choices. Doing it again changes only what differs. */
export async function configureMatrix(
  surroundings: BotSurroundings,
  choices: MatrixChoices,
  dialog: SetupDialog,
): Promise<MatrixSetup> {
  const { cwd, env, dirs, config } = surroundings;
  const given = Object.fromEntries(Object.entries(choices).filter(([, value]) => value !== undefined));
  const overrides = { source: "the command line", values: { matrix: given } };
  const { matrix } = (await readSurroundings({ cwd, env, home: true, configFile: config.userFile, overrides })).config
    .values;
  const where = matrix.server ?? /^@[^:]+:(.+)/.exec(matrix.user ?? "")?.[1];
  if (!where) throw new CambiumError("config", "Name the homeserver with --server, or give --user a full Matrix id.");
  if (!matrix.user && !matrix.access_token) throw new CambiumError("config", "Name the bot's account with --user.");
  if (matrix.operators.length === 0) throw new CambiumError("config", "Name at least one operator with --operator.");
  const { provider, model } = choices;
  // Any model will do to have the provider checked, and spares asking it for its default.
  if (provider) await access(surroundings).select({ flags: { provider, model: model ?? "any" } });

  const server = await findHomeserver(where);
  const open = (password: string | undefined): Promise<MatrixClient> =>
    openMatrixClient({ account: { ...matrix, server, password }, directory: dirs.data, log: dialog.log });
  const client = await open(matrix.password).catch(async (error: unknown) => {
    if (!(error instanceof PasswordNeeded)) throw error;
    return open(await dialog.password());
  });

  try {
    const { userId } = client;
    if (matrix.operators.includes(userId)) {
      throw new CambiumError("config", `${userId} is the bot itself. An operator needs an account of their own.`);
    }
    for (const operator of matrix.operators) {
      const advice = "Check its spelling: whoever registers that name could give the bot work.";
      if (!(await client.mayExist(operator))) dialog.log.warn({ advice }, `${operator} does not seem to exist.`);
    }
    const chosen = choices.room_id && (await joinChosen(client, choices.room_id));
    const earlier = client.note(ROOM_NOTE);
    const room = await openOperatorsRoom(client, matrix.operators);
    const room_id = chosen ?? (matrix.room_id === earlier ? undefined : matrix.room_id) ?? room.id;
    const changes = Object.entries({ ...given, server, user: userId, room_id });
    const saved = await saveChoice(
      surroundings,
      Object.fromEntries(changes.map(([key, value]) => [`matrix.${key}`, value])),
    );
    const keyFile = recoveryKeyFile(dirs.data);
    return {
      ...saved,
      userId,
      ...(await client.identity()),
      room,
      recoveryKeyFile: existsSync(keyFile) ? keyFile : undefined,
    };
  } finally {
    await client.close();
  }
}

function joinChosen(client: MatrixClient, room: string): Promise<string> {
  return client.join(room).catch((error: unknown) => {
    if (!failedAs(error, "forbidden", "not_found", "invalid")) throw error;
    const advice = `Check the name, and invite ${client.userId} if the room is private.`;
    throw new CambiumError("config", `The bot cannot join ${room}. ${advice} ${error.message}`);
  });
}

/** The room of an earlier run serves for as long as everyone in it is still an operator. */
async function openOperatorsRoom(client: MatrixClient, operators: readonly string[]): Promise<MatrixSetup["room"]> {
  const noted = client.note(ROOM_NOTE);
  const known = typeof noted === "string" ? client.room(client.latestRoom(noted)) : undefined;
  if (known?.members.every(({ id }) => id === client.userId || operators.includes(id))) {
    for (const operator of operators) {
      if (!known.members.some(({ id }) => id === operator)) await client.invite(known.id, operator);
    }
    return { id: known.id, encrypted: known.encrypted, created: false };
  }
  const id = await client.createRoom({ name: "Cambium", invite: [...new Set(operators)], direct: true });
  client.setNote(ROOM_NOTE, id);
  return { id, encrypted: client.room(id)?.encrypted ?? false, created: true };
}
