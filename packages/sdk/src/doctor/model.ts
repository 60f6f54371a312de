import { type Finding, failureOf } from "@cambium/commands";
import { type ModelRef, modelKey, promptTokens, typedAt } from "@cambium/protocol";
import { createProvider } from "@cambium/providers";
import type { Patient } from "./patient.ts";

const PATIENCE_MS = 8000;
const SMALL_WINDOW = 16_000;
const NEARLY_FULL = 0.9;

async function modelOf({ services: { access, options }, venue }: Patient): Promise<ModelRef> {
  return venue.session?.state.settings.model ?? access.select({ flags: options.model });
}

/** Without a model there is nothing more to check, and the provider's line says why. */
async function knownModel(patient: Patient): Promise<ModelRef | undefined> {
  return patient.broken ? undefined : modelOf(patient).catch(() => undefined);
}

/** It asks for the list of models, which proves the address and the key and costs no tokens. */
export async function checkProvider(patient: Patient): Promise<Finding> {
  const { access, config, env, options } = patient.services;
  if (patient.broken)
    return {
      status: "warn",
      text: "The provider, its key and its window were not checked.",
      fix: "Mend the configuration first.",
    };
  const model = await modelOf(patient);
  if (options.provider) return { status: "ok", text: `${modelKey(model)}, supplied by the program.` };
  const { baseUrl } = await access.locate(model);
  const where = `${modelKey(model)}${baseUrl && ` at ${baseUrl}`}`;
  const connection = await access.connect(model).catch(() => undefined);
  if (!connection || connection.wire === "debug") return { status: "ok", text: `${where}.` };

  const provider = createProvider({ settings: config.values, connect: access.connect, env });
  const listing = await provider.list({ ...model, model: "" }, AbortSignal.timeout(PATIENCE_MS)).catch(() => undefined);
  if (!listing)
    return {
      status: "fail",
      text: `${where} did not answer in ${PATIENCE_MS / 1000} s.`,
      fix: "Check the address, the network and any proxy.",
    };
  const { models, problem } = listing;
  if (problem === undefined) {
    const listed = models.filter(({ source }) => source !== "configured");
    if (listed.length === 0 || models.some((row) => row.model.startsWith(model.model)))
      return { status: "ok", text: `${where} answers.` };
    return {
      status: "warn",
      text: `${where} answers, but does not list that model.`,
      fix: 'If requests fail, pick one from "cambium models".',
    };
  }
  if (model.provider === "openai_codex" || /\b(400|404|405|501)\b/.test(problem))
    return {
      status: "warn",
      text: `${where} gave no list of models. ${problem}`,
      fix: "If requests fail too, check the address.",
    };
  const failure = failureOf(problem, "Check the address and the key.");
  return { ...failure, text: `${where} cannot be used. ${failure.text}` };
}

export async function checkKey(patient: Patient): Promise<Finding | []> {
  const model = await knownModel(patient);
  if (!model || patient.services.options.provider) return [];
  const { apiKey, bearer } = await patient.services.access.connect(model);
  if (!apiKey) return { status: "ok", text: "This endpoint is used without one." };
  return { status: "ok", text: bearer ? `Signed in to ${model.provider}.` : `A key for ${model.provider} is set.` };
}

export async function checkContext(patient: Patient): Promise<Finding | []> {
  const model = await knownModel(patient);
  if (!model) return [];
  const { services, venue } = patient;
  if (!services.options.provider && !(await services.access.connect(model).catch(() => undefined))) return [];
  const { window, maxInputTokens } = await services.provider.describe(model);
  const limit = maxInputTokens ?? window;
  if (limit === null)
    return {
      status: "warn",
      text: `The window of ${model.model} is unknown.`,
      fix: "Set context_window to its size in tokens.",
    };
  const used = venue.session && promptTokens(venue.session.state);
  const text = `A prompt may take ${limit.toLocaleString("en")} tokens${used ? `, and takes about ${used.toLocaleString("en")}` : ""}.`;
  if (used && used >= limit * NEARLY_FULL)
    return { status: "warn", text, fix: typedAt(venue.door, "Make room with /compact, or start afresh with /clear.") };
  if (limit < SMALL_WINDOW)
    return {
      status: "warn",
      text,
      fix: "That is little. Raise context_window if the model allows it, or pass --tools core.",
    };
  return { status: "ok", text };
}
