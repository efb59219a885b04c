/** @import { Attachment, Case } from "./data.d.ts" */
import { button, el } from "./dom.js";

/**
 * A page that is served over plain HTTP has no clipboard, so there the text is only selected.
 * @param {string} label
 * @param {HTMLElement} source
 */
function copier(label, source) {
  const element = button(label, async () => {
    try {
      await navigator.clipboard.writeText(source.textContent ?? "");
      element.textContent = "Copied";
    } catch {
      getSelection()?.selectAllChildren(source);
      element.textContent = "Selected";
    }
  });
  return element;
}

/**
 * @param {string} path
 * @param {string} text
 */
function showFile(path, text) {
  const name = path.replace(/^.*[\\/]/, "");
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  const source = el("pre", { tabindex: "0" }, text);
  const bar = el(
    "div",
    "tools",
    el("h2", "", name),
    el("a", { href, download: name, class: "save" }, "Save"),
    copier("Copy", source),
    button("Close", () => dialog.close()),
  );
  const dialog = el("dialog", { class: "card", "aria-label": name }, bar, source);
  dialog.addEventListener("close", () => {
    dialog.remove();
    URL.revokeObjectURL(href);
  });
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * A file that is too large for the page is a link to the one beside it.
 * @param {Attachment} file
 */
function fileButton({ label, path, text }) {
  if (text !== null) return button(label, () => showFile(path, text));
  return el("a", { href: `./${path.split(/[\\/]/).map(encodeURIComponent).join("/")}` }, label);
}

/**
 * The command that replays the case, and its files.
 * @param {Case} item
 */
export function toolsOf({ replay, files }) {
  const commands = replay.flatMap((text, index) => {
    const command = el("code", "replay", text);
    return [index > 0 && "or", command, copier("Copy command", command)];
  });
  return files.length > 0 && el("div", "tools", commands, files.map(fileButton));
}
