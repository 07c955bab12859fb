// The public verifier's wiring: the games that were written into the page, its views, and links.

import { byId } from "../dom.js";
import { soloGames } from "../games/kinds.js";
import { setDecimals } from "../money.js";
import { ReceiptForm } from "./receipt-form.js";
import { RecordsForm } from "./records-form.js";
import { SeedsForm } from "./seeds-form.js";

const VIEWS = ["seeds", "records", "receipt"];

const site = JSON.parse(byId("site").textContent);
const games = new Map(site.games.map((game) => [game.id, game]));
setDecimals(site.decimals);
const seedsForm = new SeedsForm(soloGames(games));
const recordsForm = new RecordsForm(games);
const receiptForm = new ReceiptForm();

function showView(chosen) {
  for (const view of VIEWS) {
    byId(`${view}-view`).hidden = view !== chosen;
    byId(`show-${view}`).setAttribute("aria-pressed", view === chosen);
  }
}

function followLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  if (link.has("log_key")) {
    showView("receipt");
    return receiptForm.follow(link);
  }
  if (link.has("draw")) {
    showView("records");
    return recordsForm.follow(link);
  }
  if (!link.has("game") && !link.has("server_seed")) return;
  showView("seeds");
  seedsForm.follow(link);
}

for (const view of VIEWS) byId(`show-${view}`).addEventListener("click", () => showView(view));
addEventListener("hashchange", followLink);
followLink();
