// Starts the Bokeh plots, and ties the plot of rules to their table.
"use strict";
{
  function link(plot) {
    const [source, ring] = ["rules", "ring"].map((name) => plot.document.get_model_by_name(name));
    let drawn = [];

    function draw() {
      // The highest lifts are drawn last, and so lie on top.
      drawn = [...passingRules].sort((a, b) => a.lift - b.lift);
      source.selected.indices = [];
      source.data = {
        support: drawn.map((rule) => rule.support),
        confidence: drawn.map((rule) => rule.confidence),
        lift: drawn.map((rule) => rule.lift),
        antecedent: drawn.map((rule) => rule.antecedentText),
        consequent: drawn.map((rule) => rule.consequentText),
        figures: drawn.map((rule) => `${counted(rule.freq, "basket")}, confidence ${percent(rule.confidence)}, lift ${ratio(rule.lift)}`),
      };
    }

    source.selected.properties.indices.change.connect(() => {
      announce("select", Array.from(source.selected.indices, (place) => drawn[place]));
    });
    listen("point", (rule) => (ring.data = { x: rule ? [rule.support] : [], y: rule ? [rule.confidence] : [] }));
    listen("filter", draw);
    draw();
  }

  Promise.all(
    Object.entries(data.plots).map(async ([target, item]) => {
      const views = await Bokeh.embed.embed_item(item, target);
      if (target === "rules-plot") link(views.roots[0].model);
    }),
  ).then(() => document.body.classList.add("ready"));
}
