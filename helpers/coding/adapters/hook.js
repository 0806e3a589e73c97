// Runs `honcho-memory hook` with one payload. Whatever goes wrong, the agent gets an empty reply.
import { execFile } from "node:child_process";

export function hook([program, ...args], payload) {
  return new Promise((resolve) => {
    const child = execFile(program, args, { windowsHide: true }, (_, printed) => {
      try {
        const reply = JSON.parse(printed);
        const context = reply.hookSpecificOutput?.additionalContext ?? "";
        resolve({ context, message: reply.systemMessage, failed: reply.failed });
      } catch {
        resolve({ context: "" });
      }
    });
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  });
}
