// The keys that Subsonic apps log in with.
import { follow } from "../../news.js";
import { fields, records, request, run } from "../../server/protocol.js";
import { ask, confirm, sheet } from "../../ui/dialogs.js";
import { button, caption, element, fill, iconButton, input } from "../../ui/dom.js";
import { explain } from "../../ui/explain.js";
import { moment } from "../../ui/format.js";
import { icon } from "../../ui/icons.js";
import { part, screen } from "../../ui/screen.js";
import { toast } from "../../ui/toast.js";

/** The page's own address, unless that would lead a phone to itself. Undefined if no other machine is served. */
async function addressForApps() {
  const isLoopback = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
  if (!isLoopback) return new URL(".", location.href).href.slice(0, -1);
  const response = await request("api/addresses");
  return (response.ok && (await response.text()).split("\n")[0]) || undefined;
}

/** @param {string} label @param {string} value */
function copyable(label, value) {
  const box = input({ type: "text", readonly: true, value, "aria-label": label });
  // The clipboard's newer interface is missing on a page without TLS.
  const copy = () => {
    box.select();
    if (document.execCommand("copy")) toast("Copied");
  };
  const control = iconButton(`Copy the ${label.toLowerCase()}`, "copy", copy);
  return element("div.field", {}, element("span", {}, label), element("div.copyable", {}, box, control));
}

/** @param {string | undefined} address */
const addressFields = (address) => [
  copyable("Address", address ?? location.origin),
  !address && element("p", {}, "Only apps on this computer can reach it. For a phone, change bind_to_address."),
];

async function addKey() {
  let secret = "";
  const check = async (/** @type {string} */ name) => {
    secret = fields(await run("keyadd", name)).key;
    return "";
  };
  const note = "Name it after the phone or the app, such as ada-phone. It is the user name there.";
  const name = await ask({ title: "New key", label: "Name", verb: "Create", note, check });
  if (name === null) return;
  const address = await addressForApps().catch(() => undefined);
  const done = button("Done", () => dialog.close(), { isPrimary: true });
  const dialog = sheet(
    "Type this into the app",
    { detail: "Add a Subsonic server there. The password is shown only this once." },
    ...addressFields(address),
    copyable("User name", name),
    copyable("Password", secret),
    element("div.answers", {}, done),
  );
}

/** @param {import("../../router.js").Visit} visit */
export function keys({ signal }) {
  const address = element("div.card");
  const list = element("div.card");
  /** @param {import("../../server/protocol.js").Fields} key */
  const row = ({ name, Added }) => {
    const revoke = async () => {
      if (!(await confirm(`Revoke ${name}?`, "The app that uses it is logged out.", "Revoke"))) return;
      await run("keydelete", name);
      await update();
    };
    const text = element("div.main", {}, icon("key"), caption(name, `Made ${moment(Added)}`));
    return element("div.row", {}, text, iconButton(`Revoke ${name}`, "trash", revoke));
  };
  const update = async () => {
    const found = await addressForApps();
    fill(address, found, () => addressFields(found));
    try {
      const all = records(await run("listkeys"), "name");
      fill(list, all, () => (all.length > 0 ? all.map(row) : [element("p", {}, "No app has a key yet.")]));
    } catch (error) {
      fill(list, explain(error), () => [element("p.complaint", {}, explain(error))]);
    }
  };
  follow(["connection"], update, signal);
  const add = button("New key", () => addKey().then(update), { symbol: "plus" });
  const hint = element("p.hint", {}, "Subsonic apps stream and download your music. Give each a key of its own.");
  return screen(
    { title: "App keys", controls: [add] },
    hint,
    element("div.column", {}, part("Server", address), part("Keys", list)),
  );
}
