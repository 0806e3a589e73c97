// The dashboard, wherever it is shown. The server renders it; this adds focus, errors, dropping and the download.
import { ask, loadHtmx, reasonOf, showMessage } from "./web.js";

const NO_ANSWER = "The server did not answer. Check that it is running, then try again.";

export class Dashboard {
  #root;
  #place;
  #focus = null;
  #unfolded = [];
  #files = null;
  /** The link that opened the chat which is shown, for as long as the list behind it is still true. */
  #opener = null;

  /** `place` holds `send`, `address` and `openSettings`; in the host also `findChat` and `openChat`. */
  constructor(root, place) {
    this.#root = root;
    this.#place = place;
    // A click on plain text then leaves the focus in here, where Escape cancels an edit.
    root.tabIndex = -1;
    const on = (name, listener) => root.addEventListener(name, listener);
    on("submit", (event) => event.preventDefault());
    on("click", ({ target }) => this.#clicked(target.closest("button")));
    on("keydown", (event) => this.#pressed(event));
    for (const name of ["dragenter", "dragover"]) {
      on(name, (event) => {
        event.preventDefault();
        event.stopPropagation();
      });
    }
    on("drop", (event) => this.#dropped(event));
    on("htmx:beforeSwap", ({ detail }) => this.#beforeSwap(detail));
    on("htmx:afterSettle", ({ target }) => this.#afterSwap(target));
    on("htmx:responseError", ({ detail: { elt, xhr } }) =>
      this.#fail(elt, reasonOf(xhr.getResponseHeader("Content-Type"), xhr.responseText)),
    );
    on("htmx:sendError", ({ detail }) => this.#fail(detail.elt, NO_ANSWER));
  }

  async start() {
    showMessage(this.#root, "Loading…");
    try {
      this.#root.innerHTML = await (await this.#ask("start")).text();
    } catch (error) {
      showMessage(this.#root, `The dashboard cannot be shown. ${error.message}`, "hm-bad");
      return;
    }
    const page = this.#root.querySelector("#hm-page");
    if (!page) return;
    const htmx = await loadHtmx(page.dataset.htmx);
    if (!htmx) {
      showMessage(page, "The script htmx could not be loaded. Reload the page.", "hm-bad");
      return;
    }
    // The host leaves the keyboard's focus behind its modal.
    this.#focus = { find: () => page };
    htmx.process(page);
  }

  /** Shows the current tab anew, with its filters. */
  refresh() {
    const tab = this.#root.querySelector("[aria-current=page]");
    if (!tab) return this.start();
    tab.focus();
    tab.click();
  }

  #ask(view) {
    return ask(this.#place.send, this.#place.address, view, new URLSearchParams());
  }

  #clicked(button) {
    const marks = button?.dataset ?? {};
    if ("openSettings" in marks) this.#place.openSettings();
    else if ("openChat" in marks) this.#place.openChat(button.form.elements.chat.value);
    else if ("back" in marks) this.#back();
    else if ("export" in marks) this.#download(button);
    else if ("keep" in marks) {
      const question = button.closest(".hm-question");
      question.replaceChildren();
      const asker = question.previousElementSibling.querySelector(".hm-danger");
      (asker ?? question.parentElement.querySelector("[data-role=edit]")).focus();
    }
  }

  #back() {
    if (!this.#opener?.isConnected) return this.refresh();
    this.#root.querySelector("#hm-detail").replaceChildren();
    this.#opener.focus({ preventScroll: true });
    this.#opener.scrollIntoView({ block: "center" });
  }

  #pressed(event) {
    const { key, target } = event;
    if (key === "Escape") {
      const open = [...this.#root.querySelectorAll("[data-escape]")].filter((each) => each.offsetParent);
      const cancel = open.find((each) => target.closest("form")?.contains(each)) ?? open.at(-1);
      if (!cancel) return;
      // The host would close the whole modal.
      event.stopPropagation();
      cancel.click();
    } else if (key === "Enter" && target.matches("textarea") && !event.isComposing && !event.shiftKey) {
      if (!("enterSubmits" in target.dataset || event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      target.form.requestSubmit();
    }
  }

  #beforeSwap({ target, requestConfig, shouldSwap }) {
    if (!shouldSwap) return;
    this.#errorPlace(requestConfig.elt)?.querySelector(":scope > .hm-failure")?.remove();
    if (target.id === "hm-detail" && requestConfig.elt.matches(".hm-chat")) this.#opener = requestConfig.elt;
    else if (/=(forget|entry-save)$/.test(requestConfig.path)) this.#opener = null;
    this.#unfolded = [...target.querySelectorAll("details[id][open]")].map(({ id }) => id);
    const active = document.activeElement;
    if (!target.contains(active)) return;
    // "Show more" gives way to the entries that it fetched, and reading goes on with the first of them.
    const before = target.matches(".hm-more") ? target.previousElementSibling : null;
    this.#focus = { find: () => before?.nextElementSibling ?? target, role: requestConfig.elt.dataset.role };
  }

  #afterSwap(target) {
    // What came of a button far down stands at the top of the page, unless the user is typing on.
    const isTyping = document.activeElement.matches("#hm-new, #hm-scope *");
    const news = target.matches("#hm-page, #hm-detail") && !isTyping ? target.firstElementChild : null;
    news?.scrollIntoView({ block: "nearest" });
    for (const link of this.#root.querySelectorAll("[data-open-chat][hidden]")) {
      const chat = this.#place.findChat?.(link.form.elements.chat.value);
      link.hidden = !chat;
      if (chat?.name) link.form.querySelector("[data-chat-name]").textContent = chat.name;
    }
    for (const id of this.#unfolded.splice(0)) this.#root.querySelector(`#${id}`)?.setAttribute("open", "");
    this.#dropForgotten();
    const input = this.#files && this.#root.querySelector("input[type=file]");
    if (input) {
      this.#choose(input, this.#files);
      this.#files = null;
    }
    const lost = this.#focus;
    this.#focus = null;
    if (!lost || this.#root.contains(document.activeElement)) return;
    const within = lost.find();
    const twin = lost.role && within.querySelector(`[data-role="${lost.role}"]`);
    if (!twin) within.tabIndex = -1;
    (twin || within).focus({ preventScroll: true });
  }

  /** What went along with a forgotten entry may stand elsewhere on the page. */
  #dropForgotten() {
    for (const list of this.#root.querySelectorAll("input[name=gone]")) {
      const gone = new Set(list.value.split(" "));
      list.remove();
      for (const key of this.#root.querySelectorAll(".hm-item input[name=key]")) {
        if (gone.has(key.value)) key.closest(".hm-item").remove();
      }
    }
  }

  #dropped(event) {
    const input = this.#root.querySelector("input[type=file]");
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    // The host would attach it to the chat.
    event.stopPropagation();
    if (input) this.#choose(input, event.dataTransfer.files);
    else {
      this.#files = event.dataTransfer.files;
      this.#root.querySelector("#hm-tab-transfer").click();
    }
  }

  #choose(input, files) {
    input.files = files;
    input.form.requestSubmit();
  }

  #errorPlace(source) {
    return source.closest(".hm-item, .hm-card") ?? this.#root.querySelector("#hm-results, #hm-blocks, #hm-body, #hm-page");
  }

  /** Beside what failed, which stays as it was typed. */
  #fail(source, text) {
    const place = this.#errorPlace(source);
    place.querySelector(":scope > .hm-failure")?.remove();
    const failure = document.createElement("div");
    failure.className = "hm-failure";
    failure.role = "alert";
    showMessage(failure, text, "hm-bad");
    const form = source.closest("form");
    if (form?.parentElement === place) form.after(failure);
    else place.prepend(failure);
    if (source.contains(document.activeElement)) failure.scrollIntoView({ block: "nearest" });
  }

  async #download(button) {
    if (button.classList.contains("htmx-request")) return;
    button.classList.add("htmx-request");
    try {
      const response = await this.#ask("export");
      const link = document.createElement("a");
      link.href = URL.createObjectURL(await response.blob());
      link.download = response.headers.get("Content-Disposition").split('"')[1];
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    } catch (error) {
      this.#fail(button, error.message);
    } finally {
      button.classList.remove("htmx-request");
    }
  }
}
