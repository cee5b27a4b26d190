const ALWAYS_OPEN_UP_TO = 50;
const ALL_OPEN_UP_TO = 600;

function exclusionsSection() {
  const entries = rows.flatMap((row) =>
    [...groupedBy(Object.entries(row.excluded), ([, why]) => why.reason).values()].map((own) => ({
      row,
      why: own[0][1],
      metrics: own.map(([metric]) => labelOf(metric, row.language)),
    })),
  );
  const groups = [...groupedBy(entries, ({ why }) => `${why.declared} ${why.reason}`).values()];
  groups.sort((a, b) => b[0].why.declared - a[0].why.declared || a.length - b.length);
  const flags = Object.entries(results.flags).map(([flag, size]) => [flag, count(size), flagMeaning(flag)]);
  const failures = [...groupedBy(summary.failures.filter(Boolean), (kind) => kind)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([kind, own]) => [el("a", { href: addressOf({ failure: kind }) }, kind), count(own.length), summary.failure_kinds[kind]]);
  return section(
    "excluded",
    "Excluded and flagged rows",
    el("p", {}, exclusionCount(entries)),
    groups.map((own) => exclusionGroup(own, entries.length)),
    table("Flags, which never change a score", ["Flag", "Rows", "Meaning"], flags),
    table("Kinds of failure, as guessed from transcripts and durations", ["Kind", "Rows", "Meaning"], failures),
  );
}

function exclusionCount(entries) {
  if (!entries.length) return "No row is excluded.";
  const excluded = new Set(entries.map(({ row }) => row)).size;
  const sentence = `${count(excluded)} of ${count(rows.length)} rows are excluded from at least one metric.`;
  if (excluded === entries.length) return sentence;
  return `${sentence} Some have several reasons, so the counts below add up to ${count(entries.length)}.`;
}

// The reason, with what its code means.
function reasonOf(why) {
  const meaning = !why.declared && summary.reasons[why.reason];
  return [el("bdi", { class: "words reason" }, why.reason), meaning && `, which means that ${meaning}`];
}

const fileAtFault = (row, why) => why.file && row.inputs[why.file] && [" (", filePath(row.inputs[why.file].path), ")"];

function exclusionGroup(entries, allEntries) {
  const { why } = entries[0];
  const title = [`${count(entries.length)} row(s) `, why.declared ? "declared, in the author's words: " : "not scored: ", reasonOf(why)];
  const group = el("details", {}, el("summary", {}, title));
  const item = ({ row, why, metrics }) => {
    const link = el("a", { href: addressOfUtterance(row) }, namedPath(rowNames(row)));
    return el("li", {}, link, `: ${metrics.join(", ")}`, fileAtFault(row, why));
  };
  const list = () => group.querySelector("ul") ?? group.append(el("ul", {}, entries.map(item)));
  group.addEventListener("toggle", list);
  addEventListener("beforeprint", list);
  group.open = allEntries <= ALL_OPEN_UP_TO || entries.length <= ALWAYS_OPEN_UP_TO;
  if (group.open) list();
  return group;
}
