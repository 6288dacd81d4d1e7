// A pane of numbered lines that can be selected and marked: the source, the schedule or the code.

const ROW_HEIGHT = 18;

// Each has a group for a comment, and one for a keyword.
const PYTHON = /(#.*|"""[^]*?""")|\b(def|for|in|while|if|elif|else|return|and|or|not|with|import)\b/g;
const CPP = /(\/\/.*)|(^ *# *\w+|\b(?:for|while|if|else|return|struct|static|extern|const)\b)/gm;
const SCHEDULE = /(#.*)|^(\w+)/gm;

/** The parts of each line. A docstring may run over several. */
function coloured(lines, syntax) {
  const text = lines.join("\n");
  const rows = [[]];
  const add = (piece, kind) =>
    piece.split("\n").forEach((part, index) => {
      if (index > 0) {
        rows.push([]);
      }
      rows.at(-1).push(kind ? html("span", { class: kind }, part) : part);
    });
  let end = 0;
  for (const match of text.matchAll(syntax)) {
    add(text.slice(end, match.index));
    add(match[0], match[1] ? "comment" : "keyword");
    end = match.index + match[0].length;
  }
  add(text.slice(end));
  return rows.slice(0, lines.length);
}

/** Lines are known by their position, from 0, whatever the number of the first. */
class Listing {
  lines = [];
  rows = [];
  #marks = new Map();

  constructor(id, syntax, onSelect, firstNumber = 1) {
    Object.assign(this, { element: byId(id), syntax, firstNumber });
    this.element.addEventListener("click", (event) => {
      const position = this.rows.indexOf(event.target.closest(".row"));
      if (position >= 0 && getSelection().isCollapsed) {
        onSelect(position, 0);
      }
    });
    this.element.addEventListener("keydown", (event) => {
      const from = ["current", "named", "related"].flatMap((name) => this.#marks.get(name) ?? []);
      const position = positionAfter(event.key, from[0] ?? -1, this.rows.length);
      if (position !== undefined) {
        event.preventDefault();
        this.reveal(position);
        onSelect(position, Math.sign(position - (from[0] ?? -1)));
      }
    });
  }

  /** With no lines, it shows the note that tells why. */
  show(lines, note) {
    const chunkRows = 100;
    const { scrollTop } = this.element;
    const gutter = String(lines.length).length + 1;
    const columns = gutter + 4 + greatest(lines.map((line) => line.length), 0);
    this.lines = lines;
    this.rows = coloured(lines, this.syntax).map((parts, position) => {
      const attributes = { class: "row", "data-number": position + this.firstNumber };
      return html("div", attributes, parts);
    });
    this.#marks.clear();
    this.element.replaceChildren(lines.length === 0 ? html("p", {}, note) : "");
    for (let first = 0; first < lines.length; first += chunkRows) {
      const rows = this.rows.slice(first, first + chunkRows);
      const size = `height: ${rows.length * ROW_HEIGHT}px; min-width: ${columns}ch`;
      this.element.append(html("div", { class: "chunk", style: `${size}; --gutter: ${gutter}ch` }, rows));
    }
    this.element.scrollTop = scrollTop;
  }

  /** The positions of the lines for which `test(text, position)` holds. */
  where(test) {
    return [...this.lines.keys()].filter((position) => test(this.lines[position], position));
  }

  /** Gives a class to just these lines. */
  mark(name, positions) {
    this.#marks.get(name)?.forEach((position) => this.rows[position].classList.remove(name));
    this.#marks.set(name, positions);
    positions.forEach((position) => this.rows[position].classList.add(name));
  }

  /** Scrolls to a line, unless it is in view. */
  reveal(position) {
    const { scrollTop, clientHeight } = this.element;
    const top = position * ROW_HEIGHT;
    if (top < scrollTop || top + 2 * ROW_HEIGHT > scrollTop + clientHeight) {
      this.element.scrollTop = top - clientHeight / 4;
    }
  }
}
