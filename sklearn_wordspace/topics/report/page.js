"use strict";
// Users' text is only ever set as text, and none of it is handed to Plotly.
const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];
const data = JSON.parse($("#data").textContent);
const entries = new Map($$(".topic").map((entry) => [+entry.dataset.topic, entry]));
const colourOf = (topic) => data.topics[topic]?.colour ?? data.grey;
const nameOf = (topic) => entries.get(topic).querySelector(".name").textContent;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const plotting = { displayModeBar: false, responsive: true, showTips: false };
let chosen = null; // A topic.
let matches = null; // The documents that the search found.

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function chip(topic) {
  const button = make("button", { className: "chip", type: "button" }, make("bdi", {}, nameOf(topic)));
  button.style.setProperty("--colour", colourOf(topic));
  button.dataset.topic = topic;
  button.ariaPressed = topic === chosen;
  button.onclick = () => choose(topic === chosen ? null : topic);
  return button;
}

function choose(topic) {
  chosen = topic;
  for (const [other, entry] of entries) entry.open = other === topic;
  for (const button of $$(".chip")) button.ariaPressed = +button.dataset.topic === topic;
  if (topic !== null) {
    const entry = entries.get(topic), list = $("#list");
    for (const shown of [entry, entry.closest(".theme") ?? entry]) Object.assign(shown, { hidden: false, open: true });
    const above = entry.offsetTop - list.scrollTop;
    if (above < 0 || above + entry.offsetHeight > list.clientHeight) list.scrollTop = entry.offsetTop - 40;
    if (topic < 0 && !entry.querySelector("li")) entry.querySelector(".more")?.click();
  }
  paintMap();
  drawTrend();
}

// Lists of documents

/** Show text from a little before what `pattern` finds, and mark that. */
function passage(text, pattern) {
  const start = Math.max(0, (pattern ? text.search(pattern) : 0) - 100);
  const part = (start ? "…" : "") + text.slice(start, start + 320) + (text.length > start + 320 ? "…" : "");
  const pieces = pattern ? part.split(pattern) : [part];
  return make("p", { dir: "auto" }, ...pieces.map((piece, at) => (at % 2 ? make("mark", {}, piece) : piece)));
}

/** Make the button in `box` add the next ten of `rows` to its list. */
function paginate(box, rows, show) {
  const more = box.querySelector(".more");
  let shown = 0;
  more.onclick = () => {
    for (const row of rows.slice(shown, (shown += 10))) {
      box.querySelector("ul").append(make("li", {}, ...show(row)));
    }
    more.hidden = shown >= rows.length;
  };
  more.hidden = !rows.length;
  return more;
}

const keyOf = (row) => make("small", {}, data.keys[row]);
const rowsOf = new Map([...entries.keys()].map((topic) => [topic, []]));
data.texts.forEach((text, row) => text && rowsOf.get(data.places[row]).push(row));
for (const [topic, entry] of entries) {
  entry.querySelector("summary").onclick = (event) => {
    event.preventDefault();
    choose(topic === chosen ? null : topic);
  };
  const typical = new Set([...entry.querySelectorAll("li small")].map((key) => key.textContent));
  const rows = rowsOf.get(topic).filter((row) => !typical.has(data.keys[row]));
  if (data.texts.length) paginate(entry, rows, (row) => [passage(data.texts[row]), keyOf(row)]);
}

// The search

const fold = (text) => text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]/g, "");
const openAtFirst = new Set($$(".theme[open]"));
let folded;

