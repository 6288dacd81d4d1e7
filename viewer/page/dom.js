// Making elements. Text only ever becomes a text node, so nothing in a program can become markup.

const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, value);
  }
  for (const child of children.flat()) {
    element.append(child);
  }
  return element;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Makes the button copy what `text()` gives, and say so for a moment. */
function copies(button, text) {
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text());
      button.textContent = "Copied";
    } catch {
      // Browsers keep the clipboard from frames, and from pages served without TLS.
      prompt("Copy this:", text());
    }
    setTimeout(() => (button.textContent = "Copy"), 1200);
  });
  return button;
}

/** Reports each move of the pointer, wherever it goes, until it is released. */
function followPointer(onMove) {
  const ended = new AbortController();
  const { signal } = ended;
  addEventListener("pointermove", onMove, { signal });
  addEventListener("pointerup", () => ended.abort(), { signal });
  addEventListener("pointercancel", () => ended.abort(), { signal });
}

/** The position that a key leads to in a list, or undefined if it is not such a key. */
function positionAfter(key, position, length) {
  const wanted = { ArrowUp: position - 1, ArrowDown: position + 1, Home: 0, End: length - 1 }[key];
  return wanted === undefined || length === 0 ? undefined : clamp(wanted, 0, length - 1);
}

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const greatest = (values, least) => values.reduce((a, b) => Math.max(a, b), least);
const smallest = (values, most) => values.reduce((a, b) => Math.min(a, b), most);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function percent(share) {
  return `${(100 * share).toFixed(share < 0.095 ? 1 : 0)}%`;
}

/** "1.25 GB". Only seconds come in parts of a unit. */
function withUnit(value, unit) {
  const rounded = Number(value.toPrecision(3));
  const power = clamp(Math.floor(Math.log10(rounded) / 3), unit === "s" ? -3 : 0, 4);
  const prefix = ["n", "µ", "m", "", "k", "M", "G", "T"][power + 3];
  return `${Number((rounded / 1000 ** power).toPrecision(3))} ${prefix}${unit}`;
}

/** The style that tints an element for a share of the time. The root lets small shares show. */
const heatStyle = (share) => `--heat: ${Math.round(60 * Math.sqrt(share))}%`;
