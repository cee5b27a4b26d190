const MOST_NOTES_IN_SIGHT = 8;
const PRINTED_PIXELS = 620;
const LEAST_PIXELS_FOR_INTERVALS_BESIDE = 700;

// Averages come first, so that they are on the first screen.
function averagesFirst(cells) {
  const isAverage = (cell) => cell.language === "average";
  return [...cells.filter(isAverage), ...cells.filter((cell) => !isAverage(cell))];
}

function figureOf(cell) {
  const scale = scales.get(cell.metric);
  const value = shown(cell.value, scale);
  const content = [
    el(summaryOf.get(cell).is_best ? "b" : "span", {}, value),
    cell.deviation !== undefined && el("small", {}, ` ± ${shown(cell.deviation, scale)}`),
    marksOf(cell),
    cell.low !== null && [" ", el("small", { class: "interval" }, `${shown(cell.low, scale)} to ${shown(cell.high, scale)}`)],
  ];
  return { cell, system: lineOf(cell), group: groupOf(cell), content, isTruth: summary.ground_truth.includes(cell.system) };
}

// The moments of the list's reference recordings, from a system that has every row if there is one.
function groundTruthFigures(cells) {
  const withTruth = cells.filter((cell) => cell.details.ground_truth !== undefined);
  return columnsOf(withTruth).map((column) => {
    const cell = column.find((each) => !each.excluded) ?? column[0];
    const content = [el("span", {}, shown(cell.details.ground_truth, scales.get(cell.metric))), cell.excluded ? "†" : ""];
    return { cell, system: "ground truth", group: groupOf(cell), content, isTruth: true };
  });
}

function columnsOf(cells) {
  return [...groupedBy(averagesFirst(cells), (cell) => JSON.stringify([cell.set, cell.language, cell.metric])).values()];
}

// `down` names a figure's line and `across` its group of columns: one is "system", and the other "group".
function totalsBlock(columns, { down, across }) {
  const groups = [...groupedBy(columns, ([first]) => first[across])];
  const titles = groups.map(([title, own]) => el("th", { class: "group", colspan: own.length }, named(title)));
  const headings = columns.map((column) => {
    const { metric } = column[0].cell;
    const labels = new Set(column.map(({ cell }) => labelOf(metric, cell.language)));
    const text = joined([[...labels].join(" or "), scales.get(metric).unit, arrow(scales.get(metric))]);
    return { text, isMixed: labels.size > 1 };
  });
  const lines = [...groupedBy(columns.flat(), (figure) => figure[down])].map(([label, own]) => {
    const found = columns.map((column) => column.find((figure) => figure[down] === label));
    const isCer = found.some((figure, place) => figure && headings[place].isMixed && countsCharacters(figure.cell.language));
    const title = el("th", { scope: "row", class: down === "system" && own[0].isTruth ? "truth" : "" }, named(label), isCer && " (CER)");
    return el("tr", {}, title, found.map((figure) => el("td", { class: figure?.isTruth ? "truth" : "" }, figure?.content)));
  });
  const head = el(
    "thead",
    {},
    el("tr", {}, el("th", { rowspan: 2 }, down === "system" ? "System" : results.sets[0].set ? "Set" : "Language"), titles),
    el("tr", {}, headings.map(({ text }) => el("th", { class: "metric", scope: "col" }, text))),
  );
  return el("table", { class: "paper" }, head, el("tbody", {}, lines));
}

// Each block repeats the lines' names, so that no number is ever out of sight of its labels.
function blocksOf(figures, layout, pixels) {
  const longestLabel = figures.reduce((most, figure) => Math.max(most, figure[layout.down].length), 8);
  const labelPixels = Math.min(8 * longestLabel, 224, pixels / 3);
  const valuePixels = figures.some(({ cell }) => cell.deviation !== undefined) ? 125 : 76;
  const intervalPixels = figures.some(({ cell }) => cell.low !== null) ? 115 : 0;
  const isBeside = pixels >= LEAST_PIXELS_FOR_INTERVALS_BESIDE;
  const columnPixels = Math.max(valuePixels, isBeside ? valuePixels + intervalPixels - 20 : intervalPixels);
  const room = Math.max(1, Math.floor((pixels - labelPixels) / columnPixels));
  const blocks = [];
  for (const own of groupedBy(figures, (figure) => figure[layout.across]).values()) {
    const group = [...groupedBy(own, ({ cell }) => cell.metric).values()];
    for (let start = 0; start < group.length; start += room) {
      const part = group.slice(start, start + room);
      if (blocks.length && blocks.at(-1).length + part.length <= room) blocks.at(-1).push(...part);
      else blocks.push(part);
    }
  }
  const height = blocks.reduce((sum, block) => sum + 3 + new Set(block.flat().map((figure) => figure[layout.down])).size, 0);
  return { blocks, layout, height };
}

// The systems go down the page, as in a paper, unless they all fit across it and the table is then much shorter.
function totalsTables(cells, pixels) {
  const figures = [...groundTruthFigures(cells), ...averagesFirst(cells).map(figureOf)];
  const usual = blocksOf(figures, { down: "system", across: "group" }, pixels);
  const turned = blocksOf(figures, { down: "group", across: "system" }, pixels);
  const { blocks, layout } = turned.blocks.length === 1 && turned.height < 0.8 * usual.height ? turned : usual;
  return blocks.map((block) => totalsBlock(block, layout));
}

function totals() {
  const holder = el("div", {});
  const kinds = [...groupedBy(results.cells, (cell) => Boolean(cell.against)).values()];
  function draw(pixels) {
    holder.className = pixels < LEAST_PIXELS_FOR_INTERVALS_BESIDE ? "narrow" : "";
    holder.replaceChildren(...kinds.flatMap((cells) => totalsTables(cells, pixels)));
  }
  const fit = () => draw(document.querySelector("main").clientWidth - 32);
  addEventListener("resize", () => matchMedia("print").matches || fit());
  addEventListener("beforeprint", () => draw(PRINTED_PIXELS));
  addEventListener("afterprint", fit);
  fit();
  const note = (cell) => faint(`${marksOf(cell)} `, named(lineOf(cell)), ", ", named(groupOf(cell)), `, ${labelOf(cell.metric, cell.language)}: ${cellNote(cell)}.`);
  const notes = results.cells.filter(cellNote).map(note);
  const title = `Notes on ${notes.length} totals: † leaves out rows, and ‡ counts copies`;
  return [
    holder,
    results.cells.some((cell) => cell.low !== null) && faint("The range in small figures is a total's 95% interval."),
    notes.length > MOST_NOTES_IN_SIGHT ? el("details", {}, el("summary", {}, title), notes) : notes,
    Object.values(summary.notes).filter(Boolean).map((text) => faint(text)),
    results.cells.some((cell) => cell.takes) && faint("± is the standard deviation over a system's takes."),
  ];
}
