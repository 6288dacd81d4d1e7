// The panes of prose: what is selected, which steps apply to it, and what the last step changed.

const faint = (text) => html("p", { class: "faint" }, text);
const summaryOf = (step) => data.summaries[wordsOf(step)[0]];
const argumentsOf = (step) => step.slice(step.indexOf("("));

function showDetails({ nodes: [node], lines }) {
  if (!node) {
    const hint = "Select a node, a line or a step to see what belongs to it in the other panes.";
    byId("details").replaceChildren(faint(lines.size > 0 ? "No node comes from this line." : hint));
    return;
  }
  const [line] = node.lines;
  const place = line ? ` · ${data.source ? `${data.source.name}:` : "line "}${line}` : "";
  const text = isAccess(node) && node.details.length > 0 ? [] : node.text;
  byId("details").replaceChildren(
    html("h3", {}, KIND_NAMES[node.kind], html("span", { class: "faint" }, place)),
    html("pre", {}, text.join("\n")),
    html("pre", { class: text.length > 0 ? "faint" : "" }, node.details.join("\n")),
  );
}

/** A statement has no name of its own, so it takes the steps of the loop around it too. */
function namesForSteps({ nodes, names }) {
  const around = (node) => ancestors(node).find((scope) => scope.names.length > 0) ?? [];
  const standIns = nodes.flatMap((node) => {
    if (isScope(node)) {
      return node.names.length > 0 ? [] : descendants(node);
    }
    return isData(node) ? [] : around(node);
  });
  return new Set([...names, ...standIns.flatMap((node) => node.names)]);
}

function showNextSteps(stage, selection) {
  const mostShown = 200;
  const isAll = selection.nodes.length === 0;
  const names = namesForSteps(selection);
  const steps = stage.nextSteps.filter((step) => isAll || mentions(argumentsOf(step), names));
  const item = (step) => {
    const button = copies(html("button", { "aria-label": `Copy ${step}` }, "Copy"), () => step);
    return html("li", { title: summaryOf(step) }, button, html("code", {}, step));
  };
  const notes = [
    steps.length === 0 && stage.hasAllNextSteps && "None.",
    steps.length > mostShown && `And ${steps.length - mostShown} more: select something to see its own.`,
    !stage.hasAllNextSteps && "There was no time to try them all. `weir transform --list` does.",
  ];
  byId("next-steps").replaceChildren(
    html("h3", {}, isAll ? "Steps that apply" : "Steps that apply to it"),
    html("ul", {}, steps.slice(0, mostShown).map(item)),
    ...notes.filter(Boolean).map(faint),
  );
}

/** A list like a diff's, in which the access nodes of one container are one line. */
function showChanges(stage, { since, added, removed }) {
  const mostShown = 40;
  if (!stage.step) {
    const hint = "No step is applied. To see the optimiser's, pass --schedule auto.";
    byId("changes").replaceChildren(faint(stage.isLast ? hint : "The program before any step."));
    return;
  }
  const describe = (node) => {
    const text = isAccess(node) ? (node.details[0] ?? node.label[0]) : node.label.join(" ");
    return hasEnds(node) ? `${node.kind} ${node.text.join(", ")}` : text;
  };
  const items = (nodes, kind, prefix) =>
    [...new Set(nodes.map(describe))]
      .slice(0, mostShown)
      .map((text) => html("li", { class: kind, title: text }, `${prefix} ${text}`));
  const span = since + 1 < stage.number ? `Since step ${since}` : "This step";
  byId("changes").replaceChildren(
    html("p", {}, summaryOf(stage.step)),
    faint(`${span}: ${counted(added.length, "node")} new or changed, ${removed.length} gone.`),
    html("ul", {}, items(removed, "removed", "−"), items(added, "added", "+")),
  );
}
