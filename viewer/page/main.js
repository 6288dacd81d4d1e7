// Joins the panes: one stage is on show, and one selection is marked in all of them.

let stage;

const graph = new GraphPane((node) => select(node ? selectionOfNode(stage, node) : NOTHING, graph));
const source = new Listing("source", PYTHON, (position) =>
  select(selectionOfLine(stage, position + 1), source, position),
);
const code = new Listing("code", CPP, (position) =>
  select(selectionOfCode(stage, position), code, position),
);
const schedule = new Listing("schedule", SCHEDULE, selectStep, 0);
const search = new Search(graph, (node) => select(selectionOfNode(stage, node)));
const profile = data.profile && new ProfilePane(data.profile, selectProfiled);

/** Marks a selection everywhere, and brings it into view in all but the pane that it came from. */
function select(selection, origin, cursor) {
  const { nodes, lines, names, isContainer } = selection;
  const markLines = (listing, isRelated, isNamed) => {
    const related = listing.where(isRelated);
    const named = listing.where(isNamed);
    listing.mark("related", related);
    listing.mark("named", origin === listing ? [] : named);
    listing.mark("current", origin === listing ? [cursor] : []);
    if (origin !== listing && related.length > 0) {
      listing.reveal(named[0] ?? related[0]);
    }
  };
  const isFromLines = (_, position) => lines.has(stage.origins[position]);
  const isAtLines = (_, position) => lines.has(position + 1);
  const isMention = (text) => mentions(text, names);
  if (isContainer) {
    markLines(source, (text, at) => isAtLines(text, at) || isMention(text), isAtLines);
    markLines(code, isMention, (text, at) => stage.origins[at] > 0 && isMention(text));
  } else {
    markLines(source, isAtLines, () => false);
    markLines(code, isFromLines, (text, at) => isFromLines(text, at) && isMention(text));
  }
  schedule.mark("related", schedule.where((text, at) => at > 0 && isMention(argumentsOf(text))));
  graph.mark("related", nodes.slice(1));
  graph.mark("current", nodes.slice(0, 1));
  if (origin !== graph && nodes.length > 0) {
    graph.reveal(nodes[0]);
  }
  profile?.mark(selection);
  showDetails(selection);
  showNextSteps(stage, selection);
}

/** Gives what has changed since the stage before. */
function show(next) {
  stage = next;
  const changes = stage.changes();
  const lastStep = data.stages.length - 1;
  graph.show(stage, sharesOfNodes(stage));
  graph.mark("changed", changes.added);
  code.show(stage.code, stage.refusal ?? "There was no time to generate the code of this step.");
  code.mark("changed", changes.code);
  schedule.mark("current", [stage.number]);
  schedule.mark("later", schedule.where((_, position) => position > stage.number));
  schedule.reveal(stage.number);
  showChanges(stage, changes);
  byId("stage").replaceChildren(
    stage.step ? `Step ${stage.number} of ${lastStep}: ` : "Before any step",
    html("code", {}, stage.step),
  );
  byId("previous").disabled = !stage.neighbour(-1);
  byId("next").disabled = stage.isLast;
  byId("copy-code").disabled = stage.code.length === 0;
  byId("copy-schedule").disabled = !stage.step;
  select(NOTHING);
  search.refresh();
  return changes;
}

/** Shows a stage, with what its step changed in view. */
function stepTo(next) {
  if (!next) {
    return;
  }
  const changes = show(next);
  const work = changes.added.filter((node) => !isAccess(node));
  const lines = new Set(work.flatMap((node) => node.lines));
  source.mark("related", source.where((_, position) => lines.has(position + 1)));
  if (changes.added.length > 0) {
    graph.reveal(work[0] ?? changes.added[0]);
  }
  if (changes.code.length > 0) {
    code.reveal(changes.code.find((position) => stage.origins[position] > 0) ?? changes.code[0]);
  }
}

/** A stage that is not drawn gives way to the nearest that is, in the direction of travel. */
function selectStep(position, direction) {
  const number =
    direction < 0
      ? Stage.drawn.findLast((each) => each <= position)
      : Stage.drawn.find((each) => each >= position);
  stepTo(Stage.at(number));
}

function selectProfiled(entry) {
  if (!stage.isLast) {
    show(Stage.last());
  }
  const node = nodeOfEntry(stage, entry);
  select(node ? selectionOfNode(stage, node) : selectionOfLine(stage, lineOfEntry(entry)));
}

function switchTheme() {
  const { style } = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : prefersDark;
  style.colorScheme = isDark ? "light" : "dark";
}

// A button, its keys, and what both do.
const COMMANDS = [
  ["previous", ["["], () => stepTo(stage.neighbour(-1))],
  ["next", ["]"], () => stepTo(stage.neighbour(1))],
  ["search", ["/"], () => byId("search").focus()],
  ["theme", ["t"], switchTheme],
  ["show-help", ["?"], () => byId("help").showModal()],
  ["expand", ["e"], () => graph.setAll(true)],
  ["collapse", ["c"], () => graph.setAll(false)],
  ["zoom-out", ["-"], () => graph.camera.zoom(0.8)],
  ["zoom-in", ["+", "="], () => graph.camera.zoom(1.25)],
  ["fit", ["0"], () => graph.fit()],
];

function press(event) {
  // AltGr, which many keyboards need for brackets, may come as Ctrl and Alt together.
  const isBrowsers = event.metaKey || (event.ctrlKey && !event.altKey);
  if (isBrowsers || byId("help").open || event.target === byId("search")) {
    return;
  }
  const command = COMMANDS.find(([, keys]) => keys.includes(event.key));
  if (event.key === "Escape") {
    select(NOTHING);
  } else if (command) {
    event.preventDefault();
    command[2]();
  }
}

function start() {
  const steps = data.stages.slice(1).map(({ step }) => step);
  const asText = (lines) => lines.map((line) => `${line}\n`).join("");
  document.title = `${data.name} · Weir`;
  byId("name").textContent = data.name;
  byId("file").textContent = data.source?.name ?? "";
  byId("target").textContent = data.target;
  source.show(data.source?.lines ?? [], "This graph has no source text.");
  schedule.show(["# before any step", ...steps]);
  heatSource(source);

  COMMANDS.forEach(([id, , action]) => byId(id).addEventListener("click", action));
  addEventListener("keydown", press);
  document.querySelectorAll(".splitter").forEach(makeSplitter);
  copies(byId("copy-schedule"), () => asText(steps.slice(0, stage.number)));
  copies(byId("copy-code"), () => asText(stage.code));

  show(Stage.last());
  source.reveal(smallest(stage.nodes.flatMap((node) => node.lines), source.lines.length) - 1);
  code.reveal(stage.origins.findIndex((line) => line > 0));
}

start();
