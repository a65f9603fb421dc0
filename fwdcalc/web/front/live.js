// What the person does, turned into edits of the problem and changes to their own work.
import { neighbour } from "./diagram.js";
import { current, edit, refresh, setWork, work } from "./state.js";

const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
const BOX = ".matrix input";

function start(...change) {
  document.getElementById("new").togglePopover(false);
  edit(...change);
}

// A button says for a moment that it has done its work.
function acknowledge(button) {
  if (button.textContent === button.dataset.done) return;
  const label = button.textContent;
  button.style.minWidth = `${button.offsetWidth}px`;
  button.textContent = button.dataset.done;
  setTimeout(() => (button.textContent = label), 1500);
}

// The problem.
const typed = ({ name, value }) => edit("typed", name, value);
on("input", "#editor input", typed);
on("change", "#editor select", typed);
on("click", "#tabs button", typed);
on("change", "#sample", refresh);
on("click", "[data-edit]", ({ dataset, name, value }) => start(dataset.edit, name, value));
on("click", "#notice", (notice) => notice.replaceChildren());
on("paste", `#editor ${BOX}`, (box, event) => {
  const text = event.clipboardData.getData("text").trim();
  if (/^[-+.\w]*$/.test(text)) return; // a piece of a number goes in at the caret
  event.preventDefault();
  edit("pasted", box.name, text);
});
on("submit", "#new form", (form, event) => {
  event.preventDefault();
  start("started", event.submitter.name, form.querySelector("input").value);
});
on("change", "#open", async (picker) => {
  const [file] = picker.files;
  const bytes = new Uint8Array(await file.slice(0, 1e6).arrayBuffer());
  start("opened", file.name, new TextDecoder(bytes[0] === 0xff ? "utf-16" : "utf-8").decode(bytes));
  picker.value = "";
});
on("click", "#save", async (button) => {
  await refresh();
  if (!current.file) return; // the notice says what to mend first
  const href = URL.createObjectURL(new Blob([current.file], { type: "application/yaml" }));
  Object.assign(document.createElement("a"), { href, download: `${current.name}.yaml` }).click();
  acknowledge(button);
});
on("click", "#share", async (button) => {
  await refresh();
  const address = new URL(`#${current.link}`, location).href;
  try {
    await navigator.clipboard.writeText(address);
    acknowledge(button);
  } catch {
    prompt("Copy this link:", address); // a page that is not on https has no clipboard
  }
});

// The person's own work. A box is marked when they leave it, and a write-up when they pause.
let pause = null;
on("input", "#results :is(input, textarea)", (box) => {
  setWork({ [box.name]: box.value });
  box.closest("td")?.classList.remove("good", "fair", "bad");
  box.removeAttribute("aria-invalid");
  clearTimeout(pause);
  if (box.matches("textarea")) pause = setTimeout(refresh, 400);
});
on("change", `#results ${BOX}`, ({ name }) => {
  setWork({ left: name, hint: "" }); // so that the mark is seen
  refresh();
});
on("paste", `#results ${BOX}`, (box, event) => {
  const text = event.clipboardData.getData("text").replace(/[\r\n]+$/, "");
  if (!/[\t\n]/.test(text)) return;
  event.preventDefault();
  const rows = [...box.closest("tbody").rows].map((row) => [...row.querySelectorAll("input")]);
  const top = rows.findIndex((row) => row.includes(box));
  const left = rows[top].indexOf(box);
  const cells = text.split(/\r?\n/).flatMap((line, i) => line.split("\t").map((cell, j) => [rows[top + i]?.[left + j], cell]));
  setWork(Object.fromEntries(cells.filter(([target]) => target).map(([target, cell]) => [target.name, cell])));
  refresh();
});
on("focusin", `#results ${BOX}`, (box) => {
  setWork({ at: box.name, hint: work.hint === box.name ? box.name : "" });
  refresh();
});
on("click", "#coach button[value]", ({ value }) => help(value));

// A hint first, and then the working.
function help(name) {
  setWork({ hint: name, working: work.hint === name ? name : "" });
  refresh();
}

// In a grid, the arrows move as in a spreadsheet, and Enter goes on to the next box.
on("focusin", BOX, (box) => box.select());
on("keydown", BOX, (box, event) => {
  const { key, isComposing, altKey, ctrlKey, metaKey, shiftKey } = event;
  const boxes = [...box.closest("#editor, #results").querySelectorAll(BOX)];
  const isInside = { ArrowLeft: box.selectionStart > 0, ArrowRight: box.selectionEnd < box.value.length }[key];
  if (isComposing || altKey || ctrlKey || metaKey) return;
  if (key === "?" && box.closest("#results")) help(box.name);
  else if (key === "Enter") (boxes[boxes.indexOf(box) + (shiftKey ? -1 : 1)] ?? box).focus();
  else if (key.startsWith("Arrow") && !isInside && !shiftKey) neighbour(box, key, boxes)?.focus();
  else return;
  if (key === "Enter" && box.closest("#results")) refresh();
  event.preventDefault();
});

document.getElementById("no-script").remove();
