// The map. Its dots lie between 0 and 1, and `view` is the part that is shown.
const frame = $("#map-frame"), view = { x: 0, y: 0, size: 1 }, dots = [], labels = new Map();

/** Name as many topics as there is room for: the chosen one, and then the largest. */
function placeLabels() {
  const { clientWidth: width, clientHeight: height } = frame, taken = [];
  const order = [...labels].sort(([a], [b]) => (b === state.topic) - (a === state.topic));
  for (const [topic, label, wide] of order.map((pair) => [...pair, pair[1].offsetWidth])) {
    const middle = ((data.spots[topic][0] - view.x) / view.size) * width;
    const x = Math.max(wide / 2, Math.min(middle, width - wide / 2));
    const wanted = ((data.spots[topic][1] - view.y) / view.size) * height - (sizeOf(topic) < 20 ? 20 : 0);
    const clear = (y) => taken.every(([x0, y0, other]) => Math.abs(x - x0) > (wide + other) / 2 + 10 || Math.abs(y - y0) > 24);
    // Few topics are large enough to be named a little off their middle.
    const y = (labels.size > 24 ? [] : [0, -14, 14, -26, 26]).map((step) => wanted + step).find(clear) ?? wanted;
    const free = middle > 0 && middle < width && y > -20 && y < height - 6 && clear(y) && sizeOf(topic) > 0;
    if (free) taken.push([x, y, wide]);
    label.className = topic === state.topic ? "chosen" : state.topic === null ? "" : "faint";
    label.style.cssText = `left: ${(100 * x) / width}%; top: ${(100 * Math.max(y, 10)) / height}%; visibility: ${free ? "visible" : "hidden"}`;
  }
}

/** Scale the view about a point, and then move it. Both are in shares of the frame. */
function moveMap(scale, [x, y] = [0.5, 0.5], [right, down] = [0, 0]) {
  const size = Math.max(0.01, Math.min(view.size * scale, 1));
  const within = (start) => Math.max(-0.1 * (1 - size), Math.min(start, 1.1 * (1 - size)));
  Object.assign(view, { x: within(view.x + x * (view.size - size) + right * size), y: within(view.y + y * (view.size - size) + down * size), size });
  $("#map").setAttribute("viewBox", `${view.x} ${view.y} ${size} ${size}`);
  $("#tip").hidden = true;
  placeLabels();
}

