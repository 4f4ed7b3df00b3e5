// Charts of jobs and their memory.
/* global colour, seriesColours, formatCount, formatDuration, formatMemory, getTimeUnit, getDistinct, findMaxAbs, makeScale, makeChannel, tooltip,
   makeLayer, makeLegend, chartKinds */

const memoryLabelExpression = "datum.value < 1024 ? datum.value + ' MiB' : format(datum.value / 1024, ',') + ' GiB'";

// Ticks are powers of two, subdivided into halves or quarters if the domain is narrow.
function makeLog2Axis(field, title, amounts, maxTickCount) {
  const domain = [Math.min(...amounts) / 1.3, Math.max(...amounts) * 1.3];
  const doublings = Math.log2(domain[1] / domain[0]);
  const steps = doublings < 1.5 ? [1, 1.25, 1.5, 1.75] : doublings < 3 ? [1, 1.5] : [1];
  const values = [];
  for (let power = -10; power < 34; power += Math.ceil(doublings / maxTickCount))
    values.push(...steps.map((step) => step * 2 ** power).filter((mib) => mib >= domain[0] && mib <= domain[1]));
  return makeChannel(field, title, { scale: { type: "log", base: 2, domain, nice: false },
    axis: { values, tickCount: 100, labelExpr: memoryLabelExpression, labelOverlap: true } });
}

chartKinds.requests = ({ rows, classes }, width) => {
  const [requests, peaks] = [getDistinct(rows, "request"), getDistinct(rows, "peak")];
  // A narrow range of requests would flatten the diagonal.
  const isNarrow = Math.max(...requests) < 2 * Math.min(...requests);
  const x = makeLog2Axis("request", "Memory requested", isNarrow ? [...peaks, ...requests] : requests, width / 80);
  const y = makeLog2Axis("peak", "True peak memory", [...peaks, ...requests], 9);
  const [from, to] = y.scale.domain;
  const points = rows.map((row) => ({
    ...row, fill: row.over ? colour.red : colour.blue,
    tip: { Jobs: formatCount(row.jobs), Requested: formatMemory(row.request), Peak: formatMemory(row.peak) },
  }));
  const height = 280;
  const toPixel = (mib) => (height * Math.log(mib / from)) / Math.log(to / from);
  let lastLabelPixel = -Infinity;
  const lines = classes.filter(({ peak }) => peak > from && peak < to).map((peakClass) => {
    lastLabelPixel = Math.max(toPixel(peakClass.peak) + 8, lastLabelPixel + 14);
    return { ...peakClass, top: height - lastLabelPixel };
  });
  const maxJobCount = findMaxAbs(rows, "jobs");
  const diagonal = x.scale.domain.map((mib) => ({ request: mib, peak: mib }));
  return {
    legend: [
      { label: "Within their request", colour: colour.blue, shape: "dot" },
      { label: "Above their request", colour: colour.red, shape: "dot" },
      { label: "Peak equals request", colour: colour.grey, shape: "dashed" },
      ...(lines.length > 0 ? [{ label: "Typical peak of a class of jobs", colour: colour.green, shape: "dotted" }] : []),
    ],
    height,
    layer: [
      makeLayer(diagonal, { type: "line", color: colour.grey, strokeDash: [5, 4], strokeWidth: 1.5 }, { x, y }),
      makeLayer(lines, { type: "rule", color: colour.green, strokeDash: [2, 3], strokeWidth: 1.5 }, { y }),
      makeLayer(points, { type: "circle", opacity: 0.6 }, {
        x, y, color: { field: "fill", scale: null }, tooltip,
        size: makeChannel("jobs", null, { scale: { domain: [0, maxJobCount], range: [16, Math.min(320, 30 + 25 * maxJobCount)] } }),
      }),
      makeLayer(lines, { type: "text", align: "left", x: 6, fontSize: 11 },
        { y: makeChannel("top", null, { scale: null, axis: null }), text: { field: "name" } }),
    ],
  };
};

