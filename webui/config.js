// Ties the settings form to Agent Zero's settings modal, whose state is `context`.
import { fetchApi } from "/js/api.js";
import { SettingsForm } from "./settings-form.js";

const ADDRESS = "/api/plugins/honcho_memory/page";

globalThis.honchoMemorySettings = (context) => {
  const saveInHost = context.save;
  let form;
  // The modal replaces its settings on a change of scope and on a reset; so does an edit here.
  let known;
  let refusal = "";

  function takeValues() {
    context.settings = form.values();
    known = context.settings;
    if (context.error === refusal) context.error = null;
  }

  async function follow() {
    if (context.isLoading || !context.pluginName || context.settings === known) return;
    known = context.settings;
    // The host cannot read a hand-edited file that the plugin can, and then hands over nothing.
    const values = !Array.isArray(known) && typeof known === "object" && Object.keys(known).length ? known : null;
    if (await form.show(context.projectName || "", context.agentProfileKey || "", values)) context.error = null;
  }

  // The host would say no more than "Save failed".
  async function save() {
    context.isSaving = true;
    refusal = await form.refusal();
    context.isSaving = false;
    if (refusal) {
      context.error = refusal;
      return;
    }
    takeValues();
    await saveInHost.call(context);
  }

  return {
    init() {
      form = new SettingsForm(this.$el.firstElementChild, { send: fetchApi, address: ADDRESS, onEdit: takeValues });
      context.save = save;
      this.$watch(() => [context.settings, context.isLoading], follow);
      follow();
    },
    destroy() {
      context.save = saveInHost;
    },
  };
};
