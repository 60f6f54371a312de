import { CambiumError, type ModelRef, modelKey } from "@cambium/protocol";
import { canonicalProvider } from "./catalog.ts";
import type { Connection, Connector } from "./connection.ts";
import { asFailure } from "./failure.ts";
import { type ModelSelector, resolveModelName } from "./models/name.ts";
import type { Traits } from "./models/table.ts";
import { traitsOf } from "./models/traits.ts";
import { type Lessons, noLessons } from "./request/lessons.ts";
import { RateLimiter } from "./request/rate-limit.ts";
import type { ProviderSettings } from "./settings.ts";
import { createDialer, type Dialer, type Env } from "./transport/agents.ts";
import { Exchange } from "./transport/exchange.ts";
import { headersFor } from "./transport/headers.ts";
import { type Adapter, type ListedModel, loadAdapter } from "./wires/adapter.ts";

export interface ProviderOptions {
  settings: ProviderSettings;
  connect: Connector;
  /** Lets `fallback`, `model_map` and `models` name providers that are not built in, as `provider/model`. */
  select?: ModelSelector;
  /** Read for the proxy variables, and for `HOME` and `CODEX_HOME` when Codex's models are listed. */
  env: Env;
}

interface Known {
  lessons: Lessons;
  traits?: Traits;
}

/** A question about a model is answered without loading it, so it needs none of a reply's patience. */
const LOOKUP_TIMEOUT_MS = 10_000;

/** All that outlives a request: open connections, rate records, and what each model's server has told us. */
export class Endpoints {
  readonly settings: ProviderSettings;
  readonly #connect: Connector;
  readonly #select: ModelSelector | undefined;
  readonly #dial: Dialer;
  readonly #known = new Map<string, Known>();
  readonly #limiters: Map<string, RateLimiter>;
  readonly #said = new Set<string>();

  constructor({ settings, connect, select, env }: ProviderOptions) {
    this.settings = settings;
    this.#connect = connect;
    this.#select = select;
    this.#dial = createDialer(env);
    this.#limiters = new Map(
      Object.entries(settings.rate_limits).map(([id, limit]) => [canonicalProvider(id), new RateLimiter(limit)]),
    );
  }

  /** Rejects with a `config` error for anything that would make every request fail before it is sent. */
  async connect(...args: Parameters<Connector>): Promise<Connection> {
    const connection = await this.#connect(...args);
    if (connection.wire === "debug") return connection;
    const url = URL.parse(connection.baseUrl);
    if (!url || !/^https?:$/.test(url.protocol)) {
      throw new CambiumError("config", `The base URL of ${args[0].provider} must start with http:// or https://.`);
    }
    headersFor(connection);
    this.#dial(url, connection);
    return connection;
  }

  exchange(connection: Connection, signal: AbortSignal, timeoutMs = this.settings.timeout_ms): Exchange {
    return new Exchange({ connection, signal, timeoutMs, dial: this.#dial });
  }

  resolve(name: string, beside: ModelRef): Promise<ModelRef> {
    return resolveModelName(name, beside, this.#select);
  }

  limiter(provider: string): RateLimiter | undefined {
    return this.#limiters.get(provider);
  }

  lessons(model: ModelRef): Lessons {
    return this.#about(model).lessons;
  }

  /** True the first time it is given a text, for warnings that would otherwise come with every request. */
  isNews(text: string): boolean {
    return this.#said.size < this.#said.add(text).size;
  }

  async traits(model: ModelRef, connection: Connection, signal: AbortSignal): Promise<Traits> {
    const known = this.#about(model);
    known.traits ??= await this.#discover(model, connection, signal);
    return { ...(known.traits ?? traitsOf(model, this.settings)), ...known.lessons.traits };
  }

  /** The models that a provider's catalogue lists. Rejects with a `Failure`. */
  catalogue(connection: Connection, signal: AbortSignal): Promise<ListedModel[]> {
    return this.#lookUp(connection, signal, (adapter, exchange) => adapter.list(exchange));
  }

  /** `undefined` means that the server may know more next time. */
  async #discover(model: ModelRef, connection: Connection, signal: AbortSignal): Promise<Traits | undefined> {
    const listed = traitsOf(model, this.settings);
    if (connection.wire !== "ollama" && !listed.catalogued) return listed;
    try {
      const found = await this.#lookUp(connection, signal, async (adapter, exchange) =>
        adapter.discover
          ? adapter.discover(model.model, exchange)
          : (await adapter.list(exchange)).find(({ id }) => id === model.model),
      );
      const traits = traitsOf(model, this.settings, found);
      // `context_window` may have been set with another model in mind, and cannot make this one's any larger.
      const capped = found?.context_window && Math.min(found.context_window, traits.context_window ?? Infinity);
      return capped && connection.wire === "ollama" ? { ...traits, context_window: capped } : traits;
    } catch {
      signal.throwIfAborted();
      // The request itself will meet the same fault and report it. Ollama is asked again, as it needs its window.
      return connection.wire === "ollama" ? undefined : listed;
    }
  }

  async #lookUp<Answer>(
    connection: Connection,
    signal: AbortSignal,
    ask: (adapter: Adapter, exchange: Exchange) => Promise<Answer>,
  ): Promise<Answer> {
    const exchange = this.exchange(connection, signal, Math.min(LOOKUP_TIMEOUT_MS, this.settings.timeout_ms));
    return ask(await loadAdapter(connection.wire), exchange).catch((error: unknown) => {
      signal.throwIfAborted();
      throw exchange.failure ?? asFailure(error);
    });
  }

  #about(model: ModelRef): Known {
    const key = `${modelKey(model)} ${model.baseUrl ?? ""}`;
    const known = this.#known.get(key) ?? { lessons: noLessons() };
    this.#known.set(key, known);
    return known;
  }
}
