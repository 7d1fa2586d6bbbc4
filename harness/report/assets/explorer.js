"use strict";

const { cases, quantities } = JSON.parse(document.getElementById("data").textContent);
const element = (id) => document.getElementById(id);
const plot = element("plot");
const CHOICES = ["experiment", "dataset", "problem", "lam"];
const hidden = new Set();

// Plotly reads a few HTML tags and entities in its labels.
const plain = (text) => text.replace(/[&<>%$]/g, (letter) => `&#${letter.charCodeAt(0)};`);

/** Fill a menu, keeping its choice if that is still on offer. */
function offer(id, values, title = (value) => value, fallbacks = []) {
  const menu = element(id);
  const distinct = [...new Set(values)];
  const chosen = [menu.value, ...fallbacks, distinct[0]].find((value) => distinct.includes(value));
  menu.replaceChildren(...distinct.map((value) => new Option(title(value), value, false, value === chosen)));
  return chosen;
}

function chosenCase() {
  let left = cases;
  for (const key of CHOICES) {
    const chosen = offer(key, left.map((entry) => entry[key]));
    left = left.filter((entry) => entry[key] === chosen);
  }
  return left[0] ?? { runs: [], notes: ["No run is stored."] };
}

function line(run, x, y, first) {
  return {
    // On a logarithmic axis, a start at almost no time would stretch the plot.
    x: run.columns[x].map((value, i, all) => (i === 0 && element("xlog").checked && value < 0.3 * all[1] ? null : value)),
    y: run.columns[y],
    meta: run.label,
    name: plain(run.label),
    legendgroup: run.label,
    showlegend: first,
    visible: hidden.has(run.label) ? "legendonly" : true,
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

function axis(name, id) {
  const type = element(id).checked ? "log" : "linear";
  return { title: { text: plain(quantities[name] ?? "") }, type, exponentformat: "power", zeroline: false, nticks: 8 };
}

function remark(text) {
  return Object.assign(document.createElement("p"), { className: "note", textContent: text });
}

function update() {
  for (const trace of plot.data ?? []) {
    hidden[trace.visible === "legendonly" ? "add" : "delete"](trace.meta);
  }
  const { runs, notes } = chosenCase();
  const names = runs.flatMap((run) => Object.keys(run.columns));
  const x = offer("x", names, (name) => quantities[name], ["cpu_seconds"]);
  const y = offer("y", names, (name) => quantities[name], ["relative_suboptimality", "objective"]);
  const shown = runs.filter((run) => x in run.columns && y in run.columns);
  const labels = shown.map((run) => run.label);
  const lines = shown.map((run, index) => line(run, x, y, labels.indexOf(run.label) === index));
  const without = [...new Set(runs.map((run) => run.label))].filter((label) => !labels.includes(label));
  const absent = without.length ? [`No record of these axes: ${without.join("; ")}.`] : [];
  element("remarks").replaceChildren(...[...notes, ...absent].map(remark));
  const layout = {
    xaxis: axis(x, "xlog"),
    yaxis: axis(y, "ylog"),
    showlegend: true,
    legend: { itemwidth: 50, tracegroupgap: 0, ...(plot.clientWidth < 700 && { orientation: "h", y: -0.2 }) },
    hovermode: "closest",
    margin: { t: 30, r: 10 },
  };
  const buttons = [["toImage", "zoom2d", "pan2d", "resetScale2d"]];
  Plotly.react(plot, lines, layout, { responsive: true, displaylogo: false, modeBarButtons: buttons });
}

element("explore").addEventListener("change", update);
update();
