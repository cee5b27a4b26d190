// The state of the search is the page's address, so that a reload or a link gives the same view.
const ADDRESS_START = "#rows?";

function addressOf(state) {
  return ADDRESS_START + new URLSearchParams(Object.entries(state).filter(([, value]) => value));
}

const addressOfUtterance = (row) => addressOf({ set: row.set, utterance: row.id });

function stateInAddress() {
  const query = location.hash.startsWith(ADDRESS_START) ? location.hash.slice(ADDRESS_START.length) : "";
  return Object.fromEntries(new URLSearchParams(query));
}

function exclusionStates({ row }) {
  const reasons = Object.values(row.excluded);
  if (!reasons.length) return ["Not excluded"];
  return ["Excluded", ...reasons.map((why) => (why.declared ? "Declared" : "Not declared"))];
}

// An entry passes a filter if the chosen value is among its own.
const FILTERS = [
  { name: "system", label: "System", valuesOf: ({ row }) => [row.system] },
  { name: "take", label: "Take", valuesOf: ({ row }) => [String(row.take)] },
  { name: "set", label: "Set", valuesOf: ({ row }) => [row.set] },
  { name: "language", label: "Language", valuesOf: ({ row }) => [row.language] },
  { name: "failure", label: "Kind of failure", valuesOf: ({ failure }) => [failure] },
  { name: "flag", label: "Flag", valuesOf: ({ row }) => row.flags },
  { name: "exclusion", label: "Exclusion", valuesOf: exclusionStates },
  { name: "audio", label: "Audio", valuesOf: ({ clips }) => [clips?.audio ? "Has audio" : "Has no audio"] },
];

// The page prints "a / b" where the terminal prints "a/b", and both are found.
const folded = (text) => text.normalize("NFKC").toLowerCase().replaceAll(" / ", "/");

function namesOf(row) {
  const inTerminal = joined([row.system, row.set, row.take > 1 && `take-${row.take}`, row.id], "/");
  return [row.id, joined([row.set, row.id], "/"), joined(rowNames(row), "/"), inTerminal];
}

function hasWords(entry, words) {
  if (entry.searched === undefined) {
    const { row } = entry;
    const paths = Object.values(row.inputs).map((file) => file.path);
    const reasons = Object.values(row.excluded).map((why) => why.reason);
    const columns = Object.values(row.columns ?? {});
    const texts = [row.text, row.source_text, row.transcript, joined([row.system, takeOf(row)], "/"), entry.failure];
    entry.searched = folded(joined(["", ...namesOf(row), ...paths, ...texts, ...reasons, ...columns, ...row.flags], "\n"));
  }
  return entry.searched.includes(words);
}

const isNamedExactly = (entry, words) => entry.searched.includes(`${words}\n`) && namesOf(entry.row).some((name) => folded(name) === words);

function matchingUtterances(state, order) {
  const words = folded(state.search.trim());
  const tests = FILTERS.filter(({ name }) => state[name]).map(({ name, valuesOf }) => (entry) => valuesOf(entry).includes(state[name]));
  if (state.utterance) tests.push(({ row }) => row.id === state.utterance);
  if (state.column && state.value) tests.push(({ row }) => row.columns?.[state.column] === state.value);
  if (words) tests.push((entry) => hasWords(entry, words));
  const entries = numbered.filter((entry) => tests.every((test) => test(entry)));
  const exact = words ? entries.filter((entry) => isNamedExactly(entry, words)) : [];
  return [...new Set([...utterancesOf(exact), ...order.arrange(entries, state)])];
}

// The other filters choose utterances, whose rows are all shown. These two also choose among those rows.
function entriesToShow(utterance, { system, take }) {
  return utterance.entries.filter(({ row }) => (!system || row.system === system) && (!take || String(row.take) === take));
}
