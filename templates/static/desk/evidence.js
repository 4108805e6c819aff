// The evidence view. Every verdict is a plain link, and this only saves loading the whole page for it.
(() => {
  document.getElementById("checking")?.addEventListener("desk:refreshed", ({ target }) => {
    if (!target.dataset.live) location.replace(location.href);
  });

  const view = document.getElementById("evidence");
  const panel = document.getElementById("claim");
  if (!panel) return;
  const all = (selector) => [...view.querySelectorAll(selector)];
  const shown = () => panel.firstElementChild?.dataset.shown;
  let wanted = shown();

  // Anything but the fragment that was asked for (signed out, say) is left to the browser to show.
  async function fragment(address) {
    const response = await fetch(address).catch(() => null);
    return response?.ok && !response.redirected ? response.text() : null;
  }

  function highlight(number) {
    all(".chosen").forEach((element) => element.classList.remove("chosen"));
    all(`.article [data-claim="${number}"]`).forEach((element) => element.classList.add("chosen"));
    document.getElementById(`s${number}`)?.scrollIntoView({ block: "nearest" });
    const address = new URL(location);
    number ? address.searchParams.set("claim", number) : address.searchParams.delete("claim");
    history.replaceState(null, "", address);
  }

  function mayLeave() {
    const isTyped = [...panel.querySelectorAll("textarea")].some((box) => box.value !== box.defaultValue);
    return !isTyped || confirm("Leave this sentence without saving what you typed?");
  }

  function arrive() {
    if (getComputedStyle(panel.parentElement).position === "sticky" && view.getBoundingClientRect().top > 16) {
      scrollBy(0, view.getBoundingClientRect().top - 16);
    }
    highlight(shown());
    panel.parentElement.scrollTop = 0;
    panel.firstElementChild.focus({ preventScroll: true });
  }

  async function choose(number) {
    if (!number || !mayLeave()) return;
    wanted = number;
    const html = await fragment(`${number}/${view.dataset.query}`);
    if (wanted !== number) return;
    if (html === null) return location.assign(document.getElementById(`s${number}`).href);
    panel.innerHTML = html;
    arrive();
  }

  function close() {
    if (!shown() || !mayLeave()) return;
    document.getElementById(`s${shown()}`)?.focus({ preventScroll: true });
    panel.replaceChildren();
    highlight((wanted = undefined));
  }

  function step(selector, by) {
    const numbers = all(selector).map((element) => element.dataset.claim);
    const at = numbers.indexOf(wanted);
    choose(numbers.at(at < 0 ? Math.min(by, 0) : (at + by) % numbers.length));
  }

  document.addEventListener("click", (event) => {
    const target = event.target.closest("a, [data-claim]");
    const isSelecting = target?.tagName === "MARK" && !getSelection().isCollapsed;
    if (!target?.matches("[data-claim], [data-close]") || event.ctrlKey || event.metaKey || isSelecting) return;
    event.preventDefault();
    // The words of a link are part of their sentence, and Ctrl-click still opens it.
    target.matches("[data-close]") ? close() : choose(target.dataset.claim);
  });

  const KEYS = {
    n: () => step("[data-problem]", 1),
    p: () => step("[data-problem]", -1),
    j: () => step(".ruling", 1),
    k: () => step(".ruling", -1),
  };
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") return close();
    const isTyping = event.target.matches("input, textarea, select");
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && isTyping) return event.target.form?.requestSubmit();
    if (!isTyping && !event.ctrlKey && !event.metaKey && !event.altKey) KEYS[event.key]?.();
  });

  async function open(remedy) {
    remedy.querySelector("textarea")?.focus();
    const offers = remedy.querySelector("[data-offers]");
    if (!offers) return remedy.scrollIntoView({ block: "nearest" });
    const html = await fragment(offers.dataset.offers);
    offers.innerHTML = html ?? '<p class="notice error">The sources could not be loaded. Close this, and try again.</p>';
    if (html !== null) delete offers.dataset.offers;
    remedy.scrollIntoView({ block: "nearest" });
  }
  panel.addEventListener("toggle", ({ target }) => target.open && open(target), true);

  if (shown()) {
    // A fix leads on to the next problem, far below the page's message about it.
    const message = document.querySelector(".messages > .notice.success");
    message?.append(" This is the next problem.");
    if (message) panel.querySelector(".body").prepend(message);
    panel.querySelectorAll("details[open]").forEach(open);
    requestAnimationFrame(arrive);
  }
})();
