// An OpenCode plugin that passes each event to the hook, and puts the reply where the model reads it.
import { homedir } from "node:os";
import { join } from "node:path";
import { hook } from "./hook.js";

const database_path = join(process.env.XDG_DATA_HOME || join(homedir(), ".local/share"), "opencode/opencode.db");
const typed = (parts) =>
  parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text).join("\n");

export default async function ({ command, server, watched }, { client, directory }) {
  const sessions = new Map();
  const commands = new Map();
  let stopping = Promise.resolve();

  async function send(session, event, fields) {
    const from = { session_id: session.root, agent_id: session.agent, cwd: directory };
    const { context, message } = await hook(command, { hook_event_name: event, ...from, ...fields });
    if (message) client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {});
    return context;
  }

  async function open(id) {
    const parent = (await client.session.get({ path: { id } })).data?.parentID;
    if (parent) return { root: (await sessionOf(parent)).root, agent: id };
    const session = { root: id };
    const messages = (await client.session.messages({ path: { id } })).data ?? [];
    session.prompts = messages.filter(({ info }) => info.role === "user").map(({ parts }) => typed(parts));
    session.briefing = send(session, "SessionStart", { source: "resume", prompts: session.prompts });
    await session.briefing;
    return session;
  }

  function sessionOf(id) {
    if (!sessions.has(id)) sessions.set(id, open(id).catch(() => ({ root: id })));
    return sessions.get(id);
  }

  async function stop(id) {
    const session = await sessionOf(id);
    const fields = { last_assistant_message: session.answer ?? "", prompts: session.prompts, database_path };
    session.answer = "";
    await send(session, "Stop", fields);
  }

  return {
    async config(config) {
      config.mcp = { "honcho-memory": { type: "local", command: server }, ...config.mcp };
    },
    // The message that follows holds the command's template, which the user did not type.
    async "command.execute.before"(input) {
      commands.set(input.sessionID, `/${input.command} ${input.arguments}`);
    },
    async "chat.message"({ sessionID }, { message, parts }) {
      await stopping;
      const session = await sessionOf(sessionID);
      const prompt = commands.get(sessionID) ?? typed(parts);
      commands.delete(sessionID);
      session.prompts?.push(prompt);
      const text = await send(session, "UserPromptSubmit", { prompt });
      // Parts are ordered by their ids.
      const id = `${parts.at(-1)?.id ?? "prt_"}memory`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      // A session's title may come from another model, which needs no briefing.
      if (system[0]?.startsWith("You are a title generator")) return;
      const briefing = sessionID && (await (await sessionOf(sessionID)).briefing);
      if (briefing) system.push(briefing);
    },
    async "tool.execute.after"({ tool, sessionID, args }, result) {
      const session = await sessionOf(sessionID);
      session.answer = "";
      if (!watched.includes(tool)) return;
      const tool_response = { stdout: result?.output, exit_code: result?.metadata?.exit };
      const context = await send(session, "PostToolUse", { tool_name: tool, tool_input: args, tool_response });
      if (context && typeof result?.output === "string") result.output += `\n\n${context}`;
    },
    async "experimental.text.complete"({ sessionID }, { text }) {
      const session = await sessionOf(sessionID);
      if (!session.isCompacting) session.answer = text;
    },
    async "experimental.session.compacting"({ sessionID }) {
      const session = await sessionOf(sessionID);
      session.isCompacting = true;
      await send(session, "PreCompact");
      session.briefing = send(session, "SessionStart", { source: "compact" });
    },
    async event({ event: { type, properties } }) {
      if (!["session.idle", "session.compacted"].includes(type)) return;
      if (type === "session.idle") stopping = stopping.then(() => stop(properties.sessionID));
      (await sessionOf(properties.sessionID)).isCompacting = false;
    },
    async dispose() {
      await stopping;
      await Promise.all([...sessions.values()].map(async (session) => send(await session, "SessionEnd")));
    },
  };
}
