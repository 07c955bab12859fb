// "A payout or a history": reads what was pasted or chosen, and checks it without freezing the page.

import { byId, html, note } from "../dom.js";
import { unknown } from "../fair/verify.js";
import { whole } from "../format.js";
import { pacer } from "../pacer.js";
import { box } from "../views/verdict.js";
import { dispatch } from "./dispatch.js";
import { entryView, reportView } from "./report.js";
import { readFile } from "./rows.js";
import { excused } from "./spreadsheet.js";
import { fetchRecord, ticketIn } from "./ticket-link.js";

const PROMPT = "Paste one payout or a whole history. Each bet is drawn again and compared with what was paid. For a ticket, add its draw's record.";

export class RecordsForm {
  #games;
  #run = new AbortController();

  constructor(games) {
    this.#games = games;
    byId("records-form").addEventListener("input", () => this.#reset());
    byId("records-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#start((signal) => this.#check(signal));
    });
    this.#reset();
  }

  /** Fills the form in with a link's ticket and its draw's record, and checks them. */
  follow(link) {
    this.#start(async (signal) => {
      byId("records-form").reset();
      const ticket = ticketIn(link);
      if (ticket) byId("pasted").value = JSON.stringify(ticket);
      showReport(note("Fetching the draw's record…"), html("progress", {}));
      const chosen = new DataTransfer();
      chosen.items.add(await fetchRecord(link.get("draw"), signal));
      byId("files").files = chosen.files;
      await this.#check(signal);
    });
  }

  #start(work) {
    this.#reset();
    const { signal } = this.#run;
    work(signal).catch((error) => {
      if (signal.aborted) return;
      showReport(box("wary", "Nothing could be checked", [unknown(error.message)]));
      byId("report").focus();
    });
  }

  /** No verdict stays beside text that it was not made from. */
  #reset() {
    this.#run.abort();
    this.#run = new AbortController();
    showReport(html("p", { class: "empty" }, PROMPT));
  }

  async #check(signal) {
    const files = await Promise.all([...byId("files").files].map(readFile));
    signal.throwIfAborted();
    const { cases, draws, warnings, notes } = dispatch([{ text: byId("pasted").value }, ...files], byId("revealed").value, this.#games);
    if (!cases.length) throw new Error("No bet was given. Paste a payout or a history, or choose a file");
    const pace = pacer(showProgress, signal);
    await draws.recompute(pace);
    const entries = excused(await checkAll(cases, pace));
    if (entries.length === 1 && !warnings.length) showReport(...entryView(entries[0]));
    else showReport(...reportView(entries, warnings, open));
    byId("report").querySelector(".verdict").after(...notes.map((text) => note(`${text}.`)));
    byId("report").focus();
  }
}

async function checkAll(cases, pace) {
  const entries = [];
  for (const check of cases) {
    entries.push(check());
    await pace("Checking", entries.length, cases.length);
  }
  return entries.filter(Boolean);
}

const showProgress = (doing, done, total) => showReport(note(`${doing} ${whole(done)} of ${whole(total)}…`), html("progress", { value: done, max: total }));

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
