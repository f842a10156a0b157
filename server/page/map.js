// Paints stops {x, y, name} in visiting order, with y downwards.

import { clamp, distance } from "./common.js";

export class TourMap {
  stops = [];
  line = []; // the stops that are joined up, in order
  view = { x: 0, y: 0, scale: 1 }; // the place at the middle, and pixels to a unit
  home = this.view;
  width = 0;
  height = 0;

  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    new ResizeObserver(() => this.resize()).observe(canvas.parentElement);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.repaint();
  }

  // With `inPlace` the view stays, as it must while the user is drawing.
  show(stops, line, inPlace) {
    Object.assign(this, { stops, line, inPlace });
    if (inPlace) this.repaint();
    else this.fit();
  }

  // To whole pixels, since a canvas that is stretched by a fraction is blurred.
  resize() {
    const { clientWidth: width, clientHeight: height } = this.canvas.parentElement;
    Object.assign(this, { width, height });
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });
    if (this.view === this.home && !this.inPlace) this.fit();
    else this.repaint();
  }

  fit() {
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    for (const { x, y } of this.stops) {
      left = Math.min(left, x);
      right = Math.max(right, x);
      top = Math.min(top, y);
      bottom = Math.max(bottom, y);
    }
    const margin = 0.14 * Math.min(this.width, this.height);
    const scale = Math.min((this.width - margin) / (right - left), (this.height - margin) / (bottom - top));
    const hasExtent = scale > 0 && scale < Infinity;
    this.home = { x: (left + right) / 2 || 0, y: (top + bottom) / 2 || 0, scale: hasExtent ? scale : 1 };
    this.look(this.home);
  }

  look(view) {
    this.view = view;
    this.canvas.classList.toggle("zoomed", view !== this.home);
    this.repaint();
  }

  toScreen({ x, y }) {
    const { view } = this;
    return { x: (x - view.x) * view.scale + this.width / 2, y: (y - view.y) * view.scale + this.height / 2 };
  }

  toPlace({ x, y }) {
    const { view } = this;
    return { x: (x - this.width / 2) / view.scale + view.x, y: (y - this.height / 2) / view.scale + view.y };
  }

  pan(dx, dy) {
    const { x, y, scale } = this.view;
    this.look({ x: x - dx / scale, y: y - dy / scale, scale });
  }

  zoom(factor, pixel = { x: this.width / 2, y: this.height / 2 }) {
    const place = this.toPlace(pixel);
    this.view = { ...place, scale: clamp(this.view.scale * factor, this.home.scale / 2, this.home.scale * 500) };
    this.pan(pixel.x - this.width / 2, pixel.y - this.height / 2);
  }

  // The nearest stop within a fingertip of the pixel, or -1.
  stopAt(pixel) {
    const { x, y } = this.toPlace(pixel);
    let [nearest, least] = [-1, (12 / this.view.scale) ** 2];
    this.stops.forEach((stop, i) => {
      const square = (stop.x - x) ** 2 + (stop.y - y) ** 2;
      if (square < least) [nearest, least] = [i, square];
    });
    return nearest;
  }

  repaint() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.paint();
    });
  }

  paint() {
    const { canvas, pen, width, height } = this;
    const style = getComputedStyle(canvas);
    const colour = (name) => style.getPropertyValue(`--${name}`);
    [canvas.width, canvas.height] = [width, height].map((side) => Math.round(side * devicePixelRatio));
    pen.scale(devicePixelRatio, devicePixelRatio);
    if (this.inPlace) this.paintGrid(colour("line"));

    const visible = [];
    this.stops.forEach((stop, i) => {
      const { x, y } = this.toScreen(stop);
      if (x > 0 && x < width && y > 0 && y < height) visible.push({ x, y, i, name: stop.name });
    });
    const spacing = Math.sqrt((width * height) / (visible.length || 1)); // marks shrink as stops crowd
    this.paintLine(colour("route"), clamp(Math.sqrt(spacing / 12), 0.5, 2));
    if (spacing > 30) this.paintArrow(colour("route"));
    const [radius, ink] = [Math.min(Math.sqrt(spacing / 11), 3.5), colour("ink")];
    if (spacing > 14) for (const stop of visible) this.paintDot(stop, radius, ink);
    if (this.stops.length) {
      this.paintDot(this.toScreen(this.stops[0]), 7.5, colour("paper"));
      this.paintDot(this.toScreen(this.stops[0]), 5.5, colour("start"));
    }
    pen.font = `500 11px ${style.fontFamily}`;
    if (spacing > 55) this.paintNames(visible, ink, colour("paper"));
  }

  paintGrid(colour) {
    for (let x = 12; x < this.width; x += 24)
      for (let y = 12; y < this.height; y += 24) this.paintDot({ x, y }, 1, colour);
  }

  paintDot({ x, y }, radius, colour) {
    const { pen } = this;
    pen.fillStyle = colour;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  }

  // In short pieces, since the time to stroke a path grows faster than its length.
  paintLine(strokeStyle, lineWidth) {
    const { pen } = this;
    const piece = 64;
    Object.assign(pen, { strokeStyle, lineWidth, lineJoin: "round" });
    for (let from = 0; from < this.line.length - 1; from += piece) {
      pen.beginPath();
      for (const stop of this.line.slice(from, from + piece + 1)) {
        const { x, y } = this.toScreen(stop);
        pen.lineTo(x, y);
      }
      pen.stroke();
    }
  }

  // On the first leg that has room for it.
  paintArrow(fillStyle) {
    const { pen, line } = this;
    const i = line.findIndex((stop, i) => i > 0 && distance(stop, line[i - 1]) * this.view.scale > 36);
    if (i < 0) return;
    const [from, to] = [line[i - 1], line[i]].map((stop) => this.toScreen(stop));
    pen.save();
    pen.fillStyle = fillStyle;
    pen.translate((from.x + to.x) / 2, (from.y + to.y) / 2);
    pen.rotate(Math.atan2(to.y - from.y, to.x - from.x));
    pen.fill(new Path2D("M6 0-5 5-3 0-5-5z"));
    pen.restore();
  }

  // The ways right, left, up and down from a stop, those that are clearest of its legs first.
  clearSides(i) {
    const { stops } = this;
    const here = stops[i];
    const neighbours = [stops.at(i - 1), stops[(i + 1) % stops.length]];
    const crowding = ([dx, dy]) => (dx ? 0 : 0.15) + Math.max(...neighbours.map((next) =>
      (dx * (next.x - here.x) + dy * (next.y - here.y)) / (distance(next, here) || 1)));
    return [[1, 0], [-1, 0], [0, -1], [0, 1]].sort((a, b) => crowding(a) - crowding(b));
  }

  // Each name goes on a side of its stop where it covers no other name or stop, or is left out.
  paintNames(stops, fillStyle, strokeStyle) {
    const { pen } = this;
    Object.assign(pen, { fillStyle, strokeStyle, lineWidth: 4, textBaseline: "middle" });
    const taken = stops.map(({ x, y }) => ({ x: x - 2, y, width: 4 }));
    const meets = (a, b) => a.x < b.x + b.width + 3 && b.x < a.x + a.width + 3 && Math.abs(a.y - b.y) < 11;
    const inside = (box) => box.x > 0 && box.x + box.width < this.width && box.y > 6 && box.y < this.height - 6;
    const fits = (box) => inside(box) && !taken.some((other) => meets(box, other));
    for (const { x, y, i, name } of stops.filter((stop) => stop.name)) {
      const text = name.length > 24 ? `${name.slice(0, 23)}\u2026` : name;
      const { width } = pen.measureText(text);
      const beside = ([dx, dy]) => ({ x: x - width / 2 + dx * (width / 2 + 9), y: y + 14 * dy, width });
      const box = this.clearSides(i).slice(0, 3).map(beside).find(fits);
      if (!box) continue;
      taken.push(box);
      pen.strokeText(text, box.x, box.y);
      pen.fillText(text, box.x, box.y);
    }
  }
}
