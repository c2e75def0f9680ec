import { attempt } from "./errors.js";
import { native, type NativeCall } from "./native.js";
import { type Filters, type Finding, Scan } from "./scan.js";
import { Verdict } from "./verdict.js";

export type Host = "claude" | "codex" | "gemini" | "cursor" | "copilot" | "opencode";

type Opinion = Verdict | null | undefined;

/** Gives a verdict, nothing for no opinion, or several of which the strictest counts. */
export type Check = (call: ToolCall) => Opinion | Iterable<Opinion>;

export interface HookOptions {
  /** Whose format the reply has. By default the payload tells. */
  host?: Host | undefined;
  /** Whether verdicts go to the user's log, as they do by default. */
  log?: boolean | undefined;
}

/** What an agent is about to do, in terms that are the same for every host. */
export class ToolCall {
  declare readonly host: Host;
  /** The host's name for the tool. */
  declare readonly tool: string;
  /** The text, if the tool is a shell. */
  declare readonly command: string | null;
  declare readonly caller: "main" | "subagent";
  declare readonly agentType: string | null;
  /** Where the call starts. */
  declare readonly cwd: string | null;
  /** Where the host started. */
  declare readonly project: string;
  readonly #native: NativeCall;
  #scan?: Scan;

  /** @internal */
  constructor(call: NativeCall) {
    this.#native = call;
    Object.assign(this, JSON.parse(attempt(() => call.describe())));
  }

  /** Reads a host's payload, as JSON or parsed. Throws a `RangeError` if it holds no call. */
  static parse(payload: string | object): ToolCall {
    const json = typeof payload === "string" ? payload : JSON.stringify(payload);
    return new ToolCall(attempt(() => new native.Call(json)));
  }

  /** All that the host sent, in its own format. */
  get payload(): Record<string, unknown> {
    return JSON.parse(this.#native.payload()) as Record<string, unknown>;
  }

  /** What the call does. A file tool gives one command with its effects, and others none. */
  scan(): Scan {
    return (this.#scan ??= new Scan(() => this.#native.scan()));
  }

  /** Short for `call.scan().find(...)`. */
  find(pattern: string, filters?: Filters): Finding {
    return this.scan().find(pattern, filters);
  }

  /** @internal */
  get native(): NativeCall {
    return this.#native;
  }
}

/**
 * Answers the payload on standard input in its host's format, and exits.
 *
 * If `check` throws, or takes over 2.5 seconds, the person is asked.
 */
export function runHook(check: Check, options: HookOptions = {}): never {
  // Standard output is the host's, and a `console.log` there would make the reply unreadable.
  console.log = console.info = console.debug = console.error;
  const run = (call: NativeCall): string => JSON.stringify(outcomes(check, call));
  process.exit(attempt(() => native.runHook(run, JSON.stringify(options))));
}

/** The verdicts of `check`, and then the description of its error if it throws one. */
function outcomes(check: Check, call: NativeCall): (Verdict | string)[] {
  const found: (Verdict | string)[] = [];
  try {
    const result: unknown = check(new ToolCall(call));
    const isSeveral = typeof result === "object" && result !== null && Symbol.iterator in result;
    for (const verdict of isSeveral ? (result as Iterable<unknown>) : [result]) {
      if (verdict instanceof Verdict) {
        found.push(verdict);
      } else if (verdict instanceof Promise) {
        throw new TypeError("a check cannot be async");
      } else if (verdict !== null && verdict !== undefined) {
        throw new TypeError(`a check gives a Verdict or null, not this ${typeof verdict}`);
      }
    }
  } catch (error) {
    console.error(error);
    found.push(String(error));
  }
  return found;
}
