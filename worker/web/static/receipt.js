// The receipt of the bet on display, where the installation keeps a public log.

import { get, getReply } from "./api.js";
import { html } from "./dom.js";
import { Poll } from "./poll.js";

const KEEP_FILE_MS = 60_000;

/** It has a poll of its own, so that a log that cannot be read delays nothing else. */
export class Receipt {
  poll;
  #bet;

  constructor(changed) {
    this.poll = new Poll(changed);
  }

  /** Asks for this bet's receipt until there is one. */
  follow({ wallet, id }) {
    if (this.#bet?.wallet === wallet && this.#bet?.id === id) return;
    const bet = (this.#bet = { wallet, id });
    this.poll.start(async (last) => (last?.verifyUrl ? last : ask(bet)));
  }

  stop() {
    this.#bet = undefined;
    this.poll.stop();
  }

  /** Asks again, since an adjustment, a cosignature or an erasure may have come since. */
  download() {
    const bet = this.#bet;
    let isAsked = false;
    this.poll.turnTo(async (last) => {
      if (isAsked && last?.verifyUrl && !this.poll.error) return last;
      const deliver = isAsked ? undefined : (file) => bet === this.#bet && save(file, `receipt-${bet.id}.json`);
      isAsked = true;
      return ask(bet, deliver);
    });
  }
}

/** The reply is passed on unparsed, since parsing would round any long number in its metadata. */
async function ask({ wallet, id }, deliver) {
  const response = await getReply(["receipts", wallet, id]);
  if (response.status === 202) return { pending: (await response.json()).detail.replace(/; ask again$/, "") };
  const file = await response.blob();
  deliver?.(file);
  // The log may have had no key yet when this tab signed in.
  return { verifyUrl: (await get(["viewer"])).log.verify_url };
}

function save(file, name) {
  const url = URL.createObjectURL(file);
  html("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), KEEP_FILE_MS);
}
