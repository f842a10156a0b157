// What the user does.

import { $, $$, element } from "./common.js";
import { Failure, FORMATS, solve } from "./daemon.js";
import { EXAMPLES } from "./examples.js";
import { followKeys, followPointers, pointAt } from "./gestures.js";
import { fileInput, pointsInput, textInput } from "./inputs.js";
import { drawnStops, map, show, showTakeaway, state } from "./view.js";

// A choice left at its default is not sent, so that a JSON request's own fields hold.
function currentRequest() {
  const { input, touched } = state;
  const { format, ...settings } = Object.fromEntries(new FormData($("#options")));
  for (const { name } of $$("#options [type=radio]:checked:default")) {
    const matters = name === "closed" && settings.end_id; // a last stop alone means a path
    if (!touched.has(name) && !matters) delete settings[name];
  }
  const query = new URLSearchParams(Object.entries(settings).filter(([, value]) => value)).toString();
  return { input, format: format || input.format, query };
}

function setBusy(busy) {
  $("#busy").hidden = !busy;
  $("main").ariaBusy = busy;
}

// Shows what the work gives, unless newer work has taken its place.
async function run(work) {
  state.work.abort();
  const { signal } = (state.work = new AbortController());
  setBusy(true);
  const outcome = await work(signal).then((result) => [result], (failure) => [null, failure]);
  if (signal.aborted) return;
  setBusy(false);
  show(...outcome);
}

const solveAgain = () => run((signal) => (state.input ? solve(currentRequest(), signal) : Promise.resolve(null)));

// Columns and ids belong to one input, and would spoil the next.
function forgetInput() {
  for (const control of $$("[data-of-input]")) control.value = "";
  Object.assign(state, { input: null, drawn: null, history: [], replyFormat: null });
  show(null);
}

function load(read) {
  forgetInput();
  $("main").scrollIntoView({ block: "nearest" });
  run(async (signal) => {
    const input = await read();
    signal.throwIfAborted();
    state.input = input;
    return solve(currentRequest(), signal);
  });
}

const loadFile = (file) => load(() => fileInput(file, state.maxBody));
const loadText = () => load(() => textInput("pasted", $("#text").value));

function draw(points) {
  Object.assign(state, { drawn: points, input: points.length ? pointsInput("drawn", points) : null });
  map.show(drawnStops(), map.line, true); // the new stop shows before its tour comes
  solveAgain();
}

function startDrawing() {
  if (state.drawn) state.history.push(state.drawn);
  else forgetInput();
  draw([]);
}

function pick(pixel) {
  const { drawn } = state;
  if (!drawn) return pointAt(map, pixel);
  const { x, y } = map.toPlace(pixel);
  const others = drawn.filter((point) => Math.hypot(point[0] - x, point[1] + y) * map.view.scale > 9);
  const digits = Math.max(0, Math.ceil(Math.log10(map.view.scale))); // as fine as a pixel
  const point = [x, -y].map((value) => Math.round(value * 10 ** digits) / 10 ** digits);
  state.history.push(drawn);
  draw(others.length < drawn.length ? others : [...drawn, point]);
}

function save(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

const instead = (action) => (event) => {
  event.preventDefault();
  action(event);
};

$("#open").onclick = () => $("#file").click();
$("#file").onchange = ({ target }) => {
  if (target.files.length) loadFile(target.files[0]);
  target.value = ""; // so that the same file can be chosen again
};
$("#paste").onclick = () => {
  $("#paste").ariaExpanded = !$("#pasted").toggleAttribute("hidden");
  $("#text").focus();
};
$("#pasted").onsubmit = instead(loadText);
$("#draw").onclick = () => {
  startDrawing();
  map.canvas.inert = false;
  map.canvas.focus();
};
for (const [textContent, make] of Object.entries(EXAMPLES))
  $("#examples").append(element("button", { textContent, onclick: () => load(make) }));

// Text does not go by way of the box, which takes seconds to lay out a large file.
function receive(transfer) {
  const text = transfer.getData("text/plain");
  const [file] = transfer.files;
  // A spreadsheet's cells come as text and as a picture.
  if (file && !(text && file.type.startsWith("image/"))) loadFile(file);
  else if (text.trim()) load(() => textInput("pasted", text));
}

const isTyping = ({ target }) => target.matches?.("textarea, .field > input");
document.addEventListener("paste", (event) => isTyping(event) || receive(event.clipboardData));
document.ondragover = instead(({ dataTransfer }) =>
  document.body.classList.toggle("dragging", dataTransfer.types.includes("Files")));
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  document.body.classList.remove("dragging");
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  receive(event.dataTransfer);
};

$("#options").onchange = ({ target }) => {
  state.touched.add(target.name);
  solveAgain();
};
$("#failure").onsubmit = instead(solveAgain);
$("#cancel").onclick = () => run(() => Promise.reject(new Failure("Cancelled", "Nothing was solved.")));

followPointers(map, pick);
followKeys(map, pick);
$("#undo").onclick = () => draw(state.history.pop());
$("#fit").onclick = () => map.fit();
$("#in").onclick = () => map.zoom(2);
$("#out").onclick = () => map.zoom(1 / 2);

$("#formats").onchange = ({ target }) => {
  state.replyFormat = target.value;
  showTakeaway();
};
$("#download").onclick = () => {
  const { request, files } = state.result;
  const format = $("#formats :checked").value;
  const { type, ending } = FORMATS[format];
  save(`${request.input.name.replace(/(?<=.)\.\w+$/, "")}-tour.${ending}`, new Blob([files[format]], { type }));
};
// The newer clipboard interface is missing over plain HTTP, except on localhost.
$("#copy").onclick = ({ target: button }) => {
  getSelection().selectAllChildren($("#curl"));
  button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
};
$("#save-input").onclick = instead(() => save(state.result.request.input.name, state.result.request.input.bytes));

startDrawing();
fetch("health").then((response) => response.json()).then(({ version, device, limits }) => {
  state.maxBody = limits.max_body;
  $("#daemon").textContent = `Version ${version} on ${device}.`;
}).catch(() => ($("#daemon").textContent = "The daemon is not ready."));
