// The Hasse diagram, with a layer for each size: all of a small lattice, or else the surroundings of one node.
"use strict";
{
  const LAYER_WIDTH = 6;
  const MOST_DRAWN_WHOLE = 30;
  const LINES_IN_BOX = 4;

  let focus;
  let spots = [];

  function layered(chosen) {
    const layers = new Map();
    for (const node of chosen) layers.set(node.itemset.length, [...(layers.get(node.itemset.length) ?? []), node]);
    return [...layers].sort(([a], [b]) => a - b).map(([, layer]) => layer);
  }

  const isDrawnWhole =
    nodes.length <= MOST_DRAWN_WHOLE && layered(nodes).every((layer) => layer.length <= LAYER_WIDTH);

  // The nearest and most frequent nodes come first, as far as their layers have room.
  function surroundings() {
    const chosen = new Set([focus]);
    const widths = new Map();
    const step = (from, way) => {
      const taken = [];
      for (const node of [...new Set(from.flatMap((each) => each[way]))].sort((a, b) => b.freq - a.freq)) {
        const width = widths.get(node.itemset.length) ?? 0;
        if (chosen.has(node) || width === LAYER_WIDTH || taken.length === LAYER_WIDTH) continue;
        widths.set(node.itemset.length, width + 1);
        chosen.add(node);
        taken.push(node);
      }
      return taken;
    };
    const [parents, children] = [step([focus], "parents"), step([focus], "children")];
    step(parents, "parents");
    const grandchildren = step(children, "children");
    if (!parents.length) step(grandchildren, "children");
    return chosen;
  }

  // A spot is a node's place in its layer, or a bend. Edges that skip a layer go through a bend in it, one
  // for each parent, so that no line runs behind a box. `above` are the spots that a spot's lines come from.
  function spotsOf(layers) {
    let latest = new Map();
    return layers.map((layer, depth) => {
      const later = new Set(layers.slice(depth + 1).flat());
      const row = [
        ...layer.map((node) => ({ node, above: node.parents.map((parent) => latest.get(parent)).filter(Boolean) })),
        ...[...latest.values()]
          .filter(({ node }) => node.children.some((child) => later.has(child)))
          .map((spot) => ({ node: spot.node, above: [spot], isBend: true })),
      ];
      // Fewer lines cross when each spot lies near the mean position of those above it.
      const centre = ({ above }) => above.reduce((sum, spot) => sum + spot.position, 0) / above.length || 0.5;
      row.sort((a, b) => centre(a) - centre(b));
      row.forEach((spot, place) => (spot.position = (place + 0.5) / row.length));
      latest = new Map(row.map((spot) => [spot.node, spot]));
      return row;
    });
  }

  // Long itemsets around the focus differ in few items, so those are what a box shows.
  function linesOf(node) {
    const line = (text, className = "") => element("span", { className }, text);
    const listed = (itemset, sign) => {
      const most = itemset.length > LINES_IN_BOX ? LINES_IN_BOX - 1 : LINES_IN_BOX;
      const shown = itemset.codes.slice(0, most).map((code) => line(sign + nameOf(code)));
      const hidden = itemset.length - shown.length;
      return hidden ? [...shown, line(`${sign}${number(hidden)} more`, "quiet")] : shown;
    };
    const [own, focal] = [node.itemset, focus.itemset];
    if (!own.length) return [line("All baskets")];
    if (isDrawnWhole) return own.length > 2 * LINES_IN_BOX ? listed(own, "") : own.codes.map((code) => line(nameOf(code)));
    if (node === focus || !focal.length) return listed(own, "");
    if (own.length > focal.length) return listed(without(own, focal), "+ ");
    return own.length > LINES_IN_BOX ? listed(without(focal, own), "without ") : listed(own, "");
  }

  function boxOf(node) {
    const share = node.freq / data.baskets;
    const box = element(
      "button",
      { className: "node", title: itemsetText(node.itemset, 30), onclick: () => announce("visit", node) },
      ...linesOf(node),
      element("small", {}, `${number(node.freq)} · ${percent(share)}`),
    );
    box.setAttribute("aria-current", node === focus);
    box.onpointerenter = () => drawEdges(node);
    box.onpointerleave = () => drawEdges(focus);
    return box;
  }

  function drawEdges(stressed) {
    const canvas = document.querySelector("#diagram svg");
    const top = ({ box }) => `${box.offsetLeft + box.offsetWidth / 2} ${box.offsetTop}`;
    const bottom = ({ box }) => `${box.offsetLeft + box.offsetWidth / 2} ${box.offsetTop + box.offsetHeight}`;
    const route = (spot) => (spot.isBend ? `${route(spot.above[0])} L${top(spot)} L${bottom(spot)}` : `M${bottom(spot)}`);
    const edges = spots
      .filter((spot) => !spot.isBend)
      .flatMap((spot) =>
        spot.above.map((parent) => {
          const edge = document.createElementNS(canvas.namespaceURI, "path");
          edge.setAttribute("d", `${route(parent)} L${top(spot)}`);
          edge.classList.toggle("stressed", spot.node === stressed || parent.node === stressed);
          return edge;
        }),
      );
    canvas.replaceChildren(...edges.sort((a, b) => a.classList.length - b.classList.length));
  }

  listen("focus-node", (node) => {
    const hadKeyboard = byId("layers").contains(document.activeElement);
    focus = node;
    const layers = layered(isDrawnWhole ? nodes : surroundings());
    const rows = spotsOf(layers);
    spots = rows.flat();
    for (const spot of spots) spot.box = spot.isBend ? element("span", { className: "bend" }) : boxOf(spot.node);
    byId("layers").replaceChildren(
      ...rows.map((row, depth) => {
        const size = layers[depth][0].itemset.length;
        const label = element("span", { className: "size" }, size ? counted(size, "item") : "");
        return element("div", { className: "layer" }, label, ...row.map((spot) => spot.box));
      }),
    );
    drawEdges(focus);
    if (hadKeyboard) document.querySelector('.node[aria-current="true"]').focus();
  });
  new ResizeObserver(() => drawEdges(focus)).observe(byId("layers"));
}
