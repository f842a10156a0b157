// What the mouse, fingers and keys do on the map.

import { $, clamp, distance, number } from "./common.js";

// Names the stop at the pixel; without one, takes the name away.
export function pointAt(map, pixel) {
  const tip = $("#tip");
  const i = pixel ? map.stopAt(pixel) : -1;
  tip.textContent = "";
  if (i < 0) return;
  const { name } = map.stops[i];
  tip.textContent = name ? `${number(i + 1)}. ${name}` : `Stop ${number(i + 1)} of ${number(map.stops.length)}`;
  const { x, y } = map.toScreen(map.stops[i]);
  const left = clamp(x - tip.offsetWidth / 2, 4, map.width - tip.offsetWidth - 4);
  tip.style.translate = `${left}px ${y < 44 ? y + 14 : y - 38}px`;
}

// One pointer picks or drags, two pinch.
export function followPointers(map, pick) {
  const { canvas } = map;
  const down = new Map();
  const pixelOf = (event) => ({ x: event.offsetX, y: event.offsetY });
  let dragged = false;
  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, pixelOf(event));
    dragged = down.size > 1;
  };
  canvas.onpointermove = (event) => {
    const [last, now] = [down.get(event.pointerId), pixelOf(event)];
    if (!last) return pointAt(map, now);
    dragged ||= distance(last, now) > 6;
    if (!dragged) return;
    const other = [...down.values()].find((pixel) => pixel !== last);
    if (other) map.zoom(distance(now, other) / (distance(last, other) || 1), other);
    else map.pan(now.x - last.x, now.y - last.y);
    down.set(event.pointerId, now);
    pointAt(map, null);
  };
  canvas.onpointerup = (event) => {
    if (down.delete(event.pointerId) && !dragged) pick(pixelOf(event));
  };
  canvas.onpointercancel = (event) => down.delete(event.pointerId);
  canvas.onmouseleave = () => pointAt(map, null);
  canvas.addEventListener("wheel", (event) => {
    const pageScrolls = document.documentElement.scrollHeight > innerHeight;
    if (!map.stops.length || (pageScrolls && !event.ctrlKey)) return;
    event.preventDefault();
    map.zoom(2 ** clamp(-event.deltaY / (event.ctrlKey ? 60 : 250), -0.5, 0.5), pixelOf(event));
    pointAt(map, null);
  }, { passive: false });
}

// The arrows move a cursor, which pushes the map along at its edges.
export function followKeys(map, pick) {
  const steps = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const zooms = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 };
  const stride = 16;
  let cursor = null;
  map.canvas.onkeydown = (event) => {
    const { key } = event;
    const picks = key === "Enter" || key === " ";
    if (event.ctrlKey || event.metaKey || event.altKey || !(steps[key] || zooms[key] || picks)) return;
    event.preventDefault();
    cursor ??= { x: map.width / 2, y: map.height / 2 };
    const [dx, dy] = steps[key] ?? [0, 0];
    const [x, y] = [cursor.x + stride * dx, cursor.y + stride * dy];
    cursor = { x: clamp(x, stride, map.width - stride), y: clamp(y, stride, map.height - stride) };
    if (cursor.x !== x || cursor.y !== y) map.pan(cursor.x - x, cursor.y - y);
    if (zooms[key]) map.zoom(zooms[key], cursor);
    if (picks) pick(cursor);
    else pointAt(map, cursor);
    $("#cursor").hidden = false;
    $("#cursor").style.translate = `${cursor.x}px ${cursor.y}px`;
  };
  map.canvas.onblur = () => {
    $("#cursor").hidden = true;
    pointAt(map, null);
  };
}
