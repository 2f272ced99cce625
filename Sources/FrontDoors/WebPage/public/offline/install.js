// Has the browser keep the page itself, so that it opens with the server away. Downloads are of no use without that.
import { announce } from "../news.js";
import { loadDownloads } from "./downloads.js";

const WORKER = "service-worker.js";
const OBSTACLES = {
  insecure:
    "Browsers keep music only for pages with a secure address, and this one starts with http://. " +
    "Give the server a certificate with web_certificate and web_key, and open it with https://.",
  unsupported: "This browser does not let a page store music. A private window is the usual cause.",
  refused: "This browser would not keep the page. Most often, it does not trust the server's certificate.",
};

/** @type {string | undefined} Why nothing can be downloaded. */
export let downloadObstacle;

/** The page's security policy lets only a Trusted Types policy name a script. */
function workerAddress() {
  const { trustedTypes } = /** @type {any} */ (window);
  return trustedTypes?.createPolicy("worker", { createScriptURL: () => WORKER }).createScriptURL("") ?? WORKER;
}

/** @param {string} obstacle */
function giveUp(obstacle) {
  downloadObstacle = obstacle;
  announce("downloads");
}

/** Resolves once the downloads are known. */
export async function install() {
  if (!isSecureContext) return giveUp(OBSTACLES.insecure);
  if (!navigator.serviceWorker || !window.caches) return giveUp(OBSTACLES.unsupported);
  const { serviceWorker } = navigator;
  serviceWorker.register(workerAddress()).catch(() => serviceWorker.controller || giveUp(OBSTACLES.refused));
  await loadDownloads().catch(() => giveUp(OBSTACLES.unsupported));
}
