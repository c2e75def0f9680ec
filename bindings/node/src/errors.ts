/** The base of cmdscan's own errors. A wrong argument throws a `TypeError` or a `RangeError`. */
export class CmdscanError extends Error {
  override name = "CmdscanError";
}

/** A pattern or a filter is not valid. */
export class PatternError extends CmdscanError {
  override name = "PatternError";
}

/** A policy cannot be read, or is not valid. The message names the file and the line. */
export class PolicyError extends CmdscanError {
  override name = "PolicyError";
}

/** A bug in cmdscan. The module can still be used. */
export class InternalError extends CmdscanError {
  override name = "InternalError";
}

/** The class for each `code` with which the addon throws. */
const CLASSES: Record<string, new (message: string) => Error> = {
  Type: TypeError,
  Value: RangeError,
  Pattern: PatternError,
  Policy: PolicyError,
  Internal: InternalError,
  StringExpected: TypeError,
  InvalidArg: TypeError,
};

/** Calls the addon, and gives its errors their classes. @internal */
export function attempt<T>(call: () => T): T {
  try {
    return call();
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    const Class = CLASSES[code];
    throw Class ? new Class(message) : error;
  }
}

/** `value`, which a caller without types may have given as anything. @internal */
export function expectString(name: string, value: unknown): string {
  if (typeof value !== "string") {
    throw new TypeError(`${name} must be a string, not ${value === null ? "null" : typeof value}`);
  }
  return value;
}
