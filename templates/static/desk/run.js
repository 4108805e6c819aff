// The pages of one run, and the backlog.
(() => {
  // The text being written follows its end, unless the reader has scrolled away from it.
  const left = new WeakSet();
  document.addEventListener("scroll", ({ target }) => {
    if (!target.matches?.("[data-follows]")) return;
    const isAtEnd = target.scrollHeight - target.scrollTop - target.clientHeight < 40;
    isAtEnd ? left.delete(target) : left.add(target);
  }, true);
  const follow = () => {
    for (const text of document.querySelectorAll("[data-follows]")) if (!left.has(text)) text.scrollTop = text.scrollHeight;
  };
  document.addEventListener("desk:refreshed", follow);
  follow();

  const current = document.querySelector(".artifact-list [aria-current]");
  current?.parentElement.scrollTo(0, current.offsetTop - 240);

  // A button loads the page anew, and the keyboard goes on from the part that `data-returns-to` names, or that button.
  const place = `pensieve-focus${location.pathname}`;
  document.addEventListener("submit", ({ target, submitter }) => {
    const marked = target.closest("[data-returns-to]");
    if (marked) sessionStorage.setItem(place, marked.dataset.returnsTo || submitter.id);
  });
  document.getElementById(sessionStorage.getItem(place))?.focus();
  sessionStorage.removeItem(place);

  // The editor's spare copy has served once the text that it sent is saved.
  const saved = document.querySelector("[data-saved]");
  const spare = `pensieve-text/${saved?.dataset.saved}`;
  if (saved && JSON.parse(localStorage.getItem(spare))?.sent) localStorage.removeItem(spare);

  // A time of publication is shown and given in the editor's own zone.
  const time = document.getElementById("id_time");
  if (!time) return;
  const { zone } = time.form.elements;
  const set = document.getElementById("time").dataset.time;
  if (set) {
    const moment = new Date(set);
    time.value = new Date(moment - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  }
  zone.value = document.getElementById("zone").textContent = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const button = document.getElementById("publish");
  const name = () => button && (button.textContent = time.value ? button.dataset.later : button.dataset.now);
  time.addEventListener("input", name);
  name();
})();
