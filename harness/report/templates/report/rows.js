const ROWS_AT_ONCE = 150;
const UTTERANCES_AT_ONCE = Math.max(5, Math.min(50, Math.floor((ROWS_AT_ONCE * utterances.length) / rows.length)));
const ANY = ["", "Any"];

const optionsOf = (choices) => choices.map(([value, text]) => el("option", { value }, text));
const asChoices = (values) => [...new Set(values)].filter(Boolean).map((value) => [value, value]);
const chooser = (id, label, choices) => el("label", {}, label, el("select", { id: `by-${id}`, name: id }, optionsOf(choices)));

function searchForm(orders) {
  const filters = FILTERS.map(({ name, label, valuesOf }) => {
    const choices = asChoices(numbered.flatMap(valuesOf));
    const changesNothing = choices.length < 2 && numbered.every((entry) => valuesOf(entry).some(Boolean));
    return choices.length > 0 && !changesNothing && chooser(name, label, [ANY, ...choices]);
  });
  const columns = asChoices(utterances.flatMap(({ listed }) => Object.keys(listed.columns ?? {})));
  const pair = [
    chooser("worse", "Where this system is worse", asChoices([systems[1], ...systems])),
    chooser("better", "than this one", asChoices(systems)),
  ];
  return el(
    "div",
    { class: "filters", role: "search" },
    el("label", {}, "Search", el("input", { type: "search", id: "search", name: "search", placeholder: "ID, text, name or path" })),
    filters,
    columns.length > 0 && [chooser("column", "Column", columns), chooser("value", "Its value", [ANY])],
    chooser("order", "Order", [...orders].map(([name, { title }]) => [name, title])),
    pair,
  );
}

function rowsSection() {
  const orders = allOrders();
  const form = searchForm(orders);
  const controls = new Map([...form.querySelectorAll("[name]")].map((control) => [control.name, control]));
  const status = el("p", { class: "faint", role: "status" });
  const cards = el("div", {});
  const more = el("button", {}, "Show more");
  let state = {};
  let matching = [];

  function showMore() {
    const start = cards.children.length;
    const { note } = orders.get(state.order);
    for (const utterance of matching.slice(start, start + UTTERANCES_AT_ONCE)) {
      cards.append(utteranceCard(utterance, entriesToShow(utterance, state), note?.(utterance, state)));
    }
    const counts = `Showing ${count(cards.children.length)} of ${count(matching.length)} matching utterances, out of ${count(utterances.length)}. `;
    status.replaceChildren(counts, state.utterance ? el("a", { href: ADDRESS_START }, "Show all") : "");
    more.hidden = cards.children.length === matching.length;
    return cards.children[start];
  }

  function choose(name, value) {
    const control = controls.get(name);
    control.value = value ?? "";
    if (control.selectedIndex === -1) control.selectedIndex = 0;
  }

  function offerValues(value) {
    const values = utterances.map(({ listed }) => listed.columns?.[controls.get("column").value]);
    const sorted = [...new Set(values)].filter((each) => typeof each === "string").sort(new Intl.Collator("en", { numeric: true }).compare);
    controls.get("value").replaceChildren(...optionsOf([ANY, ...asChoices(sorted)]));
    choose("value", value);
  }

  function refresh(utterance) {
    state = { ...Object.fromEntries([...controls].map(([name, control]) => [name, control.value])), utterance };
    const order = orders.get(state.order);
    for (const name of ["worse", "better"]) controls.get(name).parentNode.hidden = !order.comparesSystems;
    matching = matchingUtterances(state, order);
    cards.replaceChildren();
    showMore();
  }

  function followAddress() {
    const wanted = stateInAddress();
    for (const name of controls.keys()) choose(name, wanted[name]);
    if (controls.has("value")) offerValues(wanted.value);
    refresh(wanted.utterance);
  }

  form.addEventListener("input", (event) => {
    if (event.target.name === "column") offerValues("");
    refresh();
    const changed = [...controls].filter(([, control]) => control.selectedIndex !== 0);
    history.replaceState(null, "", addressOf(Object.fromEntries(changed.map(([name, control]) => [name, control.value]))));
  });
  addEventListener("hashchange", () => {
    followAddress();
    goToRowsIfAddressed();
  });
  more.addEventListener("click", () => showMore().focus());
  cards.addEventListener("play", pauseOthers, true);
  followAddress();
  const key = faint("Marked, after the text rules: ", el("del", {}, "in the text, not heard"), " ", el("ins", {}, "heard, not in the text"));
  const heard = audio?.rows && faint(`This copy holds the audio of ${count(Object.keys(audio.rows).length)} row(s), the worst first.`);
  return section("rows", "Every utterance", form, status, markedWords.some(Boolean) && key, heard, cards, el("p", {}, more));
}

function goToRowsIfAddressed() {
  if (location.hash.startsWith(ADDRESS_START)) goTo(document.getElementById("rows"));
}

function pauseOthers(event) {
  for (const player of document.querySelectorAll("audio")) {
    if (player !== event.target) player.pause();
  }
}