function search() {
  // Words, and phrases in quotes.
  const typed = [...$("#search").value.matchAll(/["“]([^"”]+)["”]?|[^\s"“”]+/g)].map((found) => (found[1] ?? found[0]).trim()).filter(Boolean);
  const words = typed.map(fold), number = words.join(" ").match(/^(?:topic )?(\d+)$/)?.[1];
  const fits = (text) => words.every((word) => text.includes(word));
  let nTopics = 0;
  for (const [topic, entry] of entries) {
    entry.hidden = !fits(fold(`${nameOf(topic)} ${entry.querySelector(".keywords")?.textContent ?? ""}`));
    if (number && entry.dataset.label === number) entry.hidden = false;
    nTopics += !entry.hidden;
  }
  for (const theme of $$(".theme")) {
    theme.hidden = !theme.querySelector(".topic:not([hidden])");
    theme.open = typed.length > 0 || openAtFirst.has(theme);
  }
  folded ??= data.texts.map(fold);
  matches = typed.length ? [...folded.keys()].filter((row) => fits(folded[row])) : null;
  const pattern = new RegExp(`(${typed.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`, "i");
  $("#found ul").replaceChildren();
  paginate($("#found"), matches ?? [], (row) => [passage(data.texts[row], pattern), keyOf(row), chip(data.places[row])]).onclick();
  $("#found").hidden = !matches?.length;
  $("#list").classList.toggle("filtered", typed.length > 0);
  $("#list-title").hidden = !nTopics;
  $("#status").textContent = matches ? `${counted(nTopics, "topic")} and ${counted(matches.length, data.unit)}${$("#status").dataset.of}` : "";
  choose(matches ? null : chosen);
}

let pending;
$("#search").oninput = () => {
  clearTimeout(pending);
  pending = setTimeout(search, 120);
};
addEventListener("keydown", (event) => event.key === "Escape" && choose(null));

// The map

const map = $("#map"), frame = $("#map-frame");
const shortName = (topic) => nameOf(topic).split(", ").slice(0, data.bySize.length > 24 ? 2 : undefined).join(", ");
const labels = new Map(
  data.bySize.filter((topic) => data.spots[topic]).map((topic) => [topic, make("bdi", {}, shortName(topic))])
);
const ranges = () => [map.layout.xaxis.range, map.layout.yaxis.range];

/** Name as many topics as there is room for: the chosen one, and then the largest. */
function placeLabels(moving) {
  const [[left, right], [bottom, top]] = ["x", "y"].map((axis, at) =>
    [0, 1].map((end) => moving?.[`${axis}axis.range[${end}]`] ?? ranges()[at][end])
  );
  const { clientWidth: width, clientHeight: height } = frame, taken = [];
  const order = [...labels].sort(([a], [b]) => (b === chosen) - (a === chosen));
  for (const [topic, label, wide] of order.map((pair) => [...pair, pair[1].offsetWidth])) {
    const middle = ((data.spots[topic][0] - left) / (right - left)) * width;
    const x = Math.max(0, Math.min(middle - wide / 2, width - wide));
    const wanted = ((top - data.spots[topic][1]) / (top - bottom)) * height - (topic === chosen || data.topics[topic].size < 20 ? 32 : 9);
    const clear = (y) => taken.every(([x0, x1, y0]) => x > x1 + 14 || x + wide < x0 - 14 || Math.abs(y - y0) > 24);
    // Few topics are large enough to be named a little off their middle.
    const y = (labels.size > 24 ? [] : [0, -14, 14, -26, 26]).map((step) => wanted + step).find(clear) ?? wanted;
    const free = middle > 0 && middle < width && clear(y);
    if (free) taken.push([x, x + wide, y]);
    label.className = topic === chosen ? "chosen" : "";
    label.style.cssText = `translate: ${x}px ${y}px; opacity: ${free * (chosen === null || topic === chosen ? 1 : 0.55)}`;
  }
}

function paintMap() {
  if (!map) return;
  const lit = chosen === null ? matches : [...data.x.keys()].filter((row) => data.places[row] === chosen);
  Plotly.restyle(map, { selectedpoints: [lit?.filter((row) => row < data.x.length) ?? null] });
}

function moveMap(scale, steps = [0, 0]) {
  const [x, y] = ranges().map(([low, high], axis) => {
    const spot = scale < 1 ? data.spots[chosen]?.[axis] : undefined;
    const middle = (spot ?? (low + high) / 2) + (steps[axis] * (high - low)) / 5, half = (scale * (high - low)) / 2;
    return [middle - half, middle + half];
  });
  Plotly.relayout(map, { "xaxis.range": x, "yaxis.range": y });
}

function showTip({ points: [{ pointIndex: row }], event }) {
  const tip = $("#tip"), box = frame.getBoundingClientRect();
  tip.replaceChildren(chip(data.places[row]), ...(data.texts.length ? [passage(data.texts[row]), keyOf(row)] : []));
  tip.hidden = false;
  const x = event.clientX - box.left, y = event.clientY - box.top;
  tip.style.left = `${Math.max(4, Math.min(x + 12, box.width - tip.offsetWidth - 4))}px`;
  tip.style.top = `${Math.max(4, y + 14 + tip.offsetHeight < box.height ? y + 14 : y - 14 - tip.offsetHeight)}px`;
}

