import { createRequire, flushCompileCache } from "node:module";
import { setFlagsFromString } from "node:v8";
import type * as TreeSitter from "web-tree-sitter";

let loading: Promise<TreeSitter.Parser> | undefined;

export function loadParser(): Promise<TreeSitter.Parser> {
  loading ??= load();
  return loading;
}

async function load(): Promise<TreeSitter.Parser> {
  // Code that is cached after a flag has changed is of no use to the next start.
  flushCompileCache();
  // Left alone, V8 spends 530 MB and a second of CPU on optimising the grammar's lexer.
  setFlagsFromString("--no-wasm-dynamic-tiering");
  setFlagsFromString("--no-wasm-tier-up");
  const require = createRequire(import.meta.url);
  const { Language, Parser }: typeof TreeSitter = require("web-tree-sitter");
  await Parser.init();
  return new Parser().setLanguage(await Language.load(require.resolve("tree-sitter-bash/tree-sitter-bash.wasm")));
}
