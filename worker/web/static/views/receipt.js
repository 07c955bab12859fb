// A bet's receipt: how to get it and check it, or why there is none.

import { html, note } from "../dom.js";
import { verifierAnchor } from "./verifier-link.js";

/** Takes the poll that asks for it. */
export const receiptView = (poll) => html("div", { class: "receipt" }, stateView(poll));

function stateView({ value, error }) {
  if (error) return html("p", { class: `outdated ${error.status === 409 ? "bad" : "wary"}` }, `Its receipt cannot be had: ${error.message}.`);
  if (!value) return note("Asking for its receipt…");
  if (value.pending) return note(`Its receipt is not ready: ${value.pending}. The page keeps asking.`);
  const download = html("button", { class: "link", "data-receipt": "" }, "Download its receipt");
  return note(download, ", which shows that the public log has this verdict, and ", verifierAnchor(value.verifyUrl, "check it in the verifier"), ". The file may name the player.");
}
