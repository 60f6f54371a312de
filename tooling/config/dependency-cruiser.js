// The import rules of docs/architecture.md.
/** @type {import("dependency-cruiser").IConfiguration} */
export default {
  forbidden: [
    {
      name: "library-imports-only-protocol",
      comment: "A library takes every other part of Cambium as an argument. Only the SDK and the apps name them.",
      severity: "error",
      from: { path: "^packages/([^/]+)/src/", pathNot: "^packages/sdk/" },
      to: { path: "^(packages|apps|tooling)/", pathNot: "^packages/($1|protocol)/" },
    },
    {
      name: "only-through-package-exports",
      comment: "Import another package by its name, never by a path into it.",
      severity: "error",
      from: { path: "^((?:apps|packages)/[^/]+)/src/" },
      to: { path: "^(apps|packages|tooling)/", pathNot: "^$1/", dependencyTypes: ["local"] },
    },
    {
      name: "product-does-not-import-testkit",
      severity: "error",
      from: { path: "^(apps/[^/]+|packages/sdk)/src/" },
      to: { path: "^packages/testkit/" },
    },
    {
      name: "protocol-does-no-io",
      severity: "error",
      from: { path: "^packages/protocol/src/" },
      to: { dependencyTypes: ["core"], pathNot: "^(node:)?(crypto|path|os|stream|util)$" },
    },
    {
      name: "dependency-is-declared",
      comment: "A package imports only what its own package.json lists.",
      severity: "error",
      from: { path: "/src/" },
      to: { dependencyTypes: ["npm-no-pkg", "npm-unknown"] },
    },
    {
      name: "no-cycle",
      comment: "Modules that load each other depend on the order of loading. Types and lazy imports are free to.",
      severity: "error",
      from: { path: "/src/" },
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only", "dynamic-import"] } },
    },
    { name: "import-resolves", severity: "error", from: { path: "/src/" }, to: { couldNotResolve: true } },
  ],
  options: {
    // Imports of types count too.
    tsPreCompilationDeps: true,
    exclude: "^(apps|packages)/[^/]+/(dist|test)/",
    doNotFollow: "node_modules",
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["@cambium/source", "import", "node", "default"],
    },
  },
};
