import { parentPort, workerData } from "node:worker_threads";
import { toMarkdown } from "./markdown.ts";

parentPort?.postMessage(toMarkdown(workerData.html, workerData.url));
