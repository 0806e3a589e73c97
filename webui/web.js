// What every page needs: asking for a view, and htmx.

/** Posts to a view. `send` is fetch, or a wrapper that adds the server's credentials. */
export async function ask(send, address, view, body) {
  const response = await send(`${address}?view=${view}`, { method: "POST", body });
  if (response?.ok) return response;
  throw new Error(reasonOf(response?.headers.get("Content-Type"), await response?.text()));
}

/** Why a request failed. The views explain themselves in plain text; anything else is not theirs. */
export function reasonOf(contentType, text) {
  return contentType?.startsWith("text/plain") ? text : "The server did not answer as expected.";
}

export function showMessage(target, text, tone = "") {
  const message = document.createElement("p");
  message.className = `hm-message ${tone}`;
  message.textContent = text;
  target.replaceChildren(message);
}

let loading;

/** Resolves to htmx, or to null if it cannot be loaded. */
export function loadHtmx(path) {
  loading ??= importHtmx(path).catch(() => (loading = null));
  return loading;
}

async function importHtmx(path) {
  // On loading, htmx activates the whole document, and a chat in it holds other people's markup.
  document.body.setAttribute("hx-disable", "");
  try {
    const { default: htmx } = await import(new URL(path, import.meta.url));
    Object.assign(htmx.config, { allowEval: false, allowScriptTags: false, historyEnabled: false });
    // Until it has settled, a control that was just swapped in does nothing.
    Object.assign(htmx.config, { defaultSettleDelay: 0, attributesToSettle: [] });
    return htmx;
  } finally {
    document.body.removeAttribute("hx-disable");
  }
}
