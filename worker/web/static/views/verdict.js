// A list of checks under its conclusion.

import { html, prose } from "../dom.js";

const MARKS = new Map([[true, "passed"], [false, "failed"], [null, "unchecked"]]);

export function box(mood, title, checks, ...rest) {
  const items = checks.map(({ passed, text }) => html("li", { class: MARKS.get(passed) }, prose(text)));
  return html("div", { class: `verdict ${mood}` }, html("strong", {}, title), html("ul", {}, items), rest);
}
