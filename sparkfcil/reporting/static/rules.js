// The table of rules: search, filters, sorting and pages. plots.js adds a selection of points.
"use strict";

// Those that pass the search and the filters.
let passingRules = rules;

if (rules.length) {
  const PAGE_LENGTH = 12;
  const FILTERS = ["search", "side", "least-freq", "least-confidence", "least-lift"].map(byId);
  const RANKED_COLUMNS = { leverage: "extra", support: "freq", freq: "freq", confidence: "confidence", lift: "lift" };

  const headers = [...document.querySelectorAll("#rule-table th[data-key]")];
  const keys = new Map(Object.entries(data.items).map(([code, [name]]) => [Number(code), folded(name)]));
  let order = { key: RANKED_COLUMNS[data.by] ?? "rank", isRising: !(data.by in RANKED_COLUMNS) };
  let selected = [];
  let page = 0;

  function filter() {
    const [search, side, freq, confidence, lift] = FILTERS.map((input) => input.value);
    const sides = side === "either" ? ["antecedent", "consequent"] : [side];
    const codesByWord = wordsOf(search).map((word) => new Set([...keys.keys()].filter((code) => keys.get(code).includes(word))));
    passingRules = rules.filter(
      (rule) =>
        rule.freq >= Number(freq) &&
        (100 * rule.freq) / rule.antecedentFreq >= Number(confidence) &&
        rule.lift >= Number(lift) &&
        codesByWord.every((codes) => sides.some((name) => rule[name].codes.some((code) => codes.has(code)))),
    );
    selected = [];
    announce("filter");
    list(0);
  }

  function compare(a, b) {
    const [first, second] = [a[order.key], b[order.key]];
    const difference = typeof first === "string" ? alphabetical(first, second) : first - second;
    return (order.isRising ? difference : -difference) || a.rank - b.rank;
  }

  function rowOf(rule) {
    const figures = [number(rule.freq), percent(rule.confidence), ratio(rule.lift), number(rule.extra)];
    const node = closureOf(rule.bothSides, rule.freq);
    const explore = element("a", { href: "#explore", title: "Show in the diagram" }, "↓");
    explore.onclick = () => announce("visit", node);
    const row = element(
      "tr",
      { title: sentence(rule, 30) },
      element("td", {}, chips(rule.antecedent)),
      element("td", {}, chips(rule.consequent)),
      ...figures.map((figure) => element("td", { className: "number" }, figure)),
      element("td", {}, node ? explore : ""),
    );
    row.onpointerenter = () => announce("point", rule);
    row.onpointerleave = () => announce("point");
    return row;
  }

  function list(wantedPage) {
    const listed = [...(selected.length ? selected : passingRules)].sort(compare);
    page = wantedPage;
    const [start, end] = [page * PAGE_LENGTH, Math.min((page + 1) * PAGE_LENGTH, listed.length)];
    document.querySelector("#rule-table tbody").replaceChildren(...listed.slice(start, end).map(rowOf));
    byId("count").textContent = listed.length
      ? `${number(start + 1)} to ${number(end)} of ${counted(listed.length, "rule")}${selected.length ? " selected in the plot" : ""}`
      : "No rule in this report matches.";
    byId("previous").disabled = page === 0;
    byId("next").disabled = end === listed.length;
    for (const header of headers) {
      header.setAttribute("aria-sort", header.dataset.key !== order.key ? "none" : order.isRising ? "ascending" : "descending");
    }
  }

  function sentence(rule, most) {
    const have = (count) => (count === 1 ? "has" : "have");
    const opening = rule.antecedent.length
      ? `${counted(rule.antecedentFreq, "basket")} ${have(rule.antecedentFreq)} ${itemsetText(rule.antecedent, most)}`
      : `There are ${counted(data.baskets, "basket")}`;
    return (
      `${opening}, and ${number(rule.freq)} of them also ${have(rule.freq)} ` +
      `${itemsetText(rule.consequent, most)}. That is a confidence of ${percent(rule.confidence)}, against ` +
      `${percent(rule.usualShare)} of all baskets, and so a lift of ${ratio(rule.lift)}.`
    );
  }

  for (const header of headers) {
    const key = header.dataset.key;
    header.onclick = () => {
      order = { key, isRising: key === order.key ? !order.isRising : key.endsWith("Text") };
      list(0);
    };
  }
  FILTERS.forEach((input) => (input.oninput = filter));
  byId("clear").onclick = () => {
    FILTERS.forEach((input) => (input.value = input.id === "side" ? "either" : ""));
    filter();
  };
  byId("previous").onclick = () => list(page - 1);
  byId("next").onclick = () => list(page + 1);
  listen("select", (chosen) => {
    selected = chosen;
    list(0);
  });

  byId("example").append(element("strong", {}, "For example: "), sentence(rules[0], 4));
  filter();
}
