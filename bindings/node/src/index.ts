/**
 * Says what a shell command would really run.
 *
 * ```js
 * scan("x=push; sudo git $x").find("git push").answer; // "yes"
 * ```
 *
 * @module
 */

import { native } from "./native.js";

export { CmdscanError, InternalError, PatternError, PolicyError } from "./errors.js";
export { type Check, type HookOptions, type Host, runHook, ToolCall } from "./hook.js";
export { type DecideOptions, Policy, type PolicyOptions } from "./policy.js";
export type * from "./records.js";
export { type Filters, Finding, type RuleOptions, Scan, scan, type ScanOptions } from "./scan.js";
export { Verdict } from "./verdict.js";

/** The version of cmdscan. */
export const version: string = native.version();
