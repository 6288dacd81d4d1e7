// The stages of a schedule, each a tree of nodes, unpacked on demand from what page.cpp wrote.

const data = JSON.parse(byId("data").textContent);
const textsOf = (numbers = []) => numbers.map((number) => data.texts[number]);

const isAccess = (node) => ["argument", "temporary", "stream"].includes(node.kind);
const isEnd = (node) => node.kind === "entry" || node.kind === "exit";
const hasEnds = (node) => node.kind === "map" || node.kind === "consume";
const isScope = (node) => node.children.length > 0;

const wordsOf = (text) => text.match(/[\p{L}_][\p{L}\p{N}\p{M}_]*/gu) ?? [];
const mentions = (text, names) => names.size > 0 && wordsOf(text).some((word) => names.has(word));

function nodeOf(number, parent) {
  const { kind, label, remarks, names, lines = [], text, details, inside } = data.parts[number];
  const node = { kind, label, remarks, names, lines, parent, children: [], arrows: [] };
  node.text = textsOf(text);
  node.details = textsOf(details);
  // The key outlasts steps, as a loop's name does.
  node.key = names.length > 0 ? `${kind} ${names[0]}` : `${parent.key} ${kind} ${label}`;
  return inside === undefined ? node : withDiagram(node, inside);
}

function withDiagram(scope, number) {
  const { layout, shapes, arrows } = data.diagrams[number];
  scope.layout = data.layouts[layout];
  scope.children = shapes.map((part) => nodeOf(part, scope));
  scope.arrows = arrows.map((part, index) => {
    const { source, target } = scope.layout.links[index];
    const ends = [scope.children[source], scope.children[target]];
    const lines = ends.filter((end) => !isAccess(end)).flatMap((end) => end.lines);
    return { ...nodeOf(part, scope), isArrow: true, lines };
  });
  return scope;
}

/** In program order, without the ends of maps, and only inside the scopes that `enters` accepts. */
function descendants(scope, enters = isScope, found = []) {
  for (const child of scope.children.filter((each) => !isEnd(each))) {
    found.push(child);
    if (enters(child)) {
      descendants(child, enters, found);
    }
  }
  return found;
}

/** Innermost first, without the root. */
function ancestors(node) {
  const scopes = [];
  for (let scope = node.parent; scope.parent; scope = scope.parent) {
    scopes.push(scope);
  }
  return scopes;
}

/** The items that `others` lacks, where each of those stands for only one item. */
function surplus(items, others, identity) {
  const counts = new Map();
  for (const name of others.map(identity)) {
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return items.filter((item) => {
    const name = identity(item);
    const count = counts.get(name) ?? 0;
    counts.set(name, count - 1);
    return count <= 0;
  });
}

/** What a step must alter for a node to count as changed. Moving a loop in its nest does. */
function identityOf(node) {
  const isLoop = (scope) => isScope(scope) && scope.names.length > 0;
  const around = isLoop(node) ? ancestors(node).find(isLoop)?.names.at(-1) : "";
  return [node.kind, node.text, isAccess(node) ? node.details : "", around].join("\n");
}

class Stage {
  static #unpacked = new Map();

  /** The numbers of the stages that are drawn. In a long schedule, some may not be. */
  static drawn = [...data.stages.keys()].filter((number) => "diagram" in data.stages[number]);

  static at(number) {
    if (!Stage.#unpacked.has(number)) {
      Stage.#unpacked.set(number, new Stage(number));
    }
    return Stage.#unpacked.get(number);
  }

  static last = () => Stage.at(data.stages.length - 1);

  constructor(number) {
    const packed = data.stages[number];
    this.number = number;
    this.step = packed.step;
    this.isLast = number === data.stages.length - 1;
    this.root = withDiagram({ kind: "root", key: "" }, packed.diagram);
    this.nodes = descendants(this.root);
    this.arrows = [this.root, ...this.nodes].flatMap((scope) => scope.arrows);
    this.code = textsOf(packed.code);
    this.origins = packed.origins ?? [];
    this.refusal = packed.refusal;
    this.nextSteps = textsOf(packed.nextSteps);
    this.hasAllNextSteps = packed.hasAllNextSteps;
  }

  /** The drawn stage that lies `offset` from this one, if there is one. */
  neighbour(offset) {
    const number = Stage.drawn[Stage.drawn.indexOf(this.number) + offset];
    return number === undefined ? undefined : Stage.at(number);
  }

  /** The nodes and the positions in the code that the previous stage lacks, and its lost nodes. */
  changes() {
    const before = this.neighbour(-1) ?? this;
    const compared = (stage) => stage.nodes.filter((node) => node.kind !== "state");
    const lines = (stage) => stage.code.map((text, position) => ({ text: text.trim(), position }));
    const newLines = before.code.length > 0 ? surplus(lines(this), lines(before), (l) => l.text) : [];
    return {
      since: before.number,
      added: surplus(compared(this), compared(before), identityOf),
      removed: surplus(compared(before), compared(this), identityOf),
      code: newLines.filter(({ text }) => /\w/.test(text)).map(({ position }) => position),
    };
  }
}
