// A listener's trials and answers: drawing them, keeping them in the browser, and writing them as a file.
const test = JSON.parse(document.getElementById("test").textContent);
const design = test.design;
const storagePrefix = `speech-harness listening ${test.id} `;

const randomBelow = (limit) => crypto.getRandomValues(new Uint32Array(1))[0] % limit;

function shuffled(items) {
  const result = [...items];
  for (let last = result.length - 1; last > 0; last -= 1) {
    const other = randomBelow(last + 1);
    [result[last], result[other]] = [result[other], result[last]];
  }
  return result;
}

// In each language, each of two systems is clip A half of the time. Odd trials are shared out over the groups.
function withSides(steps) {
  const groupOf = (step) => test.trials[step.trial].group;
  let isSwapped = randomBelow(2) === 1;
  const groups = shuffled([...new Set(steps.map(groupOf))]);
  for (const group of groups) {
    for (const step of shuffled(steps.filter((each) => groupOf(each) === group))) {
      step.isSwapped = isSwapped;
      isSwapped = !isSwapped;
    }
  }
  return steps;
}

// Each check falls in a stretch of its own, and never comes first.
function withChecks(steps) {
  const result = [...steps];
  const stretch = steps.length / test.checks.length;
  shuffled([...test.checks.keys()]).forEach((check, place) => {
    const before = 1 + Math.floor(place * stretch) + randomBelow(Math.max(1, Math.floor(stretch)));
    const { second, isInstruction } = test.checks[check];
    result.splice(before + place, 0, { check, isSwapped: Boolean(second) && !isInstruction && randomBelow(2) === 1 });
  });
  return result;
}

function newListener(link) {
  const start = (link - 1) * design.per_listener;
  const own = Array.from({ length: design.per_listener }, (_, place) => ({ trial: (start + place) % test.trials.length }));
  const steps = withChecks(shuffled(test.trials[0].second ? withSides(own) : own));
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  const id = [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return { id, link, steps, values: steps.map(() => null), revision: 0, savedRevision: null, lastActive: Date.now() };
}

function trialOf(step) {
  const trial = "check" in step ? test.checks[step.check] : test.trials[step.trial];
  return step.isSwapped ? { ...trial, first: trial.second, second: trial.first } : trial;
}

const answeredBy = (listener) => listener.values.filter((value) => value !== null).length;
const lastAnsweredBy = (listener) => listener.values.map((value) => value !== null).lastIndexOf(true);

// Every listener has an entry of their own, and none is ever removed. `inMemory` serves where storage fails.
const inMemory = new Map();
let keepsNothing = false;

function withStorage(action) {
  try {
    return action();
  } catch {
    keepsNothing = true;
    return null;
  }
}

function latest(id) {
  const stored = withStorage(() => JSON.parse(localStorage.getItem(storagePrefix + id)));
  const own = inMemory.get(id);
  if (!own || (stored && stored.revision >= own.revision && stored.lastActive >= own.lastActive)) return stored;
  return own;
}

function keep(listener) {
  listener.lastActive = Math.max(Date.now(), listener.lastActive + 1);
  inMemory.set(listener.id, listener);
  withStorage(() => localStorage.setItem(storagePrefix + listener.id, JSON.stringify(listener)));
}

function listenersWithAnswers() {
  const keys = withStorage(() => Object.keys(localStorage)) ?? [];
  const ids = keys.filter((key) => key.startsWith(storagePrefix)).map((key) => key.slice(storagePrefix.length));
  const every = [...new Set([...ids, ...inMemory.keys()])].map(latest);
  return every.filter((listener) => answeredBy(listener) > 0).sort((a, b) => b.lastActive - a.lastActive);
}

function ratingsFile(listener) {
  const answers = [];
  const checks = [];
  const last = lastAnsweredBy(listener);
  listener.steps.forEach((step, place) => {
    const value = listener.values[place];
    const isAnswered = value !== null;
    if ("check" in step) {
      const wasReached = place <= last || answeredBy(listener) >= design.per_listener;
      if (wasReached) checks.push({ number: step.check, value: isAnswered && step.isSwapped ? -value : value });
    } else if (isAnswered) {
      const { set, id, first, second, given } = trialOf(step);
      const prompt = design.kind === "smos" ? given.sha256 : undefined;
      answers.push({ set, id, first: first.sha256, second: second?.sha256, prompt, value });
    }
  });
  const { id, link, revision } = listener;
  const saved = new Date().toISOString();
  return JSON.stringify({ format: 2, test: test.id, listener: id, link, revision, saved, design, answers, checks }, null, 1);
}
