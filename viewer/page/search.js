// The search box: it marks the nodes whose text has a phrase, and goes through them.

class Search {
  #box = byId("search");
  #matches = [];
  #position = -1;

  constructor(graph, onSelect) {
    Object.assign(this, { graph, onSelect });
    this.#box.addEventListener("input", () => this.refresh());
    this.#box.addEventListener("keydown", ({ key, shiftKey }) => {
      if (key === "Enter") {
        this.#advance(shiftKey ? -1 : 1);
      } else if (key === "Escape") {
        this.#box.value = "";
        this.refresh();
        byId("graph").focus();
      }
    });
  }

  refresh() {
    const wanted = this.#box.value.trim().toLowerCase();
    const matches = (node) => node.text.some((line) => line.toLowerCase().includes(wanted));
    this.#matches = wanted ? this.graph.stage.nodes.filter(matches) : [];
    this.#position = -1;
    this.graph.mark("found", this.#matches);
    byId("found").textContent = wanted ? `${this.#matches.length} found` : "";
  }

  #advance(offset) {
    const count = this.#matches.length;
    if (count > 0) {
      const from = offset < 0 ? Math.max(this.#position, 0) : this.#position;
      this.#position = (from + offset + count) % count;
      this.onSelect(this.#matches[this.#position]);
      byId("found").textContent = `${this.#position + 1} of ${count}`;
    }
  }
}
