// What the declarations must refuse. It is only compiled.

import { runHook, scan, Verdict } from "cmdscan";

const finding = scan("git push").find("git push", { branch: ["main"] });

// @ts-expect-error An answer is not a boolean.
export const matches: boolean = finding.answer;
// @ts-expect-error There is no such answer.
export const isMisspelt = finding.answer === "true";
// @ts-expect-error A fact may be unknown.
export const isDryRun: boolean | undefined = finding.command?.push?.dryRun;
// @ts-expect-error There is no such filter.
scan("ls").find("*", { read: ".env" });
// @ts-expect-error A check cannot be async.
runHook(async () => new Verdict("deny", "No."));
