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

class GraphPane {
  /** The user's choices, by key, so that they last from step to step. */
  #chosen = new Map();
  #marks = new Map();
  /** For each node on show, its element and its box. */
  #drawn = new Map();
  #nodeOf = new WeakMap();

  constructor(onSelect) {
    const frame = byId("graph");
    this.onSelect = onSelect;
    this.camera = new Camera(frame, byId("drawing"));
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
    this.camera.fit(this.size, Camera.READABLE);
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
    for (const element of byId("drawing").querySelectorAll(`.${name}`)) {
      element.classList.remove(name);
    }
    for (const node of nodes) {
      this.#drawn.get(this.#onShow(node)).element.classList.add(name);
    }
  }

  #onShow(node) {
    return this.#drawn.has(node) ? node : this.#onShow(node.parent);
  }

  #frameUnlessMoved() {
    if (!this.camera.isMoved) {
      this.camera.fit(this.size, Camera.READABLE);
    }
  }

  #draw() {
    const elements = document.createDocumentFragment();
    const shares = new Map();
    const add = (node, element, box) => {
      elements.append(element);
      this.#drawn.set(node, { element, ...box });
      this.#nodeOf.set(element, node);
    };
    const addInside = (scope, { shapes, routes }, left, top) => {
      scope.arrows.forEach((arrow, at) => add(arrow, arrowElement(arrow, routes[at], left, top)));
      for (const cell of shapes.filter(({ node }) => !isEnd(node))) {
        const { node, width, height, inside } = cell;
        const [x, y] = [left + cell.x, top + cell.y];
        add(node, shapeElement(cell, x, y, shares.get(node)), { x, y, width, height });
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
    byId("drawing").replaceChildren(elements);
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
