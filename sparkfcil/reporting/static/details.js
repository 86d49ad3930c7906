// Walking through the lattice: the search for an item, the way back, and all that is known of one node.
"use strict";
{
  const LISTED_AT_FIRST = 5;
  const MOST_MATCHES = 12;

  const trail = [];

  // `total` counts the entries that the report leaves out, too.
  function part([heading, one, several], entries, rowOf, total = entries.length) {
    const list = element("ul", {}, ...entries.slice(0, LISTED_AT_FIRST).map(rowOf));
    const tally = element("small", {}, `${number(total)} ${total === 1 ? one : several}`);
    const made = element("div", { className: several }, element("h4", {}, `${heading} `, tally), list);
    if (entries.length > LISTED_AT_FIRST) {
      const more = element("button", { className: "link" }, `Show ${number(entries.length - LISTED_AT_FIRST)} more`);
      more.onclick = () => {
        list.replaceChildren(...entries.map(rowOf));
        more.remove();
      };
      made.append(more);
    }
    if (total > entries.length) {
      made.append(element("p", { className: "fine" }, `${number(total - entries.length)} left out of this report.`));
    }
    return total ? made : "";
  }

  function row(text, figure, target) {
    const label = target
      ? element("button", { className: "link", onclick: () => announce("visit", target) }, text)
      : element("span", {}, text);
    return element("li", {}, label, element("span", { className: "number" }, figure));
  }

  function describe(node) {
    const { itemset, freq } = node;
    const generatorRow = (generator) => row(itemsetText(generator), "");
    const parentRow = (parent) =>
      row(`without ${itemsetText(without(itemset, parent.itemset), 6)}`, counted(parent.freq, "basket"), parent);
    const childRow = (child) =>
      row(`with ${itemsetText(without(child.itemset, itemset), 6)}`, counted(child.freq, "basket"), child);
    const ruleRow = (rule) => {
      const figures = `confidence ${percent(rule.confidence)}, lift ${ratio(rule.lift)}`;
      const target = rule.freq < freq && closureOf(rule.bothSides, rule.freq);
      return row(`${rule.antecedentText} → ${rule.consequentText}`, figures, target);
    };
    const within = rules.filter((rule) => isClosure(node, rule.bothSides, rule.freq));
    const leaving = rules.filter((rule) => rule.freq < freq && isClosure(node, rule.antecedent, rule.antecedentFreq));
    const isTop = freq === data.baskets;
    byId("details").replaceChildren(
      element("h3", {}, itemset.length ? chips(itemset, Infinity) : "All baskets"),
      element("p", {}, isTop ? `All ${counted(freq, "basket")}.` : `In ${counted(freq, "basket")}, ${percent(freq / data.baskets)} of all.`),
      isTop ? "" : part(["Fewest items that imply it", "generator", "generators"], node.generators, generatorRow, node.generatorCount),
      part(["Smaller combinations", "parent", "parents"], node.parents, parentRow),
      part(["Larger combinations", "child", "children"], node.children, childRow, node.childCount),
      part(["Within it and from it", "rule", "rules"], [...within, ...leaving], ruleRow),
    );
    byId("details").scrollTop = 0;
  }

  function show() {
    byId("back").disabled = trail.length < 2;
    describe(trail.at(-1));
    announce("focus-node", trail.at(-1));
  }

  listen("visit", (node) => {
    if (node !== trail.at(-1)) trail.push(node);
    show();
  });
  byId("back").onclick = () => {
    trail.pop();
    show();
  };
  byId("to-top").onclick = () => announce("visit", nodes[0]);

  const items = Object.entries(data.items)
    .map(([code, [name, freq]]) => ({ code: Number(code), name, freq, key: folded(name) }))
    .sort((a, b) => b.freq - a.freq);

  byId("pick").oninput = () => {
    const words = wordsOf(byId("pick").value);
    const isExact = (item) => item.key === folded(byId("pick").value.trim());
    const found = items
      .filter((item) => words.length && words.every((word) => item.key.includes(word)))
      .sort((a, b) => isExact(b) - isExact(a));
    const buttons = found.slice(0, MOST_MATCHES).map(({ code, name, freq }) => {
      const node = closureOf(itemsetOf([[code], 1]), freq);
      const title = node ? counted(freq, "basket") : "Too rare for this diagram";
      return element("button", { disabled: !node, title, onclick: () => announce("visit", node) }, name);
    });
    const hidden = found.length - buttons.length;
    const rest = hidden ? `and ${number(hidden)} more` : words.length && !found.length ? "No item in this report has that name." : "";
    byId("matches").replaceChildren(...buttons, rest);
  };
  byId("pick").onkeydown = (event) => {
    if (event.key === "Enter") byId("matches").querySelector("button:enabled")?.click();
  };

  announce("visit", nodes[0]);
}
