// Keeps an agent off the protected branches, and from closing or deleting things on GitHub.
//
// It has the purpose of `git-safety.js` in karanb192/claude-code-hooks.

import { runHook } from "cmdscan";

const PROTECTED = ["main", "master"];
const LEFT_TO_PEOPLE = ["pr merge", "pr close", "issue close", "release delete", "repo delete"];

runHook(function* (call) {
  yield call.find("git push --force").deny("Do not force-push.");
  for (const verb of ["push", "commit", "merge", "rebase", "reset"]) {
    yield call.find(`git ${verb}`, { branch: PROTECTED }).deny("Work on a branch of your own.");
  }
  for (const branch of PROTECTED) {
    for (const option of ["-d", "-D"]) {
      yield call.find(`git branch ${option} ${branch}`).deny(`Do not delete ${branch}.`);
    }
  }
  // For a push, the filter `branch` is about where it goes. This is about where it comes from.
  for (const push of call.scan().findAll("git push")) {
    const current = push.command?.git?.branch;
    if (typeof current === "string" && PROTECTED.includes(current)) {
      yield push.deny(`Do not push while on ${current}.`);
    }
  }
  for (const action of LEFT_TO_PEOPLE) {
    yield call.find(`gh ${action}`).deny(`Leave \`gh ${action}\` to the user.`);
  }
});
