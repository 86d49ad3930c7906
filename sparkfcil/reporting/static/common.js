// The page's data, and helpers for the other scripts. Names reach the page only as text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const number = new Intl.NumberFormat("en", { maximumFractionDigits: 0, signDisplay: "negative" }).format;
const ratio = new Intl.NumberFormat("en", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 }).format;
const roundedShare = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 3 }).format;
// 100% is kept for what has no exception.
const percent = (share) => (share < 1 && share >= 0.9995 ? ">99.9%" : roundedShare(share));
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const alphabetical = new Intl.Collator("en", { numeric: true }).compare;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Searches ignore case and accents, and take the words in any order.
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = (text) => folded(text).split(/[\s,]+/).filter(Boolean);

const nameOf = (code) => data.items[code][0];

// `codes` are only the first items of a long itemset.
function itemsetOf([codes, length]) {
  return { codes, length, isWhole: codes.length === length };
}

function without(itemset, other) {
  const taken = new Set(other.codes);
  return itemsetOf([itemset.codes.filter((code) => !taken.has(code)), itemset.length - other.length]);
}

function itemsetText(itemset, most = Infinity) {
  const names = itemset.codes.slice(0, most).map(nameOf);
  const hidden = itemset.length - names.length;
  return itemset.length ? names.join(" + ") + (hidden ? ` and ${number(hidden)} more` : "") : "anything";
}

function chips(itemset, most = 6) {
  const shown = itemset.codes.slice(0, most).map((code) => element("span", { className: "item" }, nameOf(code)));
  const hidden = itemset.length - shown.length;
  const rest = itemset.length ? (hidden ? `and ${number(hidden)} more` : "") : "anything";
  return element("span", {}, ...shown.flatMap((chip) => [chip, " "]), rest);
}

// By falling freq, as are each node's parents and children.
const nodes = data.nodes.map(([itemset, freq, parents, childCount, generators, generatorCount]) => ({
  itemset: itemsetOf(itemset),
  freq,
  parents,
  children: [],
  childCount,
  generators: generators.map(itemsetOf),
  generatorCount,
}));
for (const node of nodes) {
  node.parents = node.parents.map((place) => nodes[place]);
  node.parents.forEach((parent) => parent.children.push(node));
}

// The closure of an itemset is the one node that holds its items and has its freq. It may be left out.
const isClosure = (node, itemset, freq) =>
  node.freq === freq && itemset.isWhole && itemset.codes.every((code) => node.itemset.codes.includes(code));
const closureOf = (itemset, freq) => nodes.find((node) => isClosure(node, itemset, freq));

const rules = data.rules.map(([left, right, freq, antecedentFreq, consequentFreq], rank) => {
  const [antecedent, consequent] = [itemsetOf(left), itemsetOf(right)];
  return {
    rank,
    antecedent,
    consequent,
    bothSides: itemsetOf([[...antecedent.codes, ...consequent.codes], antecedent.length + consequent.length]),
    antecedentText: itemsetText(antecedent, 6),
    consequentText: itemsetText(consequent, 6),
    freq,
    antecedentFreq,
    support: freq / data.baskets,
    confidence: freq / antecedentFreq,
    usualShare: consequentFreq / data.baskets,
    lift: (freq * data.baskets) / (antecedentFreq * consequentFreq),
    extra: freq - (antecedentFreq * consequentFreq) / data.baskets,
  };
});

// The scripts tell each other of changes through these events.
const changes = new EventTarget();
const announce = (name, detail) => changes.dispatchEvent(new CustomEvent(name, { detail }));
const listen = (name, react) => changes.addEventListener(name, (event) => react(event.detail));
