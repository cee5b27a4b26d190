function standing() {
  const sets = results.sets.map(({ set }, place) => el("div", {}, set && el("b", {}, set), definitions(summary.standings[place])));
  const box = { class: summary.needs_caution ? "standing caution" : "standing" };
  return el("div", box, el("p", {}, `Status: ${summary.status}.`), el("div", { class: "sets" }, sets));
}

const isGroundTruth = (system) => summary.ground_truth.includes(system);

// Averages come first, so that they are on the first screen.
function columnsOf(cells) {
  const columns = [...groupedBy(cells, (cell) => JSON.stringify([cell.set, cell.language, cell.metric])).values()];
  const isAverage = (column) => column[0].language === "average";
  return [...columns.filter(isAverage), ...columns.filter((column) => !isAverage(column))];
}

function figure(cell) {
  if (!cell) return el("td", {});
  const scale = scales.get(cell.metric);
  const value = shown(cell.value, scale);
  const spread = cell.deviation !== undefined && el("small", {}, ` ± ${shown(cell.deviation, scale)}`);
  return el("td", {}, summaryOf.get(cell).is_best ? el("b", {}, value) : value, spread, marksOf(cell));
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
    const figures = columns.map((column) => figure(column.find((cell) => lineOf(cell) === label)));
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
    Object.values(summary.notes).filter(Boolean).map((note) => faint(note)),
    results.cells.some((cell) => cell.takes) && faint("± is the standard deviation over a system's takes."),
  ];
}
