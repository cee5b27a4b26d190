"use strict";
const element = (id) => document.getElementById(id);
const test = JSON.parse(element("test").textContent);
const storageKey = `speech-harness listening ${test.key}`;
const sides = ["original", "first", "second"];
const choices = [...document.querySelectorAll(".choices button")];

function newListener() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  const listener = [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return { listener, position: 0, values: test.trials.map(() => null) };
}

function withStorage(action) {
  try {
    return action(localStorage);
  } catch {
    element("warning").textContent = "This browser keeps nothing across a reload. Save before you leave the page.";
    return null;
  }
}

let state = withStorage((storage) => JSON.parse(storage.getItem(storageKey))) ?? newListener();

function showAnswer() {
  withStorage((storage) => storage.setItem(storageKey, JSON.stringify(state)));
  const value = state.values[state.position];
  const total = test.trials.length;
  const answered = state.values.filter((each) => each !== null).length;
  const advice = answered === total ? " All done: save your ratings and send the file." : "";
  element("position").textContent = `Pair ${state.position + 1} of ${total}; ${answered} answered.${advice}`;
  Object.assign(element("done"), { max: total, value: answered });
  element("slider").value = value ?? 50;
  element("answer").textContent = value ?? "none yet";
  for (const choice of choices) choice.setAttribute("aria-pressed", Number(choice.dataset.value) === value);
  element("previous").disabled = state.position === 0;
  element("next").disabled = state.position === total - 1;
  element("save").disabled = answered === 0;
  element("save").classList.toggle("ready", answered === total);
}

function showTrial(position) {
  state.position = position;
  const trial = test.trials[position];
  Object.assign(element("text"), { textContent: trial.text, lang: trial.language });
  element("given").hidden = !trial.original;
  for (const side of sides) {
    element(side).pause();
    if (trial[side]) element(side).src = trial[side].address;
  }
  showAnswer();
}

function answer(value) {
  state.values[state.position] = Number(value);
  showAnswer();
}

function play(side) {
  if (!test.trials[state.position][side]) return;
  element(side).currentTime = 0;
  element(side).play().catch(() => {}); // Moving on interrupts it; a clip that fails raises "error" below.
}

function save() {
  const answers = test.trials
    .map((trial, index) => ({
      id: trial.id,
      first: trial.first.sha256,
      second: trial.second.sha256,
      value: state.values[index],
    }))
    .filter((each) => each.value !== null);
  const text = JSON.stringify({ format: 1, listener: state.listener, answers }, null, 1);
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: `ratings-${state.listener}.json` }).click();
}

for (const side of sides) {
  element(side).onplay = () => sides.filter((other) => other !== side).forEach((other) => element(other).pause());
  element(side).onerror = () => {
    element("warning").textContent = "A clip cannot be played. Keep this page beside its clips folder.";
  };
}
for (const choice of choices) choice.onclick = () => answer(choice.dataset.value);
element("slider").oninput = (event) => answer(event.target.value);
element("previous").onclick = () => showTrial(state.position - 1);
element("next").onclick = () => showTrial(state.position + 1);
element("save").onclick = save;
element("restart").onclick = () => {
  if (!confirm("Clear these answers for a new listener? Save them first if you have not.")) return;
  state = newListener();
  showTrial(0);
};

const keys = {
  o: () => play("original"),
  a: () => play("first"),
  b: () => play("second"),
  p: () => element("previous").click(),
  n: () => element("next").click(),
  s: () => element("save").click(),
  ...Object.fromEntries(choices.map((choice, index) => [index + 1, () => choice.click()])),
};
document.addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey && !event.altKey) keys[event.key.toLowerCase()]?.();
});
showTrial(state.position);
