#!/usr/bin/env node
import { join } from "node:path";
import { runWithCodeCache } from "./lib/code-cache.ts";

runWithCodeCache(join(import.meta.dirname, "main.js"));
