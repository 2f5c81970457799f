// Draws a chart that charts.py describes.

import { html, svg } from "./dom.js";

const MARGIN = { left: 42, right: 8, top: 6, bottom: 34 };

// Fills a grid with charts. Returns each one's function that marks a time and a decision.
export function drawCharts(grid, charts, height) {
  const figures = charts.map(() => html("figure"));
  grid.replaceChildren(...figures);
  const width = figures[0]?.clientWidth;
  return charts.map((chart, k) => draw(figures[k], chart, width, height(width)));
}

export function keyEntry(name, colour, look) {
  const sample = { x: look === "points" ? [9] : [2, 16], y: [3, 3], colour, look };
  if (look === "bars") Object.assign(sample, { x: [6, 12], y: [-2, -2] });
  const mark = shape(sample, (x) => x, (y) => y + 3, 11);
  return html("span", {}, svg("svg", { width: 18, height: 12 }, mark), name);
}

function draw(figure, chart, width, height) {
  const left = MARGIN.left + (chart.y.label ? 6 : 0);
  const wide = Math.max(width - left - MARGIN.right, 1);
  const tall = Math.max(height - MARGIN.top - MARGIN.bottom, 1);
  const x = (value) => ((value - chart.x.low) / (chart.x.high - chart.x.low)) * wide;
  const y = (value) => ((chart.y.high - value) / (chart.y.high - chart.y.low)) * tall;
  const frame = svg("g", { transform: `translate(${left} ${MARGIN.top})` });
  for (const [value, text] of chart.y.ticks) {
    frame.append(
      svg("path", { d: `M0 ${y(value)}H${wide}`, class: value ? "grid" : "zero" }),
      svg("text", { x: -6, y: y(value), class: "y" }, text),
    );
  }
  for (const [value, text] of chart.x.ticks) {
    frame.append(
      svg("path", { d: `M${x(value)} ${tall}v4`, class: "zero" }),
      svg("text", { x: x(value), y: tall + 16 }, text),
    );
  }
  const decision = svg("path", { class: "decision" });
  const future = svg("rect", { class: "future", height: tall });
  const now = svg("path", { class: "now" });
  const marks = chart.series.map((series) => shape(series, x, y, y(0)));
  frame.append(
    svg("path", { d: `M0 ${tall}H${wide}`, class: "zero" }),
    svg("text", { x: wide / 2, y: tall + 30 }, chart.x.label),
    svg("text", { transform: `translate(${12 - left} ${tall / 2}) rotate(-90)` }, chart.y.label),
    svg("svg", { width: wide, height: tall }, ...marks, future, decision, now),
  );
  figure.append(
    html("h3", {}, chart.title),
    svg("svg", { width, height, class: "chart", role: "img", "aria-label": chart.title }, frame),
    html("figcaption", { class: "key" }, ...chart.key.map((entry) => keyEntry(...entry))),
  );
  return (time, decided, veilsFuture) => {
    now.setAttribute("d", `M${x(time)} 0V${tall}`);
    future.setAttribute("x", x(time));
    future.setAttribute("width", veilsFuture ? wide : 0);
    if (decided !== null) decision.setAttribute("d", `M${x(decided)} 0V${tall}`);
  };
}

// One series as one path. A point with no value is left out.
function shape(series, x, y, zero) {
  const points = series.x
    .map((value, k) => [value, series.y[k]])
    .filter((point) => !point.includes(null))
    .map(([across, up]) => [x(across), y(up)]);
  let d = points.length ? `M${points.map((point) => point.map((p) => p.toFixed(1))).join("L")}` : "";
  if (series.look === "points") {
    d = points.map(([across, up]) => `M${across - 3} ${up}a3 3 0 1 0 6 0a3 3 0 1 0-6 0`).join("");
  } else if (series.look === "bars" && points.length > 1) {
    const step = points[1][0] - points[0][0];
    const bar = ([across, up]) => `M${across - step / 2 + 0.5} ${zero}V${up}h${step - 1}V${zero}z`;
    d = points.map(bar).join("");
  } else if (series.look === "area" && points.length) {
    d = `M-5 ${zero}L${d.slice(1)}h5V${zero}`; // It closes outside the frame.
  }
  return svg("path", { d, color: series.colour, class: `series ${series.look}` });
}
