// Adding a type, saving the model, and the list of keys.

import { call } from "./api.js";
import { byId, counted, element } from "./dom.js";

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.querySelector("[data-close]").addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => byId("text").focus());
}

export function showHelp() {
  byId("help").showModal();
}

export function askForType(kind, onAdded) {
  const dialog = byId("new-type");
  const form = dialog.querySelector("form");
  const error = dialog.querySelector(".error");
  byId("new-type-title").textContent = kind === "spans" ? "Add a type" : "Add a class";
  form.reset();
  error.textContent = "";
  form.onsubmit = async (event) => {
    event.preventDefault();
    const words = form.elements.words.value.split(",").map((word) => word.trim());
    try {
      await call("add_type", { name: form.elements.type.value.trim(), words: words.filter(Boolean) });
    } catch (refusal) {
      error.textContent = refusal.message;
      return;
    }
    dialog.close();
    onAdded();
  };
  dialog.showModal();
}

export function offerToSave(status, onSaved) {
  const [dialog, button, text, commands] = ["save", "do-save", "save-text", "commands"].map(byId);
  const error = dialog.querySelector(".error");
  const folder = () => element("code", {}, status.output_dir);
  if (button.disabled) return dialog.showModal(); // It is still saving.

  const source = status.answered ? `your ${counted(status.answered, "answer")}` : "the names alone";
  const warning = status.holds_model ? " That folder holds a model, which this one replaces." : "";
  text.replaceChildren(`The model has learned from ${source}. It will be saved in `, folder(), `.${warning}`);
  Object.assign(button, { hidden: false, textContent: status.holds_model ? "Replace the model" : "Save" });
  commands.replaceChildren();
  error.textContent = "";

  button.onclick = async () => {
    Object.assign(button, { disabled: true, textContent: "Saving…" });
    try {
      const saved = await call("save", { replace: status.holds_model });
      text.replaceChildren("The model is in ", folder(), ". You can go on labelling, and save it again.");
      commands.replaceChildren(...saved.commands.map(command));
      error.textContent = "";
      button.hidden = true;
      dialog.querySelector("[data-close]").focus();
      onSaved();
    } catch (refusal) {
      error.textContent = refusal.message;
    }
    Object.assign(button, { disabled: false, textContent: "Try again" });
  };
  dialog.showModal();
}

function command([title, line]) {
  const copy = element("button", { className: "quiet" }, "Copy");
  copy.addEventListener("click", async () => {
    await navigator.clipboard.writeText(line);
    copy.textContent = "Copied";
  });
  const words = line.split(/( )/).map((word) => (word === " " ? word : element("span", {}, word)));
  return element("div", { className: "command" }, element("h3", {}, title), element("code", {}, ...words), copy);
}
