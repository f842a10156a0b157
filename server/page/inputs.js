// An input is {name, format, bytes}, with `text` if it is not a file of the user's.

import { number } from "./common.js";
import { Failure } from "./daemon.js";

// Only picks the daemon's reader, which gets the bytes as they are.
function guessFormat(name, head) {
  if (/\.(csv|tsv)$/i.test(name)) return "csv";
  if (/\.geojson$/i.test(name)) return "geojson";
  if (/\.(a?tsp|hcp|vrp|tour)$/i.test(name)) return "tsplib";
  if (/^\s*\{/.test(head) && /"(Feature(Collection)?|features|MultiPoint)"/.test(head)) return "geojson";
  if (/^\s*[[{]/.test(head) || /\.json$/i.test(name)) return "json";
  return /DIMENSION/.test(head) && /_SECTION|EDGE_/.test(head) ? "tsplib" : "csv";
}

export function textInput(stem, text) {
  const format = guessFormat("", text);
  return { name: `${stem}.${format === "tsplib" ? "tsp" : format}`, format, bytes: new Blob([text]), text };
}

export const pointsInput = (stem, coordinates) => textInput(stem, JSON.stringify({ coordinates }));

// A copy, so that other settings apply to the same bytes even if the file has been saved again since.
export async function fileInput(file, maxBytes) {
  if (file.size > maxBytes) {
    const sizes = `${number(file.size)} bytes, and the daemon takes ${number(maxBytes)}`;
    throw new Failure("The file is too large", `It has ${sizes}. --max-body raises the limit.`);
  }
  const buffer = await file.arrayBuffer().catch(() => {
    throw new Failure("That could not be read", `Is ${file.name} a folder?`);
  });
  const bytes = new Blob([buffer]);
  return { name: file.name, format: guessFormat(file.name, await bytes.slice(0, 1 << 16).text()), bytes };
}
