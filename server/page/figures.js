// A reply's numbers, in words.

import { $, $$, number } from "./common.js";

const duration = (ms) => (ms < 1000 ? `${number(ms, ms < 10 ? 1 : 0)} ms` : `${number(ms / 1000, 1)} s`);

function lengthText(length, metric) {
  if (metric === "great_circle" && length < 1000) return `${number(length, 1)} m`;
  if (metric === "great_circle") return `${number(length / 1000, length < 1e5 ? 2 : 1)} km`;
  if (metric === "GEO") return `${number(length)} km`; // TSPLIB's own rule
  if (length >= 1e15 || (length > 0 && length < 0.001)) return length.toExponential(5);
  return length < 1e5 ? length.toLocaleString("en", { maximumSignificantDigits: 6 }) : number(length);
}

// Rounded up, so that it still holds.
function gapText({ lower_bound: bound, gap_bound: gap, metric }) {
  if (bound === undefined) return ["\u2013", "No bound asked for"];
  if (gap === null) return ["Unknown", "Lower bound 0"];
  if (gap < 1e-9) return ["0%", "Proven optimal"]; // the bound leaves room for rounding
  return [`\u2264 ${number(Math.ceil(gap * 1e4) / 100, 2)}%`, `Lower bound ${lengthText(bound, metric)}`];
}

const workText = ({ stopped, method, backend }) =>
  stopped === "done" ? `Method: ${method} on ${backend.toUpperCase()}` : "Cut short at the limit";

export function showFigures(result) {
  const { reply, request } = result ?? {};
  const figures = reply && {
    length: [lengthText(reply.length, reply.metric), `Metric: ${reply.metric.replace("great_circle", "great circle")}`],
    gap: gapText(reply),
    count: [number(reply.tour.length), request.input.name],
    time: [duration(reply.timing_ms.total), workText(reply)],
  };
  $("#figures").classList.toggle("filled", Boolean(reply));
  for (const figure of $$("#figures dd[id]"))
    [figure.textContent, figure.nextElementSibling.textContent] = figures?.[figure.id] ?? ["\u2013", "\u00a0"];
}
