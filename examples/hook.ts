// A hook that denies force pushes, under any host. Node 22.18 and later run it as it is.

import { runHook } from "cmdscan";

runHook((call) => call.find("git push --force").deny("Do not force-push. Push a new commit instead."));
