// Shared chart helpers. The scripts in this directory are concatenated, in name order, into one module.
/* exported colour, seriesColours, formatCount, formatPercent, formatDuration, formatMemory, getTimeUnit, getDistinct, findMaxAbs, makeScale,
   makeChannel, tooltip, makeLayer, makeLegend, chartKinds, theme */

// Colours are CSS variables, so dark mode and printing need no redraw.
const colour = Object.fromEntries(
  ["background", "foreground", "muted", "border", "blue", "sky", "green", "orange", "red", "pink", "grey", "silver"].map(
    (name) => [name, `var(--${name})`],
  ),
);
const seriesColours = [colour.blue, colour.orange, colour.green, colour.pink, colour.sky, colour.red, colour.foreground, colour.grey];

const threeDigitFormat = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const twoDigitFormat = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });
const integerFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

const formatCount = (value) => (Math.abs(value) < 10 ? twoDigitFormat : integerFormat).format(value);
const formatPercent = (fraction) => `${(Math.abs(fraction) < 0.1 ? twoDigitFormat : threeDigitFormat).format(100 * fraction)}%`;
const formatMemory = (mib) => (mib < 10240 ? `${integerFormat.format(mib)} MiB` : `${threeDigitFormat.format(mib / 1024)} GiB`);

function getTimeUnit(seconds) {
  if (seconds >= 3 * 86400) return { size: 86400, name: "days", short: "d" };
  if (seconds >= 2 * 3600) return { size: 3600, name: "hours", short: "h" };
  return seconds >= 120 ? { size: 60, name: "minutes", short: "min" } : { size: 1, name: "seconds", short: "s" };
}

function formatDuration(seconds) {
  const unit = getTimeUnit(Math.abs(seconds));
  return `${formatCount(seconds / unit.size)} ${unit.short}`;
}

const getDistinct = (rows, field) => [...new Set(rows.map((row) => row[field]))];
const findMaxAbs = (rows, ...fields) =>
  rows.reduce((maxValue, row) => Math.max(maxValue, ...fields.map((field) => Math.abs(row[field]))), 0);

// Returns the axis divisor, title suffix and tooltip formatter for values of `unit` up to `maxValue`.
function makeScale(unit, maxValue) {
  if (unit === "share") return { size: 0.01, suffix: " (%)", text: formatPercent };
  if (unit === "seconds") return { size: getTimeUnit(maxValue).size, suffix: ` (${getTimeUnit(maxValue).name})`, text: formatDuration };
  return { size: 1, suffix: "", text: formatCount };
}

const makeChannel = (field, title, options = {}) => ({ field, type: "quantitative", title, ...options });
const tooltip = { field: "tip" };
const makeLayer = (values, mark, encoding) => ({ data: { values }, mark, encoding });
const makeLegend = (labels, colours, shape) => labels.map((label, i) => ({ label, colour: colours[i], shape }));

// By chart kind: a function of the data and the width in pixels that returns a Vega-Lite specification and a legend.
const chartKinds = {};

const theme = {
  background: null,
  aria: false, // The caption describes a chart, and the tables hold its values.
  font: getComputedStyle(document.body).fontFamily,
  view: { stroke: null },
  text: { color: colour.foreground, fontSize: 12 },
  axis: {
    domainColor: colour.grey, gridColor: colour.border, tickColor: colour.grey, labelColor: colour.muted,
    titleColor: colour.muted, labelFontSize: 11.5, titleFontSize: 12, titleFontWeight: "normal", labelSeparation: 6,
  },
  axisQuantitative: { tickCount: 5, format: ",~f" },
  legend: { disable: true },
};
