// A table reports a selected cell, but not whether a click chose it or the keyboard is only passing through.
addEventListener("keydown", () => (window.ecfUsedKeyboard = true), true);
addEventListener("pointerdown", () => (window.ecfUsedKeyboard = false), true);

export default function ({ parentElement, setStateValue, setTriggerValue }) {
  const table = parentElement.closest("[class*='st-key-table-']");
  const use = (keyboard) => {
    if (keyboard !== Boolean(table.keyboard)) setStateValue("keyboard", (table.keyboard = keyboard));
  };
  const listeners = {
    focusin: () => window.ecfUsedKeyboard && use(true),
    pointerdown: () => use(false),
    keydown: ({ key, target }) => {
      use(true);
      if (key === "Enter" && target.closest("canvas")) setTriggerValue("enter", true);
    },
  };
  table.listening?.abort();
  const { signal } = (table.listening = new AbortController());
  for (const [event, listener] of Object.entries(listeners))
    table.addEventListener(event, listener, { signal, capture: true });
}
