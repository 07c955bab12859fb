// Wiring: the token, the choice of wallet, the forms and the links.

import { forgetToken, get, hasToken, keepToken, recall, remember, session } from "./api.js";
import { byId, html, show } from "./dom.js";
import { clearDraws, openDraw, watchDraws } from "./draws.js";
import { clearHistory, showHistory } from "./history.js";
import { clearLookUp, downloadReceipt, lookUp, offerReceipts } from "./lookup.js";
import { setDecimals } from "./money.js";
import { clearOverview, showOverview, showSignInError, watchLog, watchPipeline } from "./overview.js";
import { bare } from "./pasted.js";
import { Poll } from "./poll.js";

const WALLET_FIELDS = ["wallet", "player-wallet"];

let link = {}; // what a link asks for, until someone has signed in
const viewer = new Poll(({ value, error }) => {
  showSignInError(error);
  if (value) meet(value);
});

function signIn() {
  clear();
  setSignedIn(true);
  watchPipeline();
  viewer.once(() => get(["viewer"]));
}

/** Amounts cannot be shown, nor a wallet chosen, until the worker has said who is asking. */
function meet({ wallet_id: own, wallets, decimals, log }) {
  setDecimals(decimals);
  offerReceipts(Boolean(log));
  const view = recall();
  const picked = own ?? (wallets.includes(view.wallet) ? view.wallet : "");
  const options = () => wallets.map((wallet) => html("option", { value: wallet }, wallet));
  show("wallets", options());
  show("filter", !own && html("option", { value: "" }, "All wallets"), options());
  Object.assign(byId("filter"), { value: picked, disabled: Boolean(own), hidden: false });
  showOverview(picked, Boolean(own));
  if (!own) watchLog();
  watchDraws();

  const wallet = walletNamed(link.wallet ?? (picked || (wallets.includes("main") ? "main" : (wallets[0] ?? ""))));
  for (const id of WALLET_FIELDS) byId(id).value ||= wallet;
  // What was typed while the worker was being asked comes first.
  const wanted = (id, walletField) => (byId(id).value ? typed(walletField, id) : link[id] ? [wallet, link[id]] : view[id]);
  const [bet, player, draw] = [wanted("bet", "wallet"), wanted("player", "player-wallet"), link.draw || view.draw];
  if (bet) findBet(...bet);
  if (player) findPlayer(...player);
  if (draw) findDraw(draw);
  if (link.draw) goTo("draw");
  link = {};
}

const walletNamed = (text) => (viewer.value?.wallets.includes(text) ? text : bare(text) || text);
const typed = (walletField, field) => [walletNamed(byId(walletField).value), byId(field).value];

function findBet(wallet, id) {
  [byId("wallet").value, byId("bet").value] = [wallet, id];
  remember({ bet: [wallet, id] });
  lookUp(wallet, id);
}

function findPlayer(wallet, id) {
  [byId("player-wallet").value, byId("player").value] = [wallet, id];
  remember({ player: [wallet, id] });
  showHistory(wallet, id);
}

function findDraw(id) {
  byId("draw-id").value = id;
  remember({ draw: id });
  openDraw(id);
}

/** Brings a result's panel into view, and the keyboard with it. */
function goTo(id) {
  byId(id).focus({ preventScroll: true });
  byId(id).closest(".panel").scrollIntoView();
}

function signOut(why) {
  forgetToken();
  clear();
  show("refusal", why);
  setSignedIn(false);
  byId("token").focus();
}

function clear() {
  viewer.stop();
  clearOverview();
  clearLookUp();
  clearHistory();
  clearDraws();
  for (const id of ["find", "find-player", "find-draw"]) byId(id).reset();
  for (const id of ["filter", "wallets"]) show(id);
  byId("filter").hidden = true;
}

function setSignedIn(signedIn) {
  byId("sign-in").hidden = signedIn;
  for (const part of [document.querySelector("main"), byId("state"), byId("forget")]) part.hidden = !signedIn;
}

function followLink() {
  // A plus sign is itself here, not a space: tokens in base64 have them.
  const { token, ...asked } = Object.fromEntries(new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")));
  history.replaceState(null, "", location.pathname + location.search);
  link = asked;
  if (token !== undefined) keepToken(token);
  if (hasToken()) signIn();
  else signOut();
}

/** Opens the bet, the player or the draw that a button names, or downloads the bet's receipt. */
function followButton({ target }) {
  const { wallet, bet, player, draw, receipt } = target.closest("[data-wallet], [data-draw], [data-receipt]")?.dataset ?? {};
  if (receipt !== undefined) {
    downloadReceipt();
  } else if (bet !== undefined) {
    findBet(wallet, bet);
    goTo("round");
  } else if (player !== undefined) {
    findPlayer(wallet, player);
    goTo("history");
  } else if (draw !== undefined) {
    findDraw(draw);
    goTo("draw");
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
onSubmit("find", () => findBet(...typed("wallet", "bet")));
onSubmit("find-player", () => findPlayer(...typed("player-wallet", "player")));
onSubmit("find-draw", () => findDraw(byId("draw-id").value));
byId("filter").addEventListener("change", ({ target: { value: wallet } }) => {
  if (wallet) for (const id of WALLET_FIELDS) byId(id).value = wallet;
  remember({ wallet, lastSeries: byId("series").value || recall().lastSeries });
  showOverview(wallet);
});
byId("forget").addEventListener("click", () => {
  link = {};
  signOut();
});
document.querySelector("main").addEventListener("click", followButton);
session.addEventListener("refused", () => signOut("The worker does not know that token."));
addEventListener("hashchange", followLink);
followLink();
