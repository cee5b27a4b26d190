// The page: one screen at a time, and one trial at a time.
const element = (id) => document.getElementById(id);
const SCREENS = ["which-link", "welcome", "sent", "trial"];
const SIDES = ["given", "first", "second"];
const MOST_LINKS = 20;
const IDLE_MILLISECONDS = 20 * 60 * 1000; // After this long, someone else may have sat down.
const tabKey = `${storagePrefix}tab`;
const hasSlider = design.kind === "preference";

let listener = null;
let position = 0; // Each tab has its own.
let isUnplayable = false;

function button(text, onclick) {
  return Object.assign(document.createElement("button"), { textContent: text, onclick });
}

const choices = test.choices.map(([value, label], place) => {
  const isNumbered = !test.trials[0].second;
  const choice = button(isNumbered ? `${value} ${label}` : label, () => answer(value));
  choice.dataset.value = value;
  if (!isNumbered) choice.append(Object.assign(document.createElement("kbd"), { textContent: place + 1 }));
  return choice;
});

function linkNumber() {
  if (design.links === 1) return 1;
  const number = Number(new URLSearchParams(location.search).get("link"));
  return Number.isInteger(number) && number >= 1 && number <= design.links ? number : null;
}

const isOnTrial = () => !element("trial").hidden;

function showScreen(name) {
  for (const screen of SCREENS) element(screen).hidden = screen !== name;
  for (const side of SIDES) element(side).pause();
  showWarning();
}

function showWarning() {
  element("warning").textContent = keepsNothing ? "This browser may not keep your answers. Save them before you leave." : "";
}

// What this tab resumes after a reload. With nothing remembered, it asks who is listening.
function rememberInTab(value) {
  withStorage(() => sessionStorage.setItem(tabKey, JSON.stringify(value)));
}

function begin(chosen, at) {
  listener = chosen;
  keep(listener);
  showScreen("trial");
  const firstUnanswered = listener.values.indexOf(null);
  goTo(at ?? Math.max(firstUnanswered, 0));
}

function beginAfresh() {
  if (linkNumber() === null) showScreen("which-link");
  else begin(newListener(linkNumber()));
}

function askWhoListens() {
  const earlier = listenersWithAnswers();
  if (!earlier.length) return beginAfresh();
  const buttons = earlier.map((each) => {
    const link = design.links > 1 ? `, link ${each.link}` : "";
    const progress = `${answeredBy(each)} of ${each.steps.length} answered`;
    const text = `Go on as listener ${each.id.slice(0, 4)}${link} (${progress}, ${new Date(each.lastActive).toLocaleString()})`;
    return button(text, () => begin(latest(each.id)));
  });
  element("listeners").replaceChildren(...buttons);
  rememberInTab(null);
  return showScreen("welcome");
}

function showUnanswered() {
  const furthest = listener.savedRevision === null ? lastAnsweredBy(listener) : listener.values.length;
  const skipped = [...listener.values.keys()].filter((place) => listener.values[place] === null && place < furthest);
  const links = skipped.slice(0, MOST_LINKS).map((place) => button(`Trial ${place + 1}`, () => goTo(place)));
  const rest = skipped.length > MOST_LINKS ? ` and ${skipped.length - MOST_LINKS} more` : "";
  element("unanswered").replaceChildren(...(links.length ? ["Not answered: ", ...links, rest] : []));
}

function show() {
  const value = listener.values[position];
  const total = listener.steps.length;
  const answered = answeredBy(listener);
  const isSaved = listener.savedRevision === listener.revision;
  const advice = answered === total && !isSaved ? " All done: save your ratings." : "";
  const progress = `Trial ${position + 1} of ${total}; ${answered} answered.`;
  element("position").textContent = `Listener ${listener.id.slice(0, 4)}. ${progress}${advice}`;
  Object.assign(element("done"), { max: total, value: answered });
  Object.assign(element("slider"), { value: value ?? 50, disabled: isUnplayable });
  const label = test.choices.find(([each]) => each === value)?.[1];
  element("answer").textContent = (hasSlider ? value : label) ?? "none yet";
  for (const choice of choices) {
    choice.setAttribute("aria-pressed", Number(choice.dataset.value) === value);
    choice.disabled = isUnplayable;
  }
  element("previous").disabled = position === 0;
  element("next").disabled = position === total - 1;
  element("save").disabled = answered === 0;
  element("save").classList.toggle("ready", answered === total && !isSaved);
  const hasChanged = listener.savedRevision !== null && !isSaved;
  element("saved").textContent = hasChanged ? "Your answers have changed since you saved. Save them again." : "";
  const cannotPlay = "A clip cannot be played, so this trial cannot be rated. Check your connection, and reload the page.";
  element("unplayable").textContent = isUnplayable ? cannotPlay : "";
  showUnanswered();
  showWarning();
}

function showText(id, parts, language) {
  const marked = (text) => Object.assign(document.createElement("mark"), { textContent: text });
  element(id).replaceChildren(...parts.map(([text, isEdited]) => (isEdited ? marked(text) : text)));
  Object.assign(element(id), { lang: language, hidden: parts.length === 0 });
}

