// The notation: an SVG element for each kind of shape and arrow. A shape is drawn about its centre.

const LINE_HEIGHT = 15;
const HEAD = 7;

const polygon = (...points) => `M${points.join("L")}Z`;

/** The polygon with these corners on its right, from the top down, and their mirror images. */
const symmetric = (...right) => polygon(...right, ...right.map(([x, y]) => [-x, y]).reverse());

function rounded(x, y, rx, ry) {
  const arc = (toX, toY) => `A${rx},${ry} 0 0 1 ${toX},${toY}`;
  return `M${rx - x},${-y}H${x - rx}${arc(x, ry - y)}V${y - ry}${arc(x - rx, y)}` +
    `H${rx - x}${arc(-x, y - ry)}V${ry - y}${arc(rx - x, -y)}Z`;
}

function outlineOf(kind, width, height) {
  const [x, y] = [width / 2, height / 2];
  const slant = slantOf(height);
  const cut = Math.min(9, height / 3);
  switch (kind) {
    case "entry":
      return symmetric([x - slant, -y], [x, y]);
    case "exit":
      return symmetric([x, -y], [x - slant, y]);
    case "map":
    case "consume":
      return symmetric([x - slant / 1.5, -y], [x, 0], [x - slant / 1.5, y]);
    case "tasklet":
      return symmetric([x - cut, -y], [x, cut - y], [x, y - cut], [x - cut, y]);
    case "library":
      return `${polygon([-x, -y], [x - cut, -y], [x, cut - y], [x, y], [-x, y])}` +
        `M${x - cut},${-y}v${cut}h${cut}`;
    case "state":
      return symmetric([x, -y], [x, y]);
    case "control":
    case "jump":
      return rounded(x, y, cut, cut);
    default:
      return rounded(x, y, x, y);
  }
}

function outline(kind, { width, height }, y = 0) {
  const d = outlineOf(kind, width, height);
  return svg("path", { class: "outline", d, transform: `translate(0,${y})` });
}

/** Lines of text about the height `y`. */
function textOf({ label, remarks = 0 }, x, y, style = "") {
  const first = y + 4 - ((label.length - 1) * LINE_HEIGHT) / 2;
  return label.map((line, index) => {
    const kind = index < label.length - remarks ? style : "remark";
    return svg("text", { x, y: first + index * LINE_HEIGHT, class: kind }, line);
  });
}

/** The button that opens or collapses a scope. */
function sign(isOpen, x, y) {
  const place = { class: "sign", transform: `translate(${x},${y})` };
  const d = isOpen ? "M-3.5,0h7" : "M-3.5,0h7M0,-3.5v7";
  return svg("g", place, svg("circle", { r: 7 }), svg("path", { d }));
}

function badge(text, { width, height }) {
  const place = { class: "badge", transform: `translate(${width / 2 - 22},${-height / 2})` };
  const plate = svg("rect", { x: -20, y: -8, width: 40, height: 16, rx: 8 });
  return svg("g", place, plate, svg("text", { y: 4 }, text));
}

/** An open map is drawn as its two ends, and a collapsed one as the hexagon that they would form. */
function mapParts({ node, width, height, inside }) {
  if (!inside) {
    return [outline(node.kind, { width, height }), ...textOf(node, 6, 0), sign(false, 20 - width / 2, 0)];
  }
  const [entry, exit] = [inside.shapes[0], inside.shapes.at(-1)];
  const [top, bottom] = [entry.y - height / 2, exit.y - height / 2];
  const y = top + entry.height / 2;
  const between = height - entry.height - exit.height;
  return [
    svg("rect", { class: "interior", x: -width / 2, y, width, height: between }),
    outline("entry", entry, top),
    outline("exit", exit, bottom),
    ...textOf(entry.node, 6, top),
    ...textOf(exit.node, 0, bottom),
    sign(true, slantOf(entry.height) / 2 + 14 - width / 2, top),
  ];
}

function frameParts({ node, width, height, home, inside }) {
  const y = (home.height - height) / 2;
  return [
    outline(node.kind, { width, height }),
    ...textOf(node, 28 - width / 2, y, "heading"),
    sign(Boolean(inside), 15 - width / 2, y),
  ];
}

/** Without what is inside it. `share` is its part of a profile's time. */
function shapeElement(cell, x, y, share) {
  const { node } = cell;
  const plainParts = () => [outline(node.kind, cell), ...textOf(node, 0, 0)];
  const parts = hasEnds(node) ? mapParts : isScope(node) ? frameParts : plainParts;
  const attributes = { class: `shape ${node.kind}`, transform: `translate(${x},${y})` };
  if (isScope(node)) {
    attributes["aria-expanded"] = Boolean(cell.inside);
  }
  if (share === undefined) {
    return svg("g", attributes, parts(cell));
  }
  return svg("g", { ...attributes, style: heatStyle(share) }, parts(cell), badge(percent(share), cell));
}

function headOf(x, y) {
  return svg("path", { class: "head", d: polygon([x, y], [x - 3.5, y - HEAD], [x + 3.5, y - HEAD]) });
}

/** It runs straight through each row, bends between rows, and breaks off for its label. */
function arrowElement(arrow, route, left, top) {
  const texts = [];
  let d = "";
  route.forEach(({ cell, x }, index) => {
    const [upper, lower] = [cell.y - cell.height / 2, cell.y + cell.height / 2];
    const isLast = index === route.length - 1;
    if (index === 0) {
      d += `M${x},${lower}V${cell.band.bottom}`;
      return;
    }
    const before = route[index - 1];
    const arrival = isLast ? Math.min(cell.band.top, upper - HEAD) : cell.band.top;
    const middle = (before.cell.band.bottom + arrival) / 2;
    d += `C${before.x},${middle} ${x},${middle} ${x},${arrival}`;
    if (!isLast && cell.height > 0 && arrow.label.length > 0) {
      d += `V${upper}M${x},${lower}`;
      texts.push(...textOf(arrow, x, cell.y));
    }
    d += `V${isLast ? upper - HEAD : cell.band.bottom}`;
  });
  const { cell: target, x } = route.at(-1);
  const attributes = { class: `arrow ${arrow.kind}`, transform: `translate(${left},${top})` };
  const head = headOf(x, target.y - target.height / 2);
  return svg("g", attributes, svg("path", { class: "shaft", d }), head, texts);
}
