"use strict";

const { cases, quantities } = JSON.parse(document.getElementById("data").textContent);
const element = (id) => document.getElementById(id);
const plot = element("plot");
const CHOICES = ["experiment", "dataset", "problem", "lam"];
const AXES = ["x", "y"];
const SEPARATOR = "\n";
/** What is shown, as the parameters of its address: the choices, x, y, xlog, ylog, xrange, yrange and hide. */
let view = {};

// Plotly reads a few HTML tags and entities in its labels.
const plain = (text) => text.replace(/[&<>%$]/g, (letter) => `&#${letter.charCodeAt(0)};`);
const isNarrow = () => plot.clientWidth < 700;
const hidden = () => view.hide?.split(SEPARATOR) ?? [];

/** Plotly does not wrap a legend's entries. */
function wrapped(label) {
  const most = isNarrow() ? Math.max(12, Math.floor((plot.clientWidth - 110) / 7)) : 45;
  return label.match(new RegExp(`.{1,${most}}(?: |$)|.{1,${most}}`, "gu")) ?? [label];
}

/** Fill a menu, and choose what the view asks for if that is on offer. */
function offer(id, values, title = (value) => value, fallbacks = []) {
  const distinct = [...new Set(values)];
  const chosen = [view[id], ...fallbacks, distinct[0]].find((value) => distinct.includes(value));
  element(id).replaceChildren(...distinct.map((value) => new Option(title(value), value, false, value === chosen)));
  return (view[id] = chosen);
}

function chosenCase() {
  let left = cases;
  for (const key of CHOICES) {
    const chosen = offer(key, left.map((entry) => entry[key]));
    left = left.filter((entry) => entry[key] === chosen);
  }
  return left[0] ?? { runs: [], notes: ["No run is stored."], unfinished: [] };
}

function line(run, first) {
  const { x, y } = view;
  return {
    // On a logarithmic axis, a start at almost no time would stretch the plot.
    x: run.columns[x].map((value, i, all) => (i === 0 && view.xlog !== "0" && value < 0.3 * all[1] ? null : value)),
    y: run.columns[y],
    meta: run.label,
    name: wrapped(run.label).map(plain).join("<br>"),
    legendgroup: run.label,
    showlegend: first,
    visible: hidden().includes(run.label) ? "legendonly" : true,
    mode: "lines+markers",
    line: { color: run.color, dash: run.dash, width: 2 },
    marker: { symbol: run.symbol, size: 7, maxdisplayed: 12 },
    hovertemplate: [
      `<b>${plain(run.label)}</b>, seed ${run.seed}, ${run.status}`,
      `${plain(quantities[x])}: %{x:.6~g}`,
      `${plain(quantities[y])}: %{y:.9~g}<extra></extra>`,
    ].join("<br>"),
  };
}

/** A cross on the last point of a run that did not converge. */
function cross(run) {
  const whole = line(run, false);
  const last = whole.y.findLastIndex((value, i) => value !== null && whole.x[i] !== null);
  const marker = { symbol: "x-thin", size: 11, line: { width: 2.5, color: run.color } };
  return { ...whole, x: [whole.x[last]], y: [whole.y[last]], mode: "markers", marker };
}

function axis(id) {
  const range = view[`${id}range`]?.split(",").map(Number);
  const zoom = range?.length === 2 && range.every(Number.isFinite) ? { range } : { autorange: true };
  const type = view[`${id}log`] === "0" ? "linear" : "log";
  const title = { text: plain(quantities[view[id]] ?? ""), standoff: 8 };
  return { title, type, ...zoom, exponentformat: "power", zeroline: false, nticks: isNarrow() ? 5 : 8, automargin: true };
}

function paragraphs(id, className, texts) {
  element(id).replaceChildren(...texts.map((textContent) => Object.assign(document.createElement("p"), { className, textContent })));
}

/** Draw a view. What it leaves open, or asks for in vain, gets a default. `exact` warns of the latter. */
function show(wanted, exact = false) {
  view = { ...wanted };
  const { runs, notes, unfinished } = chosenCase();
  const names = runs.flatMap((run) => Object.keys(run.columns));
  const x = offer("x", names, (name) => quantities[name], ["cpu_seconds"]);
  const y = offer("y", names, (name) => quantities[name], ["relative_suboptimality", "objective"]);
  const lost = [...CHOICES, ...AXES].filter((key) => exact && wanted[key] && wanted[key] !== view[key]);
  const stale = lost.map((key) => `This report has no ${key} “${wanted[key]}” here, so another is shown.`);
  const shown = runs.filter((run) => x in run.columns && y in run.columns);
  const labels = shown.map((run) => run.label);
  const short = shown.filter((run) => run.ending);
  const without = [...new Set(runs.map((run) => run.label))].filter((label) => !labels.includes(label));
  const absent = without.length ? [`No record of these axes: ${without.join("; ")}.`] : [];
  paragraphs("warnings", "warning", [...stale, ...unfinished]);
  paragraphs("remarks", "note", [...(short.length ? ["✕ ends a run that did not converge."] : []), ...notes, ...absent]);
  for (const id of AXES) element(`${id}log`).checked = view[`${id}log`] !== "0";
  element("all").disabled = !view.hide;
  const below = isNarrow() ? 20 + [...new Set(labels)].reduce((sum, label) => sum + 16 * wrapped(label).length + 4, 0) : 0;
  const height = isNarrow() ? 360 + below : 512;
  plot.style.height = `${height}px`;
  const layout = {
    width: plot.clientWidth,
    height,
    xaxis: axis("x"),
    yaxis: axis("y"),
    showlegend: true,
    legend: { itemwidth: 50, tracegroupgap: 0, ...(isNarrow() && { x: -0.2, xanchor: "left", y: -0.2, yanchor: "top", maxheight: below }) },
    hovermode: "closest",
    // A finger that drags should scroll the page, until the zoom button is pressed.
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    margin: { t: 30, r: 10, l: 55, b: 50 + below },
  };
  const lines = shown.map((run, index) => line(run, labels.indexOf(run.label) === index));
  const buttons = [["toImage", "zoom2d", "pan2d", "autoScale2d"]];
  const config = { displaylogo: false, modeBarButtons: buttons, doubleClick: "autosize" };
  Plotly.react(plot, [...lines, ...short.map(cross)], layout, config);
}

/** Call `changed` after each change that the reader makes to the view. */
function listen(changed) {
  const change = (changes) => {
    show({ ...view, ...changes });
    changed();
  };
  element("explore").addEventListener("change", ({ target: { id, type, value, checked } }) => {
    const choice = type === "checkbox" ? (checked ? "" : "0") : value;
    change({ [id]: choice, xrange: "", yrange: "", ...(id === "experiment" && { hide: undefined }) });
  });
  element("all").addEventListener("click", () => change({ hide: undefined }));
  plot.on("plotly_restyle", () => {
    const elsewhere = hidden().filter((label) => !plot.data.some((trace) => trace.meta === label));
    const here = plot.data.filter((trace) => trace.visible === "legendonly").map((trace) => trace.meta);
    view.hide = [...new Set([...elsewhere, ...here])].join(SEPARATOR) || undefined;
    element("all").disabled = !view.hide;
    changed();
  });
  plot.on("plotly_relayout", () => {
    for (const id of AXES) {
      const { autorange, range } = plot.layout[`${id}axis`];
      view[`${id}range`] = autorange ? "" : range.map((end) => Number(end.toPrecision(10))).join(",");
    }
    changed();
  });
  new ResizeObserver(() => plot.clientWidth !== plot.layout.width && requestAnimationFrame(() => show(view))).observe(plot);
}
