#!/usr/bin/env node
import { main } from "@cambium/testkit/manual";

process.exitCode = await main(process.argv.slice(2));
