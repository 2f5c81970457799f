// Sends the user's actions to Python, and shows what view.py answers.

import { drawCharts } from "./chart.js";
import { byId, html } from "./dom.js";
import { drawTrial, rewind } from "./player.js";
import { drawSliders } from "./sliders.js";

const MOST_BUTTONS = 8; // More conditions go in a list.
const LONG_WAIT = 4000; // In ms
const STILL_WORKING = "After an install, netsim first compiles what it needs, which can take a minute.";
const STOPPED = "The explorer has stopped. Start it again, and open its new address.";

const waiting = [];
let view, isAsking;

async function post(path, content) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" } };
  const reply = await fetch(path, { ...request, body: JSON.stringify(content) }).catch(() => null);
  if (!reply?.ok) throw new Error(reply ? await reply.text() : STOPPED);
  return reply;
}

// One action is sent at a time. Of a slider's moves in the meantime, only the last is kept.
async function act(action, fields = {}, slowWork = "") {
  const last = waiting.at(-1)?.[0];
  if (action === "Move" && last?.action === "Move" && last.name === fields.name) waiting.pop();
  waiting.push([{ action, ...fields }, slowWork]);
  if (isAsking) return;
  isAsking = true;
  document.body.ariaBusy = true;
  while (waiting.length) await ask(...waiting.shift());
  document.body.ariaBusy = isAsking = false;
}

async function ask(content, slowWork) {
  if (slowWork) tell(slowWork, "working");
  document.body.classList.toggle("working", Boolean(slowWork));
  const reminder = setTimeout(() => tell(`${slowWork || "Working…"} ${STILL_WORKING}`, "working"), LONG_WAIT);
  try {
    view = await (await post("act", content)).json();
    tell("");
  } catch (error) {
    tell(error.message, "error");
  }
  clearTimeout(reminder);
  document.body.classList.remove("working");
  if (view) draw();
}

function tell(text, kind) {
  Object.assign(byId("message"), { textContent: text, className: kind, hidden: !text });
}

function draw() {
  document.body.classList.remove("loading");
  document.title = `${view.name} · netsim`;
  byId("name").textContent = view.name;
  byId("reset").disabled = !view.is_changed;
  byId("behaviour").hidden = !view.behaviour;
  drawSliders(view.sliders, (name, value) => act("Move", { name, value }), waiting.length > 0);
  drawChoices();
  drawTrial(view.trial, (module, unit) => act("Follow", { module, unit }));
  if (view.behaviour) drawBehaviour(view.behaviour);
}

function drawChoices() {
  const { names, chosen } = view.conditions;
  const hues = new Map(view.behaviour?.table.rows.map(([name, hue]) => [name, hue]));
  const buttons = names.length > 1 && names.length <= MOST_BUTTONS ? names : [];
  const focused = [...byId("conditions").children].indexOf(document.activeElement);
  byId("conditions").replaceChildren(...buttons.map((name) => {
    const button = html("button", { "aria-pressed": name === chosen }, dot(hues.get(name)), name);
    button.onclick = () => act("ChooseCondition", { name });
    return button;
  }));
  byId("conditions").children[focused]?.focus();
  byId("shown").textContent = view.shown;
  list("condition", names.length > MOST_BUTTONS, names, chosen, "ChooseCondition");
  list("before", view.before, [null, ...names], view.before?.chosen, "ChooseBefore", "any trial");
  list("subject", view.subjects.names.length > 1, view.subjects.names, view.subjects.chosen, "ChooseSubject");
  list("mimic", view.mimics.length, [null, ...view.mimics], view.mimic?.name, "FitMimic", "none");
  byId("data").hidden = !view.subjects.names.length;
  byId("refit").hidden = !view.mimic?.is_stale;
}

// A name of null is shown as `blank`.
function list(id, isShown, names, chosen, action, blank) {
  const select = byId(id);
  byId(`${id}-list`).hidden = !isShown;
  select.replaceChildren(...names.map((name) => html("option", {}, name ?? blank)));
  select.selectedIndex = names.indexOf(chosen ?? null);
  select.onchange = () => {
    const name = names[select.selectedIndex];
    act(action, { name }, action === "FitMimic" && name ? `Fitting ${name} to the model…` : "");
  };
}

function dot(hue) {
  const mark = html("i", { class: "dot" });
  mark.style.background = hue ?? "";
  return mark;
}

function drawBehaviour({ method, distribution, charts, table }) {
  byId("method").textContent = method;
  drawCharts(byId("distribution"), [distribution], (width) => Math.min(0.62 * width, 300));
  drawCharts(byId("summaries"), charts, () => 170);
  const { measures, sources, rows } = table;
  const headers = [measures.map((name) => html("th", { colspan: sources.length }, name))];
  if (sources.length > 1) headers.push(measures.flatMap(() => sources.map((name) => html("td", {}, name))));
  const row = ([name, hue, cells]) => html(
    "tr", { class: name === view.conditions.chosen ? "chosen" : "" },
    html("th", {}, dot(hue), name), ...cells.map((cell) => html("td", {}, cell)),
  );
  byId("table").replaceChildren(
    html("thead", {}, ...headers.map((cells) => html("tr", {}, html("td"), ...cells))),
    html("tbody", {}, ...rows.map(row)),
  );
  byId("findings").replaceChildren(...[view.fit, view.mimic].filter(Boolean).map(finding));
}

function finding({ lines, notes }) {
  const paragraphs = (texts) => texts.map((text) => html("p", {}, text));
  const title = html("summary", {}, `${notes.length} note${notes.length > 1 ? "s" : ""}`);
  const more = notes.length ? [html("details", { open: "" }, title, ...paragraphs(notes))] : [];
  return html("div", { class: "finding" }, ...paragraphs(lines), ...more);
}

async function save() {
  try {
    const href = URL.createObjectURL(await (await post("model", {})).blob());
    html("a", { href, download: `${view.name}.json` }).click();
  } catch (error) {
    tell(error.message, "error");
  }
}

byId("save").onclick = save;
byId("reset").onclick = () => act("Reset");
byId("fit").onclick = () => act("FitTrials", {}, "Fitting…");
byId("refit").onclick = () => byId("mimic").onchange();
byId("message").onclick = () => tell("");
byId("next").onclick = () => {
  rewind();
  act("NextTrial");
};
byId("enlarge").onclick = () => {
  byId("enlarge").ariaPressed = document.body.classList.toggle("enlarged");
  draw();
};
window.onresize = () => view && draw();
act("Look");
