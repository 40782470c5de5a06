// The few behaviours that htmx and plain HTML do not give. Every page works without them.

document.addEventListener("click", (event) => {
  const target = event.target;
  if (target.closest("[data-print]")) window.print();
  const asking = target.closest("[data-confirm]");
  if (asking && !window.confirm(asking.dataset.confirm)) event.preventDefault();
  for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu.contains(target);
  if (target.dataset.pick) {
    const input = target.form.elements[target.dataset.pick];
    input.value = target.value;
    input.removeAttribute("aria-invalid");
    input.focus();
    for (const settled of target.closest(".field").querySelectorAll(".picks, .errorlist")) settled.remove();
  }
  if (target.matches("[data-check-all]")) {
    const name = target.dataset.checkAll;
    for (const box of target.form.querySelectorAll(`[name="${name}"], [name="more_${name}"]`)) box.checked = target.checked;
  }
});

document.addEventListener("keydown", ({ key }) => {
  const menu = document.querySelector("details.menu[open]");
  if (key !== "Escape" || !menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

// A form marked data-slow shows that it is under way, and is sent once however often its button is pressed.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.matches("[data-busy]")) event.preventDefault();
  form.toggleAttribute("data-busy", form.matches("[data-slow]"));
});
// Back restores a page as it was left, and Stop leaves it there.
const release = () => document.querySelector("[data-busy]")?.removeAttribute("data-busy");
window.addEventListener("pageshow", release);
window.navigation?.addEventListener("navigateerror", release);

// A form that comes back refused starts at its first fault, which on a phone may be far down.
document.querySelector('[aria-invalid="true"]')?.focus();

// On a phone, tabs scroll sideways.
for (const current of document.querySelectorAll("nav [aria-current]")) {
  current.parentElement.scrollLeft = current.offsetLeft + current.offsetWidth * 2 - current.parentElement.clientWidth;
}

for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, () => (document.getElementById("trouble").hidden = false));
}
document.addEventListener("htmx:afterSwap", () => (document.getElementById("trouble").hidden = true));

// Completion: an input with data-complete fills its datalist as one types. A suggestion may bring a value for the
// input named by data-fills, which is set unless the user has typed their own.
async function complete({ target: input }) {
  if (!input.dataset?.complete) return;
  const typed = input.value;
  const response = await fetch(`${input.dataset.complete}?${new URLSearchParams({ q: typed })}`);
  if (!response.ok || response.redirected) return;
  const { items, fill } = await response.json();
  if (input.value !== typed) return;
  input.list.replaceChildren(...items.map(({ value, label }) => new Option(label, value)));
  const other = input.form.elements[input.dataset.fills];
  if (!other || (other.value && other.value !== other.dataset.filled)) return;
  other.value = other.dataset.filled = fill ?? "";
  // Someone who has already moved there may be about to type, which should replace it.
  if (other === document.activeElement) other.select();
}
document.addEventListener("input", complete);
document.addEventListener("focusin", (event) => event.target.value === "" && complete(event));
