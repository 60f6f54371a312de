import { readdirSync, readFileSync } from "node:fs";
import { normalise } from "./normalise.js";

const INVOICES = new URL("../invoices/", import.meta.url);

export async function loadShipments() {
  const shipments = [];
  for (const file of readdirSync(INVOICES).sort()) {
    const carrier = file.replace(/\.csv$/, "");
    const { default: profile } = await import(`./carriers/${carrier}.js`);
    const [, ...lines] = readFileSync(new URL(file, INVOICES), "utf8").trim().split("\n");
    for (const line of lines) shipments.push({ carrier, ...normalise(line.split(profile.separator), profile) });
  }
  return shipments;
}
