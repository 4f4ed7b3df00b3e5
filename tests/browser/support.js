// Runs headroom and opens its reports in Chromium from a file URL, with no server.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";
import { read } from "vega";

export const root = fileURLToPath(new URL("../..", import.meta.url));
const program = process.env.HEADROOM_PROGRAM ?? path.join(root, "build/headroom");
const timeoutMs = 300_000;

export const runHeadroom = (...args) => execFileSync(program, args, { encoding: "utf8", stdio: "pipe" });

export const readCsv = (file) => read(fs.readFileSync(file, "utf8"), { type: "csv" });

export function launchBrowser() {
  const executablePath =
    process.env.HEADROOM_BROWSER ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, timeout: timeoutMs, args: ["--disable-gpu", "--disable-quic"] });
}

// `problems` collects the page's errors and warnings, and any request beyond the file itself.
export async function openReport(browser, directory, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, ...options });
  page.setDefaultTimeout(timeoutMs);
  const url = pathToFileURL(path.join(directory, "report.html")).href;
  const problems = [];
  page.on("console", (message) => problems.push(`${message.type()}: ${message.text()}`));
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("request", (request) => request.url() === url || problems.push(`request for ${request.url()}`));
  await page.goto(url);
  await page.waitForSelector("body[data-drawn]");
  return { page, problems };
}
