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

function heading(metric, language) {
  const scale = scales.get(metric);
  const countsCharacters = scale.from_transcript && provenance.languages[language]?.unit === "character";
  return joined([countsCharacters ? scale.label.replace("WER", "CER") : scale.label, scale.unit]);
}

const lineOf = (cell) => (cell.against ? `${cell.system} against ${cell.against}` : cell.system);
const rowName = (row) => joined([row.system, row.set, hasTakes(row) && `take ${row.take}`, row.id], " / ");
const hasTakes = (row) => provenance.sets.find((set) => set.name === row.set).takes[row.system] > 1;

function groupOf(cell) {
  const isAlone = results.cells.every((other) => other.set !== cell.set || other.language === cell.language);
  return cell.set && isAlone ? cell.set : joined([cell.set, cell.language]);
}

const marksOf = (cell) => summaryOf.get(cell).marks;
const cellNote = (cell) => summaryOf.get(cell).note;
const flagMeaning = (flag) => summary.flags[flag];
