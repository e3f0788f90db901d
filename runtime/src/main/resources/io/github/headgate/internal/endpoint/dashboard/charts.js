// The chosen policy's last 15 minutes.
import { byId, element } from "./dom.js";
import { rounded, timeOfDay } from "./format.js";

const HEIGHT = 160;
const colourOf = (name) => getComputedStyle(document.documentElement).getPropertyValue("--" + name);
const isAdaptive = (policy) => policy.errorThreshold != null;

const CHARTS = [
  {
    title: "Requests a second",
    shown: () => true,
    lines: [
      ["allowed", "green"],
      ["limited", "amber"],
      ["shed", "red"],
      ["wouldReject", "violet", "would refuse"],
    ],
  },
  {
    title: "Concurrency",
    shown: (policy) => Object.keys(policy.concurrency).length > 0,
    lines: [
      ["limit", "blue"],
      ["inFlight", "green", "in flight"],
      ["waiting", "amber"],
    ],
  },
  {
    title: "Factor",
    shown: (policy) => isAdaptive(policy) || policy.pinnedSeconds != null,
    lines: [["factor", "blue"]],
  },
  {
    title: "Latency, ms",
    shown: isAdaptive,
    lines: [["latencyMs", "blue", "latency"]],
    threshold: "latencyThresholdMs",
  },
  {
    title: "Errors, %",
    shown: isAdaptive,
    lines: [["errorRate", "blue", "errors"]],
    threshold: "errorThreshold",
    scale: 100,
  },
];

function buildChart(chart) {
  const axis = {
    stroke: () => colourOf("muted"),
    grid: { stroke: () => colourOf("line"), width: 1 },
    ticks: { show: false },
  };
  const value = (plot, at, series) => rounded(at ?? plot.data[series]?.at(-1));
  const line = (label, colour, more) => ({
    label,
    stroke: () => colourOf(colour),
    points: { show: false },
    value,
    ...more,
  });
  const series = chart.lines.map(([name, colour, label]) => line(label ?? name, colour, { width: 2 }));
  if (chart.threshold) series.push(line("threshold", "red", { dash: [5, 4] }));
  chart.box = element("div", {}, element("h3", {}, chart.title));
  byId("charts").append(chart.box);
  const options = {
    width: 240,
    height: HEIGHT,
    series: [{}, ...series],
    cursor: { drag: { x: false }, y: false },
    padding: [8, 28, 8, 0],
    scales: {
      x: { range: (plot, from, to) => (to == null ? [null, null] : [Math.min(from, to - 60), to]) },
      y: { range: (plot, from, to) => [0, to > 0 ? to * 1.1 : 1] },
    },
    axes: [
      { ...axis, size: 28, space: 90, values: (plot, ticks) => ticks.map((tick) => timeOfDay(tick * 1000)) },
      { ...axis, size: 56, values: (plot, ticks) => ticks.map(rounded) },
    ],
  };
  chart.plot = new uPlot(options, [[], ...series.map(() => [])], chart.box);
  const fit = () => chart.box.clientWidth && chart.plot.setSize({ width: chart.box.clientWidth, height: HEIGHT });
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(chart.box);
}

export function startCharts() {
  CHARTS.forEach(buildChart);
  matchMedia("(prefers-color-scheme: dark)").onchange = () => CHARTS.forEach((chart) => chart.plot.redraw());
}

export function showCharts({ state, time, series }) {
  for (const chart of CHARTS) {
    const scale = chart.scale ?? 1;
    // A limit of 0 means none, and leaves a gap.
    const data = chart.lines.map(([name]) =>
      series[name].map((value) => (name === "limit" && !value ? null : value * scale)),
    );
    if (chart.threshold) data.push(time.map(() => (state[chart.threshold] ?? 0) * scale));
    chart.box.hidden = !chart.shown(state);
    chart.plot.setData([time, ...data]);
  }
}
