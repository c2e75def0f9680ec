// bindings/tests/test_node.py runs this in the repository `app` of a clean home.

import assert from "node:assert/strict";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { inspect } from "node:util";
import { Worker } from "node:worker_threads";

import { PatternError, Policy, PolicyError, scan, ToolCall, Verdict, version } from "cmdscan";

const require = createRequire(import.meta.url);
const answer = (text, pattern, filters) => scan(text).find(pattern, filters).answer;

test("a finding has its evidence", () => {
  const yes = scan("cd ../lib && git p").find("git push", { branch: "main", repo: "acme/lib" });
  assert.equal(`${yes}`, "yes git push (via alias git p): push main -> github.com/acme/lib main");
  assert.deepEqual([yes.command.argv, yes.gap], [["git", "push"], null]);
  const unknown = scan('eval "$(cat)"').find("git push");
  assert.deepEqual([unknown.answer, unknown.command, unknown.gap.cause], ["unknown", null, "code"]);
  assert.equal(JSON.stringify(scan("ls").find("rm")), '{"answer":"no","command":null,"gap":null}');
});

test("each filter narrows", () => {
  for (const [text, name, matching, other] of [
    ["git push origin topic", "repo", "acme/app", "acme/lib"],
    ["git push origin topic", "branch", "top*", "main"],
    ["git push origin HEAD:refs/tags/v1", "tag", "v*", "w*"],
    ["cat .env", "reads", ".env", "*.pem"],
    ["echo > a.txt", "writes", "*.txt", "*.md"],
    ["rm a.txt", "deletes", "a.txt", "b.txt"],
  ]) {
    const answers = [matching, other, [other, matching]].map((it) => answer(text, "*", { [name]: it }));
    assert.deepEqual(answers, ["yes", "no", "yes"], name);
  }
  assert.equal(answer("rm ../lib/a", "*", { deletes: "./a", relativeTo: "../lib" }), "yes");
  assert.equal(answer("npm publish", "@publish"), "yes");
});

test("all asks about every command", () => {
  const findings = ["ls | wc", "ls; rm a", "ls; $(cat)"].map((text) => scan(text).all("@read-only"));
  assert.deepEqual(findings.map((it) => it.answer), ["yes", "no", "unknown"]);
  assert.equal(findings[1].command.program, "rm");
  assert.deepEqual(findings.map((it) => it.require("Only read.")?.decision), [undefined, "deny", "ask"]);
});

test("findAll gives each match", () => {
  const found = scan('rm a; ls; rm "$(cat)"; rm b').findAll("rm", { deletes: ["a", "b"] });
  assert.deepEqual(found.map((it) => it.answer), ["yes", "unknown", "yes"]);
  assert.deepEqual(found.map((it) => it.command?.text), ["rm a", undefined, "rm b"]);
});

test("commands have their effects and pushes", () => {
  const text = "echo '😀é' > out.txt; sudo git push -f origin HEAD:main; rm build/$(cat)";
  const [echo, , git, , rm] = scan(text).commands;
  assert.deepEqual(echo.files.map((it) => [it.access, it.path.endsWith("/app/out.txt")]), [["write", true]]);
  assert.equal(text.slice(git.span.start, git.span.end), "sudo git push -f origin HEAD:main");
  assert.deepEqual(git.via, [{ kind: "wrapper", name: "sudo" }]);
  assert.deepEqual([git.push.force, git.push.dryRun, git.git.branch], ["plain", false, "topic"]);
  assert.equal(git.push.updates[0].ref, "refs/heads/main");
  assert.deepEqual([rm.argv[1].parts[0], rm.argv[1].maySplit, rm.realArgv], ["build/", true, ["rm", null]]);
  assert.equal(scan("a | b; (c | d)").nodes("pipeline").length, 2);
});

test("the options set the world", () => {
  assert.equal(scan("git p", { cwd: "../lib" }).find("git push", { branch: "main" }).answer, "yes");
  assert.equal(scan("git $V", { env: { V: "push", W: undefined } }).find("git push").answer, "yes");
  assert.equal(scan("ri a", { shell: "powershell" }).find("*", { deletes: "a" }).answer, "yes");
  assert.equal(scan("git p", { textOnly: true }).find("git push").answer, "unknown");
});

