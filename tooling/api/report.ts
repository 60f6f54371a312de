// Records what each library exports in packages/*/api/. With --check it only says which reports are out of date.
import { existsSync, globSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { CompilerState, Extractor, ExtractorConfig, ExtractorLogLevel } from "@microsoft/api-extractor";
import { buildAfresh } from "../pack/command.ts";
import { LIBRARIES, type Package, ROOT } from "../pack/packages.ts";

const scratch = mkdtempSync(join(tmpdir(), "cambium-api-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

const entries = LIBRARIES.flatMap((library) =>
  Object.entries(library.exports ?? {}).map(([subpath, { types }]) => ({
    library,
    types: join(library.folder, types),
    report: join(library.folder, "api", `${subpath.slice(2).replaceAll("/", "-") || "index"}.api.md`),
  })),
);

function configOf({ library, types }: { library: Package; types: string }): ExtractorConfig {
  const compilerOptions = { target: "esnext", module: "nodenext", strict: true, skipLibCheck: true, types: ["node"] };
  const silent = { default: { logLevel: ExtractorLogLevel.None } };
  return ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(library.folder, "package.json"),
    configObject: {
      projectFolder: library.folder,
      mainEntryPointFilePath: types,
      newlineKind: "lf",
      compiler: { overrideTsconfig: { compilerOptions, files: entries.map((entry) => entry.types) } },
      apiReport: {
        enabled: true,
        reportFileName: "entry",
        reportFolder: scratch,
        reportTempFolder: join(scratch, "new"),
        // A type that an export mentions is public whether or not it is exported itself.
        includeForgottenExports: true,
      },
      messages: { compilerMessageReporting: silent, extractorMessageReporting: silent, tsdocMessageReporting: silent },
    },
  });
}

await buildAfresh("./packages/*");
const reports = new Map<string, string | undefined>(
  globSync(join(ROOT, "packages/*/api/*.api.md")).map((file) => [file, undefined]),
);
let compilerState: CompilerState | undefined;
for (const entry of entries) {
  const config = configOf(entry);
  compilerState ??= CompilerState.create(config);
  Extractor.invoke(config, {
    compilerState,
    localBuild: true,
    messageCallback: (message) => {
      message.handled = message.logLevel !== ExtractorLogLevel.Error;
    },
  });
  // Adding a comment changes no API.
  const report = readFileSync(join(scratch, "new/entry.api.md"), "utf8");
  reports.set(entry.report, report.replace(/^ *\/\/ (@public|\(undocumented\)|\(No @packageDocumentation).*\n/gm, ""));
}

for (const [file, text] of reports) {
  if (text === (existsSync(file) ? readFileSync(file, "utf8") : undefined)) continue;
  if (process.argv.includes("--check")) {
    console.error(`${relative(ROOT, file)} is out of date. Run "npm run api", and add a changeset for what changed.`);
    process.exitCode = 1;
  } else if (text === undefined) rmSync(file);
  else {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
}