chartKinds.waits = ({ rows, policies: policyRows }) => {
  const scale = makeScale("seconds", findMaxAbs(rows, "p95"));
  const [sizes, policies] = [getDistinct(rows, "size"), getDistinct(policyRows, "name")];
  const points = rows.map((row) => ({
    ...row, median: row.p50 / scale.size, long: row.p95 / scale.size,
    tip: { Policy: row.policy, Request: row.size, Jobs: formatCount(row.jobs), "Median wait": formatDuration(row.p50), "95% start within": formatDuration(row.p95) },
  }));
  const position = {
    y: { field: "size", type: "ordinal", title: "Memory requested", scale: { domain: sizes, paddingInner: 0.3 }, axis: { ticks: false, labelPadding: 8 } },
    yOffset: { field: "policy", type: "nominal", scale: { domain: policies } },
    color: { field: "policy", type: "nominal", scale: { domain: policies, range: seriesColours } },
    tooltip,
  };
  const x = (field) => makeChannel(field, `Wait to first start${scale.suffix}`);
  return {
    legend: policies.length > 1 ? makeLegend(policies, seriesColours, "dot") : [],
    height: Math.max(100, sizes.length * (16 + 11 * policies.length)),
    layer: [
      makeLayer(points, { type: "rule", strokeWidth: 2.5 }, { ...position, x: x("median"), x2: { field: "long" } }),
      makeLayer(points, { type: "circle", size: 70, opacity: 1 }, { ...position, x: x("median") }),
    ],
  };
};

// Charts in a group share `end` and `max_mib`, so that their axes are equal.
chartKinds.pool_memory = ({ rows, kills, physical, end, max_mib }) => {
  const unit = getTimeUnit(end);
  const [size, name] = max_mib > 4 * 2 ** 20 ? [2 ** 20, "TiB"] : [1024, "GiB"];
  const x = makeChannel("t", `Time (${unit.name})`, { scale: { domain: [0, end / unit.size], nice: false }, axis: { grid: false } });
  const y = (field) => makeChannel(field, `Memory (${name})`, { scale: { domain: [0, (1.1 * max_mib) / size], nice: false } });
  const text = (mib) => `${formatCount(mib / size)} ${name}`;
  const points = rows.map((row) => ({
    t: row.t / unit.size, allocated: row.allocated / size, used: row.used / size,
    tip: { Time: formatDuration(row.t), Physical: text(physical), Allocated: text(row.allocated), Used: text(row.used) },
  }));
  const marks = kills.map((kill) => ({ t: kill.t / unit.size, jobs: kill.jobs, tip: { Time: formatDuration(kill.t), "Jobs killed": formatCount(kill.jobs) } }));
  return {
    legend: [
      { label: "Physical", colour: colour.foreground, shape: "dashed" },
      { label: "Allocated to jobs", colour: colour.orange, shape: "line" },
      { label: "Really used", colour: colour.blue, shape: "box" },
      ...(marks.length > 0 ? [{ label: "Jobs killed (larger for more)", colour: colour.red, shape: "cross" }] : []),
    ],
    height: 170,
    layer: [
      makeLayer(points, { type: "area", color: colour.blue, opacity: 0.75 }, { x, y: y("used"), tooltip }),
      makeLayer(points, { type: "line", color: colour.orange, strokeWidth: 1.8 }, { x, y: y("allocated"), tooltip }),
      makeLayer([{ level: physical / size, tip: { Physical: text(physical) } }], { type: "rule", color: colour.foreground, strokeDash: [5, 4] }, { y: y("level"), tooltip }),
      makeLayer(marks, { type: "point", shape: "cross", angle: 45, filled: true, color: colour.red, opacity: 0.9, y: 4 },
        { x, size: makeChannel("jobs", null, { scale: { domain: [0, Math.max(3, findMaxAbs(kills, "jobs"))], range: [30, 95] } }), tooltip }),
    ],
  };
};

// In drawing order. `tag` is an inline label, so that the chart is readable without its legend.
const timelineStyles = [
  { series: "slot", label: "Memory given to the job", tag: "Given", colour: colour.grey, shape: "dashed", dash: [6, 4] },
  { series: "rule", label: "Threshold of the hold rule", tag: "Hold above", colour: colour.pink, shape: "dashed", dash: [6, 4] },
  { series: "limit", label: "Limit that the kernel enforces", tag: "Limit", colour: colour.red, shape: "line", dash: [1, 0] },
  { series: "needed", label: "What it would have used", colour: colour.sky, shape: "dotted", dash: [2, 2] },
  { series: "true", label: "True use", colour: colour.blue, shape: "line", dash: [1, 0] },
  { series: "reported", label: "Peak that HTCondor reported", colour: colour.orange, shape: "dashed", dash: [5, 3] },
];

