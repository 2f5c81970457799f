// The sliders that sliders.py describes. They are kept between answers, so a drag goes on.

import { byId, html, short } from "./dom.js";

let listed, rows;

// While the user is `ahead` of the answers, no slider is put back to an older value.
export function drawSliders(sliders, move, ahead) {
  const names = JSON.stringify(sliders.map((slider) => [slider.name, slider.free]));
  if (names !== listed) build(sliders, move);
  listed = names;
  if (!ahead) sliders.forEach((slider, k) => rows[k].update(slider));
}

function build(sliders, move) {
  rows = sliders.map((slider) => row(slider, move));
  const group = (title, free) => {
    const own = rows.filter((_, k) => sliders[k].free === free).map((each) => each.element);
    return own.length ? [html("h2", {}, title), ...own] : [];
  };
  const others = sliders.some((slider) => slider.free) ? "Held in a fit" : "Parameters";
  const none = rows.length ? [] : [html("p", { class: "aside" }, "This model has no parameters.")];
  byId("sliders").replaceChildren(...group("Free in a fit", true), ...group(others, false), ...none);
}

function row({ name, meaning }, move) {
  const range = html("input", { type: "range", "aria-label": name });
  const number = html("input", { type: "number", step: "any", "aria-label": `Value of ${name}` });
  const undo = html("button", { class: "undo", title: "Put back", "aria-label": `Put back ${name}` }, "↺");
  const note = html("small");
  const label = html("span", { title: name }, name, " ", note);
  const element = html("div", { class: "slider" }, label, undo, number, html("p", {}, meaning), range);
  const fill = () => range.style.setProperty("--filled", (range.value - range.min) / (range.max - range.min));
  range.oninput = () => {
    number.value = range.value;
    fill();
    move(name, +range.value);
  };
  range.onchange = range.oninput; // If the last move was refused, the answer now puts it back.
  number.onchange = () => move(name, number.value === "" ? null : +number.value);
  undo.onclick = () => move(name, null);
  const update = ({ low, high, step, value, changed, note: text, interval }) => {
    if (!range.matches(":active")) Object.assign(range, { min: low, max: high, step, value });
    number.value = short(value, changed ? 10 : 4);
    const ends = interval?.map((end) => (end === null ? "?" : short(end, 3)));
    note.textContent = ends ? `[${ends.join(", ")}]` : text;
    element.classList.toggle("changed", changed);
    fill();
  };
  return { element, update };
}
