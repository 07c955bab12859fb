// Wiring: the token, the choice of wallet, the forms and the links.

import { forgetToken, get, hasToken, keepToken, session } from "./api.js";
import { byId, html, show } from "./dom.js";
import { clearDraws, openDraw, watchDraws } from "./draws.js";
import { clearHistory, showHistory } from "./history.js";
import { clearLookUp, lookUp } from "./lookup.js";
import { setDecimals } from "./money.js";
import { clearOverview, showOverview, watchLog, watchPipeline } from "./overview.js";
import { bare } from "./pasted.js";
import { Poll } from "./poll.js";

const WALLET_FIELDS = ["wallet", "player-wallet"];

let isOpen = false;
const viewer = new Poll(({ value }) => value && meet(value));

function signIn() {
  clear();
  setSignedIn(true);
  watchPipeline();
  viewer.start(async (known) => known ?? get(["viewer"]));
}

/** Amounts cannot be shown, nor a wallet chosen, until the worker has said who is asking. */
function meet({ wallet_id: own, wallets, decimals }) {
  if (isOpen) return;
  isOpen = true;
  setDecimals(decimals);
  const options = () => wallets.map((wallet) => html("option", { value: wallet }, wallet));
  show("wallets", options());
  show("filter", !own && html("option", { value: "" }, "All wallets"), options());
  byId("filter").value = own ?? "";
  byId("filter").disabled = Boolean(own);
  byId("filter").hidden = false;
  const usual = wallets.includes("main") ? "main" : (wallets[0] ?? "");
  for (const id of WALLET_FIELDS) byId(id).value ||= usual;
  showOverview(own);
  if (!own) watchLog();
  watchDraws();
  if (byId("bet").value) findBet();
  if (byId("player").value) findPlayer();
  if (byId("draw-id").value) findDraw();
}

function walletIn(id) {
  const typed = byId(id).value;
  return viewer.value?.wallets.includes(typed) ? typed : bare(typed) || typed;
}

const findBet = () => lookUp(walletIn("wallet"), byId("bet").value);
const findPlayer = () => showHistory(walletIn("player-wallet"), byId("player").value);

function findDraw() {
  openDraw(byId("draw-id").value);
  byId("draws").scrollIntoView();
}

function signOut(why) {
  forgetToken();
  clear();
  show("refusal", why);
  setSignedIn(false);
  byId("token").focus();
}

function clear() {
  isOpen = false;
  viewer.stop();
  clearOverview();
  clearLookUp();
  clearHistory();
  clearDraws();
  for (const id of ["filter", "wallets"]) show(id);
  byId("filter").hidden = true;
}

function clearForms() {
  for (const id of ["find", "find-player", "find-draw"]) byId(id).reset();
}

function setSignedIn(signedIn) {
  byId("sign-in").hidden = signedIn;
  for (const part of [document.querySelector("main"), byId("state"), byId("forget")]) part.hidden = !signedIn;
}

function followLink() {
  // A plus sign is itself here, not a space: tokens in base64 have them.
  const link = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  history.replaceState(null, "", location.pathname + location.search);
  if (link.has("token")) {
    keepToken(link.get("token"));
    clearForms();
  }
  if (link.has("wallet")) for (const id of WALLET_FIELDS) byId(id).value = link.get("wallet");
  for (const id of ["bet", "player"]) if (link.has(id)) byId(id).value = link.get(id);
  if (link.has("draw")) byId("draw-id").value = link.get("draw");
  if (hasToken()) signIn();
  else signOut();
}

/** Opens the bet, the player or the draw that a button names. */
function followButton({ target }) {
  const { wallet, bet, player, draw } = target.closest("[data-wallet], [data-draw]")?.dataset ?? {};
  if (bet !== undefined) {
    [byId("wallet").value, byId("bet").value] = [wallet, bet];
    lookUp(wallet, bet);
    byId("lookup").scrollIntoView();
  } else if (player !== undefined) {
    [byId("player-wallet").value, byId("player").value] = [wallet, player];
    showHistory(wallet, player);
    byId("players").scrollIntoView();
  } else if (draw !== undefined) {
    byId("draw-id").value = draw;
    findDraw();
  }
}

function onSubmit(id, act) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    act();
  });
}

onSubmit("sign-in", () => {
  keepToken(byId("token").value);
  byId("token").value = "";
  signIn();
});
onSubmit("find", findBet);
onSubmit("find-player", findPlayer);
onSubmit("find-draw", findDraw);
byId("filter").addEventListener("change", ({ target: { value: wallet } }) => {
  if (wallet) for (const id of WALLET_FIELDS) byId(id).value = wallet;
  showOverview(wallet || null);
});
byId("forget").addEventListener("click", () => {
  clearForms();
  signOut();
});
document.querySelector("main").addEventListener("click", followButton);
session.addEventListener("refused", () => signOut("The worker does not know that token."));
addEventListener("hashchange", followLink);
followLink();
