// `headroom record` as a process, on a mock cgroup tree.
import assert from "node:assert/strict";
import { test } from "node:test";

import { withTempDirectory, runShell } from "./support.js";

test("a killed recorder keeps its rows, and one that is restarted continues the job", withTempDirectory((directory) => {
  const result = runShell(`set -e
    set_usage() { echo "anon $(($1 << 20))" >stat && mv stat cgroup/slot1/memory.stat; }
    record_until() {
      headroom record --cgroup-root cgroup --interval 0.02s --duration 60s -o out &
      timeout 60 sh -c "until grep -qs ,$(($1 << 10)), out/*.csv; do sleep 0.02; done"
      kill -$2 $!
    }
    mkdir -p cgroup/slot1
    set_usage 300 && record_until 300 KILL && { wait $! || true; }
    set_usage 100 && record_until 100 TERM && wait $!
    headroom import out -o site >/dev/null
    cut -d, -f1,3 site/curves.csv | uniq`, directory);
  assert.equal(result.status, 0, result.stderr);
  assert.match(result.stdout, /^Recorded 1 job in out\/.*\ncurve,rss_mib\nslot1,300\nslot1,100\n$/);
}));
