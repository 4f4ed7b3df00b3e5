import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import Ajv from "ajv";
import * as yaml from "js-yaml";

import { getCodeBlocks, withTempDirectory, pages, root, runShell } from "./support.js";

const validate = new Ajv({ strictSchema: true, allowUnionTypes: true }).compile(JSON.parse(runShell("headroom schema").stdout));
const minimalScenario = { pool: [{ name: "worker", cpus: 8, memory: "16GiB" }], workload: { jobs: "jobs.csv" } };
const extendMinimal = (text) => ({ ...minimalScenario, ...yaml.load(text) });

function assertValid(scenario, name) {
  assert.ok(validate(scenario), `${name}: ${JSON.stringify(validate.errors)}`);
}

test("the shipped, recorded and imported scenarios are valid", withTempDirectory((directory) => {
  const found = runShell(`headroom import tests/cases/import/{history.json.gz,status.long.gz,policy.config} -o "${directory}" >&2
    find scenarios tests/cases "${directory}" -name '*.yaml'`).stdout.trim().split("\n");
  assert.ok(found.length > 20 && found.includes(path.join(directory, "scenario.yaml")));
  for (const file of found) assertValid(yaml.load(fs.readFileSync(path.resolve(root, file), "utf8")), file);
}));

test("the manual's scenarios are valid", () => {
  for (const page of pages)
    for (const { language, code } of getCodeBlocks(page)) if (language === "yaml") assertValid(extendMinimal(code), page);
});

test("the starter is valid with its suggestions uncommented", () => {
  const starter = fs.readFileSync(path.join(root, "scenarios/starter/scenario.yaml"), "utf8");
  const scenario = yaml.load(starter.replace(/^( *)# (?=\w+: )/gm, "$1"));
  assert.deepEqual(scenario.goal, { maximize: "jobs_per_day" });
  assertValid(scenario, "starter");
});

for (const [valid, invalid, text] of [
  ["replications", "replicatoins", "WORD: 3"],
  ["3", "many", "replications: WORD"],
  ["memory", "memroy", "pool: [{cpus: 8, WORD: 1GiB}]"],
  ["sl7", "sl8", "pool: {cpus: 8, memory: 1GiB, platform: WORD}"],
  ["8", "[8]", "pool: [{cpus: WORD, memory: 1GiB}]"],
  ["hard", "hrad", "policy: {enforcement: WORD}"],
  ["factor", "facter", "policy: {retry: {WORD: 2}}"],
  ["hold_above", "hold_abve", "policy.WORD: off"],
  ["runtime", "run_time", "workload: {classes: {a: {WORD: {mean: 1h}}}}"],
  ["count", "cuont", "variants: {a: {pool.worker.WORD: 2}}"],
  ["soft", "sfot", "variants: {a: {pool.*.policy.enforcement: WORD}}"],
  ["overcommit", "overcomit", "sweep: {policy.WORD: [1, 2]}"],
  ["none", "nine", "sweep: {policy.enforcement: [hard, WORD]}"],
  ["step", "stpe", "search: {policy.overcommit: {from: 1, to: 2, WORD: 0.5}}"],
  ["jobs_per_day", "jobs_a_day", "goal: {maximize: WORD}"],
  ["held_share", "hold_share", "limits: {WORD: 1%}"],
]) {
  test(`the schema accepts ${valid} and rejects ${invalid}`, () => {
    assertValid(extendMinimal(text.replace("WORD", valid)), text);
    assert.equal(validate(extendMinimal(text.replace("WORD", invalid))), false);
  });
}
