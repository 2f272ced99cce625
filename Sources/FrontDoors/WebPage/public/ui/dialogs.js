import { button, element, input, pressable } from "./dom.js";
import { icon } from "./icons.js";
import { explain } from "./toast.js";

/** @typedef {{label: string, icon: string, act: () => unknown}} Choice */

/** @param {string} title @param {import("./dom.js").Child[]} content */
export function sheet(title, ...content) {
  const body = element("div", {}, element("h2", {}, title), ...content);
  const dialog = /** @type {HTMLDialogElement} */ (element("dialog", { "aria-label": title }, body));
  const close = () => dialog.close();
  addEventListener("hashchange", close);
  dialog.addEventListener("click", (event) => event.target === dialog && close());
  dialog.addEventListener("close", () => {
    removeEventListener("hashchange", close);
    dialog.remove();
  });
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** @param {string} title @param {Choice[]} choices */
export function menu(title, choices) {
  const choose = (/** @type {Choice} */ choice) => {
    dialog.close();
    return choice.act();
  };
  const items = choices.map((choice) =>
    pressable("button.choice", () => choose(choice), icon(choice.icon), element("span", {}, choice.label)),
  );
  const dialog = sheet(title, ...items);
}

/** @param {HTMLDialogElement} dialog @returns {Promise<boolean>} */
const wasAccepted = (dialog) =>
  new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes")));

/** @param {string} title @param {string} note @param {string} verb */
export function confirm(title, note, verb) {
  const buttons = [
    button("Cancel", () => dialog.close()),
    button(verb, () => dialog.close("yes"), { isPrimary: true }),
  ];
  /** @type {HTMLDialogElement} */
  const dialog = sheet(title, element("p", {}, note), element("footer", {}, ...buttons));
  return wasAccepted(dialog);
}

/**
 * Gives the answer, or null. `check` gives a complaint, or "" for none.
 * @param {{title: string, label: string, verb: string, note?: string, value?: string, isSecret?: boolean,
 *   check: (answer: string) => Promise<string>}} question
 */
export async function ask({ title, label, verb, note, value, isSecret, check }) {
  const field = input({
    type: isSecret ? "password" : "text",
    value,
    required: true,
    "aria-label": label,
    placeholder: label,
  });
  const answer = () => (isSecret ? field.value : field.value.trim());
  const complaint = element("p.complaint", { role: "alert" });
  const buttons = [button("Cancel", () => dialog.close()), element("button.pill.primary", { type: "submit" }, verb)];
  const form = element("form", {}, field, complaint, element("footer", {}, ...buttons));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    complaint.textContent = await check(answer()).catch(explain);
    if (complaint.textContent) field.select();
    else dialog.close("yes");
  });
  /** @type {HTMLDialogElement} */
  const dialog = sheet(title, note && element("p", {}, note), form);
  field.select();
  return (await wasAccepted(dialog)) ? answer() : null;
}
