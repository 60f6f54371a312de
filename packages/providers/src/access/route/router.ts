import { lookup } from "node:dns/promises";
import { BlockList, isIP } from "node:net";
import { dirname, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { CambiumError, type ModelRef, modelKey } from "@cambium/protocol";
import { readUserFile } from "../user-file.ts";
import { matchesGlob, PRIVATE_RANGES, parseDomain, parseSubnet } from "./patterns.ts";
import { type Condition, type Group, isSet, parseRouteTable, type RouteTable } from "./table.ts";

export interface Route extends Group {
  /** A group's name, `direct` or `must_direct`. */
  target: string;
  /** The file and line of the rule that decided. */
  rule: string;
}

/** The first rule that fits a request to the provider's own endpoint, if any does. */
export type Router = (model: ModelRef, endpoint: string | undefined) => Promise<Route | undefined>;

export interface RouterOptions {
  path: string;
  /** What `pname()` is compared with. */
  program: string;
  home?: string | undefined;
  addressesOf?(host: string): Promise<string[]>;
}

interface Destination {
  model: ModelRef;
  host: string;
}

type Test = (destination: Destination) => boolean | Promise<boolean>;

const LOOKUP_WAIT_MS = 2000;
const LOOKUP_KEEP_MS = 60_000;
const MAX_LIST_MEGABYTES = 16;

export function createRouter(text: string, options: RouterOptions): Router {
  const table = parseRouteTable(text, options.path);
  const addressesOf = remembering(options.addressesOf ?? resolveHost);

  function compile({ test, values }: Condition, line: number): Test {
    const sets = test === "dip" || test === "domain" ? values.filter(isSet) : [];
    const unlisted = sets.find((set) => set !== "geoip:private" && !table.lists.has(set));
    // Such a rule cannot be passed over, but a request that an earlier one decides has no need of it.
    if (unlisted)
      return () => {
        const fix = `Add the line "list(${unlisted}) -> file(PATH)".`;
        throw new CambiumError("config", `${options.path}:${line}: ${unlisted} has no list. ${fix}`);
      };
    switch (test) {
      case "model":
        return ({ model }) =>
          values.some((glob) => matchesGlob(glob, model.model) || matchesGlob(glob, modelKey(model)));
      case "pname":
        return () => values.some((glob) => matchesGlob(glob, options.program));
      case "domain": {
        const domains = values.flatMap((value) => members(value, parseDomain, table, options));
        // A published list has some hundred thousand entries, too many to go through for every request.
        const verdicts = new Map<string, boolean>();
        return ({ host }) => {
          const verdict = verdicts.get(host) ?? domains.some((fits) => fits(host));
          verdicts.set(host, verdict);
          return verdict;
        };
      }
      case "dip": {
        const ranges = new BlockList();
        for (const { address, prefix, family } of values.flatMap((value) =>
          members(value, parseSubnet, table, options),
        )) {
          ranges.addSubnet(address, prefix, family);
        }
        return async ({ host }) =>
          (await addressesOf(host)).some((address) => ranges.check(address, isIP(address) === 4 ? "ipv4" : "ipv6"));
      }
    }
  }

  const rules = table.rules.map((rule) => ({
    ...rule,
    tests: rule.conditions.map((each) => ({ ...each, run: compile(each, rule.line) })),
  }));
  return async (model, endpoint) => {
    const destination = { model, host: endpoint ? new URL(endpoint).hostname.replace(/^\[|[\].]$/g, "") : "" };
    const holds = async (tests: { run: Test; negated: boolean }[]): Promise<boolean> => {
      for (const { run, negated } of tests) if ((await run(destination)) === negated) return false;
      return true;
    };
    for (const { tests, target, line } of rules) {
      if (await holds(tests)) return { ...table.groups.get(target), target, rule: `${options.path}:${line}` };
    }
    return undefined;
  };
}

/** What one value in a rule stands for: itself, or each line of its list. */
function members<Member>(
  value: string,
  parse: (text: string) => Member | undefined,
  { lists }: RouteTable,
  { path, home }: RouterOptions,
): Member[] {
  const list = lists.get(value);
  if (!list) return (isSet(value) ? PRIVATE_RANGES : [value]).flatMap((each) => parse(each) ?? []);
  const file = resolve(
    dirname(path),
    list.path.replace(/^~(?=\/)/, () => home ?? "~"),
  );
  const text = readUserFile(file, MAX_LIST_MEGABYTES);
  if (text === undefined) throw new CambiumError("config", `${path}:${list.line}: the list ${file} does not exist.`);
  return text.split("\n").flatMap((line, index) => {
    // Published lists tag entries with attributes such as `@ads`.
    const entry = line.replace(/(^|\s)#.*|[\s:]@.*/s, "").trim();
    if (!entry) return [];
    const member = parse(entry);
    if (member) return [member];
    const expected = value.startsWith("geoip") ? "an address or a range" : "a domain";
    throw new CambiumError("config", `${file}:${index + 1}: expected ${expected} on each line of this list.`);
  });
}

/** Behind a proxy a name often cannot be resolved at all, and then it fits no `dip()` rule. */
async function resolveHost(host: string): Promise<string[]> {
  const found = lookup(host, { all: true }).catch(() => []);
  return (await Promise.race([found, setTimeout(LOOKUP_WAIT_MS, [], { ref: false })])).map(({ address }) => address);
}

function remembering(addressesOf: (host: string) => Promise<string[]>): (host: string) => Promise<string[]> {
  const answers = new Map<string, { until: number; addresses: Promise<string[]> }>();
  return async (host) => {
    if (!host) return [];
    if (isIP(host)) return [host];
    let answer = answers.get(host);
    if (!answer || answer.until < Date.now()) {
      answer = { until: Date.now() + LOOKUP_KEEP_MS, addresses: addressesOf(host) };
      answers.set(host, answer);
    }
    return answer.addresses;
  };
}
