// Charts that compare policies.
/* global colour, seriesColours, formatCount, formatPercent, getDistinct, findMaxAbs, makeScale, makeChannel, tooltip, makeLayer, makeLegend,
   chartKinds */

// Labels go above their bars, so that long names fit on narrow screens.
function makeRowLabels(names, width) {
  const y = { field: "name", type: "nominal", axis: null, scale: { domain: names } };
  const mark = { type: "text", align: "left", baseline: "bottom", dy: -6, limit: width - 20 };
  return { y, labels: makeLayer(names.map((name) => ({ name })), mark, { y, x: { value: 0 }, text: { field: "name" } }) };
}

chartKinds.core_hours = ({ rows }, width) => {
  const colours = [colour.blue, colour.red, colour.pink, colour.orange, colour.green, colour.silver];
  const offsets = new Map();
  const bars = rows.filter((row) => row.share > 0).map((row) => {
    const from = offsets.get(row.name) ?? 0;
    offsets.set(row.name, from + 100 * row.share);
    return {
      ...row, from, to: from + 100 * row.share, middle: from + 50 * row.share, fill: colours[row.order],
      label: `${Math.round(100 * row.share)}%`, textColour: ["#fff", "#000", "#000", "#000", "#000", colour.foreground][row.order],
      tip: { Policy: row.name, Use: row.use, Share: formatPercent(row.share), "Core-hours": formatCount(row.hours) },
    };
  });
  const { y, labels } = makeRowLabels(getDistinct(rows, "name"), width);
  const x = (field) => makeChannel(field, "Share of all core-hours (%)", { scale: { domain: [0, 100] }, axis: { grid: false } });
  const uses = new Map(bars.slice().sort((a, b) => a.order - b.order).map((bar) => [bar.use, bar.fill]));
  return {
    legend: makeLegend([...uses.keys()], [...uses.values()], "box"),
    height: 46 * offsets.size,
    layer: [
      makeLayer(bars, { type: "bar", height: 22, yOffset: 8 },
        { y, x: x("from"), x2: { field: "to" }, color: { field: "fill", scale: null }, tooltip }),
      makeLayer(bars.filter((bar) => bar.share * width > 34), { type: "text", dy: 9, fontSize: 11 },
        { y, x: x("middle"), text: { field: "label" }, color: { field: "textColour", scale: null }, tooltip }),
      labels,
    ],
  };
};

// One bar for each name, from zero. A bar's `tone` is "better", "worse" or empty.
chartKinds.bars = ({ rows, title, unit }, width) => {
  const scale = makeScale(unit, findMaxAbs(rows, "value"));
  const fills = { better: colour.blue, worse: colour.red, "": colour.sky };
  const bars = rows.map((row) => ({
    ...row, x: row.value / scale.size, fill: fills[row.tone], tip: { Name: row.name, [title]: scale.text(row.value) },
  }));
  const y = { field: "name", type: "nominal", title: null, scale: { domain: getDistinct(rows, "name") },
    axis: { labelLimit: width * 0.4, ticks: false, domain: false, labelPadding: 6 } };
  const tones = [["better", "Better off"], ["worse", "Worse off"]].filter(([tone]) => rows.some((row) => row.tone === tone));
  return {
    legend: tones.map(([tone, label]) => ({ label, colour: fills[tone], shape: "box" })),
    height: 22 * rows.length + 6,
    layer: [
      makeLayer(bars, { type: "bar", height: 14 },
        { y, x: makeChannel("x", title + scale.suffix, { stack: null }), color: { field: "fill", scale: null }, tooltip }),
      makeLayer([{ x: 0 }], { type: "rule", color: colour.grey }, { x: makeChannel("x", title + scale.suffix) }),
    ],
  };
};

