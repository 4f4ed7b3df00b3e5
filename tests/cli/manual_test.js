// Runs the `sh` blocks of each page in order, on the tutorial's site. An `output` block quotes the one before it.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { build, getCodeBlocks, withTempDirectory, pages, readPage, root, runShell } from "./support.js";

// These need a cluster, or build and install, which packaging/clean_system.sh and tarball.sh test.
const skippedCommands = /^(\.\/dev|packaging|sudo|git|cmake|tar|export PATH|condor_(?!history|status)|sbatch)\b.*/gm;

const tutorial = path.join(root, "scenarios/tutorial");
const commandStubs = `
  condor_history() { zcat "${tutorial}/history.json.gz"; }
  condor_status() { cat "${tutorial}/status.long"; }`;

function prepareSite(directory) {
  fs.symlinkSync(build, path.join(directory, "build"));
  const result = runShell(`set -e; cp -R "${root}/scenarios" "${tutorial}"/{history.json.gz,status.long,config.d} .
    headroom import history.json.gz status.long config.d -o site
    cp -R site/{jobs.csv,curves.csv,config} . && cp site/scenario.yaml site.yaml`, directory);
  assert.equal(result.status, 0, result.stderr);
}

for (const page of pages) {
  test(`the commands of ${page} work`, withTempDirectory((directory) => {
    const blocks = getCodeBlocks(page);
    if (blocks.some(({ language }) => language === "sh")) prepareSite(directory);
    let lastOutput = "";
    for (const { language, code } of blocks) {
      if (language === "output") {
        for (const line of code.split("\n").filter((text) => text !== "..."))
          assert.ok(lastOutput.includes(line), `${page} quotes\n${line}\nbut the command printed\n${lastOutput}`);
      } else if (language === "sh") {
        const script = code.replace(skippedCommands, "").replaceAll("/etc/condor/config.d", "config.d");
        const result = runShell(`set -e; ${commandStubs}\n${script}\nprintf '\\0%s' "$PWD"`, directory);
        assert.equal(result.status, 0, `${script}\n${result.stderr}`);
        [lastOutput, directory] = result.stdout.split("\0");
      }
    }
  }));
}

test("links resolve to a file and a heading", () => {
  const toAnchor = (heading) => heading.toLowerCase().replace(/[^\w\- ]/g, "").trim().replaceAll(" ", "-");
  for (const page of pages) {
    for (const [link, file, anchor] of readPage(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? path.join(path.dirname(page), file) : page;
      assert.ok(fs.existsSync(path.join(root, target)), `${page}: ${link}`);
      if (anchor) assert.ok(readPage(target).match(/^#+ .*/gm).map(toAnchor).includes(anchor), `${page}: ${link}`);
    }
  }
});

test("the README lists every page", () => {
  for (const page of pages.slice(1)) assert.ok(readPage("README.md").includes(`(${page})`), page);
});
