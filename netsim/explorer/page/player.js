// Plays a trial through time, on the network and on its time courses.

import { drawCharts } from "./chart.js";
import { byId, short } from "./dom.js";
import { drawNetwork, showFrame } from "./network.js";

const PLAYING_MS = 4000;

const scrubber = byId("frame");
let trial, markers, playing;
let time = null; // The time that the user went to. With none, the moment of the decision is shown.

export function drawTrial(described, follow) {
  trial = described;
  byId("outcome").textContent = trial.outcome;
  byId("memory").textContent = trial.memory && `Memory as it began: ${trial.memory}`;
  byId("network").hidden = byId("enlarge").hidden = !trial.drawing;
  byId("courses").classList.toggle("wide", !trial.drawing);
  if (trial.drawing) drawNetwork(trial, follow);
  const height = (width) => (trial.drawing ? 140 : Math.min(0.5 * width, 290));
  markers = drawCharts(byId("courses"), trial.charts, height);
  scrubber.max = trial.times.length - 1;
  const frame = trial.times.findIndex((each) => each >= (time ?? trial.decision ?? Infinity));
  show(frame < 0 ? trial.times.length - 1 : frame);
}

export function rewind() {
  pause();
  time = null;
}

function show(frame) {
  scrubber.value = frame;
  scrubber.style.setProperty("--filled", frame / scrubber.max);
  byId("clock").textContent = `${short(trial.times[frame], 3)} ${trial.clock}`;
  if (trial.drawing) showFrame(frame);
  for (const mark of markers) mark(trial.times[frame], trial.decision, time !== null);
}

function goTo(frame) {
  time = trial.times[frame];
  show(frame);
}

function play() {
  const isMidway = time !== null && +scrubber.value < +scrubber.max;
  const began = performance.now() - (isMidway ? scrubber.value / scrubber.max : 0) * PLAYING_MS;
  const advance = () => {
    const share = Math.min((performance.now() - began) / PLAYING_MS, 1);
    goTo(Math.round(share * scrubber.max));
    if (share < 1) playing = requestAnimationFrame(advance);
    else pause();
  };
  byId("play").textContent = "Pause";
  advance();
}

function pause() {
  cancelAnimationFrame(playing);
  playing = null;
  byId("play").textContent = "Play";
}

byId("play").onclick = () => (playing ? pause() : play());
scrubber.oninput = () => {
  pause();
  goTo(+scrubber.value);
};
