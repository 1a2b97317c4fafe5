// The server renders everything. This sends decisions in order, then swaps in what changed.

const token = new URLSearchParams(location.search).get("token");
const headers = token ? { Authorization: `Bearer ${token}` } : {};
const [dialog, wording, output] = ["dialog", "textarea", "output"].map((name) =>
  document.querySelector(name),
);
const VERDICTS = {
  accept: "accepted", edit: "accepted", promote: "accepted",
  reject: "rejected", decline: "rejected", choose: "settled",
};

const page = () => document.getElementById("page");
const cards = () => [...document.querySelectorAll(".card")];
const parts = (root) => [...root.querySelectorAll("[data-part]")];

let current = cards()[0];
let edited = null;
let queue = Promise.resolve();
let waiting = 0;

function highlight(card) {
  if (!card) return;
  current?.classList.remove("current");
  current = card;
  card.classList.add("current");
}

function select(card, { scroll = true } = {}) {
  if (!card) return;
  highlight(card);
  if (!dialog.open) card.focus({ preventScroll: true });
  if (scroll) card.scrollIntoView({ block: "nearest" });
}

function step(by) {
  const all = cards();
  select(all[all.indexOf(current) + by]);
}

function tell(lines, failed = false) {
  output.textContent = lines.join("\n");
  output.classList.toggle("bad", failed);
}

function showCuts(root) {
  for (const cut of root.querySelectorAll(".cut")) {
    cut.parentElement.scrollTop = cut.offsetTop - cut.parentElement.clientHeight * 0.45;
  }
}

async function refresh() {
  const response = await fetch(location.pathname, { headers });
  if (!response.ok) return tell((await response.json()).said, true);
  const html = new DOMParser().parseFromString(await response.text(), "text/html");
  if (waiting > 1) return; // it is out of date already, and another refresh will follow
  const fresh = html.getElementById("page");
  const outline = (root) => [root.dataset.proposal, ...parts(root).map(({ id }) => id)].join();
  const [id, position] = [current?.id, cards().indexOf(current)];
  current?.classList.remove("current");
  const pairs = outline(fresh) === outline(page())
    ? parts(fresh).map((part) => [document.getElementById(part.id), part])
    : [[page(), fresh]];
  const changed = pairs.filter(([old, part]) => !old.isEqualNode(part));
  for (const [old, part] of changed) old.replaceWith(part);
  for (const [, part] of changed) showCuts(part);
  const same = id && document.getElementById(id);
  select(same || cards()[position] || cards().at(-1), { scroll: false });
}

function send(action) {
  const body = JSON.stringify({ ...action, proposal: page().dataset.proposal });
  waiting += 1;
  document.body.ariaBusy = "true";
  queue = queue
    .then(async () => {
      const response = await fetch("actions", { method: "POST", headers, body });
      const { said } = await response.json();
      if (said.length) tell(said, !response.ok);
      if (waiting === 1) await refresh();
    })
    .catch(() => tell(["Nightfold did not answer. Reload to see what was saved."], true))
    .finally(() => {
      waiting -= 1;
      document.body.ariaBusy = String(waiting > 0);
    });
}

function decide(card, action) {
  tell([]);
  send({ ...action, id: card?.dataset.id });
  if (!card) return;
  card.dataset.verdict = VERDICTS[action.do];
  select(card, { scroll: false });
  step(1);
}

function press(button) {
  const card = button.closest(".card");
  if (button.dataset.do !== "edit") {
    return decide(card, { do: button.dataset.do, number: Number(button.dataset.number) });
  }
  edited = card;
  wording.value = card.querySelector("data").value;
  dialog.showModal();
}

function save() {
  dialog.close();
  decide(document.getElementById(edited.id) ?? edited, { do: "edit", text: wording.value });
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.id === "save") save();
  else if (button?.id === "cancel") dialog.close();
  else if (button) press(button);
  else if (target === output) tell([]);
  else select(target.closest(".card"), { scroll: false });
});

document.addEventListener("focusin", ({ target }) => highlight(target.closest(".card")));

document.addEventListener("keydown", (event) => {
  const { key } = event;
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (dialog.open) {
    if (key === "Enter" && hasModifier) save();
    return;
  }
  if (hasModifier) return;
  if (key === "j" || key === "k") return step(key === "j" ? 1 : -1);
  // Adopt and undo take Shift itself, so that Caps Lock cannot turn "accept" into "adopt".
  const scope = event.shiftKey && /^[AU]$/.test(key) ? document.getElementById("bar") : current;
  const button = scope?.querySelector(`[data-key="${CSS.escape(key)}"]:enabled`);
  if (!button || event.repeat) return;
  event.preventDefault();
  press(button);
});

select(current, { scroll: false });
showCuts(document);