function inFrame({ clientX, clientY }) {
  const box = frame.getBoundingClientRect();
  return [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
}

function dotAt(event) {
  const [x, y] = inFrame(event), { clientWidth: width, clientHeight: height } = frame;
  let best = null, least = event.pointerType === "touch" ? 24 : 12;
  dots.forEach((_, row) => {
    const distance = Math.hypot(((data.x[row] - view.x) / view.size - x) * width, ((data.y[row] - view.y) / view.size - y) * height);
    if (distance < least && inGroup(row)) [best, least] = [row, distance];
  });
  return best;
}

/** Show a tip beside the pointer, inside the tip's parent. */
function showTip(tip, event, ...contents) {
  tip.replaceChildren(...contents);
  tip.hidden = false;
  const box = tip.parentElement.getBoundingClientRect(), x = event.clientX - box.left, y = event.clientY - box.top;
  tip.style.left = `${Math.max(4, Math.min(x + 12, box.width - tip.offsetWidth - 4))}px`;
  tip.style.top = `${Math.max(4, y + 14 + tip.offsetHeight < box.height ? y + 14 : y - 14 - tip.offsetHeight)}px`;
}

function showDot(event, row) {
  if (row === null) $("#tip").hidden = true;
  else showTip($("#tip"), event, chip(data.places[row]), ...(data.texts.length ? [passage(data.texts[row]), keyOf(row)] : []));
}

function followPointers() {
  let dragged = null, moved = false, fingers = null;
  frame.onpointerdown = (event) => ([dragged, moved] = [event.pointerType === "touch" ? null : inFrame(event), false]);
  frame.onpointermove = (event) => {
    if (event.pointerType === "touch") return;
    const point = inFrame(event);
    if (!(event.buttons && dragged)) return showDot(event, event.target.closest("#labels") ? null : dotAt(event));
    if (!(moved ||= Math.hypot(point[0] - dragged[0], point[1] - dragged[1]) > 0.006)) return;
    moveMap(1, point, [dragged[0] - point[0], dragged[1] - point[1]]);
    dragged = point;
  };
  frame.onpointerleave = (event) => event.pointerType !== "touch" && showDot(event, null);
  frame.onclick = (event) => {
    if (moved) return;
    if (event.target.dataset.place) return choose(+event.target.dataset.place);
    const row = dotAt(event);
    if (row !== null) choose(data.places[row]);
    showDot(event, row);
  };
  // The wheel alone, like one finger, scrolls the page. A pinch on a trackpad counts as Ctrl.
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && view.size === 1) return;
    event.preventDefault();
    moveMap(Math.exp(Math.max(-0.4, Math.min(event.deltaY / 200, 0.4))), inFrame(event));
  }, { passive: false });
  const pinch = (event) => {
    const [a, b] = [...event.touches].map(inFrame), before = fingers;
    fingers = b && { gap: Math.hypot(a[0] - b[0], a[1] - b[1]), middle: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2] };
    if (fingers && event.cancelable) event.preventDefault();
    if (fingers && before) moveMap(before.gap / fingers.gap, fingers.middle, before.middle.map((old, axis) => old - fingers.middle[axis]));
  };
  for (const name of ["touchstart", "touchmove", "touchend"]) frame.addEventListener(name, pinch, { passive: false });
  frame.onkeydown = (event) => {
    const steps = { ArrowLeft: [-0.2, 0], ArrowRight: [0.2, 0], ArrowUp: [0, -0.2], ArrowDown: [0, 0.2] }[event.key];
    if (steps) moveMap(1, undefined, steps);
    return !steps;
  };
}

const spotInView = (topic) => data.spots[topic]?.map((value, axis) => (value - view["xy"[axis]]) / view.size);

function paintMap() {
  const hits = state.hits && new Set(state.hits), spot = spotInView(state.topic);
  dots.forEach((dot, row) => {
    const lit = (state.topic === null || data.places[row] === state.topic) && (!hits || hits.has(row));
    dot.setAttribute("class", inGroup(row) ? (lit ? "point" : "point faint") : "absent");
  });
  if (spot?.some((share) => share < 0.05 || share > 0.95)) moveMap(1, undefined, spot.map((share) => share - 0.5));
  placeLabels();
}

if (frame) {
  $("#map").style.strokeWidth = `${Math.max(5, Math.min(12, 200 / Math.sqrt(data.x.length)))}px`;
  data.x.forEach((x, row) => dots.push(shape("path", { d: `M${x} ${data.y[row]}h1e-5`, stroke: colourOf(data.places[row]), class: "point" })));
  $("#map").append(...dots);
  for (const topic of data.bySize.filter((topic) => data.spots[topic])) {
    const name = nameOf(topic).split(", ").slice(0, data.bySize.length > 24 ? 2 : 3).join(", ");
    labels.set(topic, make("bdi", {}, `${$(".number", entryOf(topic)).textContent} ${name}`.trim()));
    labels.get(topic).dataset.place = topic;
  }
  $("#labels").append(...labels.values());
  for (const button of $$("[data-zoom]")) button.onclick = () => moveMap(+button.dataset.zoom, spotInView(state.topic));
  $("#reset").onclick = () => {
    moveMap(100);
    choose(null);
  };
  followPointers();
  followers.push(paintMap);
  new ResizeObserver(placeLabels).observe(frame);
  matchMedia("print").onchange = placeLabels;
  moveMap(1);
}
