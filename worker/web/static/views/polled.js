// What a poll has read. A failure never removes it, but marks it as out of date.

import { html, note } from "../dom.js";
import { clock } from "../format.js";

/** `subject` names what was asked for, in case it was never read. */
export function polledView({ value, error, readAt, progress }, view, subject) {
  if (!error) return value ? view(value) : note(progress ?? "Looking…");
  if (!value) return html("p", { class: "verdict wary" }, "Nothing to show", subject && [" for ", subject], `: ${error.message}.`);
  return [html("p", { class: "outdated wary" }, `Out of date: ${error.message}. This was read at ${clock(readAt)}.`), view(value)];
}
