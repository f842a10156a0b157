// Sends a request to the daemon, and reads its reply. A request is {input, format, query}.

import { $ } from "./common.js";

export const FORMATS = {
  csv: { type: "text/csv", ending: "csv" },
  geojson: { type: "application/geo+json", ending: "geojson" },
  tsplib: { type: "text/x-tsplib", ending: "tour" },
  svg: { type: "image/svg+xml", ending: "svg" },
  json: { type: "application/json", ending: "json" },
};

export class Failure extends Error {
  constructor(title, detail, status) {
    super(detail);
    Object.assign(this, { title, status });
  }
}

const FAILURE_TITLES = {
  400: "That cannot be solved as it is",
  401: "This daemon needs its API key",
  413: "That is past a limit",
  422: "There is no tour",
};

export const solveUrl = (query) => new URL(query ? `solve?${query}` : "solve", document.baseURI);

// Every format comes with the one solve, since a tour that was cut short cannot be found again.
async function post({ input, format, query }, signal) {
  const also = `also=json,csv,geojson,svg${format === "tsplib" ? ",tsplib" : ""}`;
  const url = solveUrl(query ? `${query}&${also}` : also);
  const headers = { "Content-Type": FORMATS[format].type };
  const key = $("#key").value.trim();
  if (key) headers.Authorization = `Bearer ${key}`;
  const response = await fetch(url, { method: "POST", headers, body: input.bytes, signal }).catch(() => {
    throw new Failure("The daemon did not answer", "Check that it is running, and that you can reach it.");
  });
  if (response.ok) return response.json();
  const { status } = response;
  const { detail = `The reply had status ${status}.` } = await response.json().catch(() => ({})); // as from a proxy
  throw new Failure(FAILURE_TITLES[status] ?? "It could not be solved", detail, status);
}

// Numeric ids keep their digits, however many, where the browser can give them.
function readReply(json) {
  const reply = JSON.parse(json);
  if (reply.ids?.some((id) => typeof id === "number"))
    reply.ids = JSON.parse(json, (_, value, context) => (typeof value === "number" && context?.source) || value).ids;
  return reply;
}

// The route passes through the stops in visiting order.
function readDrawing(svg, reply) {
  const picture = new DOMParser().parseFromString(svg, "image/svg+xml");
  const route = picture.querySelector(".route").getAttribute("d");
  const places = route.match(/[\d.]+/g).map(Number);
  const stops = reply.tour.map((_, i) =>
    ({ x: places[2 * i], y: places[2 * i + 1], name: reply.ids?.[i]?.toString().trim() }));
  return { stops, closed: route.endsWith("Z") };
}

// Gives {request, reply, drawing, files}. A matrix has no drawing.
export async function solve(request, signal) {
  const { files } = await post(request, signal);
  const reply = readReply(files.json);
  return { request, reply, drawing: files.svg && readDrawing(files.svg, reply), files };
}
