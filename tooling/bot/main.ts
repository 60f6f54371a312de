// npm run soak [seed]
import { soak } from "./soak.ts";

const seed = Number(process.argv[2] ?? Date.now() % 1_000_000);
console.log(`Posting 2,000 messages to 40 chats through 50 kills, with seed ${seed}.`);
const { problems, ...report } = await soak({ seed, messages: 2000, chats: 40, kills: 50 });
console.table(report);
for (const problem of problems.slice(0, 20)) console.error(problem);
if (problems.length > 0) process.exitCode = 1;
else console.log("Every acknowledged message was answered once and in order, and no tool ran twice.");