function goTo(place) {
  position = place;
  isUnplayable = false;
  const trial = trialOf(listener.steps[position]);
  showText("text", trial.text, trial.language);
  showText("given-text", trial.given?.text ?? [], trial.language);
  element("beside").hidden = !trial.given;
  element("given-label").textContent = trial.given?.label ?? "";
  element("other").hidden = !trial.second;
  element("first-label").textContent = trial.second ? "Clip A" : "The clip to rate";
  for (const side of SIDES) {
    element(side).pause();
    if (trial[side]) element(side).src = trial[side].address;
  }
  rememberInTab({ id: listener.id, position });
  show();
  scrollTo(0, 0);
  if (trial.text.length) element("text").scrollIntoView({ block: "nearest" });
}

// Another tab may have answered since, so each change is made to the latest answers.
function answer(value) {
  listener = latest(listener.id);
  if (isUnplayable) return;
  const hasBeenIdle = answeredBy(listener) > 0 && Date.now() - listener.lastActive > IDLE_MILLISECONDS;
  if (hasBeenIdle) {
    askWhoListens();
    return;
  }
  if (listener.values[position] !== value) listener.revision += 1;
  listener.values[position] = value;
  keep(listener);
  show();
}

function play(side) {
  if (!trialOf(listener.steps[position])[side]) return;
  element(side).currentTime = 0;
  element(side).play().catch(() => {}); // Moving on interrupts it; a clip that fails raises "error" below.
}

// A page is not told whether a download succeeded, so this never says that it did.
function save() {
  listener = latest(listener.id);
  listener.savedRevision = listener.revision;
  keep(listener);
  const text = ratingsFile(listener);
  const name = `ratings-${listener.id}.json`;
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  const count = `${answeredBy(listener)} of ${listener.steps.length} answers`;
  element("sending").textContent = `Your browser was asked to download ${name}, with ${count}. Check that you have that file, and send it.`;
  element("copy").value = text;
  rememberInTab(null);
  showScreen("sent");
  element("sending").focus();
}

// A player that has the focus swallows the keys. One that was reached by Tab keeps it, so that Space goes on working.
let cameByTab = false;
addEventListener("keydown", (event) => (cameByTab = event.key === "Tab"), true);
addEventListener("pointermove", () => (cameByTab = false), true);
for (const side of SIDES) {
  const player = element(side);
  let keepsTheFocus = false;
  player.onfocus = () => (keepsTheFocus = cameByTab);
  player.onplay = () => SIDES.filter((other) => other !== side).forEach((other) => element(other).pause());
  for (const name of ["play", "pause", "seeked", "volumechange"]) {
    player.addEventListener(name, () => keepsTheFocus || player.blur());
  }
  player.onerror = () => {
    isUnplayable ||= side !== "given" || design.kind === "smos";
    show();
  };
}

// On a touch screen the slider takes no touches itself, since it would move at the start of a scroll.
// A scroll cancels the pointer, so only a tap or a sideways drag gives an answer.
function valueAt(event) {
  const { left, width } = element("slider").getBoundingClientRect();
  return Math.round(100 * Math.min(Math.max((event.clientX - left) / width, 0), 1));
}
const track = element("track");
let isDragging = false;
track.onpointerdown = (event) => (isDragging = event.target === track && !isUnplayable);
track.onpointermove = (event) => isDragging && (element("slider").value = valueAt(event));
track.onpointerup = (event) => {
  if (isDragging) answer(valueAt(event));
  isDragging = false;
};
track.onpointercancel = track.onpointerleave = () => {
  if (isDragging) show();
  isDragging = false;
};

const shortcuts = new Map([
  ["o", () => play("given")],
  ["a", () => play("first")],
  ["b", () => play("second")],
  ["p", () => element("previous").click()],
  ["n", () => element("next").click()],
  ["s", () => element("save").click()],
  ...choices.map((choice, place) => [String(place + 1), () => choice.click()]),
]);

// On a layout that gives no Latin letter or no digit for a key, its place on the keyboard counts.
function shortcutOf(event) {
  const typed = event.key.toLowerCase();
  return shortcuts.get(/^[a-z0-9]$/.test(typed) ? typed : /^(?:Key|Digit)(.)$/.exec(event.code)?.[1].toLowerCase());
}

document.addEventListener("keydown", (event) => {
  const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey && !event.repeat;
  const shortcut = shortcutOf(event);
  if (!isPlain || !isOnTrial() || !shortcut) return;
  event.preventDefault();
  shortcut();
});
addEventListener("storage", () => {
  if (!isOnTrial()) return;
  listener = latest(listener.id);
  show();
});
addEventListener("beforeunload", (event) => {
  const unsaved = [...inMemory.values()].filter((each) => answeredBy(each) > 0 && each.savedRevision !== each.revision);
  if (keepsNothing && unsaved.length) event.preventDefault();
});

element("question").textContent = design.question;
element("choices").append(...choices);
element("link").max = design.links;
track.hidden = !hasSlider;
element("slider").oninput = (event) => answer(Number(event.target.value));
element("previous").onclick = () => goTo(position - 1);
element("next").onclick = () => goTo(position + 1);
element("save").onclick = element("save-again").onclick = save;
element("resume").onclick = () => begin(latest(listener.id), position);
element("restart").onclick = askWhoListens;
element("fresh").onclick = element("another").onclick = beginAfresh;

const remembered = withStorage(() => JSON.parse(sessionStorage.getItem(tabKey)));
const resumed = remembered && latest(remembered.id);
const isRecent = resumed && Date.now() - resumed.lastActive <= IDLE_MILLISECONDS;
if (isRecent && resumed.link === linkNumber()) begin(resumed, remembered.position);
else askWhoListens();
