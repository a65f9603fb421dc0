// Keeps what is typed in a worksheet's boxes, and saves it as an answer sheet. It knows no answers.
const form = () => document.getElementById("answers");
const boxes = () => [...document.querySelectorAll("input[data-step]")];
const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?(\/\d+\.?\d*)?$/i;

// Each box has its own key, so that two tabs of one worksheet lose nothing of each other's.
const keyOf = (box) => `fwdcalc ${form().dataset.problem} ${form().dataset.student} ${boxes().indexOf(box)}`;

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    document.getElementById("not-kept").hidden = false; // storage is blocked, or full
  }
}

// What a box gives as its answer, or null. It holds one number, so a comma can only be a decimal comma.
function numberIn(box) {
  const result = box.value.split(/[=≈]/).pop().trim();
  const text = result.replace(/^[-−–]\s*/, "-").replaceAll(",", ".").replace(/\s*\/\s*/, "/");
  return NUMBER.test(text) ? text : null;
}

const isUnreadable = (box) => box.value.trim() !== "" && numberIn(box) === null;

// What is no number goes in a comment, where a person can read it and it cannot upset the other cells.
function lineOf(row) {
  const unread = row.filter(isUnreadable).map((box) => box.value.replace(/[\p{C}\s]+/gu, " "));
  const comment = unread.length ? `  # not read: ${unread.join(" | ")}` : "";
  return `  - [${row.map((box) => numberIn(box) ?? "_").join(", ")}]${comment}`;
}

function sheet() {
  const steps = new Map();
  for (const box of boxes()) {
    const { step, line } = box.dataset;
    if (!steps.has(step)) steps.set(step, []);
    (steps.get(step)[line - 1] ??= []).push(box);
  }
  const lines = [...steps].flatMap(([step, rows]) => [`${step}:`, ...rows.map(lineOf)]);
  return [`student: ${JSON.stringify(form().dataset.student)}`, ...lines, ""].join("\n");
}

function say(text, tone = "") {
  Object.assign(document.getElementById("saved"), { textContent: text, className: tone });
}

function save() {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([sheet()], { type: "application/yaml" }));
  link.download = `${form().dataset.student}.yaml`;
  link.click();
  const empty = boxes().filter((box) => !numberIn(box));
  for (const box of empty) box.classList.add("left-empty");
  const saved = `Saved ${link.download} with your downloads`;
  const count = empty.length === 1 ? "1 box has" : `${empty.length} boxes have`;
  if (empty.length) say(`${saved}, but ${count} no number. Fill in the yellow ones, and save again.`, "bad");
  else say(`${saved}. Hand in that file.`, "good");
}

function clear() {
  if (!confirm("Clear all your answers on this worksheet?")) return;
  for (const box of boxes()) keep(Object.assign(box, { value: "" }));
  report();
}

function keep(box) {
  withStorage((storage) => storage.setItem(keyOf(box), box.value));
  box.classList.remove("left-empty");
  if (document.getElementById("saved").textContent) say("You have changed your answers since you saved them.");
}

function report() {
  const all = boxes();
  const odd = all.filter((box) => box !== document.activeElement && isUnreadable(box));
  for (const box of all) {
    box.setAttribute("aria-invalid", odd.includes(box));
    // Working or a long number runs out of its box, and 1,250 has two readings. So what is saved stands below.
    const isHidden = /[=≈]|[1-9],\d{3}\b/.test(box.value) || box.scrollWidth > box.clientWidth;
    box.nextElementSibling.textContent = isHidden && numberIn(box) ? `= ${numberIn(box)}` : "";
  }
  const doubt = odd.length ? ` Not a number: ${odd.length}.` : "";
  form().querySelector("output").textContent = `Filled in: ${all.filter(numberIn).length} of ${all.length}.${doubt}`;
}

function restore() {
  withStorage((storage) => boxes().forEach((box) => (box.value = storage.getItem(keyOf(box)) ?? box.value)));
  report();
}

function start() {
  for (const [position, box] of boxes().entries()) {
    box.addEventListener("input", () => {
      keep(box);
      report();
    });
    box.addEventListener("blur", report);
    box.addEventListener("keydown", ({ key, isComposing }) => {
      if (key === "Enter" && !isComposing) boxes()[position + 1]?.focus();
    });
  }
  document.getElementById("save").addEventListener("click", save);
  document.getElementById("clear").addEventListener("click", clear);
  addEventListener("pageshow", restore);
  addEventListener("storage", restore);
  form().hidden = false;
  restore();
}

if (form()) start(); // a hand-out has none until a student has said who they are
