import { attempt, expectString } from "./errors.js";
import { native } from "./native.js";
import type { Answer, Command, Gap, Node, Shell } from "./records.js";
import { readVerdict, type Verdict } from "./verdict.js";

export interface ScanOptions {
  /** Where the text starts. The default is this process's directory. */
  cwd?: string | undefined;
  /** The whole environment. The default is this process's. */
  env?: Readonly<Record<string, string | undefined>> | undefined;
  /** The shell that would run the text. */
  shell?: Shell | undefined;
  /** Reads neither the environment nor the disk, so that whatever needs them is unknown. */
  textOnly?: boolean | undefined;
}

/** Each is one value or several, of which any may hold. Different filters must all hold. */
export interface Filters {
  /** It acts on or pushes to this repository: a path, a URL or `owner/name`. */
  repo?: string | readonly string[] | undefined;
  /** A push updates this remote branch, or another git command runs on it. */
  branch?: string | readonly string[] | undefined;
  /** A push updates this remote tag. */
  tag?: string | readonly string[] | undefined;
  /** It reads a matching path, in gitignore syntax. */
  reads?: string | readonly string[] | undefined;
  /** It changes or removes a matching path. */
  writes?: string | readonly string[] | undefined;
  /** It removes a matching path. */
  deletes?: string | readonly string[] | undefined;
  /** Where the filters' relative paths start. The default is the scan's directory. */
  relativeTo?: string | undefined;
}

export interface RuleOptions {
  /** The name in the log. */
  rule?: string | undefined;
}

const ANSWERS: readonly Answer[] = ["yes", "no", "unknown"];

/** Works out everything that `text` may run. It runs nothing and writes nothing. */
export function scan(text: string, options?: ScanOptions): Scan {
  expectString("the text", text);
  const json = options === undefined ? "{}" : JSON.stringify(options);
  return new Scan(() => native.scan(text, json));
}

/**
 * Everything that a text may run. {@link scan} makes one.
 *
 * The disk is read when a question needs it, so ask soon after scanning.
 */
export class Scan {
  /** The addon keeps only the latest scans, so this may have to be called again. */
  readonly #start: () => number;
  readonly #directory = currentDirectory();
  #number: number;
  #contents?: { commands: Command[]; tree: Node[] };

  /** @internal */
  constructor(start: () => number) {
    this.#start = start;
    this.#number = attempt(start);
  }

  /**
   * Whether any command matches `pattern` and the filters.
   *
   * A pattern is written as the command itself, such as `git push --force`, or is a class, such as
   * `@lose-work`. Throws a `PatternError` if it or a filter is not valid.
   */
  find(pattern: string, filters?: Filters): Finding {
    expectString("the pattern", pattern);
    const json = filters === undefined ? "{}" : JSON.stringify(filters);
    const answer = this.use((number) => native.find(number, pattern, json, null));
    return new Finding(answer, this, [pattern, json, null]);
  }

  /** Whether every command matches. For `@read-only`, whether the text is proven harmless. */
  all(pattern: string, filters?: Filters): Finding {
    return this.find(pattern, { ...filters, all: true } as Filters);
  }

  /** A yes or an unknown for each command that matches or may, then an unknown for each gap. */
  findAll(pattern: string, filters: Filters = {}): Finding[] {
    expectString("the pattern", pattern);
    const json = JSON.stringify(filters);
    const answers = this.use((number) => native.findAll(number, pattern, json));
    return answers.map((answer, index) => new Finding(answer, this, [pattern, json, index]));
  }

  /** Every command that may run, wrappers and builtins included, in the order of evaluation. */
  get commands(): readonly Command[] {
    return this.#read().commands;
  }

  /** The places where anything may run that `commands` does not show. */
  get gaps(): readonly Gap[] {
    return JSON.parse(this.use(native.gaps)) as Gap[];
  }

  /** The statements of the text, as they were written. */
  get tree(): readonly Node[] {
    return this.#read().tree;
  }