test("a secret is shown only on request", () => {
  const secret = "sk-live-93kfj20dkq";
  const scanned = scan("curl -u me:$API_KEY example.com", { env: { API_KEY: secret } });
  const finding = scanned.find("curl");
  const shown = [JSON.stringify([scanned, finding]), inspect([scanned.commands, finding.command])];
  assert.ok(!`${shown} ${finding} ${finding.deny("No.")}`.includes(secret));
  assert.equal(finding.command.realArgv[2], `me:${secret}`);
  assert.equal(scanned.hide(`me:${secret}`), "me:$API_KEY");
});

test("bad input is refused with its cause", () => {
  for (const [call, type, message] of [
    [() => scan(undefined), TypeError, /text must be a string/],
    [() => scan("ls", { cdw: "." }), TypeError, /unknown option `cdw`/],
    [() => scan("ls", "."), TypeError, /an object of options/],
    [() => scan("ls", { cwd: 1 }), TypeError, /^cwd: /],
    [() => scan("ls", { cwd: "gone" }), RangeError, /no such directory: gone/],
    [() => scan("ls", { shell: "fish" }), RangeError, /fish/],
    [() => answer("ls", "*", { brnach: "main" }), TypeError, /unknown option `brnach`/],
    [() => answer("ls", "*", { branch: /main/ }), TypeError, /^branch: expected a string/],
    [() => answer("ls", "*", { branch: [] }), PatternError, /empty list/],
    [() => answer("ls", "*", { reads: "[a" }), PatternError, /\[a/],
    [() => answer("ls", "git push --froce"), PatternError, /--force/],
    [() => new Verdict("block", "No."), RangeError, /not a decision/],
    [() => ToolCall.parse("{"), RangeError, /payload cannot be read/],
    [() => Policy.parse("\n[["), PolicyError, /:2: /],
    [() => Policy.load("gone.toml"), PolicyError, /no such file/],
  ]) {
    assert.throws(call, (error) => error instanceof type && message.test(error.message), `${call}`);
  }
});

test("any text has an answer", () => {
  assert.equal(answer("echo \ud800\0; git push", "git push"), "yes");
  assert.equal(answer("x".repeat(50_000_000), "git push"), "unknown");
  assert.notEqual(scan(`${"( ".repeat(5000)}ls${" )".repeat(5000)}`).gaps.length, 0);
});

test("a policy decides", () => {
  const verdict = Policy.builtIn().decide("git pf");
  assert.ok(verdict instanceof Verdict);
  assert.deepEqual([verdict.decision, verdict.rule], ["deny", "no-force-push"]);
  assert.equal(Policy.discover().decide("git push"), null);
  assert.equal(Policy.discover().decide("git push", { subagent: true }).decision, "deny");
  const own = Policy.parse('[[rule]]\nname = "a"\nmatch = "*"\nreads = ["x"]\ndecision = "ask"');
  const call = ToolCall.parse({ tool_name: "Read", tool_input: { file_path: "x" }, session_id: "s" });
  assert.deepEqual([own.ruleNames, own.judge(call).rule, own.decide("git pf")], [["a"], "a", null]);
  assert.deepEqual([call.tool, call.command, call.payload.session_id], ["Read", null, "s"]);
  assert.equal(own.scan("git p").find("git push").answer, "yes");
});

test("an old scan still answers, or says that it cannot", () => {
  writeFileSync("ship.sh", "git push\n");
  const [kept, stale] = [scan("git p"), scan("sh ship.sh").find("git push")];
  const before = process.memoryUsage.rss();
  for (let count = 0; count < 30_000; count++) scan("git push origin main", { textOnly: true });
  assert.ok(process.memoryUsage.rss() - before < 30 << 20, "the loop's scans are freed");
  assert.equal(kept.find("git push").command.program, "git");
  rmSync("ship.sh");
  assert.throws(() => stale.deny("No."), /too old/);
});

test("a worker has its own scans", async () => {
  const code = `const { scan } = require(${JSON.stringify(require.resolve("cmdscan"))});
    require("node:worker_threads").parentPort.postMessage(scan("git p").find("git push").answer);`;
  const mine = scan("ls");
  assert.deepEqual(await once(new Worker(code, { eval: true }), "message"), ["yes"]);
  assert.equal(mine.find("git push").answer, "no");
});

test("a panic is thrown", (context) => {
  const addon = `cmdscan-${process.platform}-${process.arch}/cmdscan.node`;
  const { panic } = createRequire(require.resolve("cmdscan"))(addon);
  if (!panic) return context.skip("only a build in the dev profile panics on request");
  assert.throws(panic, { code: "Internal", message: "a bug in cmdscan: on request" });
  assert.equal(answer("ls", "ls"), "yes");
});

test("the version is the package's", () => {
  assert.equal(version, require("cmdscan/package.json").version);
});