// `rows` hold a level until the next row of their series and attempt. `ends` are where attempts were stopped.
chartKinds.story = ({ rows, ends, end, max_mib }) => {
  const [unit, height] = [getTimeUnit(end), 200];
  const [size, name] = max_mib > 20000 ? [1024, "GiB"] : [1, "MiB"];
  const styles = timelineStyles.filter(({ series }) => rows.some((row) => row.series === series));
  const x = makeChannel("t", `Running time (${unit.name})`,
    { scale: { domain: [0, (1.05 * end) / unit.size], nice: false }, axis: { grid: false } });
  const y = makeChannel("mib", `Memory (${name})`, { scale: { domain: [0, (1.12 * max_mib) / size], nice: false } });
  const scalePoint = (row, label) =>
    ({ ...row, t: row.t / unit.size, mib: row.mib / size, tip: { After: formatDuration(row.t), [label]: formatMemory(row.mib) } });
  const points = styles.flatMap((style) => rows.filter((row) => row.series === style.series)
    .map((row, order) => ({ ...scalePoint(row, style.label), order, line: `${row.series} ${row.attempt}` })));
  const encodeStyle = (key) => ({ field: "series", type: "nominal",
    scale: { domain: styles.map(({ series }) => series), range: styles.map((style) => style[key]) } });
  const stops = ends.map((stop) => scalePoint(stop, stop.name));

  // The label of the last stop has priority. A tag that would overlap another label is omitted.
  const labels = [];
  const addLabel = (row, text, align) => {
    const [left, right] = align === "left" ? [row.t, row.t + 0.4 * end] : [row.t - 0.16 * end, row.t];
    const overlaps = (other) => Math.abs(other.level - row.mib) * height < 14 * max_mib && left < other.right && other.left < right;
    if (!labels.some(overlaps)) labels.push({ ...scalePoint(row, text), text, align, left, right, level: row.mib });
  };
  for (const stop of ends.slice(-1)) addLabel(stop, stop.name, stop.t > 0.2 * end ? "right" : "left");
  const used = rows.filter((row) => row.series === "true");
  for (const { series, tag } of styles.slice().reverse()) {
    const start = rows.find((row) => row.series === series);
    const isClear = used.every((row) => row.t > 0.35 * end || row.mib <= start.mib);
    if (tag && isClear) addLabel(start, `${tag} ${formatMemory(start.mib)}`, "left");
  }
  // Label the last reported value if the curve has a plateau above it.
  const lastReport = rows.findLast((row) => row.series === "reported");
  const isPlateau = lastReport && rows.every((row) => row.attempt === 1 &&
    (row.series !== "reported" || row.t < lastReport.t - 0.5 * end || row.mib > 0.97 * lastReport.mib));
  if (isPlateau && lastReport.t > 0.6 * end && lastReport.mib > 0.2 * max_mib && lastReport.mib < 0.95 * findMaxAbs(used, "mib"))
    addLabel({ t: lastReport.t, mib: lastReport.mib - 0.11 * max_mib }, `Reported ${formatMemory(lastReport.mib)}`, "right");
  const align = { expr: "datum.align" };
  return {
    legend: [
      ...styles.map((style) => ({ ...style, rank: -timelineStyles.indexOf(style) })),
      ...(stops.length > 0 ? [{ label: "Stopped", colour: colour.foreground, shape: "cross", rank: 1 }] : []),
    ],
    height,
    layer: [
      makeLayer(points, { type: "line", interpolate: "step-after", strokeWidth: 2 },
        { x, y, color: encodeStyle("colour"), strokeDash: encodeStyle("dash"), detail: { field: "line" }, order: makeChannel("order") }),
      makeLayer(points, { type: "circle", size: 90, opacity: 0 }, { x, y, tooltip }),
      makeLayer(stops, { type: "point", shape: "cross", angle: 45, filled: true, size: 130, color: colour.foreground, opacity: 1 },
        { x, y, tooltip }),
      makeLayer(labels, { type: "text", align, dx: { expr: "datum.align === 'left' ? 8 : -8" }, dy: -9, fontSize: 11.5 },
        { x, y, text: { field: "text" } }),
    ],
  };
};
