// The problem's link, the edits that Python has yet to hear of, and the person's own work.
import { chosen, light, showSample } from "./diagram.js";
import { hold, paint } from "./paint.js";
import { inWorker, overHttp } from "./python.js";

const { first, token, bytes, longest, inPlace } = JSON.parse(document.querySelector("[data-settings]").dataset.settings);
const part = (id) => document.getElementById(id);
const showProgress = (loaded) => Object.assign(part("loading").control, { value: loaded, max: 1.1 * bytes });
const ask = token ? overHttp(token) : inWorker(showProgress);

export let current = first;
export let work = {};
let edits = [];
let isDue = false; // whether Python has yet to hear of something
let exchange = null;
let unpainted = {};
let askedSums = new Set(); // since the last repaint, which cleared them away
let lastBox = null;
let series = history.state ?? Math.random(); // names the steps of the history that are edits of one problem, along which the work goes
let isNew = true; // whether the work that is stored for this problem has yet to be looked for

function stored(use) {
  try {
    return use(localStorage, `fwdcalc work ${current.key}`);
  } catch {
    return null; // storage is blocked or full, so the work lasts only as long as the page
  }
}

export function setWork(changes) {
  work = { ...work, ...changes };
  const { at, left, hint, working, ...kept } = work;
  const isEmpty = !Object.values(kept).some(Boolean);
  stored((storage, key) => (isEmpty ? storage.removeItem(key) : storage.setItem(key, JSON.stringify(kept))));
}

export function edit(kind, name, text) {
  const last = edits.at(-1);
  if (kind === "typed" && last?.[0] === kind && last[1] === name) edits.pop();
  edits.push([kind, name, text]);
  document.body.classList.add("stale");
  return refresh();
}

export function refresh() {
  isDue = true;
  return (exchange ??= catchUp());
}

async function catchUp() {
  document.body.ariaBusy = true;
  let sent = [];
  try {
    while (isDue) {
      [sent, edits, isDue] = [edits, [], false];
      const cut = (_, value) => (typeof value === "string" ? value.slice(0, longest + 1) : value);
      const request = { link: current.link, edits: sent, work, sample: Number(chosen ?? 1) };
      take(JSON.parse(await ask(JSON.stringify(request, cut))), sent);
    }
  } catch (error) {
    edits = [...sent, ...edits];
    document.body.classList.add("stale");
    part("notice").replaceChildren(Object.assign(document.createElement("p"), { className: "bad" }));
    part("notice").firstChild.textContent = error.message;
  }
  document.body.ariaBusy = false;
  part("loading").hidden = true;
  exchange = null;
}

// A notice stays until the next edit.
function take({ parts, ...reply }, sent) {
  if (!sent.length && !parts.notice) delete parts.notice;
  unpainted = { ...unpainted, ...parts };
  if (reply.link) {
    const [before, seriesBefore] = [current, series];
    current = reply;
    keepHistory(before, sent);
    if (isNew || reply.key !== before.key) takeStoredWork(series === seriesBefore ? work : {});
  }
  if (!isDue) repaint(); // or else it would undo what has been typed since
}

// The work becomes what is stored for this problem, with any that is carried over on top.
function takeStoredWork(carried) {
  const before = JSON.stringify(work);
  [work, isNew] = [stored((storage, key) => JSON.parse(storage.getItem(key))) ?? {}, false];
  if (Object.values(carried).some(Boolean)) setWork(carried);
  isDue ||= JSON.stringify(work) !== before;
}

// Each edit is a step for Back, but all the keystrokes in one box are one.
function keepHistory(before, sent) {
  const [kind, name] = sent.at(-1) ?? [];
  if (edits.some(([waiting]) => waiting === "linked")) return; // the address has moved on already
  if (sent.some(([each]) => !inPlace.includes(each))) series = (kind === "linked" && history.state) || Math.random();
  if (kind === "linked") {
    lastBox = null;
    history.replaceState(series, "");
  } else if (current.link !== before.link) {
    const box = kind === "typed" && document.activeElement.matches("input") ? name : null;
    history[box && box === lastBox ? "replaceState" : "pushState"](series, "", `#${current.link}`);
    lastBox = box;
  }
}

function repaint() {
  for (const [id, html] of Object.entries(unpainted)) paint(part(id), html);
  [unpainted, askedSums] = [{}, new Set()];
  for (const box of part("editor").querySelectorAll("input")) hold(box, box.defaultValue);
  for (const menu of part("editor").querySelectorAll("select")) hold(menu, menu.querySelector("[selected]").value);
  for (const box of part("results").querySelectorAll("input, textarea")) hold(box, work[box.name] ?? "");
  document.title = `${current.name} · fwdcalc`;
  document.body.classList.toggle("stale", !current.file);
  document.body.classList.remove("opening");
  showSample();
}

async function fetchSums({ detail }) {
  const [asked, request] = [askedSums, JSON.stringify({ link: current.link, ...detail })];
  if (asked.has(request) || document.body.matches(".stale")) return;
  asked.add(request);
  const { sums } = JSON.parse(await ask(request).catch(() => "{}"));
  if (!sums || asked !== askedSums) return;
  part("readout").insertAdjacentHTML("beforeend", sums);
  light();
}

function openAddress() {
  edit("linked", "", location.hash.slice(1) || first.link);
}

part("loading").hidden = Boolean(token);
document.body.classList.toggle("opening", location.hash.length > 1); // the page holds another problem's results
document.addEventListener("pointed", fetchSums);
addEventListener("storage", ({ key }) => {
  if (key !== stored((_, own) => own)) return;
  takeStoredWork({}); // another tab has the same problem
  refresh();
});
addEventListener("popstate", openAddress);
history.replaceState(series, "");
if (location.hash) openAddress();
else refresh();
