import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, describe, test } from "node:test";

import { runHeadroom, launchBrowser, openReport, readCsv, root } from "./support.js";

const studies = fs.readdirSync(path.join(root, "scenarios"))
  .filter((name) => fs.existsSync(path.join(root, "scenarios", name, "scenario.yaml")));
const hostileOwners = ["</script><b>", "=1+1", "a|b *c* `d`", "__proto__"];

async function assertChartsDrawn(page, problems) {
  const charts = await page.$$eval(".chart", (figures) => figures.map((figure) => ({
    kind: figure.dataset.kind,
    marks: [...figure.querySelectorAll(".role-mark > *")].filter((mark) => mark.getBBox().width + mark.getBBox().height > 0).length,
    broken: /NaN|undefined|Infinity/.test(figure.querySelector(".plot").innerHTML),
  })));
  assert.deepEqual(problems, []);
  assert.ok(charts.length > 0);
  assert.deepEqual(charts.filter((chart) => chart.marks === 0 || chart.broken), []);
  return new Set(charts.map((chart) => chart.kind));
}

// Each cell of a summary.csv column must equal the mean over the point's replications.
async function assertMetricsMatch(page, directory, firstReplication = 1) {
  const points = [];
  for (const row of readCsv(path.join(directory, "summary.csv"))) {
    if (row.replication === "1") points.push([]);
    if (row.replication >= firstReplication) points.at(-1).push(row);
  }
  const cells = await page.$$eval("tr[data-point] td[data-value]", (found) => found.map((cell) => ({
    point: cell.parentElement.dataset.point,
    column: cell.closest("table").tHead.rows[0].cells[cell.cellIndex].dataset.column,
    value: Number(cell.dataset.value),
    text: cell.textContent,
  })));
  assert.equal(new Set(cells.map((cell) => cell.point)).size, points.length);
  const sizes = { "": 1, "%": 0.01, s: 1, min: 60, h: 3600, d: 86400 };
  for (const { point, column, value, text } of cells) {
    const mean = points[point].reduce((sum, row) => sum + Number(row[column]), 0) / points[point].length;
    assert.ok(Math.abs(value - mean) <= 1e-9 * Math.abs(mean) + 1e-9, `${column}: ${value} against ${mean}`);
    const [, digits, unit] = text.replaceAll(",", "").match(/([\d.]+) ?(.*)$/);
    const tolerance = 0.06 * mean + (unit === "s" ? 0.5 : 0.05 * sizes[unit]);
    assert.ok(Math.abs(digits * sizes[unit] - mean) <= tolerance, `${column}: ${text} against ${mean}`);
  }
}

// Enough jobs to queue, of which some exceed the default request.
function writeBusyPool(directory, extraYaml) {
  fs.mkdirSync(directory);
  const jobs = Array.from({ length: 240 }, (_, job) =>
    [hostileOwners[job % 4], 40 * job, 1800 + 7 * job, job % 4 === 0 ? 2500 + job : 600 + 2 * job, job % 4 === 3 ? 6000 : "", "grows"].join());
  fs.writeFileSync(path.join(directory, "curves.csv"), "curve,t_s,rss_mib\ngrows,0,50\ngrows,70,100\ngrows,100,100");
  fs.writeFileSync(path.join(directory, "jobs.csv"), ["owner,submit_s,runtime_s,peak_memory_mib,request_memory_mib,curve", ...jobs].join("\n"));
  fs.writeFileSync(path.join(directory, "scenario.yaml"), `name: <i>Busy</i>
pool: [{name: worker, count: 2, cpus: 16, memory: 32GiB}]
workload: {jobs: jobs.csv, curves: curves.csv}
policy: {default_request_memory: 2GiB}
${extraYaml}`);
  return path.join(directory, "scenario.yaml");
}

