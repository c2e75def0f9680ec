// Answers one question for each line of input, for bindings/tests/test_corpus.py.

import { createInterface } from "node:readline";

import { scan } from "cmdscan";

for await (const line of createInterface({ input: process.stdin })) {
  const [text, options, method, pattern, filters] = JSON.parse(line);
  console.log(scan(text, options)[method](pattern, filters).answer);
}
