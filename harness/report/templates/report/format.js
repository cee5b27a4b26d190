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

function cellNote(cell) {
  const scale = scales.get(cell.metric);
  const listed = count(cell.scored + cell.excluded);
  const leftOut = cell.against ? "are not rated or are excluded" : `rows are excluded, ${count(cell.declared)} of them declared`;
  const has = (name) => cell[name] !== undefined;
  return joined(
    [
      cell.excluded && `${count(cell.excluded)} of ${listed} ${leftOut}`,
      has("value_with_excluded") && `with the declared ones, ${shown(cell.value_with_excluded, scale)}`,
      cell.declared && !has("value_with_excluded") && "not all of the declared ones have a score",
      has("without_languages") && `the average is without ${cell.without_languages.join(", ")}`,
      has("like_for_like") && `over the languages that every system has, ${shown(cell.like_for_like, scale)}`,
      cell.copies && `${count(cell.copies)} of the scored files are copies`,
      cell.details.partial_listeners && `${cell.details.partial_listeners} listener(s) rated only some of the pairs`,
    ],
    "; ",
  );
}

function flagMeaning(flag) {
  const name = [flag, flag.replace(/-[^-]*$/, "")].find((each) => Object.hasOwn(notes.flags, each));
  return name ? notes.flags[name] : "";
}
