import { button, element, iconButton, input, pressable } from "./dom.js";
import { explain } from "./explain.js";
import { icon } from "./icons.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {{label: string, icon: string, act: () => unknown}} Choice */
/** @typedef {{picture?: Child, detail?: string, extra?: Child}} About What a menu shows of its subject. */

/** @param {string} title @param {About} about @param {Child[]} content */
export function sheet(title, { picture, detail, extra }, ...content) {
  const text = element("div", {}, element("h2", {}, title), detail && element("p", {}, detail));
  const close = () => dialog.close();
  const subject = element("div.subject", {}, picture, text, iconButton("Close", "close", close));
  const body = element("div", { tabindex: -1 }, subject, extra, ...content);
  const dialog = /** @type {HTMLDialogElement} */ (element("dialog", { "aria-label": title }, body));
  addEventListener("popstate", close);
  dialog.addEventListener("click", (event) => event.target === dialog && close());
  dialog.addEventListener("close", () => {
    removeEventListener("popstate", close);
    dialog.remove();
  });
  document.body.append(dialog);
  dialog.showModal();
  body.focus();
  return dialog;
}

/** @param {string} title @param {Choice[]} choices @param {About} [about] */
export function menu(title, choices, about = {}) {
  const choose = (/** @type {Choice} */ choice) => {
    dialog.close();
    return choice.act();
  };
  const items = choices.map((choice) =>
    pressable("button.choice", () => choose(choice), icon(choice.icon), element("span", {}, choice.label)),
  );
  const dialog = sheet(title, about, element("div.choices", {}, ...items));
  return dialog;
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
  const dialog = sheet(title, { detail: note }, element("div.answers", {}, ...buttons));
  return wasAccepted(dialog);
}

/**
 * It stays open until `submit` gives "" in place of a complaint.
 * @param {{title: string, verb: string, note?: string, submit: () => Promise<string>}} question
 * @param {Child[]} content
 */
export function formSheet({ title, verb, note, submit }, ...content) {
  const complaint = element("p.complaint", { role: "alert" });
  const buttons = [button("Cancel", () => dialog.close()), element("button.pill.primary", { type: "submit" }, verb)];
  const form = element("form", {}, ...content, complaint, element("div.answers", {}, ...buttons));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    complaint.textContent = await submit().catch(explain);
    if (!complaint.textContent) dialog.close("yes");
  });
  /** @type {HTMLDialogElement} */
  const dialog = sheet(title, { detail: note }, form);
  return { dialog, accepted: wasAccepted(dialog) };
}

/**
 * Gives the answer, or null. `check` gives a complaint, or "" for none.
 * @param {{title: string, label: string, verb: string, note?: string, value?: string, isSecret?: boolean,
 *   check: (answer: string) => Promise<string>}} question
 */
export async function ask({ label, value, isSecret, check, ...question }) {
  const type = isSecret ? "password" : "text";
  const field = input({ type, value, required: true, "aria-label": label, placeholder: label });
  const answer = () => (isSecret ? field.value : field.value.trim());
  const { accepted } = formSheet({ ...question, submit: () => check(answer()).finally(() => field.select()) }, field);
  field.focus();
  field.select();
  return (await accepted) ? answer() : null;
}
