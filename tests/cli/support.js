// Runs shell commands as a user would, with the built headroom on the PATH.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const build = path.join(root, "build");

export function runShell(script, directory = root) {
  const env = { ...process.env, PATH: `${build}:${process.env.PATH}` };
  return spawnSync("bash", ["-o", "pipefail", "-c", script], { cwd: directory, env, encoding: "utf8", input: "" });
}

// Wraps a test `body` that takes an empty temporary directory.
export const withTempDirectory = (body) => () => {
  const directory = fs.mkdtempSync(path.join(os.tmpdir(), "headroom-test-"));
  try {
    body(directory);
  } finally {
    fs.rmSync(directory, { recursive: true });
  }
};

export const pages = ["README.md", ...fs.readdirSync(path.join(root, "docs")).map((name) => `docs/${name}`)]
  .filter((name) => name.endsWith(".md"));

export const readPage = (page) => fs.readFileSync(path.join(root, page), "utf8");

export const getCodeBlocks = (page) =>
  [...readPage(page).matchAll(/^```(\w*)\n([^]*?)^```$/gm)].map(([, language, code]) => ({ language, code }));
