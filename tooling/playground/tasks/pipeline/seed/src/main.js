import { loadShipments } from "./load.js";
import { totalsOf } from "./totals.js";

console.log(totalsOf(await loadShipments()));
