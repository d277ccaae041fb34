// A cluster in the link graph: its notes in a column, and the notes linked with them beside it.
// Columns, unlike a force layout, keep every name readable and every picture the same.
import { noteName, svg } from "./dom.js";
import { noteUrl, openNote } from "./host.js";

const [WIDTH, ROW, MEMBER_X, NEIGHBOUR_X, FONT_SIZE] = [400, 28, 220, 282, 13];
const MOST_ROWS = 8;

export function graphPicture({ nodes, edges }) {
  const isMember = new Set(nodes.filter((node) => node.depth === 0).map((node) => node.path));
  const members = nodes.filter((node) => isMember.has(node.path)).slice(0, MOST_ROWS);
  const rowsLinked = (node) =>
    members.flatMap((member, row) =>
      edges.some((edge) => edge.includes(member.path) && edge.includes(node.path)) ? [row] : [],
    );
  const middle = (rows) => rows.reduce((sum, row) => sum + row, 0) / rows.length;
  const neighbours = nodes
    .filter((node) => !isMember.has(node.path))
    .map((node) => ({ ...node, rows: rowsLinked(node) }))
    .filter((node) => node.rows.length)
    .sort((a, b) => b.rows.length - a.rows.length)
    .slice(0, MOST_ROWS)
    .sort((a, b) => middle(a.rows) - middle(b.rows));

  const height = (Math.max(members.length, neighbours.length) + 1) * ROW;
  const places = new Map();
  for (const [column, x] of [
    [members, MEMBER_X],
    [neighbours, NEIGHBOUR_X],
  ]) {
    column.forEach((node, row) => places.set(node.path, { x, y: height / 2 + (row - (column.length - 1) / 2) * ROW }));
  }
  const drawn = edges.filter(
    (edge) => edge.every((path) => places.has(path)) && edge.some((path) => isMember.has(path)),
  );
  const hull = {
    x: MEMBER_X - 12,
    y: (height - members.length * ROW) / 2,
    width: 24,
    height: members.length * ROW,
    rx: 12,
  };
  const hidden = nodes.length - places.size;
  return svg(
    "svg.graph",
    {
      viewBox: `0 0 ${WIDTH} ${height}`,
      "font-size": FONT_SIZE,
      role: "group",
      "aria-label": "The cluster's notes and the notes linked with them",
    },
    svg("rect.hull", hull),
    drawn.map(([from, to]) => svg("path.edge", { d: curve(places.get(from), places.get(to)) })),
    members.map((node) => dot(node, places.get(node.path), true)),
    neighbours.map((node) => dot(node, places.get(node.path), false)),
    !drawn.length && svg("text.aside", { x: MEMBER_X + 26, y: height / 2 }, "No links yet"),
    hidden > 0 && svg("text.aside", { x: NEIGHBOUR_X + 11, y: height - 6 }, `and ${hidden} more`),
  );
}

function curve(a, b) {
  const bend = a.x === b.x ? a.x + 16 + Math.abs(a.y - b.y) / 5 : (a.x + b.x) / 2;
  return `M${a.x} ${a.y}C${bend} ${a.y} ${bend} ${b.y} ${b.x} ${b.y}`;
}

function dot(node, { x, y }, member) {
  const label = shorten(noteName(node.path), member ? x - 24 : WIDTH - x - 14);
  return svg(
    member ? "a.member" : "a.neighbour",
    { href: noteUrl(node.path), onclick: openNote(node.path, 1) },
    svg("title", node.path),
    svg("circle", { cx: x, cy: y, r: member ? 5.5 : 4 }),
    svg("text", { x: member ? x - 20 : x + 11, y }, label),
  );
}

const ruler = document.createElement("canvas").getContext("2d");

/** SVG text has no ellipsis of its own. */
function shorten(text, room) {
  ruler.font = `${FONT_SIZE}px ${getComputedStyle(document.body).fontFamily}`;
  if (ruler.measureText(text).width <= room) return text;
  const kept = [...text].slice(0, 80);
  while (ruler.measureText(`${kept.join("")}…`).width > room) kept.pop();
  return `${kept.join("").trimEnd()}…`;
}