  /** The nodes of this kind, at any depth of the tree. */
  nodes(kind: string): Node[] {
    const walk = (node: Node): Node[] => [node, ...(node.children ?? []).flatMap(walk)];
    return this.tree.flatMap(walk).filter((node) => node.kind === kind);
  }

  /** `text` without the values that the scan took from the environment and from files. */
  hide(text: string): string {
    return this.use((number) => native.hide(number, text));
  }

  toJSON(): Pick<Scan, "commands" | "gaps" | "tree"> {
    return { commands: this.commands, gaps: this.gaps, tree: this.tree };
  }

  /** Calls the addon about this scan. @internal */
  use<T>(call: (number: number) => T | null): T {
    return attempt(() => call(this.#number) ?? (call(this.#restart()) as T));
  }

  #restart(): number {
    if (currentDirectory() !== this.#directory) {
      throw new Error("this scan is too old: the process has changed its directory since");
    }
    return (this.#number = this.#start());
  }

  #read(): { commands: Command[]; tree: Node[] } {
    if (!this.#contents) {
      this.#contents = JSON.parse(this.use(native.contents)) as { commands: Command[]; tree: Node[] };
      this.#contents.commands.forEach(concealRealArgv);
    }
    return this.#contents;
  }
}

type Question = readonly [pattern: string, filters: string, index: number | null];

/** An answer with its evidence. */
export class Finding {
  readonly answer: Answer;
  readonly #scan: Scan;
  readonly #question: Question;

  /** @internal */
  constructor(answer: number, scan: Scan, question: Question) {
    this.answer = ANSWERS[answer] as Answer;
    this.#scan = scan;
    this.#question = question;
  }

  /** The command that matches, or for a no of `all`, one that does not. */
  get command(): Command | null {
    const { command } = JSON.parse(this.#ask(native.evidence)) as { command?: Command };
    return command ? concealRealArgv(command) : null;
  }

  /** With an unknown, what is not known. */
  get gap(): Gap | null {
    return (JSON.parse(this.#ask(native.evidence)) as { gap?: Gap }).gap ?? null;
  }

  /**
   * Denies a yes, asks about an unknown, and has no opinion of a no.
   *
   * The agent is told `reason` and the evidence.
   */
  deny(reason: string, options?: RuleOptions): Verdict | null {
    return this.#applyRule(options?.rule, reason, "deny");
  }

  /** As {@link deny}, but asks about a yes too. */
  ask(reason: string, options?: RuleOptions): Verdict | null {
    return this.#applyRule(options?.rule, reason, "ask");
  }

  /** Denies a no, asks about an unknown, and has no opinion of a yes. */
  require(reason: string, options?: RuleOptions): Verdict | null {
    return this.#applyRule(options?.rule, reason, "require");
  }

  /** The answer and its evidence, on one line. */
  toString(): string {
    return this.#ask(native.summary);
  }

  toJSON(): Pick<Finding, "answer" | "command" | "gap"> {
    return { answer: this.answer, command: this.command, gap: this.gap };
  }

  #applyRule(rule: string | undefined, reason: string, action: string): Verdict | null {
    return readVerdict(this.#ask((...it) => native.applyRule(...it, rule, reason, action)));
  }

  #ask(call: (number: number, ...question: Question) => string | null): string {
    return this.#scan.use((number) => {
      const answer = native.find(number, ...this.#question);
      if (answer !== null && ANSWERS[answer] !== this.answer) {
        throw new Error("this finding is too old: the disk or the environment has changed since");
      }
      return call(number, ...this.#question);
    });
  }
}

/** It may hold a secret, which `console.log` and `JSON.stringify` must not show. */
function concealRealArgv(command: Command): Command {
  return Object.defineProperty(command, "realArgv", { enumerable: false });
}

/** An agent may have removed the directory that its hook runs in. */
function currentDirectory(): string | null {
  try {
    return process.cwd();
  } catch {
    return null;
  }
}
