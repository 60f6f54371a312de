import type { Plugin } from "rolldown";

const RESOURCE_IMPORT = /^import (?:\* as API|\{[^}]*\}) from "\.\/resources\/.*$/gm;

/**
 * Cambium calls only the OpenAI client's `get` and `post`. Anthropic's SDK exports a client without its resource
 * classes; this makes the same of OpenAI's, four fifths of whose code they are.
 */
export function bareClient(): Plugin {
  return {
    name: "bare-client",
    transform: {
      filter: { id: /node_modules[\\/]openai[\\/]client\.mjs$/ },
      handler(code) {
        const names = code.match(RESOURCE_IMPORT)?.flatMap((line) => line.split(" from ")[0]?.match(/[A-Z]\w+/g) ?? []);
        const resource = `\\b(?:${names?.join("|")})`;
        const uses = new RegExp(`^ *(?:this\\.\\w+ = new API\\.\\w+\\(this\\)|OpenAI\\.\\w+ = ${resource});$`, "gm");
        return code.replace(RESOURCE_IMPORT, "").replace(uses, "");
      },
    },
  };
}
