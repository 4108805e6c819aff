// The desk's behaviour, attached by data attributes because the content security policy allows no inline script.
(() => {
  const on = (type, selector, handle) =>
    document.addEventListener(type, (event) => {
      const element = event.target.closest?.(selector);
      if (element) handle(element, event);
    });

  // Unfold hides the page until its theme is set, which is too late for the browser's own autofocus.
  // After a refusal, the first field to mend comes before it.
  (document.querySelector("main [aria-invalid=true]:is(input, select, textarea)") ?? document.querySelector("[autofocus]"))?.focus();

  // Unfold would copy a chosen file's name into the nearest text field. This runs before its script sets that up.
  window.fileInputUpdatePath = () => {};

  for (const form of document.querySelectorAll("[data-selects-line]")) {
    const box = form.querySelector("textarea");
    const lines = box.value.split("\n").slice(0, form.dataset.selectsLine);
    const end = lines.join("\n").length;
    box.setSelectionRange(end - lines.at(-1).length, end);
    box.focus({ preventScroll: true });
    box.scrollTop = (lines.length - 6) * parseFloat(getComputedStyle(box).lineHeight);
  }

  // A button with a name hands its value to the dialog's field of that name, where no later update changes it.
  on("click", "[data-opens]", (button) => {
    const dialog = document.getElementById(button.dataset.opens) ?? button.nextElementSibling;
    if (button.name) dialog.querySelector("form").elements[button.name].value = button.value;
    dialog.showModal();
  });
  // Left in the address, the fragment would take the focus from the page that answers a form.
  on("click", ".skip", (link, event) => {
    event.preventDefault();
    document.querySelector(link.hash).focus();
  });
  on("click", "[data-closes]", (button) => button.closest("dialog").close());
  on("click", "[data-toggle]", (button) =>
    button.setAttribute("aria-expanded", button.getAttribute("aria-expanded") !== "true"));
  on("keydown", ".sidebar", (sidebar, event) => {
    const menu = sidebar.querySelector("[aria-expanded=true]");
    if (event.key !== "Escape" || !menu) return;
    menu.click();
    menu.focus();
  });
  on("click", "[data-copies]", async (button) => {
    const source = document.getElementById(button.dataset.copies);
    source.select?.();
    if (!navigator.clipboard) return; // Not on plain HTTP. The text is selected, at least.
    await navigator.clipboard.writeText(source.value ?? source.textContent);
    button.textContent = "Copied";
  });

  // A double click sends a form once. The mark is lifted again because a download leaves the page in place.
  on("submit", "form[method=post]", (form, event) => {
    if (event.defaultPrevented) return;
    if (form.ariaBusy === "true") return event.preventDefault();
    form.ariaBusy = "true";
    unsaved.delete(form);
    setTimeout(() => (form.ariaBusy = null), 4000);
  });

  // A button in a list reloads the page. The reader comes back to the same place, with the answer in sight.
  const rowsOfLists = () => [...document.querySelectorAll(".rows > li")];
  on("submit", ".rows form[method=post]", (form) => {
    const row = rowsOfLists().indexOf(form.closest(".rows > li"));
    sessionStorage.place = JSON.stringify({ page: location.pathname + location.search, top: scrollY, row });
  });
  const left = JSON.parse(sessionStorage.place ?? "{}");
  delete sessionStorage.place;
  if (left.top && left.page === location.pathname + location.search) {
    document.querySelector(".messages")?.classList.add("afloat");
    scrollTo(0, left.top);
    (rowsOfLists()[left.row] ?? rowsOfLists().at(-1))?.querySelector("button")?.focus({ preventScroll: true });
  }
  on("click", ".afloat", (messages) => messages.remove());

  const unsaved = new Set();
  on("input", "form[data-warns-unsaved]", (form) => unsaved.add(form));
  addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());

  // Changes only what differs, so that focus, scroll, selection, typing and open panels survive.
  function patch(old, fresh) {
    if (old.nodeName !== fresh.nodeName || old.id !== fresh.id) return old.replaceWith(fresh);
    if (old.nodeType !== Node.ELEMENT_NODE) {
      if (old.data === fresh.data) return;
      return fresh.data.startsWith(old.data) ? old.appendData(fresh.data.slice(old.length)) : (old.data = fresh.data);
    }
    if (old.matches("dialog[open], textarea, [data-keep]")) return;
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (name === "open" || value === old.getAttribute(name)) continue;
      value === null ? old.removeAttribute(name) : old.setAttribute(name, value);
    }
    patchChildren(old, fresh);
  }

  function patchChildren(old, fresh) {
    const children = [...fresh.childNodes];
    const wanted = new Set(children.map((child) => child.id));
    [...old.children].filter((child) => child.id && !wanted.has(child.id)).forEach((child) => child.remove());
    children.forEach((child, place) => {
      const here = old.childNodes[place];
      const twin = child.id ? [...old.children].find((each) => each.id === child.id) : here?.id ? null : here;
      if (!twin) return old.insertBefore(child, here ?? null);
      while (old.childNodes[place] !== twin && !old.childNodes[place].id) old.childNodes[place].remove();
      if (old.childNodes[place] !== twin) old.insertBefore(twin, old.childNodes[place]);
      patch(twin, child);
    });
    while (old.childNodes.length > children.length) old.lastChild.remove();
  }

  async function refresh(region) {
    const response = await fetch(region.dataset.live || location.href);
    if (response.redirected) return region.removeAttribute("data-live"), location.reload(); // Signed out.
    if (!response.ok) throw new Error(response.statusText);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById(region.id);
    patch(region, fresh);
    htmx.process(region);
    region.dispatchEvent(new CustomEvent("desk:refreshed", { bubbles: true }));
  }

  async function keepLive(region) {
    while (region.matches("[data-live]")) {
      await new Promise((wake) => setTimeout(wake, 1000 * (region.dataset.every ?? 2)));
      if (document.hidden) continue;
      const answered = await refresh(region).then(() => true, () => false);
      document.getElementById("out-of-touch").hidden = answered;
    }
  }
  document.querySelectorAll("[data-live]").forEach(keepLive);
})();
