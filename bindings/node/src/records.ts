// The results that are plain data. They have the keys of `docs/json.md`, in camel case.

/** Every one of these is truthy, so compare it: `answer === "yes"`. */
export type Answer = "yes" | "no" | "unknown";

export type Decision = "deny" | "ask" | "warn" | "allow";

export type Shell = "bash" | "zsh" | "powershell";

/** Stands in for a fact that only running the text would tell. It is truthy, so compare facts with `===`. */
export interface Unknown {
  /** The reason. Within a word, it is the text that the part comes from, such as `$NAME`. */
  unknown: string;
}

/** Stands in for a word of which only parts are known, such as `build/$NAME`. */
export interface UnknownWord {
  parts: (string | Unknown)[];
  /** Whether it may turn out to be several words, or none. */
  maySplit: boolean;
}

export type Word = string | UnknownWord;

/** A part of the scanned text: `text.slice(span.start, span.end)`. */
export interface Span {
  start: number;
  end: number;
}

/** One step on the way to a command, such as the wrapper `sudo`. */
export interface Via {
  kind: string;
  name: string;
}

/** What a command does to one path. */
export interface FileEffect {
  access: "read" | "write" | "delete";
  path: Word;
  recursive: boolean;
}

/** What puts a command in a class, or else why it may be in it. */
export interface Evidence {
  /** The class, without its `@`. */
  class: string;
  kind?: string;
  /** A clause about the command: "would lose the changes in a.txt". */
  evidence?: string;
  advice?: string | null;
  /** The reason, if the command only may be in the class. */
  unknown?: string;
}

/** One ref that a push changes. */
export interface Update {
  /** `null` deletes the ref. */
  source: string | null;
  ref: string;
  forced: boolean;
  doubt: string | null;
}

/** Where a push goes, and what it changes there. */
export interface Push {
  summary: string;
  destinations: (string | Unknown)[];
  updates: (Update | Unknown)[];
  force: "none" | "lease" | "plain" | Unknown;
  skipsHooks: boolean | Unknown;
  dryRun: boolean | Unknown;
}

/** A local repository. */
export interface Repository {
  workTree: string | null;
  commonDir: string;
}

/** What a git command does. */
export interface Git {
  subcommand: Word | null;
  class: "read" | "change-local" | "change-remote" | Unknown;
  repository: Repository | Unknown | null;
  branch: string | Unknown | null;
  push: Push | null;
}

/** What a gh command does. */
export interface Gh {
  subcommand: Word[];
  repository: string | Unknown | null;
  method: string | Unknown | null;
  publishes: Answer;
}

/**
 * One command that the text may run, with its words expanded.
 *
 * Values that came from the environment or from files are hidden, except in `realArgv`.
 */
export interface Command {
  /** The command and how it was reached, on one line. */
  text: string;
  program: string | null;
  argv: Word[];
  /** The words with nothing hidden, and `null` for one that is not known. It is not enumerable. */
  realArgv: (string | null)[];
  cwd: Word;
  via: Via[];
  span: Span;
  /** Whether it runs on another machine or in a container. */
  elsewhere: boolean;
  /** Why it may not run at all. */
  doubt: string | null;
  files: FileEffect[];
  classes: Evidence[];
  git: Git | null;
  push: Push | null;
  gh: Gh | null;
}

/** A place where something is unknown. */
export interface Gap {
  span: Span;
  via: Via[];
  cause: string;
  reason: string;
  advice: string;
}

/** A part of the text as it was written, such as a `pipeline`. */
export interface Node {
  kind: string;
  span: Span;
  children?: Node[];
  after?: "&&" | "||";
  background?: boolean;
  negated?: boolean;
  name?: string;
  text?: string | null;
}

/** One rule that applies to a command, or may. */
export interface RuleHit {
  rule: string;
  decision: Decision;
  unknown: boolean;
  cause: string | null;
  paused: boolean;
  program: string | null;
  subcommand: string | null;
}
