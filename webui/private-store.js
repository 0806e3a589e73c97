import { createStore } from "/js/AlpineStore.js";
import { callJsonApi } from "/js/api.js";
import { store as chats } from "/components/sidebar/chats/chats-store.js";
import { toastFrontendError } from "/components/notifications/notification-store.js";

let followed = null;
let latest = 0;

export const store = createStore("honchoPrivate", {
  enabled: false,
  isPrivate: false,
  locked: false,
  keptIn: "",
  /** A chat was begun from the welcome screen, whose message box then gives way to a new one. */
  wantsFocus: false,

  get label() {
    if (this.isPrivate) return "Private: not remembered";
    return this.keptIn ? `Remembering in ${this.keptIn} only` : "Remembering";
  },

  get hint() {
    if (this.locked) return "Honcho Memory stores nothing of this chat, because of the settings or of what the chat already holds.";
    if (this.keptIn && !this.isPrivate) return "This chat has left an isolated project, and is still remembered only there.";
    return this.isPrivate
      ? "Honcho Memory stores and sends nothing of this chat. Click to remember it again."
      : "Honcho Memory remembers this chat. Click to make it private.";
  },

  // The host replaces `context` on every update; only these parts of it can change the state.
  follow(chat, context) {
    const state = JSON.stringify([chat, context?.honcho_private, context?.project?.name, context?.agent_profile, context?.running]);
    if (state === followed) return;
    followed = state;
    queueMicrotask(() => this.refresh());
  },

  focusIfWanted() {
    if (!this.wantsFocus) return;
    this.wantsFocus = false;
    document.getElementById("chat-input")?.focus();
    getSelection().modify("move", "forward", "documentboundary");
  },

  async refresh() {
    await this.ask(chats.selected).catch(() => {
      followed = null;
    });
  },

  async set(wanted) {
    // On the welcome screen there is no chat yet to make private.
    this.wantsFocus = !chats.selected;
    const chat = chats.selected || (await chats.newChat());
    if (!chat) return;
    try {
      await this.ask(chat, { private: wanted });
    } catch {
      void toastFrontendError("The chat's privacy was not changed. Try /private.", "Honcho Memory");
    }
  },

  async ask(chat, change = {}) {
    const number = ++latest;
    const answer = await callJsonApi("/plugins/honcho_memory/private", { context: chat || "", ...change });
    if (number !== latest) return;
    this.enabled = answer.enabled;
    this.isPrivate = Boolean(answer.private);
    this.keptIn = answer.kept_in || "";
    this.locked = Boolean(answer.locked);
  },
});