// Values keep the order and the spelling of the scenario.
function makeSettingAxis(field, title, values, availableWidth) {
  const maxLength = Math.max(...values.map((value) => value.length));
  const isRotated = values.length <= 12 && maxLength * 8.5 * values.length > availableWidth;
  return { field, type: "ordinal", title, scale: { domain: values },
    axis: { labelAngle: isRotated ? -35 : 0, labelOverlap: !isRotated, labelLimit: 130 } };
}

// Outlines the baseline and the chosen policy among `points`.
function makeHighlights(points, chosen, mark, position) {
  const roles = [{ role: "today", label: "Baseline", colour: colour.pink }, { role: "chosen", label: chosen, colour: colour.green }];
  const matches = roles.flatMap((role) => points.filter((point) => point.role === role.role).map((point) => ({ ...point, ...role })));
  return {
    legend: matches.map((point) => ({ label: point.label, colour: point.colour, shape: mark.type === "rect" ? "frame" : "ring" })),
    layer: makeLayer(matches, { ...mark, strokeWidth: 2.5, opacity: 1, fill: null }, { ...position, stroke: { field: "colour", scale: null } }),
  };
}

chartKinds.lines = ({ rows, x_title, title, unit, chosen }, width) => {
  const scale = makeScale(unit, findMaxAbs(rows, "high"));
  const series = getDistinct(rows, "series");
  const points = rows.map((row) => ({
    ...row, y: row.mean / scale.size, y1: row.low / scale.size, y2: row.high / scale.size,
    tip: {
      ...(series.length > 1 && { Policy: row.series }), [x_title]: row.x, [title]: scale.text(row.mean),
      ...(row.high > row.low && { "95% interval": `${scale.text(row.low)} to ${scale.text(row.high)}` }),
    },
  }));
  const x = makeSettingAxis("x", x_title, getDistinct(rows, "x"), width - 60);
  const color = { field: "series", type: "nominal", scale: { domain: series, range: seriesColours } };
  const y = (field) => makeChannel(field, title + scale.suffix);
  const size = getDistinct(rows, "x").length > 30 ? 10 : 45;
  const highlights = makeHighlights(points, chosen, { type: "point", size: 190 }, { x, y: y("y") });
  return {
    legend: [...(series.length > 1 ? makeLegend(series, seriesColours, "line") : []), ...highlights.legend],
    height: 190,
    layer: [
      makeLayer(points, { type: "area", opacity: 0.18 }, { x, y: { ...y("y1"), stack: null }, y2: { field: "y2" }, color }),
      makeLayer(points, { type: "line" }, { x, y: y("y"), color }),
      makeLayer(points, { type: "circle", size, opacity: 1 }, { x, y: y("y"), color, tooltip }),
      highlights.layer,
    ],
  };
};

chartKinds.heat_map = ({ rows, x_title, y_title, title, unit, chosen }, width) => {
  const maxValue = findMaxAbs(rows, "mean");
  const minValue = Math.min(...rows.map((row) => row.mean));
  const scale = makeScale(unit, maxValue);
  const [columns, lines] = [getDistinct(rows, "x"), getDistinct(rows, "y")];
  const cells = rows.map((row) => ({
    ...row, value: row.mean / scale.size, label: formatCount(Math.round((10 * row.mean) / scale.size) / 10),
    textColour: row.mean - minValue > 0.55 * (maxValue - minValue) ? "#000" : "#fff",
    tip: { [x_title]: row.x, [y_title]: row.y, [title]: scale.text(row.mean) },
  }));
  const x = makeSettingAxis("x", x_title, columns, width - 90);
  const y = { field: "y", type: "ordinal", title: y_title, scale: { domain: lines.reverse() }, axis: { labelOverlap: true, labelLimit: 110 } };
  const legend = { orient: "top", title: title + scale.suffix, titleColor: colour.muted, labelColor: colour.muted,
    titleFontWeight: "normal", titleLimit: width - 90, gradientLength: 180, gradientThickness: 8, offset: 8, format: ",~f", tickCount: 4 };
  const labelsFit = lines.length <= 12 && cells.every((cell) => (cell.label.length * 6.5 + 4) * columns.length < width - 100);
  const highlights = makeHighlights(cells, chosen, { type: "rect" }, { x, y });
  return {
    legend: highlights.legend,
    height: Math.min(300, Math.max(110, 24 * lines.length)),
    config: { legend: { disable: false } },
    layer: [
      makeLayer(cells, "rect", { x, y, fill: makeChannel("value", null, { scale: { scheme: "cividis" }, legend }), tooltip }),
      makeLayer(labelsFit ? cells : [], { type: "text", fontSize: 10.5 },
        { x, y, text: { field: "label" }, color: { field: "textColour", scale: null }, tooltip }),
      highlights.layer,
    ],
  };
};

