// Figures as text. Limits and counts are exact; only rates and averages are rounded.

const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export const exact = (value) => value.toLocaleString("en", { maximumFractionDigits: 8 });

/** Requests go without saying, and money has its cents. */
export function amountOf(value, unit) {
  if (unit === "requests") return exact(value);
  const minimumFractionDigits = /^[A-Z]{3}$/.test(unit) ? 2 : 0;
  return `${value.toLocaleString("en", { minimumFractionDigits, maximumFractionDigits: 8 })} ${unit}`;
}

export const rounded = (value) => (value == null ? "–" : threeDigits.format(Math.abs(value) < 0.005 ? 0 : value));

export const percent = (share) => threeDigits.format(100 * share) + "%";

export const timeOfDay = (millis) => new Date(millis).toLocaleTimeString("en-GB");

export const dateAndTime = (text) =>
  new Date(text).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

const UNITS = [
  [86400, "d"],
  [3600, "h"],
  [60, "min"],
  [1, "s"],
];

/** In its two largest units, such as "1 h 30 min". */
export function timeSpan(seconds) {
  if (seconds > 0 && seconds < 1) return rounded(seconds * 1000) + " ms";
  const whole = Math.ceil(seconds);
  const first = UNITS.findIndex(([size]) => whole >= size);
  if (first < 0) return "0 s";
  return UNITS.slice(first, first + 2)
    .map(([size, unit], i) => [Math.floor((i ? whole % UNITS[first][0] : whole) / size), unit])
    .filter(([count]) => count)
    .map((part) => part.join(" "))
    .join(" ");
}

/** As the configuration writes it, such as "1m". */
function period(seconds) {
  const [size, unit] = UNITS.find(([size]) => seconds % size === 0) ?? [0.001, "ms"];
  return Number((seconds / size).toPrecision(12)) + unit.replace("min", "m");
}

export const ruleOf = (key) =>
  key.windows
    .map((window) => `${amountOf(window.requests, key.unit).replaceAll(",", "")}/${period(window.perSeconds)}`)
    .join(", ") + (key.selectors.length ? " by " + key.selectors.join(", ") : " for all");

export const leftOf = (key) =>
  key.retryAfterSeconds > 0 ? "wait " + timeSpan(key.retryAfterSeconds) : amountOf(key.remaining, key.unit);
