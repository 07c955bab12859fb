// "A payout or a history": reads what was pasted or chosen, and checks it without freezing the page.

import { byId, html, note } from "../dom.js";
import { unknown } from "../fair/verify.js";
import { whole } from "../format.js";
import { box } from "../views/verdict.js";
import { dispatch } from "./dispatch.js";
import { entryView, reportView } from "./report.js";

const PROMPT = "Paste one payout or a whole history. Each bet is drawn again and compared with what was paid. For a ticket, add its draw's record.";
const SLICE_MS = 50;

export class RecordsForm {
  #games;
  #run = new AbortController();

  constructor(games) {
    this.#games = games;
    byId("records-form").addEventListener("input", () => this.#reset());
    byId("records-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#reset();
      const { signal } = this.#run;
      this.#check(signal).catch((error) => signal.aborted || showReport(box("wary", "Nothing could be checked", [unknown(error.message)])));
    });
    this.#reset();
  }

  /** No verdict stays beside text that it was not made from. */
  #reset() {
    this.#run.abort();
    this.#run = new AbortController();
    showReport(html("p", { class: "empty" }, PROMPT));
  }

  async #check(signal) {
    const files = await Promise.all([...byId("files").files].map((file) => file.text()));
    signal.throwIfAborted();
    const { cases, warnings } = dispatch([byId("pasted").value, ...files], byId("revealed").value, this.#games);
    if (!cases.length) throw new Error("No bet was given. Paste a payout or a history, or choose a file");
    const entries = await checkAll(cases, signal);
    if (entries.length === 1 && !warnings.length) showReport(...entryView(entries[0]));
    else showReport(...reportView(entries, warnings, open));
    byId("report").focus();
  }
}

async function checkAll(cases, signal) {
  const entries = [];
  let pauseAt = performance.now() + SLICE_MS;
  for (const check of cases) {
    entries.push(check());
    if (performance.now() < pauseAt) continue;
    showReport(note(`Checking ${whole(entries.length)} of ${whole(cases.length)}…`), html("progress", { value: entries.length, max: cases.length }));
    await new Promise((resume) => setTimeout(resume));
    signal.throwIfAborted();
    pauseAt = performance.now() + SLICE_MS;
  }
  return entries;
}

function showReport(...parts) {
  byId("report").replaceChildren(...parts);
  byId("opened").replaceChildren();
  byId("opened").hidden = true;
}

function open(entry) {
  byId("opened").replaceChildren(...entryView(entry));
  byId("opened").hidden = false;
  byId("opened").focus({ preventScroll: true });
  byId("opened").scrollIntoView();
}
