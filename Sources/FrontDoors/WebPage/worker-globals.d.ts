/** The server puts this before the text of the service worker. */
declare const PAGE: { version: string; files: string[] };