describe("report.html", () => {
  let browser, tempDirectory;
  const getTempPath = (name) => path.join(tempDirectory, name);
  before(async () => {
    tempDirectory = fs.mkdtempSync(path.join(os.tmpdir(), "headroom-"));
    browser = await launchBrowser();
    const extraYaml = "replications: 3\nvariants: {today: {}, =again: {policy.retry: {factor: 2}}}\nsweep: {policy.overcommit: [1, 1.2, 1.4]}";
    runHeadroom("run", writeBusyPool(getTempPath("busy"), extraYaml), "-o", getTempPath("busy"), "--attempts");
  });
  after(async () => {
    await browser?.close();
    fs.rmSync(tempDirectory, { recursive: true });
  });

  for (const study of studies) {
    test(`${study} draws its charts offline, with the values of summary.csv`, async () => {
      runHeadroom("run", path.join(root, "scenarios", study, "scenario.yaml"), "-o", getTempPath(study));
      const { page, problems } = await openReport(browser, getTempPath(study));
      await assertChartsDrawn(page, problems);
      await assertMetricsMatch(page, getTempPath(study));
      await page.close();
    });
  }

  test("a sweep draws every kind of chart, and users' text stays text", async () => {
    const { page, problems } = await openReport(browser, getTempPath("busy"));
    const kinds = await assertChartsDrawn(page, problems);
    assert.deepEqual([...kinds].sort(), ["bars", "core_hours", "front", "lines", "pool_memory", "requests", "story", "waits"]);
    await assertMetricsMatch(page, getTempPath("busy"));

    assert.equal(await page.textContent("h1"), "<i>Busy</i>");
    assert.deepEqual((await page.locator("#owners td:first-child").allTextContents()).sort(), hostileOwners.slice().sort());
    await page.locator("#owners .mark-rect.role-mark path").first().hover();
    assert.ok(hostileOwners.includes(await page.textContent("#vg-tooltip-element.visible td.value")));
    assert.equal(await page.locator("b").count(), 0);
    await page.close();

    const markdown = fs.readFileSync(getTempPath("busy/report.md"), "utf8");
    assert.ok(markdown.startsWith("# &lt;i&gt;Busy&lt;/i&gt;\n"));
    assert.doesNotMatch(markdown.replace(/```[^]*?```/g, ""), /[<>]|a\|b/);
    assert.ok(readCsv(getTempPath("busy/attempts.csv")).some((row) => row.owner === "'=1+1"));
    for (const file of fs.readdirSync(getTempPath("busy")).filter((name) => name.endsWith(".csv") && name !== "jobs.csv"))
      assert.doesNotMatch(fs.readFileSync(getTempPath(`busy/${file}`), "utf8"), /(^|,)"?=/m, file);
  });

  test("two swept keys draw a heat map", async () => {
    const extraYaml = "sweep: {policy.overcommit: {from: 1, to: 2, step: 0.2}, policy.default_request_memory: {from: 1GiB, to: 6GiB, step: 1GiB}}";
    runHeadroom("run", writeBusyPool(getTempPath("grid"), extraYaml), "-o", getTempPath("grid"));
    const { page, problems } = await openReport(browser, getTempPath("grid"));
    assert.ok((await assertChartsDrawn(page, problems)).has("heat_map"));
    await assertMetricsMatch(page, getTempPath("grid"));
    await page.close();
  });

  for (const [command, kind] of [["recommend", "front"], ["capacity", "load"], ["size", "bars"]]) {
    test(`${command} writes a report, and can anonymize it`, async () => {
      const directory = getTempPath(command);
      const scenario = writeBusyPool(directory, "");
      runHeadroom(command, scenario, "-o", directory);
      const { page, problems } = await openReport(browser, directory);
      assert.ok((await assertChartsDrawn(page, problems)).has(kind));
      // The search used replication 1, so the report excludes it.
      if (command === "recommend") await assertMetricsMatch(page, directory, 2);
      await page.close();

      const readReports = () => ["html", "md"].map((extension) => fs.readFileSync(path.join(directory, `report.${extension}`), "utf8")).join();
      const names = ["=1+1", "a|b *c*", "Busy", tempDirectory];
      assert.deepEqual(names.filter((name) => readReports().includes(name)), names);
      runHeadroom(command, scenario, "-o", directory, "--anonymize");
      assert.deepEqual(names.filter((name) => readReports().includes(name)), []);
    });
  }

  test("tables sort, configuration copies, and the page prints", async () => {
    const { page } = await openReport(browser, getTempPath("busy"), { permissions: ["clipboard-read", "clipboard-write"] });
    const table = page.locator("#jobs table").last();
    const getWaits = () => table.locator("td:last-child").evaluateAll((cells) => cells.map((cell) => Number(cell.dataset.value)));
    const ascending = (await getWaits()).sort((a, b) => a - b);
    assert.ok(ascending[0] < ascending.at(-1));
    await table.locator("th button").last().click();
    assert.deepEqual(await getWaits(), ascending.slice().reverse());
    await table.locator("th button").last().click();
    assert.deepEqual(await getWaits(), ascending);

    await page.locator("#answer .copy").last().click();
    await page.waitForSelector("text=Copied");
    assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^SYSTEM_PERIODIC_RELEASE = /m);

    await page.emulateMedia({ media: "print", colorScheme: "dark" });
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(255, 255, 255)");
    assert.equal(await page.locator("nav:visible, .copy:visible").count(), 0);
    await page.close();
  });

  test("on a phone in dark mode nothing is wider than the screen", async () => {
    const { page, problems } = await openReport(browser, getTempPath("busy"), { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
    await assertChartsDrawn(page, problems);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    assert.notEqual(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(255, 255, 255)");
    await page.close();
  });
});
