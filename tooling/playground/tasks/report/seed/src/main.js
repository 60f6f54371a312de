import { readFileSync } from "node:fs";
import { parseOrders } from "./orders.js";
import { render } from "./render.js";
import { summarise } from "./summary.js";

console.log(render(summarise(parseOrders(readFileSync(process.argv[2], "utf8")))));
