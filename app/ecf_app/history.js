// Streamlit changes the page and its parameters in separate steps of the browser's history, so Back would
// stop at one page with the parameters of another. Here, all that follows from one action makes one step.
if (!window.ecfHistory) {
  window.ecfHistory = { stepTaken: true };
  const push = history.pushState.bind(history);
  history.pushState = (...address) => {
    ecfHistory.stepTaken ? history.replaceState(...address) : push(...address);
    ecfHistory.stepTaken = true;
  };
  for (const action of ["pointerdown", "click", "keydown", "input"])
    addEventListener(action, () => (ecfHistory.stepTaken = false), true);
  addEventListener("popstate", () => (ecfHistory.stepTaken = true), true);
}
