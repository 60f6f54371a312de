import { startedAs } from "@cambium/cli/process";

export const { asTyped } = startedAs("cambium-bot");
