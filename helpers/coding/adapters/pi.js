// A pi extension that passes each event to the hook, and puts the reply where the model reads it.
import { hook } from "./hook.js";

const textOf = (content) => content.filter((part) => part.type === "text").map((part) => part.text).join("\n");

export default function ({ command, watched, tools }, pi) {
  let briefing = "";
  let stopping = Promise.resolve();

  async function send(ctx, event, fields, ...options) {
    const { sessionManager: session, cwd, ui } = ctx;
    const from = { session_id: session.getSessionId(), transcript_path: session.getSessionFile(), cwd };
    await stopping;
    const reply = await hook([...command, ...options], { hook_event_name: event, ...from, ...fields });
    if (reply.message && event !== "CallTool") ui.notify(reply.message, reply.failed ? "error" : "info");
    return reply;
  }

  async function start(ctx, source) {
    briefing = (await send(ctx, "SessionStart", { source })).context;
  }

  pi.on("session_start", (_, ctx) => start(ctx, "resume"));
  pi.on("session_compact", (_, ctx) => start(ctx, "compact"));
  pi.on("session_before_compact", async (_, ctx) => void (await send(ctx, "PreCompact")));
  pi.on("session_shutdown", async (_, ctx) => void (await send(ctx, "SessionEnd")));
  pi.on("before_agent_start", ({ systemPrompt }) =>
    briefing ? { systemPrompt: `${systemPrompt}\n\n${briefing}` } : undefined,
  );

  // This event has what was typed, before a skill or a template is put in its place.
  pi.on("input", async ({ text, source }, ctx) => {
    if (source === "extension") return;
    const { context } = await send(ctx, "UserPromptSubmit", { prompt: text });
    const message = { customType: "honcho-memory", content: context, display: false };
    if (context) pi.sendMessage(message, { deliverAs: ctx.isIdle() ? "nextTurn" : "steer" });
  });

  pi.on("tool_result", async ({ toolName, input, details, content, isError }, ctx) => {
    if (!isError && !watched.includes(toolName)) return;
    const tool_response = { stdout: textOf(content), exit_code: Number(isError) };
    const fields = { tool_name: toolName, tool_input: { todos: details?.todos, ...input }, tool_response };
    const { context } = await send(ctx, "PostToolUse", fields);
    if (context) return { content: [...content, { type: "text", text: context }] };
  });

  pi.on("agent_end", async ({ messages }, ctx) => {
    const last = messages.findLast((message) => message.role === "assistant");
    await (stopping = send(ctx, "Stop", { last_assistant_message: textOf(last?.content ?? []) }));
  });

  for (const [name, event, description] of [
    ["load-memory", "LoadMemory", "Add the briefing, with what matches a topic"],
    ["reload-memory", "ReloadMemory", "Make the briefing anew"],
  ]) {
    pi.registerCommand(name, {
      description,
      async handler(prompt, ctx) {
        const reply = await send(ctx, event, { prompt }, "--wait");
        if (reply.message && !reply.failed) briefing = reply.context;
      },
    });
  }

  // pi has no MCP, so it gets the server's tools here.
  for (const { name, description, inputSchema } of tools) {
    pi.registerTool({
      name,
      label: name,
      description,
      parameters: inputSchema,
      async execute(_, tool_input, signal, onUpdate, ctx) {
        const reply = await send(ctx, "CallTool", { tool_name: name, tool_input }, "--wait");
        if (!reply.context) throw new Error(reply.message ?? "Memory did not answer.");
        return { content: [{ type: "text", text: reply.context }], details: {} };
      },
    });
  }
}
