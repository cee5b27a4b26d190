// Every value enters the page as a text node, so nothing in a bundle can become markup.
const dataIn = (id) => JSON.parse(document.getElementById(id).textContent || "null");
const { manifest, provenance, results, rows, summary, marked_words: markedWords } = dataIn("bundle");
const audio = dataIn("audio");
// The standing, the marks and the best cells come with the data, as the terminal and the tables have them.
const summaryOf = new Map(results.cells.map((cell, place) => [cell, summary.cells[place]]));
const scales = new Map(Object.entries(provenance.scales));
const systems = [...new Set(rows.map((row) => row.system))];

const UNSEEN = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

function visible(text) {
  return String(text).replace(UNSEEN, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length <= 2 ? `\\x${code.padStart(2, "0")}` : `\\u${code}`;
  });
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) node.append(child);
    else if (child || child === 0) node.append(visible(child));
  }
  return node;
}

const el = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const faint = (...children) => el("p", { class: "faint" }, children);
const named = (name) => el("bdi", {}, name);
const namedPath = (names) => names.filter(Boolean).map((name, place) => [place > 0 && " / ", named(name)]);
const filePath = (path) => path.split("/").map((name, place) => [place > 0 && "/", named(name)]);
const definitions = (pairs) => el("dl", {}, pairs.map(([term, value]) => [el("dt", {}, term), el("dd", {}, value)]));
const section = (id, title, ...children) => el("section", { id, tabindex: -1 }, el("h2", {}, title), children);

function table(title, header, lines) {
  if (!lines.length) return null;
  const head = el("thead", {}, el("tr", {}, header.map((text) => el("th", {}, text))));
  const cell = (content, place) => el("td", { "data-label": header[place] }, named(content));
  const body = el("tbody", {}, lines.map((line) => el("tr", {}, line.map(cell))));
  return [el("h3", {}, title), el("table", { class: "plain" }, head, body)];
}

// In a sentence, neighbouring right-to-left names would change places with each other.
const RIGHT_TO_LEFT = /([\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc](?:[^,;:()A-Za-z]*[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc])?)/;
const withNamesInOrder = (sentence) => sentence.split(RIGHT_TO_LEFT).map((part, place) => (place % 2 ? named(part) : part));

function goTo(target) {
  target.scrollIntoView();
  target.focus({ preventScroll: true });
}

function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// The golden angle keeps any number of systems apart.
const seriesOf = (system) => ({ class: "series", style: `--hue: ${(205 + 137.508 * systems.indexOf(system)) % 360}` });
