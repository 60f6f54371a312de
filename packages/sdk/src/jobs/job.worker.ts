import { once } from "node:events";

// Its program may die before it has said which job this is.
const orphaned = (): never => process.exit(0);
process.once("disconnect", orphaned);
// Nobody reads this pipe once the program is gone.
process.stderr.on("error", () => {});

async function work(): Promise<void> {
  const [[brief], { runWorker }] = await Promise.all([once(process, "message"), import("./workshop.ts")]);
  process.off("disconnect", orphaned);
  await runWorker(brief);
  process.exit(0);
}

work().catch((error: unknown) => {
  process.stderr.write(error instanceof Error ? error.message : String(error), () => process.exit(1));
});
