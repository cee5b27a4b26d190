const MOST_VARIANTS_IN_SIGHT = 3;
const MOST_SETS_NAMED = 4;

// One part of the standing, such as the scorer. The sets that agree in it state it once.
function standingPart(entries) {
  const variants = [...groupedBy(entries, ({ text }) => text)];
  if (variants.length === 1 && entries.length === results.sets.length) {
    return [withNamesInOrder(variants[0][0]), entries.length > 1 && el("span", { class: "faint" }, ` (in each of the ${entries.length} sets)`)];
  }
  const isLong = variants.length > MOST_VARIANTS_IN_SIGHT;
  const lines = variants.map(([text, own]) => {
    const isTheRest = own.length > MOST_SETS_NAMED && 2 * own.length > entries.length && entries.length === results.sets.length;
    const names = isTheRest ? `the other ${own.length} sets` : own.map(({ set }, place) => [place > 0 && ", ", named(set)]);
    return { isTheRest, line: el("p", {}, el("b", {}, names), ": ", withNamesInOrder(text)) };
  });
  const ordered = lines.sort((a, b) => a.isTheRest - b.isTheRest).map(({ line }) => line);
  return isLong ? el("details", {}, el("summary", {}, `It differs among ${entries.length} sets`), ordered) : ordered;
}

function standing() {
  const entries = results.sets.flatMap(({ set }, place) => summary.standings[place].map(([part, text]) => ({ set, part, text })));
  const parts = [...groupedBy(entries, ({ part }) => part)].map(([part, own]) => [part, standingPart(own)]);
  const box = { class: summary.needs_caution ? "standing caution" : "standing" };
  return el("div", box, el("p", {}, `Status: ${summary.status}.`), definitions(parts));
}
