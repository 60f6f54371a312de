import { parseArgs } from "node:util";
import { printable } from "@cambium/cli";
import { type Answer, type Journal, type Question, randomId } from "@cambium/protocol";
import { journalOf, readSurroundings } from "@cambium/sdk";
import { loadLedger, loadMask } from "@cambium/sdk/program";
import { confirm } from "../confirm.ts";
import { EXIT_CODES, UsageError } from "../exit.ts";
import { isJson, parseFlags } from "../flags.ts";
import { ORIGIN } from "../headless.ts";

const USAGE = `Usage: cambium jobs [COMMAND] [--output json]

  list [--all]              The jobs in this directory, or everywhere
  show ID                   One job, with its report, review and usage
  wait ID                   The same, once it has ended. The exit code says how.
  cancel ID
  review                    Show the requests that wait, and in a terminal answer them
  approve REQUEST [--job]   --job allows its like for the rest of the job
  deny REQUEST [REASON]
  resume ID [FLAGS]         Continue an incomplete job and wait for it, with the flags of --prompt
`;

const LOOKED_AT = 200;
type Job = Awaited<ReturnType<Awaited<ReturnType<typeof loadLedger>>["requireJob"]>>;

/** What a job, or one of the bot's conversations, asks for. */
type Request = { id: string; who: string; question: Question };

export async function run(args: string[]): Promise<number> {
  if (args[0] === "resume") return resume(args.slice(1));
  const flag = { type: "boolean" } as const;
  const options = { output: { type: "string" }, all: flag, job: flag, help: { ...flag, short: "h" } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const [verb = "list", id, ...rest] = positionals;
  if (values.help) {
    process.stdout.write(USAGE);
    return 0;
  }
  const json = isJson(values.output);
  const named = ["show", "wait", "cancel", "approve", "deny"].includes(verb);
  if (named ? !id || (rest.length > 0 && verb !== "deny") : id || !["list", "review"].includes(verb))
    throw new UsageError(USAGE.trimEnd());

  const surroundings = await readSurroundings({ home: true });
  const [journal, mask, ledger] = await Promise.all([journalOf(surroundings), loadMask(surroundings), loadLedger()]);
  const say = (text: string, data: Parameters<typeof mask.json>[0]): number => {
    process.stdout.write(`${json ? JSON.stringify(mask.json(data)) : printable(mask.text(text))}\n`);
    return 0;
  };
  const latest = async (wanted: (job: Job) => boolean): Promise<Job[]> => {
    const jobs = (await ledger.readJobs(journal, { limit: LOOKED_AT })).filter(wanted);
    return Promise.all(jobs.map((job) => ledger.settle(journal, job)));
  };
  const asking = (): Promise<Job[]> => latest(({ question }) => question !== undefined);
  const rooms = (): ReturnType<typeof ledger.waitingConversations> => ledger.waitingConversations(journal, LOOKED_AT);
  try {
    if (verb === "review")
      return await review(journal, [
        ...(await asking()).flatMap(({ id, question }) => (question ? [{ id, question, who: `Job ${id}` }] : [])),
        ...(await rooms()).map(({ id, question, key }) => ({ id, question, who: `The conversation ${key}` })),
      ]);
    if (verb === "list") {
      const jobs = await latest(({ spec }) => values.all === true || spec.project === surroundings.cwd);
      const data = await Promise.all(jobs.map(async (job) => ledger.jobData(job, await ledger.chainOf(journal, job))));
      return say(jobs.map(ledger.jobLine).join("\n") || `There are no jobs${values.all ? "" : " here"}.`, data);
    }
    if (verb === "approve" || verb === "deny") {
      const decision = verb === "deny" ? "deny" : values.job ? "session" : "once";
      const answer: Answer = { question: id ?? "", decision, reason: rest.join(" ") };
      const did = verb === "deny" ? "Refused" : "Approved";
      const room = (await rooms()).find(({ question }) => question.question === id);
      if (room) {
        await submitAnswer(journal, room.id, answer);
        return say(`${did} ${room.question.name} in ${room.key}.`, { id: room.id, decision });
      }
      const job = await ledger.answerJob(journal, await asking(), answer, ORIGIN);
      return say(`${did} ${job.question?.name} for job ${job.id}.`, { id: job.id, decision });
    }
    let job = await ledger.settle(journal, await ledger.requireJob(journal, id ?? ""));
    if (verb === "cancel") job = await ledger.cancelJob(journal, job, ORIGIN);
    if (verb === "wait") job = await ledger.awaitJob(journal, job);
    const { text, data } = await ledger.accountOf(journal, job);
    say(text, data);
    return verb === "wait" ? exitCodeOf(job) : 0;
  } finally {
    await journal.close();
  }
}

function exitCodeOf({ state }: Job): number {
  return state === "done" || state === "incomplete" || state === "cancelled" ? EXIT_CODES[state] : EXIT_CODES.failed;
}

/** A person at this machine sees each call whole, credentials included. Anything else gets no credential. */
async function review(journal: Journal, requests: readonly Request[]): Promise<number> {
  const ledger = await loadLedger();
  const person = process.stdin.isTTY && process.stdout.isTTY;
  const say = (text: string): void => void process.stdout.write(`${printable(text)}\n`);
  if (requests.length === 0) say("No job waits for approval.");
  for (const { id, question, who } of requests) {
    if (question.localOnly && !person) {
      say(`${who} has a request that holds a credential. Run this in a terminal to see it.`);
      continue;
    }
    say([ledger.describeQuestion(id, question, who), question.preview?.diff ?? ""].join("\n").trimEnd());
    if (!person) continue;
    const allowed = await confirm("Allow it once?");
    if (allowed === undefined) {
      say("\nThe request still waits.");
      return EXIT_CODES.cancelled;
    }
    await submitAnswer(journal, id, { question: question.question, decision: allowed ? "once" : "deny" });
  }
  return 0;
}

/** An answer names its request, so one that comes too late settles nothing. */
async function submitAnswer(journal: Journal, session: string, answer: Answer): Promise<void> {
  await journal.submit(session, { type: "answer", key: randomId(), origin: ORIGIN, ...answer });
}

/** A job needs a program to belong to, so this is `/job resume` in the job's conversation. */
async function resume([id, ...args]: string[]): Promise<number> {
  if (!id || id.startsWith("-")) throw new UsageError(USAGE.trimEnd());
  const flags = parseFlags(args);
  const ledger = await loadLedger();
  const journal = await journalOf(await readSurroundings({ home: true, configFile: flags.config }));
  try {
    const { parent, state } = await ledger.requireJob(journal, id);
    const { runOneShot } = await import("../one-shot.ts");
    const code = await runOneShot({ session: parent, ...flags, prompt: `/job resume ${id}` });
    const next = await ledger.readJob(journal, state === "queued" ? id : ledger.continuationKey(id));
    return code !== 0 || !next ? code : exitCodeOf(await ledger.awaitJob(journal, next));
  } finally {
    await journal.close();
  }
}
