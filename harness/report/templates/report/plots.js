const BINS = 30;

function axisOver(values) {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const rough = Math.max(high - low, Math.abs(high) / 50, 1e-3) / 5;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((size) => size * decade >= rough * 0.999) * decade;
  const first = Math.floor(low / step);
  const [start, end] = [first * step, Math.max(Math.ceil(high / step), first + 1) * step];
  return { start, end, percent: (value) => (100 * (value - start)) / (end - start) };
}

function axisLabels(axis) {
  const label = (value) => String(Number(value.toPrecision(6)));
  return shape(
    "svg",
    { height: 16, "aria-hidden": true },
    shape("text", { x: 0, y: 12 }, label(axis.start)),
    shape("text", { x: "100%", y: 12, "text-anchor": "end" }, label(axis.end)),
  );
}

function lane(cell, scale, axis) {
  const at = (value) => `${axis.percent(scaled(value, scale))}%`;
  const hasInterval = cell.low !== null;
  const interval = hasInterval && el("span", { class: "faint" }, ` ${shown(cell.low, scale)} to ${shown(cell.high, scale)}`);
  const marks = [
    hasInterval && shape("line", { x1: at(cell.low), x2: at(cell.high), y1: 6, y2: 6 }),
    shape("circle", { cx: at(cell.value), cy: 6, r: 3.5 }),
  ];
  return el(
    "div",
    { class: "lane" },
    el("span", seriesOf(cell.system), named(lineOf(cell))),
    el("span", { class: "number" }, shown(cell.value, scale), marksOf(cell), interval),
    shape("svg", { height: 12, "aria-hidden": true, ...seriesOf(cell.system) }, marks),
  );
}

function intervalPlot(metric, scale) {
  const cells = results.cells.filter((cell) => cell.metric === metric && cell.value !== null);
  if (!cells.length) return null;
  const ends = cells.flatMap((cell) => [cell.value, cell.low, cell.high]).filter((end) => end !== null);
  const axis = axisOver(ends.map((end) => scaled(end, scale)));
  const title = (cell) => [named(groupOf(cell)), labelOf(metric) !== labelOf(metric, cell.language) && `, ${labelOf(metric, cell.language)}`];
  const distinct = (texts) => [...new Set(texts.filter(Boolean))];
  const drawn = distinct(cells.map((cell) => cell.interval_over?.join(" and ")));
  const reasons = distinct(cells.map((cell) => cell.no_interval));
  return el(
    "div",
    {},
    el("h3", {}, `${heading(metric)}, with 95% intervals`),
    columnsOf(cells).map((own) => [el("h4", {}, title(own[0])), own.map((cell) => lane(cell, scale, axis))]),
    el("div", { class: "lane" }, el("span", {}), el("span", {}), axisLabels(axis)),
    drawn.length > 0 && faint(`Intervals cover the choice of ${drawn.join("; or of ")}, and nothing else.`),
    reasons.length > 0 && faint(`Where there is no interval: ${reasons.join(", ")}.`),
  );
}

function histograms(metric, scale) {
  const counted = rows.filter((row) => metric in row.scores && !(metric in row.excluded));
  if (!counted.length) return null;
  // One runaway transcript must not squeeze every other row into the first bar.
  const valueOf = (row) => Math.min(scaled(row.scores[metric], scale), scale.unit === "%" ? 100 : Infinity);
  const axis = axisOver(counted.map(valueOf));
  const plots = [...groupedBy(counted, (row) => row.system)].map(([system, own]) => {
    const bins = new Array(BINS).fill(0);
    for (const row of own) bins[Math.min(Math.floor((axis.percent(valueOf(row)) * BINS) / 100), BINS - 1)] += 1;
    const tallest = Math.max(...bins);
    const bars = bins.map((size, x) => {
      const height = Math.ceil((100 * size) / tallest);
      return size > 0 && shape("rect", { x, y: 100 - height, width: 0.9, height }, shape("title", {}, `${size} row(s)`));
    });
    const frame = { class: "bars", height: 44, viewBox: `0 0 ${BINS} 100`, preserveAspectRatio: "none", role: "img", "aria-label": "Histogram" };
    return el("div", seriesOf(system), el("small", {}, named(system), `, ${count(own.length)} rows`), shape("svg", frame, bars));
  });
  const capped = scale.unit === "%" && axis.end >= 100 ? " (over 100 counts as 100)" : "";
  return el("div", { class: "histogram" }, el("h3", {}, `${heading(metric)} of single rows${capped}`), plots, axisLabels(axis));
}

function detailsOf(metric, scale) {
  const cells = results.cells.filter((cell) => cell.metric === metric && Object.keys(cell.details).length);
  const line = (cell) => {
    const figure = (value) => (cell.against || "listeners" in cell.details ? count(value) : shown(value, scale));
    const parts = Object.entries(cell.details).map(([name, value]) => `${name.replaceAll("_", " ")} ${figure(value)}`);
    return el("p", {}, el("b", {}, named(lineOf(cell)), `, ${groupOf(cell)}: `), parts.join(", "));
  };
  return cells.length > 0 && el("details", {}, el("summary", {}, `${heading(metric)} in detail`), cells.map(line));
}

function plotsSection() {
  const plots = [...scales].flatMap(([metric, scale]) => [intervalPlot(metric, scale), histograms(metric, scale)]);
  const details = [...scales].map(([metric, scale]) => detailsOf(metric, scale));
  const body = plots.some(Boolean) ? el("div", { class: "plots" }, plots) : el("p", {}, "No row counts toward a total.");
  return section("plots", "Intervals and plots", body, details);
}
