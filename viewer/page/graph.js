// The graph's pane: which scopes are open, and what is marked.

/** Opens scopes from the outside in, for as long as the graph stays small enough to take in. */
function openAtFirst(root) {
  const mostShapes = 90;
  const open = new Set();
  const waiting = [...root.children];
  for (const node of waiting) {
    const isAlone = waiting.length === 1;
    if (isScope(node) && (isAlone || waiting.length + node.children.length <= mostShapes)) {
      open.add(node);
      node.children.forEach((child) => waiting.push(child));
    }
  }
  return open;
}

// A box is its centre and its size.
const overlaps = (a, b) =>
  2 * Math.abs(a.x - b.x) <= a.width + b.width && 2 * Math.abs(a.y - b.y) <= a.height + b.height;
const contains = (outer, inner) => overlaps(outer, { ...inner, width: -inner.width, height: -inner.height });

function boxOfRoute(route, left, top) {
  const least = smallest(route.map(({ cell, x }) => x - cell.width / 2), route[0].x);
  const most = greatest(route.map(({ cell, x }) => x + cell.width / 2), least);
  const [start, end] = [route[0].cell.y, route.at(-1).cell.y];
  return { x: left + (least + most) / 2, y: top + (start + end) / 2, width: most - least, height: end - start };
}

class GraphPane {
  /** The user's choices, by key, so that they last from step to step. */
  #chosen = new Map();
  #marks = new Map();
  /** For each node on show, its box, and its element or how to make it. */
  #drawn = new Map();
  /** The box whose elements are in the document, or null if all are. */
  #attached = null;
  #nodeOf = new WeakMap();

