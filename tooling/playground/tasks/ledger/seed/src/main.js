import { run } from "./cli.js";

try {
  const today = new Date().toISOString().slice(0, 10);
  console.log(run(process.argv.slice(2), { file: process.env.LEDGER_FILE ?? "ledger.txt", today }));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
