// A request as a line for the shell.

import { $ } from "./common.js";
import { FORMATS, solveUrl } from "./daemon.js";

const MAX_INLINE_TEXT = 8000;

// One word for a shell, on one line. Control characters need $'...', as in bash, zsh and POSIX.1-2024.
function quote(word) {
  if (/^[\w@./:-]+$/.test(word)) return word;
  if (!/[\0-\x1f\x7f]/.test(word)) return `'${word.replaceAll("'", "'\\''")}'`;
  const escape = (c) => ({ "\n": "\\n", "\t": "\\t" })[c] ?? `\\${c.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return `$'${word.replace(/[\0-\x1f\x7f'\\!]/g, escape)}'`;
}

export const isInline = ({ text }) => text?.length <= MAX_INLINE_TEXT && !text.includes("\0");

// "./" keeps a file called "-" from meaning standard input.
export function curlLine(request, replyFormat) {
  const { input, format, query } = request;
  const url = Object.assign(solveUrl(query), { username: "", password: "" });
  const words = ["curl", quote(url.href)];
  if (format !== "json") words.push("-H", quote(`Content-Type: ${FORMATS[format].type}`));
  if (replyFormat !== "json") words.push("-H", quote(`Accept: ${FORMATS[replyFormat].type}`));
  if ($("#key").value) words.push("-H", '"Authorization: Bearer $API_KEY"');
  if (isInline(input)) words.push("--data-raw", quote(input.text));
  else words.push("--data-binary", quote(`@./${input.name}`));
  return words.join(" ");
}
