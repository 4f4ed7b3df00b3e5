// End-to-end tests of the executable, run from a shell.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { withTempDirectory, readPage, root, runShell } from "./support.js";

const commands = [...runShell("headroom --help").stdout.matchAll(/^ {2}([a-z]+) {2,}/gm)].map(([, name]) => name);
const getHelp = (command) => runShell(`headroom help ${command}`).stdout;
const getOptions = (command) => getHelp(command).match(/(?<=^ {2}(-\w,)?)--[\w-]+/gm).filter((name) => name !== "--help");

test("the version is the newest release in the changelog", () => {
  assert.equal(runShell("headroom --version").stdout, `headroom ${readPage("CHANGELOG.md").match(/^## (\d\S+)/m)[1]}\n`);
});

test("each command has an example, and its options are in the man page and the manual", () => {
  assert.ok(commands.includes("run") && getOptions("run").includes("--output"));
  const sections = runShell("headroom man").stdout.replaceAll("\\-", "-").split(".SS headroom ");
  const reference = readPage("docs/commands.md");
  for (const command of commands) {
    assert.match(getHelp(command), new RegExp(`Examples:\n.*headroom ${command}`));
    assert.ok(reference.includes(`headroom ${command}`), `docs/commands.md lacks ${command}`);
    const section = sections.find((text) => text.startsWith(command));
    for (const option of getOptions(command)) {
      assert.ok(section.includes(option), `the man page lacks ${command} ${option}`);
      assert.equal(runShell(`grep -qrF -e ${option} docs`).status, 0, `docs/ lacks ${command} ${option}`);
    }
  }
});

test("bash completes commands and their own options, and uses default completion for files", () => {
  const getCompletions = (line) => runShell(`source <(headroom completion); COMP_WORDS=(${line})
    COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _headroom; echo -n "\${COMPREPLY[*]}"`).stdout;
  assert.equal(getCompletions("headroom rec"), "recommend record");
  assert.equal(getCompletions("headroom run site.yaml --att"), "--attempts");
  assert.equal(getCompletions("headroom eval --att"), "");
  assert.equal(getCompletions("headroom run r"), "");
});

test("invalid arguments exit with status 2 and suggest a fix", () => {
  for (const [commandLine, expectedMessage] of [["", /Usage: headroom/], ["rnu", /did you mean `run`/], ["run", /headroom run --help/],
    ["init dmeo", /one of .*demo/], ["keys polcy", /policy/], ["$'\\e[31m'", /no command ` \[31m`/]]) {
    const { status, stdout, stderr } = runShell(`headroom ${commandLine}`);
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, expectedMessage);
  }
});

test("init copies every file of each study", withTempDirectory((directory) => {
  for (const study of fs.readdirSync(path.join(root, "scenarios")).filter((name) => !name.includes("."))) {
    const copy = runShell(`headroom init ${study} -o ${study} &&
      diff -r -x '.*' -x '*.py' -x '*.schema.json' -x results ${study} "${root}/scenarios/${study}"`, directory);
    assert.equal(copy.status, 0, copy.stdout + copy.stderr);
  }
}));

test("init writes nothing if one of its files exists", withTempDirectory((directory) => {
  assert.equal(runShell("mkdir demo && echo mine > demo/scenario.yaml && headroom init demo", directory).status, 2);
  assert.equal(runShell("ls -A demo && cat demo/scenario.yaml", directory).stdout, "scenario.yaml\nmine\n");
}));

const run = "headroom init >/dev/null && headroom run scenario.yaml --no-report -o out";
for (const [destination, script, status] of [
  ["a closed pipe", `exec 3> >(true); wait $!; ${run} >&3 2>&3`, 0],
  ["a full device", `${run} >/dev/full`, 1],
  ["a closed stream", `${run} >&-`, 1],
]) {
  test(`printing to ${destination} gives status ${status} and complete results`, withTempDirectory((directory) => {
    const result = runShell(script, directory);
    assert.deepEqual([result.status, result.stderr], [status, status ? "error: cannot write to standard output\n" : ""]);
    assert.equal(runShell("headroom run scenario.yaml -o again && cmp {out,again}/summary.csv", directory).status, 0);
  }));
}

test("progress is drawn on a terminal only, and without escape sequences", withTempDirectory((directory) => {
  const { stdout } = runShell(`script --quiet --return --command '${run}' /dev/null`, directory);
  assert.match(stdout, /\r\[#+\] 6\/6 runs/);
  assert.ok(!stdout.includes("\x1b"));
  assert.equal(runShell("headroom run scenario.yaml --no-report", directory).stderr, "");
}));

test("an installed copy runs a study outside the checkout", withTempDirectory((directory) => {
  // --component prevents overwriting the install manifest of a real installation.
  const result = runShell(`cmake --install build --component Unspecified --prefix "${directory}" &&
    packaging/check_installed.sh "${directory}"`);
  assert.equal(result.status, 0, result.stderr);
}));
