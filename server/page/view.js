// The state of the page, and how it is shown.

import { $, $$, element, number } from "./common.js";
import { curlLine, isInline } from "./curl.js";
import { showFigures } from "./figures.js";
import { pointAt } from "./gestures.js";
import { TourMap } from "./map.js";

const MAX_LISTED_STOPS = 2000;

export const state = {
  input: null,
  result: null,
  drawn: null, // [[x, y], ...] while the user is drawing
  history: [], // what `drawn` was before
  touched: new Set(), // the choices that the user has made
  replyFormat: null,
  maxBody: Infinity,
  work: new AbortController(),
};
export const map = new TourMap($("canvas"));

function showOrder({ tour, ids }) {
  const part = tour.length > MAX_LISTED_STOPS ? `the first ${number(MAX_LISTED_STOPS)} stops` : "the stops";
  const by = ids ? "id" : "index from 0";
  $("#order p").textContent = `There are no points to draw. These are ${part} in visiting order, by ${by}.`;
  const names = tour.slice(0, MAX_LISTED_STOPS).map((index, i) => ids?.[i] ?? index);
  $("#order ol").replaceChildren(...names.map((textContent) => element("li", { textContent })));
}

function showFormats({ request, files }) {
  for (const radio of $$("#formats input")) radio.parentElement.hidden = !files[radio.value];
  $(`#formats [value=${files[state.replyFormat] ? state.replyFormat : request.format}]`).checked = true;
}

export function showTakeaway() {
  const { result } = state;
  const format = $("#formats :checked").value;
  $("#download").disabled = $("#copy").disabled = $("#formats").disabled = !result;
  $("#copy").textContent = "Copy curl";
  $("#curl").textContent = result ? curlLine(result.request, format) : "The matching curl line will be here.";
  showCurlNotes(result?.request.input);
}

function showCurlNotes(input) {
  const needsFile = input && !isInline(input);
  const notes = [
    input && $("#key").value && "Set API_KEY in your shell first.",
    needsFile && `Run it in the folder that has ${input.name}.`,
  ];
  $("#curl-note").textContent = notes.filter(Boolean).join(" ");
  $("#save-input").hidden = !(needsFile && input.text);
}

// A copy of a field of the settings, which writes through to it.
function remedy(control) {
  const field = control.closest(".field").cloneNode(true);
  const copy = Object.assign(field.lastElementChild, { value: control.value });
  copy.oninput = () => (control.value = copy.value);
  return field;
}

function showFailure({ title = "The page went wrong", message, status }) {
  const hadFocus = $("#failure").contains(document.activeElement);
  $("#failure .note").textContent = state.input?.name ?? "";
  $("#failure strong").textContent = title;
  $("#detail").textContent = message;
  const asked = (control) => control.value || new RegExp(`\\b${control.name}=`).test(message);
  $("#remedies").replaceChildren(...(status === 400 ? $$("#options .field > *").filter(asked).map(remedy) : []));
  $("#key-field").hidden = status !== 401;
  $("#retry").hidden = !state.input;
  const next = status === 401 ? $("#key") : hadFocus && $("#remedies [name]");
  if (!next) return;
  next.focus();
  next.select?.();
}

export function drawnStops(order = [...state.drawn.keys()]) {
  return order.map((index) => ({ x: state.drawn[index][0], y: -state.drawn[index][1] }));
}

export function show(result, failure) {
  const { drawn } = state;
  state.result = result;
  const listed = Boolean(result) && !result.drawing;
  const stops = drawn ? drawnStops(result?.reply.tour) : (result?.drawing?.stops ?? []);
  const line = result?.drawing ? stops.concat(result.drawing.closed ? stops[0] : []) : [];
  map.show(stops, line, Boolean(drawn));
  pointAt(map, null);
  map.canvas.inert = !stops.length && !drawn;
  $("#invitation").hidden = drawn?.length !== 0 || Boolean(failure);
  $("#tools").hidden = !stops.length && !state.history.length;
  $("#undo").hidden = !state.history.length;
  $("#order").hidden = !listed;
  $("#failure").hidden = !failure;
  if (listed) showOrder(result.reply);
  if (result) showFormats(result);
  if (failure) showFailure(failure);
  showFigures(result);
  showTakeaway();
}
