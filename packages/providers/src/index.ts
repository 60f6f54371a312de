export { PROVIDERS, type ProviderRow, type Wire } from "./catalog.ts";
export type { Connection, Connector } from "./connection.ts";
export type { ProviderOptions } from "./endpoints.ts";
export { resolveModelName } from "./models/name.ts";
export { createProvider } from "./provider.ts";
export { type ProviderSettings, providerSettings } from "./settings.ts";
