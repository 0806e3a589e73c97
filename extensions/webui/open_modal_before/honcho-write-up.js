// A welcome card's button can only open a modal. This begins the write-up that the card offers, and then lets it open.
import { fetchApi } from "/js/api.js";
import { toastFrontendError } from "/components/notifications/notification-store.js";
import { ask } from "/plugins/honcho_memory/webui/web.js";

const DASHBOARD = "/plugins/honcho_memory/webui/main.html";
// The second half of a double click would close the modal, or press something in it.
const DOUBLE_CLICK = 500;

let isBeginning = false;

export default async function beginWriteUp(opening) {
  if (opening.modalPath !== `${DASHBOARD}?write-up`) return;
  opening.modalPath = DASHBOARD;
  opening.cancel = isBeginning;
  if (isBeginning) return;
  isBeginning = true;
  const pause = new Promise((resolve) => setTimeout(resolve, DOUBLE_CLICK));
  try {
    await ask(fetchApi, "/api/plugins/honcho_memory/page", "welcome-accept", new URLSearchParams());
  } catch (error) {
    toastFrontendError(error.message, "Honcho Memory");
  }
  await pause;
  isBeginning = false;
}
