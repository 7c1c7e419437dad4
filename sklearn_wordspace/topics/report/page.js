// The state that all parts follow, and the list. Users' text is only ever set as text.
const $ = (selector, parent = document) => parent.querySelector(selector);
const $$ = (selector, parent = document) => [...parent.querySelectorAll(selector)];
const letters = atob($("#data").textContent), bytes = new Uint8Array(letters.length);
for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();

// A node is known by its place in the counts. The last place is that of all documents.
const ALL = data.left + 1, WIDTH = data.periods.length + 1;
const state = { topic: null, node: null, group: null, hits: null, pattern: null };
const followers = [];
const entryOf = (place) => document.getElementById(`node-${place}`);
const nameOf = (place) => $(".name", entryOf(place)).textContent;
const colourOf = (place) => data.nodes[place]?.[1] ?? "#a3a9b3";
const inGroup = (row) => state.group === null || data.groups[row] === state.group;
const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const topics = $$(".topic");

function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  return `${(100 * share).toFixed((share > 0 && share < 0.0995) || (share >= 0.995 && share < 1) ? 1 : 0)}%`;
}

/** Return a node's documents in the chosen group: those without a date, and each period's. */
function countsOf(place) {
  const [starts, columns, counts] = data.counts, found = Array(WIDTH).fill(0);
  for (let at = starts[place]; at < starts[place + 1]; at++) {
    if (state.group === null || Math.floor(columns[at] / WIDTH) === state.group) found[columns[at] % WIDTH] += counts[at];
  }
  return found;
}
const sizeOf = (place) => countsOf(place).reduce((sum, count) => sum + count);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const pair of Object.entries(attributes)) element.setAttribute(...pair);
  return element;
}

function chip(place) {
  const button = make("button", { className: "chip", type: "button" }, make("bdi", {}, nameOf(place)));
  button.style.setProperty("--colour", colourOf(place));
  button.dataset.place = place;
  button.onclick = () => choose(place === state.node ? null : place);
  return button;
}

function update(changes) {
  Object.assign(state, changes);
  for (const follow of followers) follow(changes);
  for (const button of $$(".chip")) button.ariaPressed = +button.dataset.place === state.node;
}

/** Choose a topic, or a subtopic along with its topic. */
function choose(node) {
  update({ node, topic: node === null ? null : +entryOf(node).closest(".topic").dataset.place });
}

// Documents

/** Show some of a text, from a little before what the search found, with a button for the rest. */
function passage(text, whole = false) {
  const spans = state.pattern ? foundIn(text) : [], graphemes = new Intl.Segmenter().segment(text);
  const edge = (at) => graphemes.containing(Math.max(at, 0))?.index ?? text.length;
  const start = whole ? 0 : edge((spans[0]?.[0] ?? 0) - 100), end = whole ? text.length : edge(start + 320);
  const paragraph = make("p", { dir: "auto" }, start ? "…" : "");
  let done = start;
  for (const [from, to] of spans.filter(([from]) => from >= start && from < end)) {
    paragraph.append(text.slice(done, from), make("mark", {}, text.slice(from, (done = to))));
  }
  paragraph.append(text.slice(done, Math.max(done, end)));
  if (start || end < text.length) {
    const button = make("button", { className: "read-on", type: "button" }, "Read all");
    button.onclick = () => {
      const all = Object.assign(passage(text, true), { tabIndex: -1 });
      paragraph.replaceWith(all);
      all.focus({ preventScroll: true });
    };
    paragraph.append(end < text.length ? "… " : " ", button);
  }
  return paragraph;
}

const keyOf = (row) => make("small", {}, data.keys[row]);

/** List the `first` of some rows in `box`, and ten more at each press of its button. */
function paginate(box, rows, first, extras = () => []) {
  const more = $(".more", box), list = $(".documents", box);
  const add = (count) => {
    const next = rows.slice(list.children.length, list.children.length + count);
    const items = next.map((row) => make("li", { tabIndex: -1 }, passage(data.texts[row]), keyOf(row), ...extras(row)));
    list.append(...items);
    more.hidden = list.children.length >= rows.length;
    return items;
  };
  list.replaceChildren();
  add(first);
  more.onclick = () => {
    const items = add(10);
    if (more.hidden) items[0].focus();
  };
}

// The list

const openAtFirst = new Set($$(".theme[open]"));
for (const entry of topics) entry.dataset.typical = $$("li", entry).length || 10;

