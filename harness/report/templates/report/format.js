const count = (number) => number.toLocaleString("en-US");
const scaled = (value, scale) => (scale.unit === "%" ? value * 100 : value);
const joined = (parts, between = " ") => parts.filter(Boolean).join(between);
const arrow = (scale) => ({ lower: "↓", higher: "↑" })[scale.better];

// An exact half goes to the even digit, as in the terminal and the exports. `toFixed` alone would round it up.
function fixed(value, decimals) {
  const [whole, fraction] = value.toFixed(decimals + 40).split(".");
  const kept = joined([whole, fraction.slice(0, decimals)], ".");
  const isHalf = /^50*$/.test(fraction.slice(decimals));
  return isHalf && Number(kept.at(-1)) % 2 === 0 ? kept : value.toFixed(decimals);
}

function shown(value, scale) {
  return value === null || value === undefined ? "n/a" : fixed(scaled(value, scale), scale.decimals);
}

const languages = [...new Set(rows.map((row) => row.language))];

// Of one language. Of an average, or with no language, it asks about them all.
function countsCharacters(language) {
  const asked = languages.includes(language) ? [language] : languages;
  return asked.every((each) => provenance.languages[each]?.unit === "character");
}

function labelOf(metric, language) {
  const label = summary.titles[metric];
  if (!scales.get(metric).from_transcript || !label.includes("WER")) return label;
  if (countsCharacters(language)) return label.replace("WER", "CER");
  return !language && languages.some(countsCharacters) ? `${label} or CER` : label;
}

const heading = (metric, language) => joined([labelOf(metric, language), scales.get(metric).unit]);
const lineOf = (cell) => (cell.against ? `${cell.system} against ${cell.against}` : cell.system);
const setRecords = new Map(provenance.sets.map((set) => [set.name, set]));

function takeOf(row) {
  const set = setRecords.get(row.set);
  if (!(set.takes[row.system] > 1)) return null;
  const label = set.take_labels?.[row.system]?.[row.take - 1];
  return label ? `take ${row.take} (${label})` : `take ${row.take}`;
}

const rowNames = (row) => [row.system, row.set, takeOf(row), row.id];
const cellsBySet = groupedBy(results.cells, (cell) => cell.set);

function groupOf(cell) {
  const isAlone = cellsBySet.get(cell.set).every((other) => other.language === cell.language);
  return cell.set && isAlone ? cell.set : joined([cell.set, cell.language]);
}

const marksOf = (cell) => summaryOf.get(cell).marks;
const cellNote = (cell) => summaryOf.get(cell).note;
const flagMeaning = (flag) => summary.flags[flag];
