// Every library loads this first. Under an older Node the SQLite binding would end the process without a word.
// Early releases of Node 24 ignore a proxy, misread Windows-1252 and cannot remove a link to a folder.
// Imports are linked before it runs, so an entry point reaches what Node 20 lacks through a default import: `fs.globSync`.
const node: string | undefined = globalThis.process?.versions?.node;
const [major = 0, minor = 0] = node?.split(".").map(Number) ?? [];
if (node && (major < 24 || (major === 24 && minor < 14))) {
  throw new Error(`Cambium's libraries need Node 24.14 or newer, and this is Node ${node}. Upgrade Node.`);
}

export {};
