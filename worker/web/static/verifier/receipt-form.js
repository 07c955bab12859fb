// "A receipt": reads one, with the keys that the reader or a link gives. No key is ever taken from the receipt.

import { byId, html } from "../dom.js";
import { Unproven } from "../fair/transparency/bytes.js";
import { readJson } from "../fair/transparency/json.js";
import { LOG, readKey, WITNESS } from "../fair/transparency/notes.js";
import { checkReceipt } from "../fair/transparency/receipt.js";
import { unknown } from "../fair/verify.js";
import { bare } from "../pasted.js";
import { box } from "../views/verdict.js";
import { FieldProblem } from "./fields.js";
import { receiptView } from "./receipt-verdict.js";

const FIELDS = ["receipt-text", "receipt-file", "log-key", "witness-keys"];
const PROMPT = "Give a bet's receipt and the log's key, to check that the house's public log has that verdict.";
const MOST_BYTES = 4 * 1024 * 1024;

export class ReceiptForm {
  #turn = 0;
  #linked = new Set(); // the fields whose keys are still a link's

  constructor() {
    byId("receipt-form").addEventListener("input", ({ target: { id } }) => {
      // There is one receipt at a time: the last that was given.
      if (id === "receipt-text") byId("receipt-file").value = "";
      if (id === "receipt-file") byId("receipt-text").value = "";
      this.#linked.delete(id);
      this.#reset();
    });
    byId("receipt-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#check();
    });
    this.#reset();
  }

  /** Fills in a link's keys. A key has no space, so each was a plus sign that the link did not encode. */
  follow(link) {
    for (const [id, name] of [["log-key", "log_key"], ["witness-keys", "witness"]]) {
      const keys = link.getAll(name).map((key) => key.replaceAll(" ", "+"));
      byId(id).value = keys.join("\n");
      if (keys.length) this.#linked.add(id);
      else this.#linked.delete(id);
    }
    this.#reset();
  }

  /** No verdict stays beside text that it was not made from. */
  #reset() {
    for (const id of FIELDS) byId(id).removeAttribute("aria-invalid");
    byId("proved").replaceChildren(html("p", { class: "empty" }, PROMPT));
    return ++this.#turn;
  }

  async #check() {
    const turn = this.#reset();
    let parts, field;
    try {
      parts = receiptView(checkReceipt(await givenReceipt(), logKey(), witnessKeys()), this.#linked.size > 0);
    } catch (problem) {
      [parts, field] = [[box("wary", "Nothing was checked", [unknown(problem.message)])], problem.field];
    }
    if (turn !== this.#turn) return;
    byId(field)?.setAttribute("aria-invalid", true);
    byId("proved").replaceChildren(...parts);
    byId("proved").focus();
  }
}

/** Reads it only as far as JSON. Whatever else is wrong with it is for the check to find. */
async function givenReceipt() {
  const [file] = byId("receipt-file").files;
  const problem = (message) => new FieldProblem(file ? "receipt-file" : "receipt-text", message);
  const source = file ?? new Blob([byId("receipt-text").value]);
  if (source.size > MOST_BYTES) throw problem("This is too long for a receipt, at over 4 MiB");
  const bytes = await source.arrayBuffer();
  let text;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes).trim();
  } catch {
    throw problem("This file is not UTF-8 text. Choose the receipt's own file, or save it again in UTF-8");
  }
  if (!text) throw problem(file ? "This file is empty" : "Paste the receipt, or choose its file");
  const receipt = readJson(text);
  if (!(receipt instanceof Map)) throw problem("This is not a receipt, which is one JSON object. Copy all of it, or choose its own file");
  if (receipt.get("status") === "pending") throw problem("This only says that the receipt was not ready. Ask the house for it again");
  if (!["event", "entry", "proof"].some((name) => receipt.has(name))) throw problem("This is not a receipt. Check any other record under “A payout or a history”");
  return receipt;
}

function keyIn(field, label, text, kind) {
  try {
    return readKey(text, kind);
  } catch (error) {
    throw error instanceof Unproven ? new FieldProblem(field, `${label}: ${error.message}`) : error;
  }
}

function logKey() {
  const text = bare(byId("log-key").value);
  if (!text) throw new FieldProblem("log-key", "Enter the log's key, as the house publishes it. A receipt cannot vouch for its own");
  return keyIn("log-key", "The log's key", text, LOG);
}

function witnessKeys() {
  const texts = byId("witness-keys").value.split(/\s+/).map((text) => bare(text.replace(/,$/, ""))).filter(Boolean);
  return texts.map((text, i) => keyIn("witness-keys", `Witness ${i + 1}`, text, WITNESS));
}
