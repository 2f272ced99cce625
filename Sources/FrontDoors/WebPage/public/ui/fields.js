// Controls that hold a value.
import { element, input } from "./dom.js";
import { icon } from "./icons.js";

/** @param {string} label @param {string} value @param {(text: string) => unknown} didType */
export function searchField(label, value, didType) {
  const attributes = { type: "search", placeholder: label, "aria-label": label, value };
  const field = input({ ...attributes, autocapitalize: "off", spellcheck: "false" });
  field.addEventListener("input", () => didType(field.value.trim()));
  // That puts a phone's keyboard away.
  field.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && field.blur());
  return element("label.search", {}, icon("search"), field);
}

/**
 * @param {string} label
 * @param {Record<string, string>} options Labels by their values.
 * @param {string} chosen
 * @param {(value: string) => unknown} didChoose
 */
export function select(label, options, chosen, didChoose) {
  const items = Object.entries(options).map(([value, text]) =>
    element("option", { value, selected: value === chosen }, text),
  );
  const control = /** @type {HTMLSelectElement} */ (element("select", { "aria-label": label }, ...items));
  control.addEventListener("change", () => didChoose(control.value));
  return element("span.select", {}, control, icon("down"));
}

/** @param {string} label @param {boolean} isOn @param {(isOn: boolean) => unknown} change */
export function toggle(label, isOn, change) {
  const box = input({ type: "checkbox", role: "switch", checked: isOn });
  const tellState = () => box.setAttribute("aria-checked", String(box.checked));
  box.addEventListener("change", async () => {
    try {
      await change(box.checked);
    } catch (error) {
      box.checked = !box.checked;
      throw error;
    } finally {
      tellState();
    }
  });
  tellState();
  return element("label.toggle", {}, element("span", {}, label), box);
}

/** News of an earlier value can come after the last reply. It must not pull a slider back between two keys. */
const SETTLING_MS = 400;

/**
 * A slider that sends its value while it moves, one request at a time.
 * @param {string} label
 * @param {() => number} read
 * @param {(percent: number) => unknown} send
 */
export function volumeSlider(label, read, send) {
  const { control, show } = slider(label);
  let isSending = false;
  let settlingCount = 0;
  const update = () => isSending || settlingCount > 0 || show(read());
  const settle = () => {
    settlingCount -= 1;
    update();
  };
  control.addEventListener("input", async () => {
    if (isSending) return;
    isSending = true;
    try {
      for (let sent = ""; sent !== control.value; ) await send(Number((sent = control.value)));
    } catch (error) {
      show(read());
      throw error;
    } finally {
      isSending = false;
      settlingCount += 1;
      setTimeout(settle, SETTLING_MS);
    }
  });
  const bar = element("div.volume", {}, icon("quiet"), control, icon("volume"));
  return { bar, update };
}

/**
 * A slider that takes no other value while it is in the user's hand.
 * @param {string} label
 */
export function slider(label) {
  const control = input({ type: "range", "aria-label": label, min: 0, max: 100, value: 0 });
  let isHeld = false;
  const paint = () =>
    control.style.setProperty("--filled", `${(100 * Number(control.value)) / (Number(control.max) || 1)}%`);
  control.addEventListener("input", paint);
  control.addEventListener("pointerdown", () => (isHeld = true));
  // Later than the `change` event, which reads the value.
  for (const end of ["pointerup", "pointercancel"])
    control.addEventListener(end, () => setTimeout(() => (isHeld = false)));
  const show = (/** @type {number} */ value) => {
    if (!isHeld) control.value = String(value);
    paint();
  };
  return { control, show };
}
