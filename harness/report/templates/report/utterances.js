// An utterance is a line of the list, with its rows: one for each system and take.
const numbered = rows.map((row, number) => ({ row, number, failure: summary.failures[number], clips: audio?.rows?.[number] }));
const utterances = [...groupedBy(numbered, ({ row }) => `${row.set}\n${row.id}`).values()].map((entries) => {
  const utterance = { listed: entries[0].row, entries };
  for (const entry of entries) entry.utterance = utterance;
  return utterance;
});
const rowMetrics = [...scales.keys()].filter((metric) => provenance.sets.some((set) => set.metrics.includes(metric)));

// The files that a system made. The others come with the list, and are the same in every row of an utterance.
const isOwnFile = (kind) => kind === "audio" || kind === "audio_alignment";

function marked(spans) {
  return spans.map(([said, heard]) =>
    said === heard ? `${said} ` : [said && [el("del", {}, said), " "], heard && [el("ins", {}, heard), " "]],
  );
}

const spoken = (row, content) => el("span", { lang: row.language, dir: "auto", class: "words" }, content);

function fileLine(kind, file, clip) {
  const facts = file.rate && ` (${count(file.rate)} Hz, ${file.seconds?.toFixed(1)} s)`;
  const source = clip && `data:audio/wav;base64,${audio.clips[clip]}`;
  const player = clip && el("audio", { controls: "", preload: "none", src: source, "aria-label": visible(file.path) });
  return el("p", { class: "faint file" }, player, el("span", {}, `${kind}: `, filePath(file.path), facts));
}

function rowCard({ row, number, failure, clips }) {
  const score = (metric) => `${heading(metric, row.language)} ${shown(row.scores[metric], scales.get(metric))}`;
  const scores = rowMetrics.filter((metric) => metric in row.scores).map((metric) => [el("span", { class: "score" }, score(metric)), " "]);
  const flags = row.flags.map((flag) => el("span", { class: "flag", title: flagMeaning(flag) }, flag));
  const kind = failure && el("span", { class: "flag failure", title: summary.failure_kinds[failure] }, failure);
  const exclusions = Object.entries(row.excluded).map(([metric, why]) => {
    const start = `${why.declared ? "Declared excluded" : "Excluded"} from ${labelOf(metric, row.language)}: `;
    return el("p", { class: "excluded" }, start, reasonOf(why), fileAtFault(row, why));
  });
  const texts = [
    row.transcript !== null && ["Heard", spoken(row, row.transcript.trim() || "(nothing)")],
    markedWords[number] && ["Marked", spoken(row, marked(markedWords[number]))],
  ];
  const files = Object.entries(row.inputs).filter(([kind]) => isOwnFile(kind));
  const name = el("span", { class: "name" }, namedPath([row.system, takeOf(row)]));
  return el(
    "div",
    { class: "row" },
    el("p", {}, el("span", { ...seriesOf(row.system), "aria-hidden": true }, "● "), name, " ", scores, kind, flags),
    exclusions,
    definitions(texts.filter(Boolean)),
    files.map(([kind, file]) => fileLine(kind, file, clips?.[kind])),
  );
}

function listedFiles(utterance) {
  const lines = new Map();
  for (const { row, clips } of utterance.entries) {
    for (const [kind, file] of Object.entries(row.inputs)) {
      const key = `${kind} ${file.path}`;
      if (!isOwnFile(kind) && !lines.get(key)?.[2]) lines.set(key, [kind, file, clips?.[kind]]);
    }
  }
  return [...lines.values()].map((line) => fileLine(...line));
}

function utteranceCard(utterance, entries, note) {
  const { listed } = utterance;
  const columns = Object.entries(listed.columns ?? {}).map(([name, value]) => [", ", named(name), ": ", named(value)]);
  const link = el("a", { href: addressOfUtterance(listed) }, namedPath([listed.set, listed.id]));
  const texts = [
    listed.source_text && ["Source", spoken(listed, listed.source_text)],
    listed.edit?.instruction && ["Edit", spoken(listed, listed.edit.instruction)],
    ["Text", spoken(listed, listed.text)],
  ];
  return el(
    "article",
    { class: "utterance", tabindex: -1 },
    el("h3", {}, link, " ", el("span", { class: "faint" }, listed.language, columns)),
    note && el("p", { class: "gap" }, note),
    definitions(texts.filter(Boolean)),
    listedFiles(utterance),
    entries.map(rowCard),
  );
}
