// A profile: its table and its remarks, and the heat that it gives the other panes. An entry is
// one of its maps or one of its remarks.

/** 0 for an entry from a file that the page does not show. */
const lineOfEntry = ({ file, line }) => (file === (data.source?.name ?? "") ? line : 0);

/** The node that an entry is about: its loop, or else the outermost work of its line. */
function nodeOfEntry(stage, entry) {
  const [index] = (entry.name || entry.loop || "").split(", ");
  const work = stage.nodes.filter((node) => !isAccess(node));
  const isOnLine = (node) => node.lines.includes(lineOfEntry(entry));
  return (
    work.find((node) => node.kind !== "tasklet" && node.names.includes(index)) ??
    work.find((node) => isOnLine(node) && !entry.name && !isScope(node)) ??
    work.find(isOnLine)
  );
}

/** The share of the time of each key that `keyOf` gives some map. */
function sharesBy(keyOf) {
  const shares = new Map();
  for (const map of data.profile?.maps ?? []) {
    const key = keyOf(map);
    if (key) {
      shares.set(key, (shares.get(key) ?? 0) + map.share_of_time);
    }
  }
  return shares;
}

/** Only the last stage was timed. */
const sharesOfNodes = (stage) => sharesBy((map) => stage.isLast && nodeOfEntry(stage, map));

function heatSource(listing) {
  for (const [row, share] of sharesBy((map) => listing.rows[lineOfEntry(map) - 1])) {
    const text = html("span", {}, [...row.childNodes]); // whole, or the row's flex would drop its indent
    filled(row, { style: heatStyle(share), "data-share": percent(share) }, [text]);
  }
}

function placeOf({ file, line }) {
  return line > 0 ? `${file.split("/").at(-1) || "line"}:${line}` : "";
}

function tableRow(map) {
  const cells = (...contents) => contents.map((content) => html("td", {}, content));
  const roof = map.bound === "compute" ? "compute" : map.memory;
  return html(
    "tr",
    { tabindex: 0 },
    cells(html("code", {}, map.name), placeOf(map), map.runs.toLocaleString("en")),
    cells(withUnit(map.seconds, "s")),
    html("td", { class: "heat", style: heatStyle(map.share_of_time) }, percent(map.share_of_time)),
    cells((map.exact ? "" : "≤ ") + withUnit(map.bytes, "B"), withUnit(map.operations, "")),
    cells(map.share_of_roofline === null ? "–" : `${percent(map.share_of_roofline)} of ${roof} roof`),
  );
}

function remarkItem(remark) {
  const { kind, loop, map, text } = remark;
  const subject = loop ? `${loop} stays ${kind}` : `${kind} in ${map}`;
  const where = html("span", { class: "faint" }, ` ${placeOf(remark)} `);
  return html("li", { tabindex: 0 }, html("b", {}, subject), where, text);
}

class ProfilePane {
  #nodeOf = new Map();

  constructor(profile, onSelect) {
    const headings = ["map", "where", "runs", "time", "share", "bytes", "operations", "reaches"];
    const maps = profile.maps.toSorted((a, b) => b.seconds - a.seconds);
    const rows = maps.map((map) => [tableRow(map), map]);
    const remarks = profile.remarks.map((remark) => [remarkItem(remark), remark]);
    const elements = (pairs) => pairs.map(([element]) => element);
    const threads = profile.threads > 0 ? `, on ${counted(profile.threads, "thread")}` : "";
    const warning = profile.roofline.disturbed ? ". The roofs are too low: the machine was busy." : "";
    byId("profile").hidden = false;
    byId("profile-summary").textContent = `${withUnit(profile.seconds, "s")} a call${threads}${warning}`;
    byId("maps").append(html("tr", {}, headings.map((text) => html("th", {}, text))));
    byId("maps").append(...elements(rows));
    byId("remarks").append(...elements(remarks));

    for (const [element, entry] of [...rows, ...remarks, ...drawRoofline(profile.roofline, maps)]) {
      element.addEventListener("click", () => onSelect(entry));
      element.addEventListener("keydown", (event) => event.key === "Enter" && onSelect(entry));
      this.#nodeOf.set(element, nodeOfEntry(Stage.last(), entry));
    }
  }

  /** Marks the entries about the selected nodes, or about scopes around them. */
  mark({ nodes }) {
    const work = nodes.filter((node) => !isData(node));
    const related = new Set(work.flatMap((node) => [node, ...ancestors(node)]));
    for (const [element, node] of this.#nodeOf) {
      element.classList.toggle("related", related.has(node));
    }
  }
}
