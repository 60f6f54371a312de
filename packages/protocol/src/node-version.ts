// Every library loads this first. Under an older Node the SQLite binding would end the process without a word.
// Imports are linked before it runs, so an entry point reaches what Node 20 lacks through a default import: `fs.globSync`.
const node: string | undefined = globalThis.process?.versions?.node;
if (node && Number.parseInt(node, 10) < 24) {
  throw new Error(`Cambium's libraries need Node 24 or newer, and this is Node ${node}. Upgrade Node.`);
}

export {};
