import { createRequire } from "node:module";

export const require = createRequire(import.meta.url);

/** The path of a file in the package that holds this platform's binary and addon. */
export function platformFile(name: string): string {
  const owner = `cmdscan-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${owner}/${name}`);
  } catch (cause) {
    const advice = "It is an optional dependency, which exists for Linux, macOS and Windows.";
    throw new Error(`cmdscan needs the package ${owner}, which is not installed. ${advice}`, {
      cause,
    });
  }
}
