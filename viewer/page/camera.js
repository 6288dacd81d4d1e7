// Pans and zooms a drawing in its window.

class Camera {
  /** Below this, labels cannot be read. */
  static READABLE = 0.66;

  x = 0;
  y = 0;
  scale = 1;
  /** Whether the user has moved it since it last showed the whole or the top. */
  isMoved = false;
  /** Whether the last press of the pointer was a drag, rather than a click. */
  wasDragged = false;

  constructor(frame, drawing, onMove) {
    Object.assign(this, { frame, drawing, onMove });
    frame.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    frame.addEventListener("pointerdown", (event) => this.#drag(event));
  }

  /** The box of the drawing that is in view. */
  get view() {
    const [width, height] = [this.frame.clientWidth / this.scale, this.frame.clientHeight / this.scale];
    return { x: width / 2 - this.x / this.scale, y: height / 2 - this.y / this.scale, width, height };
  }

  pan(dx, dy) {
    this.#set(this.x + dx, this.y + dy, this.scale);
  }

  /** About a point of the window; by default its centre. */
  zoom(factor, x = this.frame.clientWidth / 2, y = this.frame.clientHeight / 2) {
    const ratio = clamp(this.scale * factor, Math.min(this.scale, 0.02), 4) / this.scale;
    this.#set(x + (this.x - x) * ratio, y + (this.y - y) * ratio, this.scale * ratio);
  }

  /** Shows all of a drawing or, if that would take less than `least`, its top about `x`. */
  fit({ width, height }, least = 0, x = 0) {
    const { clientWidth, clientHeight } = this.frame;
    const scale = clamp(Math.min(clientWidth / width, clientHeight / height), least, 1.15);
    const spare = Math.max(0, clientHeight - height * scale);
    const beside = clientWidth - width * scale;
    const left = beside >= 0 ? beside / 2 : clamp(clientWidth / 2 - x * scale, beside, 0);
    this.#set(left, spare / 2, scale);
    this.isMoved = false;
  }

  /** Pans as little as shows a box of the drawing, or its top and middle if it is too large. */
  reveal({ x, y, width, height }) {
    const overhang = (start, size, room) =>
      clamp(0, MARGIN - start, room - MARGIN - start - size);
    const { clientWidth, clientHeight } = this.frame;
    const shown = Math.min(width * this.scale, clientWidth - 2 * MARGIN);
    const dx = overhang(this.x + x * this.scale - shown / 2, shown, clientWidth);
    const dy = overhang(this.y + (y - height / 2) * this.scale, height * this.scale, clientHeight);
    this.#set(this.x + dx, this.y + dy, this.scale, this.isMoved);
  }

  #set(x, y, scale, isMoved = true) {
    Object.assign(this, { x, y, scale, isMoved });
    this.drawing.setAttribute("transform", `translate(${x},${y}) scale(${scale})`);
    this.onMove();
  }

  #wheel(event) {
    event.preventDefault();
    const { left, top } = this.frame.getBoundingClientRect();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    this.zoom(Math.exp(-pixels / 500), event.clientX - left, event.clientY - top);
  }

  #drag(press) {
    this.wasDragged = false;
    let last = press;
    const move = (event) => {
      const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
      if (event.pointerId === press.pointerId && (this.wasDragged || Math.hypot(dx, dy) > 4)) {
        this.wasDragged = true;
        this.pan(dx, dy);
        last = event;
      }
    };
    followPointer(move);
  }
}
