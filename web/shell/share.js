/** @file Links to this page for other people. */

import { copyText, h } from "../kit/dom.js";
import { toast } from "../kit/toast.js";
import { getAccess, pageUrl } from "../link/api.js";
import { token } from "../link/token.js";

/**
 * @param {string} title
 * @param {string} detail
 * @param {string} url
 */
function link(title, detail, url) {
  const field = h("input", { readonly: true, value: url, "aria-label": title });
  field.onfocus = () => field.select();
  const copy = () => {
    field.select();
    if (copyText(url)) toast(`${title} copied`);
  };
  const button = h("button", { class: "button", "aria-label": `Copy ${title}` }, "Copy");
  button.onclick = copy;
  return h(
    "div",
    { class: "share" },
    h("b", {}, title),
    h("p", { class: "hint" }, detail),
    h("div", { class: "row" }, field, button),
  );
}

/** @param {Awaited<ReturnType<typeof getAccess>>} access */
function links({ can_control, view_token }) {
  if (!token) return [link("Link", "This server asks for no token.", pageUrl(""))];
  const guestToken = can_control ? view_token : token;
  const guest = guestToken
    ? link("Guest link", "Guests watch and download, and change nothing.", pageUrl(guestToken))
    : h("p", { class: "hint" }, "For a guest link, start the server with --view-token.");
  if (!can_control) return [guest];
  return [guest, link("Control link", "Whoever has this can do all that you can.", pageUrl(token))];
}

export function share() {
  const body = h("div");
  getAccess().then(
    (access) => body.append(...links(access)),
    (error) => body.append(h("p", { class: "hint" }, `No links: ${error.message}`)),
  );
  const isLocal = /^(localhost|127\.|\[::1\])/.test(location.hostname);
  const reach = "This address is local, so others need their own tunnel to the same port.";
  return [h("h2", {}, "Share"), body, ...(isLocal ? [h("p", { class: "hint" }, reach)] : [])];
}
