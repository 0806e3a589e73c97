// Ties the dashboard to Agent Zero's modal, its chats and its settings.
import { fetchApi } from "/js/api.js";
import { store as chats } from "/components/sidebar/chats/chats-store.js";
import { store as settings } from "/components/plugins/plugin-settings-store.js";
import { Dashboard } from "./dashboard.js";

async function openChat(id) {
  await chats.selectChat(id);
  // The plugin list may lie beneath the dashboard.
  for (const _ of document.querySelectorAll(".modal.show")) await globalThis.closeModal();
}

globalThis.honchoMemoryDashboard = () => {
  let dashboard;
  const afterSettings = ({ detail }) => detail?.modalPath?.includes("plugin-settings") && dashboard.refresh();
  return {
    init() {
      dashboard = new Dashboard(this.$el.firstElementChild, {
        send: fetchApi,
        address: "/api/plugins/honcho_memory/page",
        openSettings: () => settings.openConfig("honcho_memory"),
        findChat: (id) => chats.contexts.find((chat) => chat.id === id),
        openChat,
      });
      dashboard.start();
      document.addEventListener("modal-closed", afterSettings);
    },
    destroy() {
      document.removeEventListener("modal-closed", afterSettings);
    },
  };
};
