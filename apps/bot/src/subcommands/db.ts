import { backUpBot, restoreBot } from "@cambium/sdk/operator";
import { misuse, parseFlags } from "../flags.ts";
import { surroundingsOf } from "../surroundings.ts";

const USAGE = `Usage: cambium-bot db backup [FOLDER] [--config FILE]
       cambium-bot db restore FOLDER [--force] [--config FILE]

backup copies the databases, keys, memory, workspace and configuration into a new folder, by
default under backups/ in the data folder, and prints its path. The bot may be running.
restore checks every file of a backup and puts it in place. The bot must be stopped. If that
would replace anything it needs --force, and what is replaced is kept under backups/.
It also takes the copy of one database that an upgrade made, such as bot.db.v4-….bak.
The folder can also be given as --out FOLDER or --from FOLDER.
`;

export async function run(args: string[]): Promise<number> {
  const own = { force: { type: "boolean" }, from: { type: "string" }, out: { type: "string" } } as const;
  const flags = parseFlags(args, { usage: USAGE, own, words: 2 });
  if (!flags) return 0;
  const { values, positionals } = flags;
  const [action, ...named] = positionals;
  if (action !== "backup" && action !== "restore") throw misuse("Say backup or restore.", USAGE);
  const stray = (action === "backup" ? (["force", "from"] as const) : (["out"] as const)).find(
    (name) => name in values,
  );
  if (stray) throw misuse(`db ${action} takes no --${stray}.`, USAGE);
  const [folder, second] = [...named, values.out, values.from].filter((word) => word !== undefined);
  if (second !== undefined || folder === "") throw misuse("Name one folder.", USAGE);

  if (action === "backup") {
    const backup = await backUpBot(await surroundingsOf(values), folder);
    for (const file of backup.missed) console.error(`${file} was gone before it could be copied.`);
    console.error(
      `Backed up ${backup.files} files, ${(backup.bytes / 1e6).toFixed(1)} MB. They hold keys: keep them private.`,
    );
    console.log(backup.folder);
    return 0;
  }
  if (folder === undefined) throw misuse("Name the backup to restore.", USAGE);
  const { restored, aside } = await restoreBot(await surroundingsOf(values), folder, values.force);
  for (const path of restored) console.log(`Restored ${path}`);
  if (aside) console.log(`What it replaced is in ${aside}`);
  return 0;
}
