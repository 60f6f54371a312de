import type * as z from "zod";
import type { Segment } from "../server/prefix.ts";
import type { Prompt } from "../server/request.ts";
import type { Answer, Circumstances, Rendering, WireFormat } from "./format.ts";
import { conform } from "./refusal.ts";

interface Stages<Body> {
  readPrompt(body: Body): Prompt;
  readSegments(body: Body): Segment[];
  checkRequest(body: Body, prompt: Prompt, circumstances: Circumstances): void;
  render(body: Body, answer: Answer, circumstances: Circumstances): Rendering;
}

/** Binds a wire's stages to one checked body, so that the server need not know that body's type. */
export function reader<Schema extends z.ZodType>(schema: Schema, stages: Stages<z.input<Schema>>): WireFormat["read"] {
  return (json) => {
    const body = conform(schema, json);
    const prompt = stages.readPrompt(body);
    return {
      prompt,
      segments: stages.readSegments(body),
      check: (circumstances) => stages.checkRequest(body, prompt, circumstances),
      render: (answer, circumstances) => stages.render(body, answer, circumstances),
    };
  };
}
