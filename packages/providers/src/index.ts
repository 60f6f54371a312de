export { PROVIDERS, type ProviderRow, type Wire } from "./catalog.ts";
export type { Connection, Connector } from "./connection.ts";
export type { ProviderOptions } from "./endpoints.ts";
export { type ProviderFeatureOptions, providerFeature } from "./feature.ts";
export type { ListingRow, ModelListing } from "./models/listing.ts";
export { formatListing } from "./models/listing-text.ts";
export type { ModelSelector } from "./models/name.ts";
export { createProvider, type ModelProvider } from "./provider.ts";
export { type ProviderSettings, parseProviderSettings, providerSettings } from "./settings.ts";
