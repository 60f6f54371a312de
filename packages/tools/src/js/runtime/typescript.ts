import { SourceMap, stripTypeScriptTypes } from "node:module";
import { parse } from "@babel/parser";
import { shielded } from "./shield.ts";
import { applySplices, endOf, type Splice, startOf, walk } from "./syntax.ts";

export interface Compiled {
  code: string;
  /** The line of the source that a line of `code` came from. */
  lineOf(line: number, column: number): number;
}

/** Node warns on stderr the first time that some of its own features are used, which an embedder should not see. */
export function withoutWarnings<Result>(action: () => Result): Result {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return action();
  } finally {
    process.emitWarning = emitWarning;
  }
}

export function toJavaScript(source: string): Compiled {
  // The first call loads the compiler.
  shielded(() => withoutWarnings(() => stripTypeScriptTypes("")));
  return withoutWarnings(() => {
    try {
      return { code: stripTypeScriptTypes(source), lineOf: (line) => line };
    } catch {
      // Enums and parameter properties need new code, which moves the lines.
      const output = stripTypeScriptTypes(source, { mode: "transform", sourceMap: true });
      const [code = "", encoded = ""] = output.split(/\/\/# sourceMappingURL=.*;base64,(?=[\w+/=]*\s*$)/);
      const map = new SourceMap(JSON.parse(Buffer.from(encoded, "base64").toString()));
      const lineOf = (line: number, column: number): number => {
        const origin = map.findOrigin(line, column);
        return "lineNumber" in origin ? origin.lineNumber : line;
      };
      return { code, lineOf };
    }
  });
}

/** As `tsc` does and Node does not, drops imports that served only as types. Most projects do not mark them. */
export function withoutTypeImports(code: string): string {
  const options = { sourceType: "module", errorRecovery: true, allowUndeclaredExports: true } as const;
  const { program } = parse(code, options);
  const used = new Set<string>();
  walk(program, (node) => {
    if (node.type === "Identifier") used.add(node.name);
    return node.type !== "ImportDeclaration";
  });
  const splices = program.body.flatMap((statement): Splice[] => {
    if (statement.type !== "ImportDeclaration") return [];
    const unused = statement.specifiers.filter(({ local }) => !used.has(local.name));
    if (unused.length > 0 && unused.length === statement.specifiers.length) {
      return [{ start: startOf(statement), end: endOf(statement), text: ";" }];
    }
    return unused
      .filter(({ type }) => type === "ImportSpecifier")
      .map((name) => {
        const comma = /^\s*,/.exec(code.slice(endOf(name)))?.[0] ?? "";
        return { start: startOf(name), end: endOf(name) + comma.length, text: "" };
      });
  });
  return applySplices(code, splices);
}
