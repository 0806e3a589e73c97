// Draws memory's quiet lines in a chat, as plain text and with their buttons.
import { fetchApi } from "/js/api.js";
import { ask } from "/plugins/honcho_memory/webui/web.js";

const LABELS = { undo: "Undo", restore: "Undo", accept: "Accept", reject: "Reject" };
const TAKEN = { undo: "Undone.", restore: "Undone.", accept: "Accepted.", reject: "Rejected." };
const LINE = "flex:none;box-sizing:border-box;width:100%;padding:.3rem .6rem;font-size:var(--font-size-small);white-space:pre-wrap;overflow-wrap:anywhere";
const BUTTON = "margin-left:.6rem;padding:.15rem .2rem;border:0;background:none;color:inherit;font:inherit;font-weight:600;text-decoration:underline;cursor:pointer";

export default function register(extension) {
  if (extension.type === "honcho_line") extension.handler = draw;
}

function make(tag, text, style) {
  const element = document.createElement(tag);
  element.textContent = text;
  element.style.cssText = style;
  return element;
}

function draw({ id, content, kvps }) {
  const drawn = document.getElementById(`message-${id}`);
  const { actions = [], taken, ...fields } = kvps ?? {};
  if (drawn && drawn.dataset.content === content && !(taken && drawn.querySelector("button"))) return { element: drawn };
  const [headline, ...details] = (content ?? "").split("\n");
  const line = make("div", headline, `${LINE};color:var(--color-text${actions.length ? "-muted" : ""})`);
  Object.assign(line, { id: `message-${id}`, className: "honcho-line", dir: "auto" });
  line.dataset.content = content;
  const buttons = line.appendChild(make("span", "", ""));
  buttons.role = "status";
  if (taken) buttons.append(make("strong", ` ${TAKEN[taken]}`, ""));
  for (const action of actions) {
    buttons.appendChild(make("button", LABELS[action], BUTTON)).onclick = async () => {
      const body = new URLSearchParams({ ...fields, action });
      const said = await ask(fetchApi, "/api/plugins/honcho_memory/page", "note-line", body).then(
        (response) => response.text(),
        (error) => error.message,
      );
      buttons.replaceChildren(make("strong", ` ${said}`, ""));
    };
  }
  line.append(make("div", details.join("\n"), ""));
  // A group of its own would part a running turn's steps, and leave the first ones "Processing...".
  const history = document.getElementById("chat-history");
  if (drawn) drawn.replaceWith(line);
  else (history.lastElementChild ?? history).append(line);
  return { element: line };
}
