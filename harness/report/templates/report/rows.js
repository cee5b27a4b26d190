const ROWS_AT_ONCE = 50;
const EXCLUSIONS_SHOWN_OPEN = 600;

const rowMetrics = [...scales.keys()].filter((metric) => provenance.sets.some((set) => set.metrics.includes(metric)));
const numbered = rows.map((row, number) => ({ row, number }));
const reasonsOf = (row) => Object.values(row.excluded);

function exclusionsSection() {
  const entries = rows.flatMap((row) =>
    [...groupedBy(Object.entries(row.excluded), ([, why]) => why.reason).values()].map((own) => ({
      row,
      why: own[0][1],
      metrics: own.map(([metric]) => scales.get(metric).label),
    })),
  );
  const groups = [...groupedBy(entries, ({ why }) => `${why.declared} ${why.reason}`).values()];
  groups.sort((a, b) => b[0].why.declared - a[0].why.declared || a.length - b.length);
  const flags = Object.entries(results.flags).map(([flag, size]) => [flag, count(size), flagMeaning(flag)]);
  return section(
    "excluded",
    "Excluded and flagged rows",
    groups.length ? groups.map((own) => exclusionGroup(own, entries.length)) : el("p", {}, "No row is excluded."),
    table("Flags, which never change a score", ["Flag", "Rows", "Meaning"], flags),
  );
}

function exclusionGroup(entries, allEntries) {
  const { declared, reason } = entries[0].why;
  const title = [declared ? "Declared, in the author's words: " : "Could not be scored: ", el("b", { class: "words" }, reason)];
  const group = el("details", {}, el("summary", {}, title, ` (${count(entries.length)} row(s))`));
  const item = ({ row, why, metrics }) => {
    const file = why.file && row.inputs[why.file] ? ` (${row.inputs[why.file].path})` : "";
    return el("li", {}, named(rowName(row)), `: ${metrics.join(", ")}${file}`);
  };
  const list = () => group.querySelector("ul") ?? group.append(el("ul", {}, entries.map(item)));
  group.addEventListener("toggle", list);
  group.open = allEntries <= EXCLUSIONS_SHOWN_OPEN || entries.length <= ROWS_AT_ONCE;
  if (group.open) list();
  return group;
}

function marked(spans) {
  return spans.map(([said, heard]) =>
    said === heard ? `${said} ` : [said && [el("del", {}, said), " "], heard && [el("ins", {}, heard), " "]],
  );
}

function players(number) {
  return Object.entries(audio?.rows?.[number] ?? {}).map(([kind, clip]) => {
    const player = el("audio", { controls: "", preload: "none", src: `data:audio/wav;base64,${audio.clips[clip]}` });
    return el("label", { class: "player faint" }, `${kind} `, player);
  });
}

function rowCard({ row, number }) {
  const scores = rowMetrics
    .filter((metric) => metric in row.scores)
    .map((metric) => el("span", { class: "score" }, `${heading(metric, row.language)} ${shown(row.scores[metric], scales.get(metric))}`));
  const exclusions = Object.entries(row.excluded).map(([metric, why]) =>
    el("p", { class: "excluded words" }, `${why.declared ? "Declared excluded" : "Excluded"} from ${scales.get(metric).label}: ${why.reason}`),
  );
  const text = (content) => el("span", { lang: row.language, dir: "auto", class: "words" }, content);
  const files = Object.values(row.inputs).map((file) =>
    joined([file.path, file.rate && `(${count(file.rate)} Hz, ${file.seconds?.toFixed(1)} s)`]),
  );
  const texts = [
    row.source_text && ["Source", text(row.source_text)],
    ["Text", text(row.text)],
    row.transcript !== null && ["Heard", text(row.transcript.trim() || "(nothing)")],
    markedWords[number] && ["Marked", text(marked(markedWords[number]))],
  ];
  return el(
    "article",
    { class: "row" },
    el("p", {}, el("span", seriesOf(row.system), "● "), named(rowName(row)), el("span", { class: "faint" }, ` (${row.language})`)),
    el("p", {}, scores.map((score) => [score, " "]), row.flags.map((flag) => el("span", { class: "flag", title: flagMeaning(flag) }, flag))),
    exclusions,
    definitions(texts.filter(Boolean)),
    faint(files.join(", ")),
    players(number),
  );
}

