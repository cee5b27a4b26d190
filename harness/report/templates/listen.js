"use strict";
const element = (id) => document.getElementById(id);
const test = JSON.parse(element("test").textContent);
const storageKey = `speech-harness listening ${test.key}`;
const sides = ["given", "first", "second"];
const choices = [...document.querySelectorAll(".choices button")];
const MOST_LINKS = 20;

function newListener() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  const listener = [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return { listener, position: 0, values: test.trials.map(() => null), saved: null };
}

let keepsNothing = false;

function withStorage(action) {
  try {
    return action(localStorage);
  } catch {
    keepsNothing = true;
    return null;
  }
}

const stored = () => withStorage((storage) => JSON.parse(storage.getItem(storageKey)));
let state = stored() ?? newListener();
let position = state.position; // Each tab has its own.
let unplayable = false;

// Another tab may have answered since, so each change is made to what is stored now.
function change(edit) {
  state = stored() ?? state;
  edit(state);
  withStorage((storage) => storage.setItem(storageKey, JSON.stringify(state)));
  show();
}

const answeredCount = () => state.values.filter((value) => value !== null).length;

function showUnanswered() {
  const furthest = state.saved === null ? state.values.findLastIndex((value) => value !== null) : state.values.length;
  const skipped = [...state.values.keys()].filter((index) => state.values[index] === null && index < furthest);
  const links = skipped.slice(0, MOST_LINKS).map((index) =>
    Object.assign(document.createElement("button"), { textContent: `Pair ${index + 1}`, onclick: () => goTo(index) }),
  );
  const rest = skipped.length > MOST_LINKS ? ` and ${skipped.length - MOST_LINKS} more` : "";
  element("unanswered").replaceChildren(...(links.length ? ["Not answered: ", ...links, rest] : []));
}

function showSaved() {
  const isCurrent = state.saved === JSON.stringify(state.values);
  const file = `Saved ${answeredCount()} of ${test.trials.length} answers as ratings-${state.listener}.json. Send that file.`;
  const since = state.saved === null ? "" : "Your answers have changed since you saved. Save them again.";
  element("saved").textContent = isCurrent ? file : since;
  element("save").classList.toggle("ready", answeredCount() === test.trials.length && !isCurrent);
}

function show() {
  const value = state.values[position];
  const total = test.trials.length;
  const advice = answeredCount() === total && state.saved === null ? " All done: save your ratings." : "";
  element("position").textContent = `Pair ${position + 1} of ${total}; ${answeredCount()} answered.${advice}`;
  Object.assign(element("done"), { max: total, value: answeredCount() });
  Object.assign(element("slider"), { value: value ?? 50, disabled: unplayable });
  element("answer").textContent = value ?? "none yet";
  for (const choice of choices) {
    choice.setAttribute("aria-pressed", Number(choice.dataset.value) === value);
    choice.disabled = unplayable;
  }
  element("previous").disabled = position === 0;
  element("next").disabled = position === total - 1;
  element("save").disabled = answeredCount() === 0;
  element("warning").textContent = [
    unplayable ? "A clip cannot be played, so this pair cannot be rated. Keep this page beside its clips folder." : "",
    keepsNothing ? "This browser keeps nothing across a reload. Save before you leave the page." : "",
  ].join(" ");
  showUnanswered();
  showSaved();
}

function goTo(index) {
  position = index;
  unplayable = false;
  const trial = test.trials[position];
  Object.assign(element("text"), { textContent: trial.text, lang: trial.language });
  element("beside").hidden = !trial.given;
  element("given-label").textContent = trial.given?.label ?? "";
  for (const side of sides) {
    element(side).pause();
    if (trial[side]) element(side).src = trial[side].address;
  }
  change((current) => (current.position = position));
}

function answer(value) {
  change((current) => (current.values[position] = Number(value)));
}

function play(side) {
  if (!test.trials[position][side]) return;
  element(side).currentTime = 0;
  element(side).play().catch(() => {}); // Moving on interrupts it; a clip that fails raises "error" below.
}

function save() {
  change((current) => (current.saved = JSON.stringify(current.values)));
  const answers = test.trials
    .map((trial, index) => ({
      id: trial.id,
      first: trial.first.sha256,
      second: trial.second.sha256,
      value: state.values[index],
    }))
    .filter((each) => each.value !== null);
  const text = JSON.stringify({ format: 1, test: test.id, listener: state.listener, answers }, null, 1);
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: `ratings-${state.listener}.json` }).click();
}

function welcome(isAsked) {
  element("welcome").hidden = !isAsked;
  element("trial").hidden = isAsked;
}

function startAfresh() {
  const isUnsaved = answeredCount() > 0 && state.saved !== JSON.stringify(state.values);
  if (isUnsaved && !confirm("Some answers are not saved, and will be lost. Start as a new listener all the same?")) return;
  change((current) => Object.assign(current, newListener()));
  welcome(false);
  goTo(0);
}

for (const side of sides) {
  element(side).onplay = () => sides.filter((other) => other !== side).forEach((other) => element(other).pause());
  // A player that keeps the focus swallows the keys.
  for (const name of ["play", "pause", "seeked", "volumechange"]) element(side).addEventListener(name, () => element(side).blur());
  element(side).onerror = () => {
    unplayable ||= side !== "given";
    show();
  };
}
for (const choice of choices) choice.onclick = () => answer(choice.dataset.value);
element("slider").oninput = (event) => answer(event.target.value);
element("previous").onclick = () => goTo(position - 1);
element("next").onclick = () => goTo(position + 1);
element("save").onclick = save;
element("restart").onclick = element("fresh").onclick = startAfresh;
element("resume").onclick = () => welcome(false);

const keys = {
  o: () => play("given"),
  a: () => play("first"),
  b: () => play("second"),
  p: () => element("previous").click(),
  n: () => element("next").click(),
  s: () => element("save").click(),
  ...Object.fromEntries(choices.map((choice, index) => [index + 1, () => choice.click()])),
};
document.addEventListener("keydown", (event) => {
  const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
  if (isPlain && !element("trial").hidden) keys[event.key.toLowerCase()]?.();
});
addEventListener("storage", () => {
  state = stored() ?? state;
  show();
});
welcome(state.saved !== null);
goTo(position);
