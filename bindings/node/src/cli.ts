#!/usr/bin/env node
// The `cmdscan` command. `cmdscan install` registers the native binary, so no hook starts here.

import { spawnSync } from "node:child_process";

import { platformFile } from "./platform.js";

/** The status of a usage error. Node's own for an exception is 1, with which `query` says no. */
const FAILURE = 2;

try {
  const binary = platformFile(process.platform === "win32" ? "cmdscan.exe" : "cmdscan");
  const { error, signal, status } = spawnSync(binary, process.argv.slice(2), { stdio: "inherit" });
  if (error) throw error;
  if (signal) process.kill(process.pid, signal);
  process.exitCode = status ?? FAILURE;
} catch (error) {
  console.error(`cmdscan: ${(error as Error).message}`);
  process.exitCode = FAILURE;
}