// Each order takes the rows that pass the filters.
function orders() {
  const byScore = (metric, sign) => (entries) => {
    const score = ({ row }) => (metric in row.scores ? sign * row.scores[metric] : Number.MAX_VALUE);
    return entries.slice().sort((a, b) => score(a) - score(b));
  };
  const bySystemInTurn = (order) => (entries) => {
    const ranks = new Map();
    const ranked = order(entries).map((entry) => {
      ranks.set(entry.row.system, (ranks.get(entry.row.system) ?? 0) + 1);
      return { entry, rank: ranks.get(entry.row.system) };
    });
    return ranked.sort((a, b) => a.rank - b.rank).map(({ entry }) => entry);
  };
  const every = new Map();
  for (const metric of rowMetrics) {
    const { label, better } = scales.get(metric);
    if (better) every.set(`Each system's worst ${label}`, bySystemInTurn(byScore(metric, better === "lower" ? -1 : 1)));
    every.set(`Highest ${label}`, byScore(metric, -1));
    every.set(`Lowest ${label}`, byScore(metric, 1));
  }
  return every.set("As listed", (entries) => entries);
}

// Each filter is a map from a choice to its test.
function filters() {
  const byValue = (valuesOf) => {
    const values = [...new Set(rows.flatMap(valuesOf))].filter(Boolean);
    return new Map(values.map((value) => [value, (row) => valuesOf(row).includes(value)]));
  };
  const exclusion = new Map([
    ["Not excluded", (row) => !reasonsOf(row).length],
    ["Excluded", (row) => reasonsOf(row).length > 0],
    ["Declared", (row) => reasonsOf(row).some((why) => why.declared)],
    ["Not declared", (row) => reasonsOf(row).some((why) => !why.declared)],
  ]);
  return [
    ["System", byValue((row) => [row.system])],
    ["Set", byValue((row) => [row.set])],
    ["Language", byValue((row) => [row.language])],
    ["Flag", byValue((row) => row.flags)],
    ["Exclusion", exclusion],
  ].filter(([, tests]) => tests.size);
}

function chooser(label, choices) {
  const select = el("select", { id: label.toLowerCase() }, [...choices.keys()].map((name) => el("option", {}, name)));
  return { control: el("label", {}, label, select), chosen: () => [...choices.values()][select.selectedIndex] };
}

const folded = (text) => text.normalize("NFKC").toLowerCase();

function rowsSection() {
  const search = el("input", { type: "search", id: "search", placeholder: "ID, text or transcript" });
  const order = chooser("Order", orders());
  const choosers = filters().map(([label, tests]) => chooser(label, new Map([[`Any ${label.toLowerCase()}`, () => true], ...tests])));
  const status = el("p", { class: "faint", role: "status" });
  const cards = el("div", {});
  const more = el("button", {}, "Show more");
  let matching = [];

  function showMore() {
    const start = cards.children.length;
    cards.append(...matching.slice(start, start + ROWS_AT_ONCE).map(rowCard));
    status.textContent = `Showing ${count(cards.children.length)} of ${count(matching.length)} matching rows, out of ${count(rows.length)}.`;
    more.hidden = cards.children.length === matching.length;
  }

  function hasWords(entry, words) {
    const { row } = entry;
    entry.searched ??= folded(joined([row.id, row.text, row.source_text, row.transcript, ...reasonsOf(row).map((why) => why.reason)], "\n"));
    return entry.searched.includes(words);
  }

  function refresh() {
    const words = folded(search.value.trim());
    const tests = choosers.map((each) => each.chosen());
    matching = order.chosen()(numbered.filter((entry) => tests.every((test) => test(entry.row)) && (!words || hasWords(entry, words))));
    cards.replaceChildren();
    showMore();
  }

  const controls = el("div", { class: "filters" }, el("label", {}, "Search", search), choosers.map((each) => each.control), order.control);
  controls.addEventListener("input", refresh);
  more.addEventListener("click", showMore);
  cards.addEventListener("play", pauseOthers, true);
  refresh();
  const key = faint("Marked, after the text rules: ", el("del", {}, "in the text, not heard"), " ", el("ins", {}, "heard, not in the text"));
  const heard = audio?.rows && faint(`This copy holds the audio of ${count(Object.keys(audio.rows).length)} row(s), the worst first.`);
  return section("rows", "Every row", controls, status, markedWords.some(Boolean) && key, heard, cards, el("p", {}, more));
}

function pauseOthers(event) {
  for (const player of document.querySelectorAll("audio")) {
    if (player !== event.target) player.pause();
  }
}
