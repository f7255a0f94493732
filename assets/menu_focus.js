// Streamlit puts an open menu at the end of the document, a whole page of Tabs from its button.

const OPEN_POPOVER = '[data-testid="stPopoverButton"][aria-expanded="true"]';
const OPEN_MENU = '[data-testid="stMenuButton"] [aria-expanded="true"]';

function enterPopover({ key, shiftKey, target }) {
  if (key !== "Tab" || shiftKey || !target.matches(OPEN_POPOVER)) return;
  const popover = document.querySelector('[data-testid="stPopoverBody"]');
  popover.tabIndex = -1;
  popover.focus(); // from here, the Tab itself goes on to the first control
}

function chooseFromMenu({ key, target }) {
  const button = document.querySelector(OPEN_MENU);
  if (!button || !["Enter", " "].includes(key) || !target.closest('[role="menu"]')) return;
  // In a menu that has just opened, the first item looks focused and is not.
  if (target.role === "menu") target.querySelector("[data-focused]")?.click();
  document.addEventListener("keyup", () => setTimeout(() => button.focus()), {
    once: true,
    capture: true,
  });
}

export default function () {
  // A listener that is already there is not added twice.
  document.addEventListener("keydown", enterPopover, true);
  document.addEventListener("keydown", chooseFromMenu, true);
}
