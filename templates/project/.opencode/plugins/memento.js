// Written by memento. It passes opencode's events to memento-hook, which holds all the rules.
import { execFile } from "node:child_process";

const NOT_FOUND =
  "Tell the user: memento-hook could not be run, so one-way doors are not checked in this session.";
const TOOLS_WITH_NOTES = ["bash", "read", "edit", "write", "apply_patch"];

export const Memento = async ({ directory }) => {
  const briefs = new Map();
  const warnings = new Map(); // By call. Before a tool, only an error reaches the model.

  // Gives null if the hook could not be run, which must never stop the work.
  function ask(call, session, fields) {
    const [program, ...words] = call.split(" ");
    const options = { cwd: directory, timeout: 10000 };
    const payload = { session_id: session, cwd: directory, ...fields };
    return new Promise((resolve) => {
      const hook = execFile(program, words, options, (_error, stdout) => {
        try {
          resolve(JSON.parse(stdout).hookSpecificOutput ?? {});
        } catch {
          resolve(null);
        }
      });
      hook.stdin?.on("error", () => {});
      hook.stdin?.end(JSON.stringify(payload));
    });
  }

  async function brief(session) {
    const fields = { source: "resume" };
    const reply = await ask("memento-hook brief opencode", session, fields);
    return reply ? reply.additionalContext : NOT_FOUND;
  }

  async function notes(session, fields) {
    const reply = await ask("memento-hook notes opencode", session, fields);
    return reply?.additionalContext;
  }

  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!sessionID) return;
      if (!briefs.has(sessionID)) briefs.set(sessionID, brief(sessionID));
      const text = await briefs.get(sessionID);
      if (text) output.system.push(text);
    },

    "experimental.session.compacting": async ({ sessionID }) => {
      briefs.delete(sessionID);
      await notes(sessionID, { trigger: "auto" });
    },

    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.find((part) => part.type === "text");
      const text = typed && (await notes(sessionID, { prompt: typed.text }));
      if (text) {
        parts.push({ ...typed, id: `${typed.id}m`, text, synthetic: true });
      }
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      if (tool !== "bash") return;
      const fields = { tool_name: tool, tool_input: args };
      const reply = await ask("memento-hook doors opencode", sessionID, fields);
      if (reply?.permissionDecision) {
        throw new Error(reply.permissionDecisionReason);
      }
      warnings.set(callID, reply?.additionalContext);
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      if (!TOOLS_WITH_NOTES.includes(tool)) return;
      const text = await notes(sessionID, {
        tool_name: tool,
        tool_input: args,
        tool_response: result.output,
      });
      const told = [warnings.get(callID), text].filter(Boolean);
      warnings.delete(callID);
      result.output = [result.output, ...told].join("\n\n");
    },
  };
};
