import { attempt, expectString } from "./errors.js";
import { ToolCall } from "./hook.js";
import { native, type NativePolicy } from "./native.js";
import { Scan, type ScanOptions } from "./scan.js";
import { readVerdict, type Verdict } from "./verdict.js";

export interface PolicyOptions extends Pick<ScanOptions, "env"> {
  /** The project's directory. The default is this process's. */
  project?: string | undefined;
}

/** `cwd` is the project by default. */
export interface DecideOptions extends Pick<ScanOptions, "cwd" | "shell"> {
  subagent?: boolean | undefined;
  agentType?: string | undefined;
}

/**
 * The rules in force for one project, as they were when it was made.
 *
 * A policy that cannot be read or is not valid throws a `PolicyError`.
 */
export class Policy {
  readonly #native: NativePolicy;

  private constructor(source: string, argument: string, options: PolicyOptions = {}) {
    this.#native = attempt(() => new native.Policy(source, argument, JSON.stringify(options)));
  }

  /** What `cmdscan hook` follows: the built-in rules, the user's file and the project's. */
  static discover(options?: PolicyOptions): Policy {
    return new Policy("discover", "", options);
  }

  /** The built-in rules alone. */
  static builtIn(options?: PolicyOptions): Policy {
    return new Policy("built-in", "", options);
  }

  /** The rules of `file` alone. */
  static load(file: string, options?: PolicyOptions): Policy {
    return new Policy("file", expectString("the file", file), options);
  }

  /** The rules of `toml` alone. Its relative paths start at the project. */
  static parse(toml: string, options?: PolicyOptions): Policy {
    return new Policy("text", expectString("the policy", toml), options);
  }

  /** The name of each rule. */
  get ruleNames(): string[] {
    return attempt(() => this.#native.ruleNames());
  }

  /** The verdict on a command, or `null` for no opinion. */
  decide(text: string, options: DecideOptions = {}): Verdict | null {
    expectString("the text", text);
    return readVerdict(attempt(() => this.#native.decide(text, JSON.stringify(options))));
  }

  /** The verdict on a host's call of any tool, or `null` for no opinion. */
  judge(call: ToolCall): Verdict | null {
    if (!(call instanceof ToolCall)) throw new TypeError("the call must be a ToolCall");
    return readVerdict(attempt(() => this.#native.judge(call.native)));
  }

  /** As `scan`, with the programs that the policy describes. */
  scan(text: string, options: Pick<ScanOptions, "cwd" | "shell"> = {}): Scan {
    expectString("the text", text);
    const json = JSON.stringify(options);
    return new Scan(() => this.#native.scan(text, json));
  }
}
