// Lights up what made one neuron's value. Every number is already on the page; nothing is computed here.
// It keeps hold of no element, since the live page replaces them.
const one = (selector) => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const COMPUTED = ":is([data-kind=XW], [data-kind=Z], [data-kind=A])";
const BIAS = ":is([data-kind=b], [data-kind=threshold])";
const TARGETS = `.neuron[tabindex], :is(${COMPUTED}, [data-kind=W], ${BIAS}) [data-column]`;
const CORNERS = ["auto 0 0 auto", "auto auto 0 0", "0 0 auto auto", "0 auto auto 0"];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
export let chosen = null; // the sample that was picked
let pointedAt = null;

const targetOf = (element) => element?.closest?.(TARGETS) ?? null;

// The banner, its picker and the picture always show the same sample.
function drawSample(sample) {
  if (!one("#showing")) return;
  one("#showing").textContent = sample;
  if (one("#sample")) one("#sample").value = sample;
  for (const each of all("svg [data-sample]")) each.toggleAttribute("hidden", each.dataset.sample !== sample);
  for (const each of all(".outcome")) each.classList.toggle("other-sample", each.dataset.sample !== sample);
}

// A weight lights its own line, and a bias its own neuron.
function lightParameter(cell, { kind, layer }) {
  const { row, column } = cell.dataset;
  const line = `:is(.edge, .weight)[data-layer="${layer}"][data-source="${row}"][data-target="${column}"]`;
  const lines = kind === "W" ? all(line) : [];
  const neuron = `.neuron[data-layer="${layer}"][data-neuron="${column}"]`;
  for (const element of lines.length ? lines : all(neuron)) element.classList.add("lit");
}

function lightSum({ layer, neuron, sample }) {
  const here = `[data-layer="${layer}"]`;
  const before = `[data-layer="${layer - 1}"]`;
  const sources = [
    `:is([data-kind=raw], [data-kind=X], [data-kind=A])${before} [data-row="${sample}"]`,
    `:is([data-kind=W], ${BIAS})${here} [data-column="${neuron}"]`,
    `${COMPUTED}${here} [data-row="${sample}"][data-column="${neuron}"]`,
    `:is(.edge, .weight)${here}[data-target="${neuron}"]`,
    `:is(.neuron, .dot)${here}[data-neuron="${neuron}"]`,
    `.neuron${before}`,
  ];
  for (const element of all(sources.join())) element.classList.add("lit");
  for (const part of all(`#readout > ${here}`)) {
    part.hidden = (part.dataset.neuron ?? neuron) !== neuron || (part.dataset.sample ?? sample) !== sample;
  }
  drawSample(sample);
  document.dispatchEvent(new CustomEvent("pointed", { detail: { layer: +layer, sample: +sample } }));
}

export function light(target = pointedAt) {
  pointedAt = target;
  for (const element of all(".lit")) element.classList.remove("lit");
  for (const part of all("#readout > div:not([hidden])")) part.hidden = true;
  const table = target?.closest("table");
  drawSample(chosen);
  if (target && !table) lightSum({ ...target.dataset, sample: chosen });
  else if (table?.matches(COMPUTED)) {
    lightSum({ layer: table.dataset.layer, neuron: target.dataset.column, sample: target.dataset.row });
  } else if (table) lightParameter(target, table.dataset);
  document.body.classList.toggle("pointing", Boolean(one(".edge.lit")));
  one("#readout")?.toggleAttribute("hidden", !one("#readout > div:not([hidden])"));
  placeReadout();
}

function overlap(first, second) {
  const width = Math.min(first.right, second.right) - Math.max(first.left, second.left);
  const height = Math.min(first.bottom, second.bottom) - Math.max(first.top, second.top);
  return Math.max(width, 0) * Math.max(height, 0);
}

// In the corner where it covers least of what is lit, and above all not what is pointed at.
function placeReadout() {
  const readout = one("#readout:not([hidden])");
  if (!readout || !pointedAt) return;
  const lit = all("td.lit, .neuron.lit, .dot.lit").map((element) => element.getBoundingClientRect());
  const target = pointedAt.getBoundingClientRect();
  const costs = CORNERS.map((corner) => {
    readout.style.inset = corner;
    const box = readout.getBoundingClientRect();
    return lit.reduce((cost, each) => cost + overlap(box, each), 100 * overlap(box, target));
  });
  readout.style.inset = CORNERS[costs.indexOf(Math.min(...costs))];
  readout.classList.toggle("scrolls", readout.scrollHeight > readout.clientHeight);
}

// Shows the page for a sample: by default the one that was picked, if the page still has it.
export function showSample(sample = chosen) {
  const samples = all(".outcome").map((outcome) => outcome.dataset.sample);
  chosen = samples.includes(sample) ? sample : samples[0];
  for (const each of all(":is(.working, p)[data-sample]")) {
    each.classList.toggle("other-sample", each.dataset.sample !== chosen);
  }
  light(targetOf(document.activeElement));
}

// Of these elements, the nearest one in an arrow key's direction.
export function neighbour(from, key, among) {
  const centre = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };
  const [[dx, dy], [x0, y0]] = [ARROWS[key], centre(from)];
  const costs = among.map(centre).map(([x, y]) => {
    const [ahead, aside] = [(x - x0) * dx + (y - y0) * dy, Math.abs((x - x0) * dy + (y - y0) * dx)];
    return ahead > 12 ? ahead + 3 * aside : Infinity;
  });
  return among.find((_, index) => costs[index] < Infinity && costs[index] === Math.min(...costs));
}

function onKey(event) {
  const target = event.target.matches("input") ? null : targetOf(event.target);
  if (event.key === "Escape") light(null);
  if (!target || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Enter" || event.key === " ") light(target);
  else if (event.key in ARROWS) {
    const next = neighbour(target, event.key, all(TARGETS, target.closest("table, figure")));
    if (next && !next.hasAttribute("tabindex")) next.tabIndex = -1;
    next?.focus();
  } else return;
  event.preventDefault();
}

document.addEventListener("pointerover", ({ target, pointerType }) => {
  const subject = targetOf(target) ?? targetOf(document.activeElement);
  if (pointerType !== "touch" && subject !== pointedAt && !target.closest("#readout")) light(subject);
});
document.addEventListener("click", ({ target }) => {
  if (!target.closest("#readout > div, select")) light(targetOf(target));
});
document.addEventListener("focusin", ({ target }) => target.closest("#readout") || light(targetOf(target)));
document.addEventListener("focusout", ({ relatedTarget }) => relatedTarget?.closest("#readout") || light(null));
document.addEventListener("keydown", onKey);
document.addEventListener("scroll", placeReadout);
document.addEventListener("change", ({ target }) => target.id === "sample" && showSample(target.value));
addEventListener("pageshow", () => showSample(one("#sample")?.value)); // on Back, a browser restores it late
document.body.classList.add("has-script");
showSample(one("#sample")?.value);
