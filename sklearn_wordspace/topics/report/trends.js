// The trends. Positions are percentages, so that the chart fits any screen and any paper.
const trend = $("#trend"), MOST_LINES = 5, DASHES = ["", "7 4", "2 4", "10 4 2 4", "14 5", ""];
const listed = [...new Set([...data.changed, ...data.bySize])].slice(0, Math.max(MOST_LINES, data.changed.length));

function periodName(at) {
  const start = new Date(data.periods[at].replace(" ", "T") + (data.periods[at].length > 10 ? "Z" : ""));
  const parts = { hour: { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" }, day: { dateStyle: "medium" }, week: { dateStyle: "medium" }, month: { month: "short", year: "numeric" }, quarter: { month: "short", year: "numeric" } };
  return start.toLocaleString("en-GB", { timeZone: "UTC", ...(parts[data.period] ?? { year: "numeric" }) });
}

function drawTrend() {
  const chosen = state.node === data.left ? null : state.node;
  const drawn = [...new Set([...listed.slice(0, MOST_LINES), ...(chosen === null ? [] : [chosen])])];
  const totals = data.shares ? data.periods.map(() => 1) : countsOf(ALL).slice(1);
  const counts = drawn.map((place) => data.shares?.[place] ?? countsOf(place).slice(1));
  // The share of a handful of documents says nothing, and must not set the axis.
  const present = totals.filter(Boolean).sort((a, b) => a - b), usual = present[present.length >> 1] ?? 1;
  const enough = totals.map((total) => total >= Math.max(usual / 10, Math.min(usual, 5)));
  const highest = Math.max(0.001, ...counts.flatMap((own) => own.map((count, at) => (enough[at] ? count / totals[at] : 0))));
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(highest / 4))).find((one) => 4 * one >= highest);
  const top = step * Math.ceil(highest / step - 1e-9);
  const x = (at) => (100 * (at + 0.5)) / totals.length, y = (share) => 100 - (100 * share) / top;
  const at = (element, left, down) => (Object.assign(element.style, { left: `${left}%`, top: `${down}%` }), element);

  const svg = shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }), marks = [];
  for (let share = 0; share < top + step / 2; share += step) {
    svg.append(shape("path", { d: `M0 ${y(share)}H100`, class: "grid" }));
    marks.push(at(make("small", { className: "tick-y" }, `${+(100 * share).toPrecision(3)}%`), 0, y(share)));
  }
  const every = Math.ceil(totals.length / Math.max(2, Math.min(5, Math.floor(trend.clientWidth / 110))));
  totals.forEach((total, period) => {
    if (period % every === every >> 1) marks.push(at(make("small", { className: "tick-x" }, periodName(period)), x(period), 100));
    if (total && !enough[period]) svg.append(shape("rect", { x: x(period - 0.5), width: 100 / totals.length, height: 100, class: "too-few" }));
  });
  drawn.forEach((place, line) => {
    const points = counts[line].map((count, period) => enough[period] && `${x(period)} ${y(count / totals[period])}`);
    const d = points.map((point, period) => (point ? `${points[period - 1] ? "L" : "M"}${point}h1e-3` : "")).join("");
    const kind = chosen === null ? "line" : place === chosen ? "line chosen" : "line faint";
    svg.append(shape("path", { d, stroke: colourOf(place), "stroke-dasharray": DASHES[line], class: kind, "data-place": place }));
    for (const [, start] of data.spikes.filter(([own]) => own === place && (chosen ?? place) === place)) {
      const period = data.periods.findLastIndex((first) => first <= start);
      if (enough[period]) marks.push(at(make("span", { className: "spike-mark" }), x(period), y(counts[line][period] / totals[period])));
    }
  });
  const tip = make("div", { className: "tip", role: "tooltip", hidden: true });
  trend.replaceChildren(svg, ...marks, tip);
  trend.onpointermove = trend.onclick = (event) => {
    const box = trend.getBoundingClientRect();
    const period = Math.max(0, Math.min(Math.floor(((event.clientX - box.left) / box.width) * totals.length), totals.length - 1));
    const heading = data.shares ? "" : `: ${counted(totals[period], "document")}${enough[period] ? "" : ", too few to draw"}`;
    const lines = drawn.map((place, line) => {
      const figure = `${data.shares ? "" : `${number(counts[line][period])}, `}${percent(counts[line][period] / (totals[period] || 1))}`;
      return make("div", {}, make("bdi", {}, nameOf(place)), `: ${figure}`);
    });
    showTip(tip, event, make("strong", {}, periodName(period) + heading), ...(chosen === null ? lines : [lines[drawn.indexOf(chosen)]]));
  };
  trend.onpointerleave = (event) => (tip.hidden = event.pointerType !== "touch");

  // A button stays for as long as it has the focus.
  for (const button of $$("#legend .extra")) if (+button.dataset.place !== chosen && button !== document.activeElement) button.remove();
  if (chosen !== null && !$(`#legend [data-place="${chosen}"]`)) $("#legend").prepend(legendEntry(chosen, "extra"));
  for (const button of $$("#legend .chip")) {
    const line = drawn.indexOf(+button.dataset.place);
    $("path", button).setAttribute("stroke-dasharray", DASHES[line] ?? "0 99");
  }
  const hidden = listed.length > MOST_LINES ? ` ${listed.length} topics changed, and ${MOST_LINES} are drawn; choose another to see it.` : "";
  $("#trend-note").textContent = (totals.some((total, period) => total && !enough[period]) ? "Shaded ones have too few to draw." : "") + hidden;
}

function legendEntry(place, kind = "") {
  const button = chip(place), sample = shape("svg", { viewBox: "0 0 28 6" });
  sample.append(shape("path", { d: "M2 3H26", stroke: colourOf(place), class: "line" }));
  button.className = `chip ${kind}`;
  button.prepend(sample);
  button.append(...$$(":scope > summary .badge:not(.loose)", entryOf(place)).map((badge) => badge.cloneNode(true)));
  return button;
}

if (trend) {
  $("#legend").append(...listed.map((place) => legendEntry(place)));
  followers.push(drawTrend);
  drawTrend();
}
document.body.classList.add("ready");
