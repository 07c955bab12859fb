// A list that is read a page at a time, newest first.

import { byId, html, show } from "./dom.js";
import { Poll } from "./poll.js";
import { polledView } from "./views/polled.js";

const PAGE_SIZE = 10;

export class Pages {
  #id;
  #view;
  #poll;
  #read;
  #awaited; // the cursors of a page that the reader has turned to, until it comes

  /** Keeps the element `id` filled with the `view` of the current page. */
  constructor(id, view, everyMs) {
    this.#id = id;
    this.#view = view;
    this.#poll = new Poll(() => this.#draw(), everyMs);
    byId(id).addEventListener("click", ({ target }) => {
      const depth = target.closest("[data-depth]")?.dataset.depth;
      if (depth !== undefined) this.#turn(Number(depth));
    });
  }

  /** `read(query, last)` gives a page, with the `cursor` of the next. */
  start(read) {
    this.#read = read;
    this.#awaited = undefined;
    this.#poll.start(this.#reader([]));
  }

  stop() {
    this.#read = this.#awaited = undefined;
    this.#poll.stop();
  }

  /** `cursors` lead from the newest page to this one. */
  #reader(cursors) {
    return async (last) => ({ ...(await this.#read({ limit: PAGE_SIZE, cursor: cursors.at(-1) }, last)), cursors });
  }

  #turn(depth) {
    const { cursors, cursor } = this.#poll.value;
    this.#awaited = [...cursors, cursor].slice(0, depth);
    this.#poll.turnTo(this.#reader(this.#awaited));
    this.#draw();
  }

  #draw() {
    const list = byId(this.#id);
    show(this.#id, this.#read && polledView(this.#poll, (page) => [this.#view(page), turnsView(page)]));
    if (this.#awaited && this.#awaited === this.#poll.value?.cursors) {
      this.#awaited = undefined;
      list.querySelector("button")?.focus({ preventScroll: true });
      list.scrollIntoView();
    }
    list.setAttribute("aria-busy", Boolean(this.#awaited && !this.#poll.error));
  }
}

function turnsView({ cursors: { length: depth }, cursor }) {
  const turn = (to, text) => html("button", { class: "link", "data-depth": to }, text);
  return html("p", { class: "pages" }, depth > 1 && turn(0, "Newest"), depth > 0 && turn(depth - 1, "Newer"), cursor && turn(depth + 1, "Older"));
}
