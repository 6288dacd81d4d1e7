// The rules between the columns, which can be dragged, or moved with the arrow keys.

function makeSplitter(rule) {
  const { side } = rule.dataset;
  const panes = rule.parentElement;
  const moveTo = (x) => {
    const share = side === "left" ? x / panes.clientWidth : 1 - x / panes.clientWidth;
    const other = side === "left" ? panes.lastElementChild : panes.firstElementChild;
    const most = 0.85 - other.offsetWidth / panes.clientWidth;
    panes.style.setProperty(`--${side}`, `${100 * clamp(share, 0.1, most)}%`);
  };
  rule.addEventListener("pointerdown", (press) => {
    press.preventDefault(); // or the drag would select text
    followPointer((event) => moveTo(event.clientX));
  });
  rule.addEventListener("keydown", ({ key }) => {
    const offset = { ArrowLeft: -40, ArrowRight: 40 }[key];
    if (offset) {
      moveTo(rule.offsetLeft + offset);
    }
  });
}
