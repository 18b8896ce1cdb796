#!/usr/bin/env node
import { processHost } from './io/process.js';
import { run } from './run.js';

process.exitCode = await run(process.argv.slice(2), processHost(process.cwd()));
