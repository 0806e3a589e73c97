// The stand-alone console: the dashboard, with the settings form in a dialog.
import { Dashboard } from "./dashboard.js";
import { SettingsForm } from "./settings-form.js";
import { ask, showMessage } from "./web.js";

const address = "/page";
const headers = { "X-Honcho-Token": new URLSearchParams(location.search).get("token") };
const send = (url, options) => fetch(url, { ...options, headers });
document.addEventListener("htmx:configRequest", ({ detail }) => Object.assign(detail.headers, headers));

const byId = (id) => document.getElementById(id);
const dialog = document.querySelector("dialog");
const refusal = byId("refusal");
const form = new SettingsForm(byId("settings"), { send, address, onEdit: () => refusal.replaceChildren() });

function openSettings() {
  refusal.replaceChildren();
  dialog.showModal();
  form.show("", "", null);
}

async function save() {
  try {
    const reason = await form.refusal();
    if (reason) throw new Error(reason);
    await ask(send, address, "settings-save", new URLSearchParams(form.values()));
  } catch (error) {
    showMessage(refusal, error.message, "hm-bad");
    return;
  }
  dialog.close();
  dashboard.refresh();
}

const dashboard = new Dashboard(document.querySelector("main"), { send, address, openSettings });
byId("save").addEventListener("click", save);
byId("cancel").addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => dialog.open || byId("settings").replaceChildren());

const { classList } = document.documentElement;
const system = matchMedia("(prefers-color-scheme: light)");
const followTheme = () => classList.toggle("light-mode", (localStorage.theme ?? (system.matches ? "light" : "")) === "light");
system.addEventListener("change", followTheme);
byId("theme").addEventListener("click", () => {
  localStorage.theme = classList.contains("light-mode") ? "dark" : "light";
  followTheme();
});
followTheme();
dashboard.start();
