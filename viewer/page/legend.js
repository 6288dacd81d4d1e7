// What each kind of shape and arrow is called, and the key to them below the graph.

const KIND_NAMES = {
  argument: "argument",
  temporary: "temporary",
  stream: "stream",
  tasklet: "tasklet",
  library: "library node",
  map: "map",
  consume: "consume scope",
  state: "state",
  control: "control flow",
  jump: "check or exit",
  memlet: "memlet",
  update: "memlet with WCR",
  order: "runs before",
};

/** An entry for each kind that the stage has, and for the outline of what its step changed. */
function legendOf(stage) {
  const size = { width: 22, height: 13 };
  const entry = (name, attributes, ...parts) =>
    html("li", {}, svg("svg", { viewBox: "-13 -9 26 18" }, svg("g", attributes, parts)), name);
  const shape = (kind) => outline(hasEnds({ kind }) ? "entry" : kind, size);
  const shaft = () => svg("path", { class: "shaft", d: "M-11,0H11" });
  const kinds = (nodes) => Object.keys(KIND_NAMES).filter((kind) => nodes.some((n) => n.kind === kind));
  const arrows = kinds(stage.arrows).filter((kind) => kind !== "control");
  return [
    ...kinds(stage.nodes).map((kind) => entry(KIND_NAMES[kind], { class: kind }, shape(kind))),
    ...arrows.map((kind) => entry(KIND_NAMES[kind], { class: `arrow ${kind}` }, shaft())),
    ...(stage.step ? [entry("changed by this step", { class: "shape changed" }, shape("state"))] : []),
  ];
}
