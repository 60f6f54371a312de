import type { Flag } from "../../part.ts";
import { scan } from "./arguments.ts";
import { type Behaviour, type Invocation, mentioned, type Program, using } from "./behaviour.ts";

const LOOPBACK = /^(https?:\/\/)?(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$)/;

interface Client {
  valued: string;
  sends: string;
  method: string;
  writes: string;
}

function client({ valued, sends, method, writes }: Client): Program {
  return ({ args }: Invocation): Behaviour => {
    const { operands, has, values } = scan(args, `${valued} ${sends} ${method} ${writes}`);
    const changes = has(sends) || values(method).some(({ text }) => !/^(GET|HEAD)$/i.test(text));
    // Posting to a server that the agent has just started is ordinary testing.
    const local = operands.length > 0 && operands.every(({ text, known }) => known && LOOPBACK.test(text));
    const flags: Flag[] = changes && !local ? [{ kind: "other machines", does: "uploads data", leaves: true }] : [];
    return {
      downloads: true,
      flags,
      uses: [...mentioned([...args, ...values(sends)]), ...using("write", values(writes))],
    };
  };
}

export const NETWORK_CLIENTS: [string, Program][] = [
  [
    "curl",
    client({
      valued: "H header u user A user-agent w write-out m max-time e b K config retry connect-timeout",
      sends: "d data data-binary data-raw data-ascii data-urlencode json F form form-string T upload-file",
      method: "X request",
      writes: "o output output-dir c cookie-jar D dump-header",
    }),
  ],
  [
    "wget",
    client({
      valued: "header T timeout t tries U user-agent",
      sends: "post-data post-file body-data body-file",
      method: "method",
      writes: "O output-document o output-file P directory-prefix",
    }),
  ],
];
