// The essay only ever reaches the page as text nodes, never as markup.
"use strict";

const MAX_FILE_MB = 11; // In base64, this just fits the server's limit on a request.
const byId = (id) => document.getElementById(id);

let essay = null; // As it was sent: {text} or {name, file}.
let items = []; // For each edit, `choice` is undefined, null (rejected) or a replacement.

function element(tag, text = "") {
  const made = document.createElement(tag);
  made.textContent = text;
  return made;
}

async function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  const reply = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer. Is gec serve still running?");
  });
  if (reply.ok) return reply;
  const { error } = await reply.json().catch(() => ({ error: reply.statusText }));
  throw new Error(error);
}

async function attempt(work) {
  if (document.body.ariaBusy === "true") return;
  document.body.ariaBusy = "true";
  byId("message").textContent = "";
  try {
    await work();
  } catch (error) {
    byId("message").textContent = error.message;
    byId("message").scrollIntoView({ block: "nearest" });
  } finally {
    document.body.ariaBusy = "false";
  }
}

function inBase64(file) {
  if (file.size > MAX_FILE_MB * 2 ** 20) {
    throw new Error(`${file.name}: larger than the page's limit of ${MAX_FILE_MB} MB; use gec correct`);
  }
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name}: cannot be read`));
    reader.readAsDataURL(file);
  });
}

async function check(sent) {
  const { source, edits, warnings } = await (await post("api/correct", sent)).json();
  const characters = Array.from(source); // Offsets count code points.
  essay = sent;
  items = edits.map(makeItem);
  byId("essay").replaceChildren();
  byId("cards").replaceChildren();
  let position = 0;
  for (const { edit, mark, card } of items) {
    byId("essay").append(characters.slice(position, edit.start).join(""), mark);
    byId("cards").append(card);
    position = edit.end;
  }
  byId("essay").append(characters.slice(position).join(""));
  byId("name").textContent = sent.name ?? "";
  byId("message").textContent = warnings.join(" ");
  choose(items, () => undefined);
  showReview(true);
}

function makeItem(edit) {
  const card = byId("card").content.firstElementChild.cloneNode(true);
  const item = { edit, card, mark: element("span"), buttons: new Map() };
  card.querySelector("b").textContent = edit.category;
  card.querySelector(".change").append(...change(edit.original, edit.replacement));
  card.querySelector("p").textContent = edit.message;
  const others = edit.alternatives.map((words) => [words, words.trim() ? `“${words.trim()}”` : "Remove"]);
  for (const [choice, label] of [[edit.replacement, "Accept"], [null, "Reject"], ...others]) {
    const button = element("button", label);
    button.onclick = () => choose([item], () => choice);
    item.buttons.set(choice, button);
    card.querySelector(".bar").append(button);
  }
  item.mark.onclick = () => card.focus();
  card.addEventListener("focusin", () => item.mark.classList.add("current"));
  card.addEventListener("focusout", () => item.mark.classList.remove("current"));
  return item;
}

function change(original, replacement) {
  return [element("del", original), element("ins", replacement)];
}

function accepted() {
  return items.filter((item) => typeof item.choice === "string");
}

function choose(chosen, choiceFor) {
  for (const item of chosen) {
    const choice = (item.choice = choiceFor(item));
    item.mark.replaceChildren(...change(item.edit.original, choice ?? item.edit.replacement));
    item.mark.classList.toggle("accepted", typeof choice === "string");
    item.mark.classList.toggle("rejected", choice === null);
    for (const [value, button] of item.buttons) button.ariaPressed = String(value === choice);
  }
  byId("count").textContent = items.length ? `${accepted().length} of ${items.length} accepted` : "No errors found";
}

async function download() {
  const edits = accepted().map(({ edit, choice }) => ({ start: edit.start, end: edit.end, replacement: choice }));
  const link = element("a");
  link.href = URL.createObjectURL(await (await post("api/download", { ...essay, edits })).blob());
  link.download = `corrected-${essay.name ?? "essay.txt"}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function showReview(shown) {
  byId("review").hidden = !shown;
  byId("form").hidden = shown;
}

byId("form").onsubmit = (event) => {
  event.preventDefault();
  attempt(() => check({ text: byId("text").value }));
};
byId("file").onchange = ({ target }) => {
  const [file] = target.files;
  target.value = ""; // So that the same file can be opened again.
  if (file) attempt(async () => check({ name: file.name, file: await inBase64(file) }));
};
byId("accept-all").onclick = () => choose(items, (item) => item.choice ?? item.edit.replacement);
byId("reject-all").onclick = () => choose(items, () => null);
byId("download").onclick = () => attempt(download);
byId("back").onclick = () => showReview(false);
