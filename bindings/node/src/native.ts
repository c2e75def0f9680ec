// The types of `lib.rs`. A function that takes a scan's number gives `null` if that is no longer kept.

import { platformFile, require } from "./platform.js";

type Json = string;
type Question = [pattern: string, filters: Json, index: number | null];

export interface NativePolicy {
  decide(text: string, options: Json): Json;
  judge(call: NativeCall): Json;
  scan(text: string, options: Json): number;
  ruleNames(): string[];
}

export interface NativeCall {
  describe(): Json;
  payload(): Json;
  scan(): number;
}

interface Native {
  version(): string;
  scan(text: string, options: Json): number;
  find(scan: number, ...question: Question): number | null;
  findAll(scan: number, pattern: string, filters: Json): number[] | null;
  summary(scan: number, ...question: Question): string | null;
  evidence(scan: number, ...question: Question): Json | null;
  applyRule(
    scan: number,
    ...rest: [...Question, rule: string | undefined, reason: string, action: string]
  ): Json | null;
  contents(scan: number): Json | null;
  gaps(scan: number): Json | null;
  hide(scan: number, text: string): string | null;
  verdict(form: Json): Json;
  runHook(check: (call: NativeCall) => Json, options: Json): number;
  Policy: new (source: string, argument: string, options: Json) => NativePolicy;
  Call: new (payload: Json) => NativeCall;
}

export const native = require(platformFile("cmdscan.node")) as Native;
