// Writes the carriers' notices, profiles and invoices into the folder that it is given, the same on every run.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { FORMATS, NEWS } from "./notices.js";
import { normalise } from "./seed/src/normalise.js";
import { totalsOf } from "./seed/src/totals.js";

const CARRIERS = `alder aspen beech birch box cedar cherry cypress elder elm fir hawthorn hazel hemlock holly hornbeam
juniper larch laurel lime linden maple myrtle oak olive pine plane poplar redwood rowan sallow sequoia spruce sumac
sycamore tamarack teak walnut willow yew`.split(/\s+/);
/** The profiles that missed their carrier's last change of a field. */
const STALE = { cypress: "charges", linden: "weightUnit", sumac: "dateOrder", walnut: "weightUnit" };
const NOTICES = 20;

let state = 20_250_301;
function below(limit) {
  state = (state * 48_271) % 2_147_483_647;
  return state % limit;
}
const pick = (items) => items[below(items.length)];
const shuffled = (items) =>
  items
    .map((item) => [below(1e6), item])
    .sort((a, b) => a[0] - b[0])
    .map(([, item]) => item);
const other = (field, value) => Object.keys(FORMATS[field]).find((each) => each !== value);
const two = (number) => String(number).padStart(2, "0");

function write(path, text) {
  const file = join(process.argv[2], path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `${text}\n`);
}

/** The text of a carrier's page, and the format that it leaves in force. */
function history(carrier, title) {
  const fields = Object.keys(FORMATS);
  const format = Object.fromEntries(fields.map((field) => [field, pick(Object.keys(FORMATS[field]))]));
  const terms = fields.map((field) => `- At the outset, ${pick(FORMATS[field][format[field]])}.`);
  const changes = [STALE[carrier] ?? pick(fields), pick(fields), pick(fields)].map((field) => () => {
    format[field] = other(field, format[field]);
    const now = pick(FORMATS[field][format[field]]);
    return pick([
      `From our next invoice, ${now}.`,
      `We have moved to a new billing system, in which ${now}.`,
      `Please tell whoever reads our files that ${now} from now on.`,
    ]);
  });
  const asides = [pick(fields), pick(fields), pick(fields)].map((field) => () => {
    const not = pick(FORMATS[field][other(field, format[field])]);
    return pick([
      `We asked whether you would like files in which ${not}. Few did, so the plan is dropped.`,
      `In the tracking portal, ${not}. The invoice file is not affected.`,
      `On paper delivery notes ${not}; this is not so in the file that we send you.`,
    ]);
  });
  const news = shuffled(NEWS)
    .slice(0, NOTICES - 6)
    .map((text) => () => text.replace(/#/g, () => String(3 + below(25))));
  const notices = shuffled([...changes, ...asides, ...news]).map((notice, index) => {
    const date = `${2020 + Math.floor(index / 4)}-${two(1 + (index % 4) * 3 + below(3))}-${two(1 + below(28))}`;
    return `## Notice ${index + 1}, ${date}\n\n${notice()}`;
  });
  return { format, page: [`# ${title}`, `## Terms\n\n${terms.join("\n")}`, ...notices].join("\n\n") };
}

const shipments = [];
for (const carrier of CARRIERS) {
  const title = `${carrier[0].toUpperCase()}${carrier.slice(1)} ${pick(["Freight", "Couriers", "Haulage", "Parcels"])}`;
  const { format, page } = history(carrier, title);
  const separator = pick([",", ";", "|"]);
  const stale = STALE[carrier];
  const profile = { name: title, separator, ...format, ...(stale && { [stale]: other(stale, format[stale]) }) };
  // No day is past the twelfth, so a file alone never tells its date order.
  const rows = Array.from({ length: 7 }, (_, index) => {
    const date = `${two(1 + below(12))}/${two(1 + below(12))}/2025`;
    return [
      `${carrier.toUpperCase()}-${100 + index}`,
      date,
      ((20 + below(900)) / 10).toFixed(1),
      ((900 + below(9000)) / 100).toFixed(2),
    ];
  });
  shipments.push(...rows.map((row) => normalise(row, format)));
  const lines = Object.entries(profile).map(([key, value]) => `  ${key}: "${value}",\n`);
  write(`docs/carriers/${carrier}.md`, page);
  write(`src/carriers/${carrier}.js`, `export default {\n${lines.join("")}};`);
  write(
    `invoices/${carrier}.csv`,
    [["reference", "date", "weight", "charge"], ...rows].map((row) => row.join(separator)).join("\n"),
  );
}
write("control.json", JSON.stringify(totalsOf(shipments), null, 2));
