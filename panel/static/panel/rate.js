// One key per answer. Each control names its own key, so a key can never record another value than the one beside it.
const form = document.getElementById("answer");
const useKeys = document.getElementById("keys");
const comment = form.elements.comment;
const controlFor = (key) => [...form.querySelectorAll("[aria-keyshortcuts]")]
  .find((control) => control.getAttribute("aria-keyshortcuts").toLowerCase() === key.toLowerCase());

// Single-key shortcuts get in the way of speech input, so they can be turned off.
const showKeys = () => document.body.classList.toggle("no-keys", !useKeys.checked);
useKeys.parentElement.hidden = false;
useKeys.checked = localStorage.getItem("keys") !== "off";
useKeys.addEventListener("change", () => {
  localStorage.setItem("keys", useKeys.checked ? "on" : "off");
  showKeys();
});
showKeys();

let pressedOneAt = -Infinity;
document.addEventListener("keydown", (event) => {
  if (event.target === comment) {
    if (event.key === "Escape") comment.blur();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) controlFor("Enter").click();
    return;
  }
  if (!useKeys.checked || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Enter" && event.target.closest("a, button, summary")) return;

  // Someone who types 1 and 0 in one go means ten, not zero.
  const typedTen = event.key === "0" && event.timeStamp - pressedOneAt < 600;
  const control = (typedTen && controlFor("T")) || controlFor(event.key);
  pressedOneAt = event.key === "1" ? event.timeStamp : -Infinity;
  if (!control) return;
  event.preventDefault();
  if (control.matches("summary")) {
    control.parentElement.open = true;
    comment.focus();
  } else {
    control.focus({ preventScroll: true });
    control.click();
  }
});

let sending = false;
form.addEventListener("submit", () => { sending = true; });
window.addEventListener("beforeunload", (event) => {
  if (comment?.value.trim() && !sending) event.preventDefault();
});
