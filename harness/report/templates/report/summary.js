function statusText() {
  const hasDeclared = results.sets.some((set) => set.coverage.declared);
  const status = results.status === "complete" && hasDeclared ? "complete but for declared exclusions" : results.status;
  if (!results.comparable) return `${status}, not comparable`;
  return `${status}, comparable${results.sets.every((set) => set.known_list) ? "" : " on the same list only"}`;
}

function coverageText({ rows: all, declared, undeclared }) {
  const shard = provenance.runs[0].shard;
  const which = `${count(all)} rows${results.status === "shard" ? ` of shard ${shard.join("/")}` : ""}`;
  if (!declared && !undeclared) return `all ${which}`;
  return `${count(declared + undeclared)} of ${which} are left out, ${count(declared)} declared and ${count(undeclared)} not`;
}

function standingOf(set) {
  const parts = [
    ["List", set.known_list ?? "own list"],
    ["Scorer", set.departures.join("; ") || `the official models and settings of ${provenance.protocol}`],
    ["Coverage", coverageText(set.coverage)],
  ];
  if (set.coverage.copies) parts.push(["Copies", `${count(set.coverage.copies)} generated file(s) are copies`]);
  return el("div", {}, set.set && el("b", {}, set.set), definitions(parts));
}

function standing() {
  const isClean = results.comparable && !results.sets.some((set) => set.coverage.copies);
  const box = { class: isClean ? "standing" : "standing caution" };
  return el("div", box, el("p", {}, `Status: ${statusText()}.`), el("div", { class: "sets" }, results.sets.map(standingOf)));
}

const marksOf = (cell) => joined([cell.excluded && "†", cell.copies && "‡"], "");
const isGroundTruth = (system) => system === "ground-truth" || rows.find((row) => row.system === system).recording;

// Averages come first, so that they are on the first screen.
function columnsOf(cells) {
  const columns = [...groupedBy(cells, (cell) => JSON.stringify([cell.set, cell.language, cell.metric])).values()];
  const isAverage = (column) => column[0].language === "average";
  return [...columns.filter(isAverage), ...columns.filter((column) => !isAverage(column))];
}

// By the printed digits, and only among systems that have every row and no copies.
function bestOf(column) {
  const scale = scales.get(column[0].metric);
  const rivals = column.filter((cell) => cell.value !== null && !marksOf(cell) && !isGroundTruth(cell.system));
  if (!scale.better || rivals.length < 2) return [];
  const printed = (cell) => Number(shown(cell.value, scale));
  const best = Math[scale.better === "lower" ? "min" : "max"](...rivals.map(printed));
  return rivals.filter((cell) => printed(cell) === best);
}

function figure(cell, column) {
  if (!cell) return el("td", {});
  const scale = scales.get(cell.metric);
  const value = shown(cell.value, scale);
  const spread = cell.deviation !== undefined && el("small", {}, ` ± ${shown(cell.deviation, scale)}`);
  return el("td", {}, bestOf(column).includes(cell) ? el("b", {}, value) : value, spread, marksOf(cell));
}

// The moments of the list's reference recordings, from a system that has every row if there is one.
function groundTruthLine(columns) {
  const sources = columns.map((column) => {
    const cells = column.filter((cell) => cell.details.ground_truth !== undefined);
    return cells.find((cell) => !cell.excluded) ?? cells[0];
  });
  if (!sources.some(Boolean)) return null;
  const text = (cell) => cell && [shown(cell.details.ground_truth, scales.get(cell.metric)), cell.excluded ? "†" : ""];
  return el("tr", { class: "truth" }, el("th", {}, "ground truth"), sources.map((cell) => el("td", {}, text(cell))));
}

function paperBlock(columns) {
  const groups = [...groupedBy(columns, (column) => groupOf(column[0]))];
  const titles = groups.map(([title, own]) => el("th", { class: "group", colspan: own.length }, title));
  const headings = columns.map(([cell]) => joined([heading(cell.metric, cell.language), arrow(scales.get(cell.metric))]));
  const lines = [...groupedBy(columns.flat(), lineOf)].map(([label, [first]]) => {
    const figures = columns.map((column) => figure(column.find((cell) => lineOf(cell) === label), column));
    return el("tr", isGroundTruth(first.system) ? { class: "truth" } : {}, el("th", { scope: "row" }, named(label)), figures);
  });
  const head = el(
    "thead",
    {},
    el("tr", {}, el("th", { rowspan: 2 }, "System"), titles),
    el("tr", {}, headings.map((text) => el("th", { class: "metric", scope: "col" }, text))),
  );
  return el("table", { class: "paper" }, head, el("tbody", {}, groundTruthLine(columns), lines));
}

// Each block repeats the systems' names, so that no number is ever out of sight of its labels.
function paperBlocks(cells, pixels) {
  const labelPixels = Math.min(8 * Math.max(6, ...cells.map((cell) => lineOf(cell).length)), 224, pixels / 3);
  const columnPixels = cells.some((cell) => cell.deviation !== undefined) ? 130 : 82;
  const room = Math.max(1, Math.floor((pixels - labelPixels) / columnPixels));
  const blocks = [];
  for (const group of groupedBy(columnsOf(cells), (column) => groupOf(column[0])).values()) {
    for (let start = 0; start < group.length; start += room) {
      const part = group.slice(start, start + room);
      if (blocks.length && blocks.at(-1).length + part.length <= room) blocks.at(-1).push(...part);
      else blocks.push(part);
    }
  }
  return blocks.map(paperBlock);
}

const PRINTED_PIXELS = 620;

function paperTable() {
  const holder = el("div", {});
  const kinds = [...groupedBy(results.cells, (cell) => Boolean(cell.against)).values()];
  const draw = (pixels) => holder.replaceChildren(...kinds.flatMap((cells) => paperBlocks(cells, pixels)));
  const fit = () => draw(document.querySelector("main").clientWidth - 32);
  addEventListener("resize", () => matchMedia("print").matches || fit());
  addEventListener("beforeprint", () => draw(PRINTED_PIXELS));
  addEventListener("afterprint", fit);
  fit();
  const noted = results.cells.filter(cellNote);
  const where = (cell) => joined([lineOf(cell), groupOf(cell), scales.get(cell.metric).label], ", ");
  return [
    holder,
    noted.map((cell) => faint(`${marksOf(cell)} ${where(cell)}: ${cellNote(cell)}.`)),
    [...scales.keys()].filter((name) => Object.hasOwn(notes.beside, name)).map((name) => faint(notes.beside[name])),
    results.cells.some((cell) => cell.takes) && faint("± is the standard deviation over a system's takes."),
  ];
}