  constructor(onSelect) {
    const frame = byId("graph");
    this.onSelect = onSelect;
    this.camera = new Camera(frame, byId("drawing"), () => this.#followCamera());
    frame.addEventListener("click", (event) => this.#click(event));
    frame.addEventListener("dblclick", (event) => {
      if (!event.target.closest(".sign")) {
        this.toggle(this.#nodeAt(event));
      }
    });
    frame.addEventListener("keydown", (event) => {
      if (!event.altKey && !event.ctrlKey && !event.metaKey && this.#press(event)) {
        event.preventDefault();
      }
    });
    new ResizeObserver(() => this.#frameUnlessMoved()).observe(frame.parentElement);
  }

  /** `shares` gives the nodes that were timed their part of the time. */
  show(stage, shares) {
    Object.assign(this, { stage, shares, byDefault: openAtFirst(stage.root) });
    byId("legend").replaceChildren(...legendOf(stage));
    byId("size").textContent = counted(stage.nodes.length, "node");
    this.#marks.clear();
    this.#draw();
    this.#frameUnlessMoved();
  }

  isOpen = (node) => isScope(node) && (this.#chosen.get(node.key) ?? this.byDefault.has(node));

  /** The scope's top stays where it is on the screen. */
  toggle(scope, open = scope && !this.isOpen(scope)) {
    if (!scope || !isScope(scope) || !this.#drawn.has(scope)) {
      return;
    }
    const before = this.#drawn.get(scope);
    this.#chosen.set(scope.key, open);
    this.#draw();
    const after = this.#drawn.get(scope);
    const lift = before.y - before.height / 2 - (after.y - after.height / 2);
    this.camera.pan((before.x - after.x) * this.camera.scale, lift * this.camera.scale);
  }

  /** Collapsing leaves a scope open if it is all that there is to see. */
  setAll(open) {
    const isAll = (node) => node.parent === this.stage.root && node.parent.children.length === 1;
    for (const scope of this.stage.nodes.filter(isScope)) {
      this.#chosen.set(scope.key, open || isAll(scope));
    }
    this.#draw();
    this.#frame();
  }

  fit() {
    this.camera.fit(this.size);
  }

  /** Opens the scopes around a node, and pans to it. */
  reveal(node) {
    const closed = ancestors(node).filter((scope) => !this.isOpen(scope));
    if (closed.length > 0) {
      closed.forEach((scope) => this.#chosen.set(scope.key, true));
      this.#draw();
      this.#frameUnlessMoved();
    }
    if (!node.isArrow) {
      this.camera.reveal(this.#drawn.get(node));
    }
  }

  /** Gives a class to just these nodes. A collapsed scope takes it for those that it hides. */
  mark(name, nodes) {
    this.#marks.set(name, nodes);
    this.#drawn.forEach(({ element }) => element?.classList.remove(name));
    for (const node of nodes) {
      this.#elementOf(this.#onShow(node)).classList.add(name);
    }
  }

  #elementOf(node) {
    const drawn = this.#drawn.get(node);
    drawn.element ??= drawn.make();
    this.#nodeOf.set(drawn.element, node);
    return drawn.element;
  }

  /** The browser's work grows with the elements, so a large graph has only those near the view. */
  #attach() {
    const { view } = this.camera;
    const near = { ...view, width: 2 * view.width, height: 2 * view.height };
    const elements = document.createDocumentFragment();
    this.#attached = this.#drawn.size > 600 ? near : null;
    for (const [node, box] of this.#drawn) {
      if (!this.#attached || overlaps(box, near)) {
        elements.append(this.#elementOf(node));
      }
    }
    byId("drawing").replaceChildren(elements);
  }

  #followCamera() {
    if (this.#attached && !contains(this.#attached, this.camera.view)) {
      this.#attach();
    }
  }

  #onShow(node) {
    return this.#drawn.has(node) ? node : this.#onShow(node.parent);
  }

  #frameUnlessMoved() {
    if (!this.camera.isMoved) {
      this.#frame();
    }
  }

  /** A large graph may be empty at the middle of its top, so this looks at its highest shape. */
  #frame() {
    const shapes = [...this.#drawn].filter(([node]) => !node.isArrow && !this.isOpen(node));
    const [highest] = shapes.map(([, box]) => box).sort((a, b) => a.y - b.y);
    this.camera.fit(this.size, Camera.READABLE, highest?.x);
  }

  #draw() {
    const shares = new Map();
    const addInside = (scope, { shapes, routes }, left, top) => {
      scope.arrows.forEach((arrow, at) => {
        const make = () => arrowElement(arrow, routes[at], left, top);
        this.#drawn.set(arrow, { make, ...boxOfRoute(routes[at], left, top) });
      });
      for (const cell of shapes.filter(({ node }) => !isEnd(node))) {
        const { node, width, height, inside } = cell;
        const [x, y] = [left + cell.x, top + cell.y];
        const make = () => shapeElement(cell, x, y, shares.get(node));
        this.#drawn.set(node, { make, x, y, width, height });
        if (inside) {
          addInside(node, inside, x - width / 2, y - height / 2);
        }
      }
    };
    for (const [node, share] of this.shares) {
      const shown = ancestors(node).findLast((scope) => !this.isOpen(scope)) ?? node;
      shares.set(shown, (shares.get(shown) ?? 0) + share);
    }
    this.#drawn.clear();
    this.size = arrange(this.stage.root, this.isOpen);
    addInside(this.stage.root, this.size, 0, 0);
    this.#attach();
    this.#marks.forEach((nodes, name) => this.mark(name, nodes));
  }

  #nodeAt(event) {
    return this.#nodeOf.get(event.target.closest(".shape, .arrow"));
  }

  #click(event) {
    if (event.target.closest(".sign")) {
      this.toggle(this.#nodeAt(event));
    } else if (!this.camera.wasDragged) {
      const node = this.#nodeAt(event);
      this.onSelect(node?.isArrow && node.names.length === 0 ? undefined : node);
    }
  }

  /** The keys of a tree. Tells whether the key was one of them. */
  #press({ key, shiftKey }) {
    const push = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[key];
    if (shiftKey && push) {
      this.camera.pan(80 * push[0], 80 * push[1]);
      return true;
    }
    const [marked] = this.#marks.get("current");
    const current = marked && this.#onShow(marked);
    const nodes = descendants(this.stage.root, this.isOpen);
    const go = (node) => {
      this.onSelect(node);
      this.reveal(node);
    };
    const position = positionAfter(key, nodes.indexOf(current), nodes.length);
    if (position !== undefined) {
      go(nodes[position]);
    } else if (key === "ArrowLeft" && current && !this.isOpen(current)) {
      go(ancestors(current)[0] ?? current);
    } else if (key === "Enter" || push) {
      this.toggle(current, { ArrowLeft: false, ArrowRight: true }[key]);
    } else {
      return false;
    }
    return true;
  }
}
