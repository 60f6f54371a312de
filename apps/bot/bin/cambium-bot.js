#!/usr/bin/env node
// The `cambium` package ships both programs, from one bundle.
import "../../cli/bin/cambium-bot.js";
