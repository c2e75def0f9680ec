import { attempt } from "./errors.js";
import { native } from "./native.js";
import type { Decision, RuleHit } from "./records.js";

/** What is to happen to a tool call, and why. */
export class Verdict {
  declare decision: Decision;
  /** For the agent. `String()` gives it too. */
  declare message: string;
  declare rule: string;
  /** Whether the rule only may apply. */
  declare unknown: boolean;
  /** For the person. */
  declare notice: string | null;
  declare instead: string | null;
  /** For the agent, if the call runs: what the `warn` rules say. */
  declare warning: string | null;
  declare hits: RuleHit[];

  constructor(decision: Decision, message: string, options?: { rule?: string; notice?: string }) {
    const form = JSON.stringify({ ...options, decision, message });
    Object.assign(this, JSON.parse(attempt(() => native.verdict(form))));
  }

  toString(): string {
    return this.message;
  }
}

/** @internal */
export function readVerdict(json: string): Verdict | null {
  const form = JSON.parse(json) as Verdict | null;
  return form && (Object.setPrototypeOf(form, Verdict.prototype) as Verdict);
}