async function drawMap() {
  const size = Math.max(5, Math.min(12, 200 / Math.sqrt(data.x.length)));
  const dots = {
    x: data.x, y: data.y, mode: "markers", hoverinfo: "none",
    marker: { color: data.x.map((_, row) => colourOf(data.places[row])), size, opacity: 0.75 },
    selected: { marker: { opacity: 1, size: size + 2 } }, unselected: { marker: { opacity: 0.12 } },
  };
  const whole = (values) => [Math.min(...values) - 0.15, Math.max(...values) + 0.25];
  const layout = {
    xaxis: { visible: false, range: whole(data.x) }, yaxis: { visible: false, range: whole(data.y) },
    margin: { l: 0, r: 0, t: 0, b: 0 }, dragmode: "pan", hovermode: "closest",
  };
  $("#labels").append(...labels.values());
  await Plotly.newPlot(map, [dots], layout, { ...plotting, scrollZoom: true });
  map.on("plotly_hover", showTip);
  map.on("plotly_unhover", () => ($("#tip").hidden = true));
  map.on("plotly_click", ({ points }) => choose(data.places[points[0].pointIndex]));
  map.on("plotly_relayouting", placeLabels);
  for (const event of ["plotly_relayout", "plotly_restyle", "plotly_afterplot"]) map.on(event, () => placeLabels());
  for (const button of $$("[data-zoom]")) button.onclick = () => moveMap(+button.dataset.zoom);
  $("#reset").onclick = () => {
    Plotly.relayout(map, { "xaxis.range": whole(data.x), "yaxis.range": whole(data.y) });
    choose(null);
  };
  frame.onkeydown = (event) => {
    const steps = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
    if (steps) moveMap(1, steps);
    return !steps;
  };
  placeLabels();
}

// The trends

const markers = { circle: "●", square: "■", diamond: "◆", cross: "✚", "triangle-down": "▼", star: "★" };
const listed = [...new Set([...data.growing, ...data.bySize])].slice(0, Math.max(5, data.growing.length));

async function drawTrend() {
  const trend = $("#trend");
  if (!trend) return;
  const extra = data.topics[chosen] ? [chosen] : [], drawn = [...new Set([...listed.slice(0, 5), ...extra])];
  $("#legend .extra")?.remove();
  if (extra.length && !listed.includes(chosen)) {
    $("#legend").prepend(Object.assign(chip(chosen), { className: "chip extra" }));
  }
  // Topics of one theme have like colours, so their markers differ too.
  const lines = drawn.map((topic, at) => ({
    x: data.periods, y: data.topics[topic].shares, mode: "lines+markers", marker: { size: 7, symbol: Object.keys(markers)[at] },
    line: { color: colourOf(topic), width: topic === chosen ? 3.5 : 2 }, meta: topic,
    opacity: extra.length && topic !== chosen ? 0.22 : 1, hovertemplate: "%{x}: %{y:.1%}<extra></extra>",
  }));
  for (const button of $$("#legend .chip")) {
    button.dataset.marker = Object.values(markers)[drawn.indexOf(+button.dataset.topic)] ?? "○";
  }
  const layout = {
    xaxis: { type: "date", fixedrange: true, showgrid: false },
    yaxis: { tickformat: ".2~%", rangemode: "tozero", fixedrange: true, nticks: 5, zerolinecolor: "#c9cfd8" },
    margin: { l: 46, r: 12, t: 6, b: 36 }, showlegend: false, font: { family: "inherit", color: "#5b6472" },
  };
  await Plotly.react(trend, lines, layout, plotting);
  trend.removeAllListeners("plotly_click");
  trend.on("plotly_click", ({ points }) => choose(points[0].data.meta));
}

for (const topic of $("#legend") ? listed : []) {
  const button = chip(topic);
  button.append(entries.get(topic).querySelector(".badge")?.cloneNode(true) ?? "");
  $("#legend").append(button);
}
Promise.all([map && drawMap(), drawTrend()]).then(() => document.body.classList.add("ready"));
