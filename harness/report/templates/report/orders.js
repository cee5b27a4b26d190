// An order takes the entries that pass the filters, and gives their utterances. report_audio.py ranks the worst alike.
const utterancesOf = (entries) => [...new Set(entries.map((entry) => entry.utterance))];

function sortedBy(items, keyOf) {
  const keyed = items.map((item) => ({ item, key: keyOf(item) }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}

function byScore(entries, metric, sign) {
  return sortedBy(entries, ({ row }) => (metric in row.scores ? sign * row.scores[metric] : Number.MAX_VALUE));
}

// Each system's worst row, then each one's second worst. A row with no errors or no score is nobody's worst.
function worstInTurn(entries, metric) {
  const isLowerBetter = scales.get(metric).better === "lower";
  const ranks = new Map();
  return sortedBy(byScore(entries, metric, isLowerBetter ? -1 : 1), ({ row }) => {
    if (!(metric in row.scores) || (isLowerBetter && row.scores[metric] === 0)) return Number.MAX_VALUE;
    ranks.set(row.system, (ranks.get(row.system) ?? 0) + 1);
    return ranks.get(row.system);
  });
}

// One system's score less the other's, each as the mean of its takes. Null unless both have a score.
function gapOf(utterance, metric, { worse, better, take }) {
  const [first, second] = [worse, better].map((system) => {
    const own = utterance.entries.filter(({ row }) => row.system === system && metric in row.scores && (!take || String(row.take) === take));
    return own.reduce((sum, { row }) => sum + row.scores[metric], 0) / own.length;
  });
  return Number.isNaN(first - second) ? null : first - second;
}

function gapOrder(metric) {
  const scale = scales.get(metric);
  const sign = scale.better === "higher" ? 1 : -1;
  return {
    title: `Two systems' gap in ${labelOf(metric)}`,
    comparesSystems: true,
    arrange: (entries, state) =>
      sortedBy(utterancesOf(entries), (utterance) => {
        const gap = gapOf(utterance, metric, state);
        return gap === null ? Number.MAX_VALUE : sign * gap;
      }),
    note: (utterance, state) => {
      const gap = gapOf(utterance, metric, state);
      const figure = `${heading(metric, utterance.listed.language)} ${gap > 0 ? "+" : ""}${shown(gap, scale)}`;
      return [named(state.worse), " minus ", named(state.better), `: ${figure}`];
    },
  };
}

// By the name that stands in the page's address.
function allOrders() {
  const orders = new Map();
  const add = (name, title, sort) => orders.set(name, { title, arrange: (entries) => utterancesOf(sort(entries)) });
  for (const metric of rowMetrics) {
    const label = labelOf(metric);
    if (scales.get(metric).better) add(`worst-${metric}`, `Each system's worst ${label}`, (entries) => worstInTurn(entries, metric));
    if (systems.length > 1) orders.set(`gap-${metric}`, gapOrder(metric));
    add(`highest-${metric}`, `Highest ${label}`, (entries) => byScore(entries, metric, -1));
    add(`lowest-${metric}`, `Lowest ${label}`, (entries) => byScore(entries, metric, 1));
  }
  add("listed", "As listed", (entries) => entries);
  return orders;
}
