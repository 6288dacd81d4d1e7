// The roofline plot: what the machine allows at each arithmetic intensity, and what each map got.

const PLOT = { width: 480, height: 250, left: 72, right: 466, top: 12, bottom: 216 };

/** A logarithmic axis of whole decades that holds the values, from pixel `from` to pixel `to`. */
function logAxis(values, from, to) {
  const low = Math.floor(Math.log10(smallest(values, Infinity)));
  const high = Math.max(low + 1, Math.ceil(Math.log10(greatest(values, 0))));
  return {
    least: 10 ** low,
    most: 10 ** high,
    ticks: Array.from({ length: high - low + 1 }, (_, index) => Number(`1e${low + index}`)),
    at: (value) => from + ((to - from) * (Math.log10(value) - low)) / (high - low),
  };
}

const plotText = (text, x, y, anchor, more = {}) =>
  svg("text", { x, y, "text-anchor": anchor, ...more }, text);

const plotLine = (kind, { x, y }, [x1, y1], [x2, y2]) =>
  svg("path", { class: kind, d: `M${x.at(x1)},${y.at(y1)}L${x.at(x2)},${y.at(y2)}` });

function gridOf(axes) {
  const { x, y } = axes;
  return [
    ...x.ticks.map((tick) => plotLine("grid", axes, [tick, y.least], [tick, y.most])),
    ...y.ticks.map((tick) => plotLine("grid", axes, [x.least, tick], [x.most, tick])),
    ...x.ticks.map((tick) => plotText(tick, x.at(tick), PLOT.bottom + 13, "middle")),
    ...y.ticks.map((tick) => plotText(withUnit(tick, "op/s"), PLOT.left - 4, y.at(tick) + 4, "end")),
    plotText("operations per byte", (PLOT.left + PLOT.right) / 2, PLOT.height - 6, "middle"),
  ];
}

/** A slope for each memory, named along it, and a ceiling for each precision. */
function roofsOf(axes, memories, peaks) {
  const { x, y } = axes;
  const peak = greatest(peaks.map(({ rate }) => rate), 0);
  const fastest = greatest(memories.map(({ rate }) => rate), 0);
  const slope = Math.atan2(y.at(10) - y.at(1), x.at(10) - x.at(1));
  const slopes = memories.map(({ name, rate }, index) => {
    const transform = `translate(${PLOT.left},${y.at(x.least * rate)}) rotate(${(slope * 180) / Math.PI})`;
    const [along, above] = index === memories.length - 1 ? [12, 12] : [10 + 22 * index, -3];
    return [
      plotLine("roof", axes, [x.least, x.least * rate], [peak / rate, peak]),
      plotText(name, along, above, "start", { class: "roof-name", transform }),
    ];
  });
  const ceilings = peaks.map(({ name, rate }, index) => [
    plotLine("roof", axes, [rate / fastest, rate], [x.most, rate]),
    plotText(name, PLOT.right - 2, y.at(rate) + (index === 0 ? -4 : 12), "end", { class: "roof-name" }),
  ]);
  return [...slopes, ...ceilings].flat();
}

/** A dot grows with its map's share of the time, and has its name where there is room. */
function dotsOf({ x, y }, points) {
  const named = [];
  return points.map(({ map, intensity, rate }) => {
    const [cx, cy, r] = [x.at(intensity), y.at(rate), 3 + 5 * Math.sqrt(map.share_of_time)];
    const tip = svg("title", {}, `${map.name}: ${withUnit(rate, "op/s")}`);
    const dot = svg("g", { class: "dot" }, svg("circle", { cx, cy, r }, tip));
    if (named.every((other) => Math.abs(other.cx - cx) > 90 || Math.abs(other.cy - cy) > 13)) {
      named.push({ cx, cy });
      dot.append(plotText(map.name, cx, cy + r + 11, "middle"));
    }
    return [dot, map];
  });
}

/** Draws the plot, and gives the dot of each map that both moves and computes something. */
function drawRoofline(roofline, maps) {
  const peaks = ["float32", "float64"].map((name) => ({ name, rate: roofline[`${name}_per_second`] }));
  const memories = roofline.memories.map(({ name, bytes_per_second: rate }) => ({ name, rate }));
  const points = maps
    .filter((map) => map.operations > 0 && map.bytes > 0 && map.seconds > 0)
    .map((map) => ({ map, intensity: map.operations / map.bytes, rate: map.operations / map.seconds }));
  const peak = greatest(peaks.map(({ rate }) => rate), 0);
  const aroundRidges = memories.flatMap(({ rate }) => [peak / rate / 4, (2 * peak) / rate]);
  const x = logAxis([...aroundRidges, ...points.map((each) => each.intensity)], PLOT.left, PLOT.right);
  const feet = memories.map(({ rate }) => x.least * rate);
  const y = logAxis([1.5 * peak, ...feet, ...points.map(({ rate }) => rate)], PLOT.bottom, PLOT.top);

  const dots = dotsOf({ x, y }, points);
  const plot = byId("roofline");
  plot.setAttribute("viewBox", `0 0 ${PLOT.width} ${PLOT.height}`);
  plot.append(...gridOf({ x, y }), ...roofsOf({ x, y }, memories, peaks), ...dots.map(([dot]) => dot));
  return dots;
}
