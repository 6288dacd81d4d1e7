// What belongs together across the panes. Source lines are the common ground, and names tell apart
// the many loops and buffers that steps make of one line.
//
// A selection has `nodes`, of which the first is the one described; the `lines` of the source,
// from 1; and the `names` that it goes by.

const NOTHING = { nodes: [], lines: new Set(), names: new Set() };

const isData = (node) => isAccess(node) || node.isArrow;

function selectionOf(nodes, lines = nodes.flatMap((node) => node.lines)) {
  return { nodes, lines: new Set(lines), names: new Set(nodes.flatMap((node) => node.names)) };
}

/** A container brings all of its other access nodes and memlets, and a scope the lines inside it. */
function selectionOfNode(stage, node) {
  if (!isData(node)) {
    const work = [node, ...descendants(node).filter((each) => !isAccess(each))];
    return selectionOf([node], work.flatMap((each) => each.lines));
  }
  const isSame = (other) => other !== node && isData(other) && other.names[0] === node.names[0];
  const others = [...stage.nodes, ...stage.arrows].filter(isSame);
  return { ...selectionOf([node, ...others], node.lines), isContainer: true };
}

/** Work comes before data, and outer before inner. */
function selectionOfLine(stage, line, isWanted = () => true) {
  const nodes = stage.nodes.filter((node) => node.lines.includes(line) && isWanted(node));
  return selectionOf(nodes.toSorted((a, b) => isAccess(a) - isAccess(b)), line > 0 ? [line] : []);
}

/** Of the nodes from the line that the code came from, the loop that it opens or the statement. */
function selectionOfCode(stage, position) {
  const line = stage.origins[position] ?? 0;
  const [, counter] = stage.code[position].match(/\bfor \(.*?([^\s(]+) [=<]/u) ?? [];
  const loop = stage.nodes.find((node) => isScope(node) && node.names.includes(counter));
  if (loop) {
    return selectionOfNode(stage, loop);
  }
  const words = new Set(wordsOf(stage.code[position]));
  const writesHere = (node) => node.kind === "tasklet" && node.names.some((name) => words.has(name));
  const narrow = selectionOfLine(stage, line, writesHere);
  return narrow.nodes.length > 0 ? narrow : selectionOfLine(stage, line);
}
