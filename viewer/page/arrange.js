// Composes the layouts of nested scopes. Graphviz has placed each scope's shapes in rows, at their
// collapsed sizes. An open scope makes its row taller, and pushes its neighbours aside.

const MARGIN = 12;
const CLEARANCE = 16;

/** How far a trapezoid's side leans in. */
const slantOf = (height) => Math.min(0.8 * height, 24);

/**
 * The positions nearest to `wanted`, in least squares, that keep their order and lie at least
 * `gap(index)` beyond the one before. Neighbours that collide move on as one pool.
 */
function separated(wanted, gap, weight = () => 1) {
  const offsets = [];
  const pools = [];
  wanted.forEach((x, index) => {
    offsets.push(index === 0 ? 0 : offsets[index - 1] + gap(index));
    const pool = { mean: x - offsets[index], weight: weight(index), size: 1 };
    while (pools.length > 0 && pools.at(-1).mean > pool.mean) {
      const other = pools.pop();
      pool.weight += other.weight;
      pool.mean += ((other.mean - pool.mean) * other.weight) / pool.weight;
      pool.size += other.size;
    }
    pools.push(pool);
  });
  return pools.flatMap(({ mean, size }) => Array(size).fill(mean)).map((x, at) => x + offsets[at]);
}

/** Something in a row: a shape, a label, or an arrow that passes. `home` is Graphviz's choice. */
function cellOf(row, x, { width, height }) {
  return { row, x, width, height, home: { x, width, height }, neighbours: [] };
}

/** The cells that an arrow goes through, its ends included. */
function chainOf(link, shapes) {
  const source = shapes[link.source];
  const between = link.xs.map((x, index) => {
    const row = source.row + 1 + index;
    return cellOf(row, x, row === link.row ? link : { width: 0, height: 0 });
  });
  const chain = [source, ...between, shapes[link.target]];
  chain.slice(1).forEach((cell, index) => {
    if (!cell.spans && !chain[index].spans) {
      cell.neighbours.push(chain[index]);
      chain[index].neighbours.push(cell);
    }
  });
  return chain;
}

/** Each cell follows its neighbours as far as its row allows, so that arrows stay straight. */
function makeRoom(rows) {
  const shift = (cell) => cell.x - cell.home.x;
  const pull = ({ neighbours }) =>
    neighbours.reduce((sum, cell) => sum + shift(cell), 0) / (neighbours.length || 1);
  const settle = (row) => {
    const gap = (index) => {
      const [left, right] = [row[index - 1], row[index]];
      const had = right.home.x - left.home.x - (left.home.width + right.home.width) / 2;
      return (left.width + right.width) / 2 + clamp(had, 6, CLEARANCE);
    };
    const wanted = row.map((cell) => cell.home.x + pull(cell));
    separated(wanted, gap, (index) => 1 + row[index].width).forEach((x, at) => (row[at].x = x));
  };
  for (let sweep = 0; sweep < 8; ++sweep) {
    rows.forEach(settle);
    rows.toReversed().forEach(settle);
  }
}

/** Centres the cells between the margins, and gives the width. A map's ends span all of it. */
function placeAcross(cells, leastWidth) {
  const inner = cells.filter((cell) => !cell.spans);
  const left = smallest(inner.map((cell) => cell.x - cell.width / 2), inner[0]?.x ?? 0);
  const right = greatest(inner.map((cell) => cell.x + cell.width / 2), left);
  const width = Math.max(right - left + 2 * MARGIN, leastWidth);
  for (const cell of cells) {
    cell.x = width / 2 + (cell.spans ? 0 : cell.x - (left + right) / 2);
    cell.width = cell.spans ? width : cell.width;
  }
  return width;
}

/** Where each chain leaves or enters its shape: as straight above or below as the outline allows. */
function portsOf(chains, end, next) {
  const ports = new Map();
  for (const [shape, group] of Map.groupBy(chains, (chain) => chain.at(end))) {
    const reach = Math.max(0, shape.isRound ? shape.width / 6 : shape.width / 2 - 28);
    const within = (x) => clamp(x, shape.x - reach, shape.x + reach);
    group.sort((a, b) => a.at(next).x - b.at(next).x);
    const gap = () => Math.min(12, (2 * reach) / group.length);
    separated(group.map((chain) => within(chain.at(next).x)), gap).forEach((x, index) =>
      ports.set(group[index], x),
    );
  }
  return ports;
}

/** Stacks the rows from `top` down, further apart where arrows go far sideways between them. */
function placeDown(rows, routes, top) {
  const detours = rows.map(() => 0);
  for (const route of routes) {
    route.slice(1).forEach(({ cell, x }, index) => {
      detours[cell.row] = Math.max(detours[cell.row], Math.abs(x - route[index].x));
    });
  }
  let y = top;
  rows.forEach((row, index) => {
    y += index === 0 ? 0 : Math.min(12 + detours[index] / 5, 64);
    const band = { top: y, bottom: y + greatest(row.map((cell) => cell.height), 0) };
    for (const cell of row) {
      cell.band = band;
      cell.y = (band.top + band.bottom) / 2;
    }
    y = band.bottom;
  });
  return y;
}

/**
 * The size of an open scope, and, from its top left corner, a cell for each child and a route for
 * each arrow. The cell of an open child has its arrangement as `inside`. A frame's `heading` is the
 * size of its label.
 */
function arrange(scope, isOpen, heading = { width: 0, height: MARGIN }) {
  const shapes = scope.children.map((node, index) => {
    const place = scope.layout.shapes[index];
    const cell = cellOf(place.row, place.x, place);
    Object.assign(cell, { node, spans: isEnd(node), isRound: isAccess(node) });
    if (isOpen(node)) {
      cell.inside = arrange(node, isOpen, place);
      cell.width = cell.inside.width;
      cell.height = cell.inside.height;
    }
    return cell;
  });
  const chains = scope.layout.links.map((link) => chainOf(link, shapes));
  const cells = [...shapes, ...chains.flatMap((chain) => chain.slice(1, -1))];
  const rows = [];
  for (const cell of cells.toSorted((a, b) => a.x - b.x)) {
    (rows[cell.row] ??= []).push(cell);
  }
  if (shapes.some((cell) => cell.inside)) {
    makeRoom(rows);
  }
  const width = placeAcross(cells, heading.width);
  const [starts, ends] = [portsOf(chains, 0, 1), portsOf(chains, -1, -2)];
  const routes = chains.map((chain) => {
    const route = chain.map((cell) => ({ cell, x: cell.x }));
    route[0].x = starts.get(chain);
    route.at(-1).x = ends.get(chain);
    return route;
  });
  const height = hasEnds(scope)
    ? placeDown(rows, routes, 0)
    : placeDown(rows, routes, heading.height) + MARGIN;
  return { width, height, shapes, routes };
}
