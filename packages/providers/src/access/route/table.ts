import { CambiumError } from "@cambium/protocol";
import { endpointFault } from "../endpoint.ts";
import { SLOT_NAME } from "../secret-store.ts";
import { parseDomain, parseSubnet } from "./patterns.ts";

/** How a request travels, and whose key it carries. What is left out stays as the provider has it. */
export interface Group {
  url?: string;
  socket?: string;
  slot?: string;
}

const TESTS = ["model", "domain", "dip", "pname"] as const;

export interface Condition {
  test: (typeof TESTS)[number];
  negated: boolean;
  values: string[];
}

export interface Rule {
  line: number;
  /** All must hold. The fallback has none. */
  conditions: Condition[];
  target: string;
}

export interface RouteTable {
  groups: Map<string, Group>;
  /** The file of each `geoip:` or `geosite:` set. */
  lists: Map<string, { line: number; path: string }>;
  /** In the order in which they are tried, with the fallback last. */
  rules: Rule[];
}

const BUILT_IN_TARGETS = ["direct", "must_direct"];
const SET = /^geo(ip|site):[\w!@.-]+$/i;

export function isSet(value: string): boolean {
  return SET.test(value);
}

/** What is wrong with one line. */
class Fault extends Error {}

/** Reads the whole table or none of it: a rule that was passed over would send a key the wrong way. */
export function parseRouteTable(text: string, path: string): RouteTable {
  const table: RouteTable = { groups: new Map(), lists: new Map(), rules: [] };
  const atLine = (line: number, read: () => void): void => {
    try {
      read();
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      throw new CambiumError("config", `${path}:${line}: ${error.message}.`);
    }
  };
  for (const [index, raw] of text.split("\n").entries()) {
    const statement = raw.replace(/(^|\s)#.*/s, "").trim();
    if (statement) atLine(index + 1, () => readStatement(statement, index + 1, table));
  }
  for (const rule of table.rules) atLine(rule.line, () => checkTarget(rule, table));
  table.rules.sort((a, b) => Number(isFallback(a)) - Number(isFallback(b)));
  return table;
}

function isFallback(rule: Rule): boolean {
  return rule.conditions.length === 0;
}

function readStatement(statement: string, line: number, table: RouteTable): void {
  const fallback = /^fallback\s*:(.*)$/s.exec(statement)?.[1]?.trim();
  if (fallback !== undefined) {
    const earlier = table.rules.find(isFallback);
    if (earlier) throw new Fault(`line ${earlier.line} already sets the fallback`);
    table.rules.push({ line, conditions: [], target: fallback });
    return;
  }
  const [left, right, ...more] = statement.split("->").map((side) => side.trim());
  if (!left || !right || more.length > 0) {
    throw new Fault('expected a line such as "model(gpt-*) -> GROUP", "group(NAME) -> http(URL)" or "fallback: GROUP"');
  }
  if (/^group\b/.test(left)) defineGroup(readCall(left).argument, right, table);
  else if (/^list\b/.test(left)) defineList(readCall(left).argument.toLowerCase(), right, line, table);
  else table.rules.push({ line, conditions: left.split("&&").map(readCondition), target: right });
}

function readCall(text: string): { name: string; argument: string } {
  const [, name, argument = ""] = /^(\w+)\s*\(([^()]*)\)$/.exec(text.trim()) ?? [];
  if (!name) throw new Fault("expected NAME(VALUE), with its brackets closed and nothing after them");
  if (!unquote(argument)) throw new Fault(`${name}() is empty`);
  return { name, argument: unquote(argument) };
}

function unquote(text: string): string {
  return text.trim().replace(/^(["'])([^"']*)\1$/, "$2");
}

function defineGroup(name: string, parts: string, { groups }: RouteTable): void {
  if (!/^[\w.-]+$/.test(name))
    throw new Fault("a group's name is made of letters, digits, dots, dashes and underscores");
  if (BUILT_IN_TARGETS.includes(name)) throw new Fault(`"${name}" is built in, so a group needs another name`);
  if (groups.has(name)) throw new Fault(`the group "${name}" is defined twice`);
  const group: Group = {};
  for (const part of parts.split(/(?<=\))\s*,/)) {
    const { name: kind, argument } = readCall(part);
    const field = kind === "http" ? "url" : kind === "unix" ? "socket" : kind === "key" ? "slot" : undefined;
    if (!field) throw new Fault(`a group takes http(URL), unix(PATH) and key(SLOT), not ${kind}()`);
    if (group[field]) throw new Fault(`${kind}() is given twice`);
    group[field] = argument;
  }
  const fault = group.url && endpointFault(group.url);
  if (fault) throw new Fault(`the address in http() ${fault}`);
  if (group.socket && !group.socket.startsWith("/")) throw new Fault("unix() takes an absolute path");
  if (group.socket && group.url?.startsWith("https:")) throw new Fault("a Unix socket carries http://, not https://");
  if (group.slot && !SLOT_NAME.test(group.slot)) throw new Fault("key() takes the name of a slot, such as office");
  groups.set(name, group);
}

function defineList(set: string, source: string, line: number, { lists }: RouteTable): void {
  const { name, argument } = readCall(source);
  if (!isSet(set) || name !== "file") throw new Fault('expected a line such as "list(geoip:cn) -> file(cn.txt)"');
  if (lists.has(set)) throw new Fault(`the list ${set} is defined twice`);
  lists.set(set, { line, path: argument });
}

function readCondition(text: string): Condition {
  const negated = text.trim().startsWith("!");
  const { name, argument } = readCall(text.trim().slice(negated ? 1 : 0));
  const test = TESTS.find((each) => each === name);
  if (!test) throw new Fault(`a rule tests model(), domain(), dip() or pname(), not ${name}()`);
  const values = argument
    .split(",")
    .map(unquote)
    .map((value) => (isSet(value) ? value.toLowerCase() : value));
  for (const value of values) {
    if (!value) throw new Fault(`${name}() has a comma with no value beside it`);
    if (test === "dip" && !(value.startsWith("geoip:") ? isSet(value) : parseSubnet(value))) {
      throw new Fault(`dip() takes an address, a range such as 10.0.0.0/8, or geoip:NAME, not "${value}"`);
    }
    if (test === "domain" && !(value.startsWith("geosite:") ? isSet(value) : parseDomain(value))) {
      throw new Fault(`domain() takes a name such as example.com, or geosite:NAME, not "${value}"`);
    }
  }
  return { test, negated, values };
}

function checkTarget({ target }: Rule, { groups }: RouteTable): void {
  const targets = [...groups.keys(), ...BUILT_IN_TARGETS];
  if (!targets.includes(target)) throw new Fault(`no group is named "${target}". Use one of ${targets.join(", ")}`);
}
