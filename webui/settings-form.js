// The settings form, wherever it is shown. Only live checking needs htmx.
import { ask, loadHtmx, showMessage } from "./web.js";

export class SettingsForm {
  #root;
  #ask;
  #shown = 0;
  #tested = 0;

  /** `onEdit` hears of every change that the user makes. */
  constructor(root, { send, address, onEdit }) {
    this.#root = root;
    this.#ask = (view, body) => ask(send, address, view, body);
    root.addEventListener("submit", (event) => event.preventDefault());
    root.addEventListener("click", ({ target }) => target.id === "hm-test" && this.#testConnection());
    root.addEventListener("honcho-checked", ({ detail }) => {
      for (const [key, valid] of Object.entries(detail.valid)) this.#mark(key, valid);
    });
    root.addEventListener("input", ({ target }) => {
      if (target.id === "hm-find") return this.#find(target.value);
      if (["endpoint", "url", "workspace"].includes(target.name)) this.#forgetConnection();
      if (!this.#form.dataset.live) this.#setError(target.name, "");
      onEdit();
    });
  }

  get #form() {
    return this.#root.querySelector("form");
  }

  /** Shows a scope's saved settings, or `values` in their place. Resolves to whether it did. */
  async show(project, profile, values) {
    const turn = ++this.#shown;
    const body = new URLSearchParams({ _project: project, _profile: profile });
    if (values) body.set("values", JSON.stringify(values));
    const unfolded = [...this.#root.querySelectorAll("details")].map((section) => section.open);
    // Until the answer comes, nothing of another scope can be edited or saved.
    showMessage(this.#root, "Loading…");
    try {
      const html = await (await this.#ask("settings", body)).text();
      if (turn !== this.#shown) return false;
      this.#root.innerHTML = html;
    } catch (error) {
      if (turn === this.#shown) showMessage(this.#root, `The settings cannot be shown. ${error.message}`, "hm-bad");
      return false;
    }
    this.#root.querySelectorAll("details").forEach((section, index) => (section.open ||= unfolded[index]));
    this.#goLive(this.#form);
    return true;
  }

  /** Every field's text, by key. */
  values() {
    return Object.fromEntries([...new FormData(this.#form)].filter(([key]) => !key.startsWith("_")));
  }

  /** Marks every bad value and goes to the first. Resolves to why a save is refused, or to "". */
  async refusal() {
    if (!this.#form) return "Not saved. The settings have not loaded.";
    let answer;
    try {
      answer = await (await this.#ask("settings-check", this.#body())).json();
    } catch (error) {
      return `Not saved. ${error.message}`;
    }
    for (const key of Object.keys(this.values())) this.#setError(key, answer.errors[key] ?? "");
    const bad = [...this.#root.querySelectorAll("[aria-invalid=true]")];
    if (bad.some((control) => control.closest("[hidden]"))) this.#find((this.#root.querySelector("#hm-find").value = ""));
    for (const control of bad) control.closest("details")?.setAttribute("open", "");
    bad[0]?.focus({ preventScroll: true });
    bad[0]?.closest(".field").scrollIntoView({ block: "center" });
    return answer.refusal;
  }

  /** Shows the settings whose words, key or section hold every one of these words, whatever its ending. */
  #find(text) {
    const words = text.toLowerCase().split(/\s+/).filter(Boolean);
    const starts = words.map((word) => word.slice(0, Math.max(5, word.length - 2)));
    for (const field of this.#root.querySelectorAll(".field")) {
      const own = [field.querySelector(".field-label"), field.closest("details")?.firstElementChild].map((part) => part?.textContent);
      const held = [...own, field.querySelector("[name]")?.name].join(" ").toLowerCase();
      field.hidden = !starts.every((start) => held.includes(start));
    }
    for (const section of this.#root.querySelectorAll("details")) {
      section.hidden = !section.querySelector(".field:not([hidden])");
      section.open = words.length > 0;
    }
    this.#root.querySelector("#hm-take-over")?.toggleAttribute("hidden", words.length > 0);
    this.#root.querySelector("#hm-none-found").hidden = !!this.#root.querySelector(".field:not([hidden])");
  }

  async #goLive(form) {
    const htmx = form.dataset.htmx && (await loadHtmx(form.dataset.htmx));
    if (!htmx) return;
    htmx.process(form);
    form.dataset.live = "true";
  }

  async #testConnection() {
    const turn = ++this.#tested;
    const place = this.#root.querySelector("#hm-connection");
    showMessage(place, "Testing…");
    try {
      const html = await (await this.#ask("settings-connection", this.#body())).text();
      if (turn === this.#tested) place.innerHTML = html;
    } catch (error) {
      if (turn === this.#tested) showMessage(place, `The test could not run. ${error.message}`, "hm-bad");
    }
  }

  #forgetConnection() {
    this.#tested++;
    this.#root.querySelector("#hm-connection").replaceChildren();
  }

  #body() {
    return new URLSearchParams(new FormData(this.#form));
  }

  #mark(key, valid) {
    this.#root.querySelector(`#hm-${key}`).setAttribute("aria-invalid", String(!valid));
  }

  #setError(key, reason) {
    this.#mark(key, !reason);
    this.#root.querySelector(`#hm-note-${key} .hm-error`).textContent = reason;
  }
}
