import { OpenAI } from "openai/client";
import type { Stream } from "openai/core/streaming";
import type { Exchange } from "../transport/exchange.ts";
import type { ListedModel } from "./adapter.ts";
import { readCatalogue } from "./catalogue.ts";
import { confine, SDK_OPTIONS } from "./sdk.ts";

export function postForEvents<Event>(path: string, body: Buffer, exchange: Exchange): Promise<Stream<Event>> {
  return confine(new OpenAI(SDK_OPTIONS), exchange, body).post<Stream<Event>>(path, { stream: true });
}

export async function listModels(exchange: Exchange): Promise<ListedModel[]> {
  return readCatalogue(await confine(new OpenAI(SDK_OPTIONS), exchange).get("/models"));
}
