// A link from the console to the public verifier.

import { html } from "../dom.js";

/** The worker's own verifier comes as a path. Made relative, it also works under a proxy's prefix. */
export const verifierAnchor = (url, text) => html("a", { href: url.replace(/^\//, "./"), target: "_blank", rel: "noreferrer" }, text);
