// Draws the network that network.py describes, and colours its units frame by frame.

import { keyEntry } from "./chart.js";
import { byId, html, short, svg } from "./dom.js";

const INCH = 100; // In the drawing's own units, which are about a pixel.
const [USUAL_ZOOM, LEAST_HEIGHT] = [1.15, 330]; // A low drawing is enlarged further, up to this height.
const HUES = { positive: "#0072B2", negative: "#D55E00", varying: "#666666" };

let drawn, parts, links, activity, frame, pointed;

export function drawNetwork(trial, follow) {
  const description = JSON.stringify(trial.drawing);
  if (description !== drawn) build(trial.drawing, follow);
  drawn = description;
  activity = trial.activity;
  drawLinks(trial.followed, trial.links);
  const ramp = html("i", { class: "ramp" });
  ramp.style.background = `linear-gradient(to right, ${activity.shades})`;
  const [low, high] = activity.range.map((end) => short(end, 2));
  byId("network-key").replaceChildren(
    html("span", {}, `activation ${low}`, ramp, high),
    ...Object.entries(trial.drawing.colours).map(([kind, hue]) => keyEntry(kind, hue, "line")),
    html("span", {}, "Click a unit to follow it."),
  );
}

export function showFrame(number) {
  frame = number;
  const { shades, range: [low, high] } = activity;
  for (const [name, frames] of activity.values) {
    parts.get(name).units.forEach((unit, k) => {
      const share = Math.min(Math.max((frames[frame][k] - low) / (high - low), 0), 1);
      unit.setAttribute("fill", shades[Math.round(share * (shades.length - 1))]);
    });
  }
  for (const [name, texts] of activity.captions) parts.get(name).caption.textContent = texts[frame];
  showTip();
}

function build({ size: [width, height], boxes, curves, colours }, follow) {
  const drawing = byId("drawing");
  const place = ([x, y]) => [x * INCH, -y * INCH];
  const bundles = svg("g", { class: "bundles" });
  for (const [points, kind, bothWays] of curves) {
    const line = points.map(place);
    const ends = [line.slice(-2).reverse(), line.slice(0, 2)].slice(0, 1 + bothWays);
    const heads = ends.map(([tip, before]) => head(tip, tip[1] < before[1] ? -90 : 90, kind));
    bundles.append(svg("g", { color: colours[kind] }, svg("path", { d: `M${line.join("L")}` }), ...heads));
  }
  parts = new Map();
  const groups = boxes.map((box) => {
    const at = (x, y) => place([box.x + x, box.y + y]);
    for (const kind of box.loops) {
      const side = kind === "inhibitory" ? 1 : -1;
      const [x, y] = at((side * box.width) / 2, 0);
      const arc = svg("path", { d: `M${x} ${y + 11}a15 11 0 0 ${+(side < 0)} 0-22` });
      bundles.append(svg("g", { color: colours[kind] }, arc, head([x + side * 4, y - 10.5], 0, kind)));
    }
    const write = (text, dx, dy, look) => {
      const [x, y] = at(dx, dy);
      return svg("text", { x, y, class: look }, text);
    };
    const units = box.units.map((centre, k) => {
      const [cx, cy] = at(...centre);
      const r = box.radius * INCH;
      const unit = svg("circle", { cx, cy, r, class: "unit", "stroke-width": r / 8 });
      unit.onclick = () => follow(box.name, k);
      unit.onpointerenter = (event) => showTip((pointed = { box, k, event }));
      unit.onpointerleave = () => showTip((pointed = null));
      return unit;
    });
    const caption = write("", 0, box.caption ?? 0, "");
    parts.set(box.name, { units, caption });
    const [x, y] = at(-box.width / 2, box.height / 2);
    const size = { width: box.width * INCH, height: box.height * INCH };
    const look = box.elements.length ? "module" : "accumulator";
    const labels = box.labels.map(([text, dx, dy, isCentred], k) =>
      write(text, dx, dy, k ? (isCentred ? "" : "left") : "title"));
    return svg("g", {}, svg("rect", { x, y, ...size, rx: 8, class: look }), ...labels, caption, ...units);
  });
  links = svg("g", { class: "links" });
  drawing.setAttribute("viewBox", [...place([-width / 2, height]), width * INCH, height * INCH]);
  drawing.style.setProperty("--width", `${width * Math.max(INCH * USUAL_ZOOM, LEAST_HEIGHT / height)}px`);
  drawing.replaceChildren(bundles, ...groups, links);
}

// An arrowhead excites and a dot inhibits.
function head([x, y], angle, kind) {
  const transform = `translate(${x} ${y}) rotate(${angle})`;
  if (kind === "inhibitory") return svg("circle", { r: 3.4, transform, class: "head" });
  return svg("path", { d: "M4 0L-4 3.8V-3.8z", transform, class: "head" });
}

// The single links into the unit that is followed. A stronger one is wider.
function drawLinks(followed, senders) {
  byId("drawing").classList.toggle("following", Boolean(followed));
  links.replaceChildren();
  if (!followed) return;
  const circle = (name, k) => ["cx", "cy", "r"].map((a) => +parts.get(name).units[k].getAttribute(a));
  const [cx, cy, r] = circle(...followed);
  const strongest = Math.max(...senders.map(([, , weight]) => Math.abs(weight))) || 1;
  for (const [name, k, weight] of senders) {
    const [x, y] = circle(name, k);
    const bend = name === followed[0] ? 0.35 : 0.14; // Straight links from a column would overlap.
    const middle = [(x + cx) / 2 - bend * Math.abs(cy - y), (y + cy) / 2 - bend * Math.abs(cx - x)];
    const stroke = HUES[weight === null ? "varying" : weight > 0 ? "positive" : "negative"];
    const width = 0.6 + (1.6 * Math.abs(weight)) / strongest;
    links.append(svg("path", { d: `M${x} ${y}Q${middle} ${cx} ${cy}`, stroke, "stroke-width": width }));
  }
  links.append(svg("circle", { cx, cy, r: r + 2.5 }));
}

function showTip() {
  const tip = byId("tip");
  tip.hidden = !pointed;
  if (!pointed) return;
  const { box, k, event } = pointed;
  const value = new Map(activity.values).get(box.name)[frame][k];
  tip.textContent = `${box.elements[k]}: ${short(value, 3)}`;
  Object.assign(tip.style, { left: `${event.clientX + 12}px`, top: `${event.clientY + 14}px` });
}
