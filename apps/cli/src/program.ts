import { startedAs } from "@cambium/cli/process";

export const { program: PROGRAM, asTyped } = startedAs("cambium");