function showSizes() {
  const total = sizeOf(ALL), hits = new Map(), largest = Math.max(1, ...data.bySize.map(sizeOf));
  for (const row of state.hits ?? []) hits.set(data.places[row], (hits.get(data.places[row]) ?? 0) + 1);
  for (const size of $$(".size")) {
    const count = sizeOf(+size.dataset.place);
    size.replaceChildren(`${number(count)} `, make("small", {}, percent(count / total)));
  }
  for (const entry of topics) {
    const place = +entry.dataset.place;
    entry.style.setProperty("--bar", `${place === data.left ? 0 : (100 * sizeOf(place)) / largest}%`);
    entry.hidden = state.hits ? !hits.has(place) && !state.named.has(place) : place === data.left && !sizeOf(place);
    if (state.hits) $(".size", entry).replaceChildren(make("strong", { className: "hits" }, counted(hits.get(place) ?? 0, "hit")));
  }
  for (const theme of $$(".theme")) {
    theme.hidden = !$(".topic:not([hidden])", theme);
    theme.open = state.hits !== null || openAtFirst.has(theme);
  }
  $("#total").textContent = `of ${counted(total, "document")}${state.group === null ? "" : ` of ${$("#group").selectedOptions[0].text}`}`;
  $("#list").classList.toggle("filtered", state.hits !== null);
  const found = `${counted(state.hits?.length ?? 0, data.unit)} in ${counted(hits.size - hits.has(data.left), "topic")}`;
  $("#status").textContent = state.hits ? found + $("#status").dataset.limits : "";
  $("#list").scrollTop = 0;
}

function showChoice() {
  const entry = state.topic === null ? null : entryOf(state.topic), list = $("#list");
  for (const other of topics) other.open = other === entry;
  const hits = state.hits?.filter((row) => !entry || data.places[row] === state.topic) ?? [];
  $("#found").hidden = !hits.length;
  (entry && state.hits ? $(".about", entry) : list).append($("#found"));
  paginate($("#found"), hits, 10, (row) => (entry ? [] : [chip(data.places[row])]));
  if (!entry) return;
  const shown = entryOf(state.node);
  for (let above = shown; above; above = above.parentElement.closest("details")) Object.assign(above, { hidden: false, open: true });
  if (!state.hits && $(".more", entry)) {
    const rows = [...data.texts.keys()].filter((row) => data.places[row] === state.topic && inGroup(row) && data.texts[row]);
    paginate(entry, rows, +entry.dataset.typical);
  }
  const top = shown.offsetTop - list.scrollTop;
  if (top < 0 || top + shown.offsetHeight > list.clientHeight) list.scrollTop = shown.offsetTop - 40;
}

followers.push((changes) => {
  if ("hits" in changes) showSizes();
  showChoice();
  for (const cell of $$("#group-card [data-group]")) cell.classList.toggle("chosen", +cell.dataset.group === state.group);
  for (const line of $$("#group-card tr[data-place]")) line.classList.toggle("chosen", +line.dataset.place === state.topic);
});

for (const entry of $$(".topic, .subtopic")) {
  $("summary", entry).onclick = (event) => {
    event.preventDefault();
    const closes = entry.open;
    entry.open = false;
    choose(closes ? (entry.matches(".topic") ? null : +entry.parentElement.closest("details").dataset.place) : +entry.dataset.place);
  };
}
addEventListener("keydown", (event) => event.key === "Escape" && choose(null));

function chooseGroup(group) {
  if ($("#group")) $("#group").value = group;
  state.group = group === "" ? null : +group;
  search();
}
$("#group")?.addEventListener("change", (event) => chooseGroup(event.target.value));
for (const cell of $$("#group-card td[data-group]")) {
  cell.onclick = () => {
    chooseGroup(cell.dataset.group);
    choose(+cell.parentElement.dataset.place);
  };
}
for (const link of $$("#findings [data-place]")) {
  link.onclick = (event) => {
    event.preventDefault();
    $("#search").value = "";
    chooseGroup(link.dataset.group);
    choose(+link.dataset.place);
    $("summary", entryOf(state.node)).focus({ preventScroll: true });
    ((["rise", "fall", "spike"].includes(link.dataset.kind) && $("#trend-card")) || $("#browse")).scrollIntoView({ block: "nearest" });
  };
}

let closedForScreen = [];
addEventListener("beforeprint", () => {
  closedForScreen = $$(".theme:not([open])");
  for (const details of closedForScreen) details.open = true;
});
addEventListener("afterprint", () => closedForScreen.forEach((details) => (details.open = false)));