// Metrics diverge in an overloaded pool, so the y axis is clipped at 2.5 times `limit`.
chartKinds.load = ({ rows, title, unit, limit }) => {
  const top = limit > 0 ? 2.5 * limit : findMaxAbs(rows, "value") || 1;
  const scale = makeScale(unit, top);
  const series = getDistinct(rows, "series");
  const points = rows.map((row) => ({
    ...row, x: 100 * row.load, y: row.value / scale.size,
    tip: { Pool: row.series, Load: formatPercent(row.load), [title]: scale.text(row.value) },
  }));
  const x = makeChannel("x", "Load (% of today's)", { scale: { zero: false } });
  const y = makeChannel("y", title + scale.suffix, { scale: { domain: [0, top / scale.size] } });
  const color = { field: "series", type: "nominal", scale: { domain: series, range: seriesColours } };
  return {
    legend: [...makeLegend(series, seriesColours, "line"), { label: "Limit", colour: colour.foreground, shape: "dashed" }],
    height: 220,
    layer: [
      makeLayer([{ y: limit / scale.size }], { type: "rule", color: colour.foreground, strokeDash: [5, 4] }, { y }),
      makeLayer(points, { type: "line", clip: true }, { x, y, color }),
      makeLayer(points, { type: "circle", size: 45, opacity: 1, clip: true }, { x, y, color, tooltip }),
    ],
  };
};

// A row's `role` is "today", "chosen", "front" (not dominated) or "other".
chartKinds.front = ({ rows, x_title, x_unit, y_title, y_unit, chosen }) => {
  const [xScale, yScale] = [makeScale(x_unit, findMaxAbs(rows, "x")), makeScale(y_unit, findMaxAbs(rows, "y"))];
  const points = rows.map((row) => ({
    ...row, x: row.x / xScale.size, y: row.y / yScale.size,
    tip: { Policy: row.name, [x_title]: xScale.text(row.x), [y_title]: yScale.text(row.y) },
  }));
  const x = makeChannel("x", x_title + xScale.suffix, { scale: { zero: false, padding: 14, nice: false } });
  const y = makeChannel("y", y_title + yScale.suffix, { scale: { zero: false, padding: 14, nice: false } });
  const roles = [
    { role: "other", label: "Others", colour: colour.grey, size: 28 },
    { role: "front", label: "Best trade-offs", colour: colour.sky, size: 50 },
    { role: "today", label: "Baseline", colour: colour.foreground, size: 170 },
    { role: "chosen", label: chosen, colour: colour.orange, size: 110 },
  ].filter(({ role }) => rows.some((row) => row.role === role));
  const dots = roles.flatMap(({ role, colour: fill, size }) =>
    points.filter((point) => point.role === role).map((point) => ({ ...point, fill, size })));
  return {
    legend: roles.map((role) => ({ ...role, shape: "dot" })).reverse(),
    height: 230,
    layer: [
      makeLayer(points.filter((point) => point.on_front), { type: "line", color: colour.sky, strokeWidth: 1.5 }, { x, y }),
      makeLayer(dots, { type: "circle", opacity: 0.9 },
        { x, y, color: { field: "fill", scale: null }, size: makeChannel("size", null, { scale: null }), tooltip }),
    ],
  };
};
