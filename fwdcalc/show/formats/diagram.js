"use strict";
// Lights up what made one neuron's value. Every number is already on the page; nothing is computed here.
const all = (selector) => [...document.querySelectorAll(selector)];
const picker = document.getElementById("sample");
const showing = document.getElementById("showing");
const readout = document.getElementById("readout");
const firstSample = showing.textContent;
const chosenSample = () => (picker ? picker.value : firstSample);
const COMPUTED = ":is([data-kind=XW], [data-kind=Z], [data-kind=A])";
const CORNERS = ["auto 0 0 auto", "auto auto 0 0", "0 0 auto auto", "0 auto auto 0"];
let pointedAt = null;

function drawSample(sample) {
  if (sample === showing.textContent) return;
  for (const value of all("svg [data-sample]")) value.toggleAttribute("hidden", value.dataset.sample !== sample);
  showing.textContent = sample;
}

// The neuron or the computed cell that an element is part of.
const targetOf = (element) => element?.closest(`.neuron[tabindex], ${COMPUTED} [data-column]`) ?? null;

function subjectOf(target) {
  if (target.matches(".neuron")) return { ...target.dataset, sample: chosenSample() };
  return { layer: target.closest("table").dataset.layer, neuron: target.dataset.column, sample: target.dataset.row };
}

function light(target) {
  pointedAt = target;
  for (const element of all(".lit")) element.classList.remove("lit");
  for (const part of all("#readout > :not([hidden])")) part.hidden = true;
  document.body.classList.toggle("pointing", Boolean(target));
  readout.hidden = !target;
  if (!target) return drawSample(chosenSample());

  const { layer, neuron, sample } = subjectOf(target);
  const here = `[data-layer="${layer}"]`;
  const before = `[data-layer="${layer - 1}"]`;
  const sources = [
    `:is([data-kind=X], [data-kind=A])${before} [data-row="${sample}"]`,
    `[data-kind=W]${here} [data-column="${neuron}"]`,
    `${COMPUTED}${here} [data-row="${sample}"][data-column="${neuron}"]`,
    `:is(.edge, .weight)${here}[data-target="${neuron}"]`,
    `.neuron${here}[data-neuron="${neuron}"]`,
    `.neuron${before}`,
  ];
  for (const element of all(sources.join())) element.classList.add("lit");
  for (const part of all(`#readout > ${here}`)) {
    part.hidden = (part.dataset.neuron ?? neuron) !== neuron || (part.dataset.sample ?? sample) !== sample;
  }
  drawSample(sample);
  placeReadout();
}

function overlap(one, other) {
  const width = Math.min(one.right, other.right) - Math.max(one.left, other.left);
  const height = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
  return Math.max(width, 0) * Math.max(height, 0);
}

// In the corner where it covers least of what is lit, and above all not what is pointed at.
function placeReadout() {
  if (!pointedAt) return;
  const lit = all("td.lit, .neuron.lit").map((element) => element.getBoundingClientRect());
  const target = pointedAt.getBoundingClientRect();
  const costs = CORNERS.map((corner) => {
    readout.style.inset = corner;
    const box = readout.getBoundingClientRect();
    return lit.reduce((cost, each) => cost + overlap(box, each), 100 * overlap(box, target));
  });
  readout.style.inset = CORNERS[costs.indexOf(Math.min(...costs))];
  // The pointer goes through it to the cells beneath, unless it must be scrolled.
  readout.style.pointerEvents = readout.scrollHeight > readout.clientHeight ? "auto" : "none";
}

function pickSample() {
  for (const element of all(":is(.working, p)[data-sample]")) {
    element.classList.toggle("other-sample", element.dataset.sample !== chosenSample());
  }
  light(null);
}

document.addEventListener("pointerover", (event) => {
  const target = targetOf(event.target) ?? targetOf(document.activeElement);
  if (target !== pointedAt && !readout.contains(event.target)) light(target);
});
document.addEventListener("focusin", ({ target }) => light(targetOf(target)));
document.addEventListener("focusout", () => light(null));
document.addEventListener("keydown", ({ key }) => key === "Escape" && light(null));
document.addEventListener("scroll", placeReadout);
picker?.addEventListener("change", pickSample);
addEventListener("pageshow", pickSample); // on Back, a browser restores the picker after this script has run
for (const control of all("#picker, #invitation")) control.hidden = false;
pickSample();
