// Finds a student's worksheet by the salted hash of what they type, as hand_out.py made it. It follows worksheet.js.
const door = document.querySelector("form");
const { salt, rounds, bytes, entries } = JSON.parse(door.dataset.roster);
const encode = (text) => new TextEncoder().encode(text);
const hex = (numbers) => [...numbers].map((byte) => byte.toString(16).padStart(2, "0")).join("");

async function hashOf(name) {
  const key = await crypto.subtle.importKey("raw", encode(name), "PBKDF2", false, ["deriveBits"]);
  const recipe = { name: "PBKDF2", hash: "SHA-512", salt: encode(salt), iterations: rounds };
  return new Uint8Array(await crypto.subtle.deriveBits(recipe, key, 8 * bytes));
}

async function openWorksheet(event) {
  event.preventDefault();
  if (!crypto.subtle) return (door.querySelector("#insecure").hidden = false);
  const name = door.querySelector("input").value.normalize("NFKC").trim().toLowerCase();
  const hash = await hashOf(name || " ");
  const entry = entries[hex(hash.slice(0, 16))];
  if (!entry) return (door.querySelector("#unknown").hidden = false);
  const [position, masked] = entry;
  const id = masked.match(/../g).map((pair, index) => parseInt(pair, 16) ^ hash[16 + index]);
  const student = new TextDecoder().decode(new Uint8Array(id));
  door.replaceWith(document.querySelectorAll("template")[position].content);
  form().dataset.student = student;
  document.querySelector("h1").append(name === student.toLowerCase() ? student : `${student} (${name})`);
  document.title = document.querySelector("h1").textContent;
  start();
  boxes()[0].focus({ preventScroll: true });
}

door.addEventListener("submit", openWorksheet);
