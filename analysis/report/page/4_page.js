// Draws the charts, and makes the tables sortable and the code copyable. The page is readable without JavaScript.
/* global vega, chartKinds, theme */

function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function makeSortable(table) {
  const headings = [...table.tHead.rows[0].cells];
  const collator = new Intl.Collator("en", { numeric: true });
  headings.forEach((heading, column) => {
    const numeric = heading.classList.contains("number");
    const sort = () => {
      const before = heading.getAttribute("aria-sort");
      const descending = before ? before === "ascending" : numeric;
      const rows = [...table.tBodies[0].rows].sort((first, second) => {
        const [a, b] = [first.cells[column], second.cells[column]];
        const order = numeric ? a.dataset.value - b.dataset.value : collator.compare(a.textContent, b.textContent);
        return descending ? -order : order;
      });
      table.tBodies[0].append(...rows);
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    };
    heading.replaceChildren(createElement("button", { type: "button", title: "Sort", onclick: sort }, heading.textContent));
  });
}

function makeCopyable(button) {
  const code = button.closest("figure").querySelector("pre");
  button.hidden = false;
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(`${code.textContent}\n`);
      button.textContent = "Copied";
    } catch {
      // Browsers deny clipboard access to pages that are served over plain HTTP.
      getSelection().selectAllChildren(code);
      button.textContent = "Selected: press Ctrl+C";
    }
  };
}

const views = new Map();
const tooltips = new vega.TooltipHandler().call;

function drawChart(figure, width) {
  const plot = figure.querySelector(".plot");
  const data = JSON.parse(figure.querySelector("script").textContent);
  const { legend, config, ...chart } = chartKinds[figure.dataset.kind](data, width);
  const specification = { ...chart, width, padding: 4, autosize: { type: "fit-x", contains: "padding" } };
  const compiled = vega.compile(specification, { config: { ...theme, ...config } }).spec;
  views.get(figure)?.finalize();
  const view = new vega.View(vega.parse(compiled), { renderer: "svg", container: plot, tooltip: tooltips });
  view.description(figure.querySelector("figcaption").textContent);
  views.set(figure, view);
  return { legend, drawn: view.runAsync() };
}

// The charts of a group share one legend, in HTML so that it wraps.
async function drawGroup(group) {
  const figures = [...group.querySelectorAll(".chart")];
  const widths = figures.map((figure) => figure.clientWidth);
  const charts = figures.map((figure, index) => drawChart(figure, widths[index]));
  const entries = new Map(charts.flatMap((chart) => chart.legend).map((entry) => [entry.label, entry]));
  const items = [...entries.values()].sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0)).map(({ label, colour, shape }) =>
    createElement("li", {}, createElement("i", { className: shape, style: `color: ${colour}` }), label));
  if (items.length > 0 && !group.dataset.hasLegend) {
    const legend = createElement("ul", { className: "legend" }, ...items);
    (figures.length > 1 ? group : group.querySelector(".plot")).before(legend);
    group.dataset.hasLegend = "yes";
  }
  await Promise.all(charts.map((chart) => chart.drawn));
}

let drawnWidth = 0;

async function drawCharts() {
  if (document.body.clientWidth === drawnWidth) return;
  drawnWidth = document.body.clientWidth;
  delete document.body.dataset.drawn;
  for (const group of document.querySelectorAll(".charts")) {
    // Yield between groups, so that the browser can paint and scroll.
    await new Promise((resolve) => setTimeout(resolve));
    await drawGroup(group).catch(reportError);
  }
  document.body.dataset.drawn = Math.round(performance.now());
}

document.querySelectorAll("main table").forEach(makeSortable);
document.querySelectorAll(".copy").forEach(makeCopyable);
let drawing = drawCharts();
addEventListener("resize", vega.debounce(200, () => (drawing = drawing.then(drawCharts))));
