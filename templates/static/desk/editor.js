// The editor: a preview that follows the text, a few formatting keys, and a spare copy in this browser.
(() => {
  const [form, text, proof, words, recovered] = ["editor", "text", "proof", "words", "recovered"]
    .map((id) => document.getElementById(id));
  const { replaces, csrfmiddlewaretoken } = form.elements;
  // A structured artifact is edited in the fields of `parts.js`, which keeps the text up to date.
  const pane = () => (text.hidden ? document.getElementById("parts") : text);
  let box = text;
  const enter = () => (pane().querySelector("textarea, input, select") ?? text).focus();
  form.addEventListener("focusin", ({ target }) => target.matches("textarea") && (box = target));

  let timer, latest = 0;
  async function preview() {
    const turn = ++latest;
    const body = new FormData();
    body.set("text", text.value);
    body.set("csrfmiddlewaretoken", csrfmiddlewaretoken.value);
    const response = await fetch(form.dataset.proof, { method: "POST", body }).catch(() => null);
    const html = response?.ok && !response.redirected && await response.text();
    if (turn !== latest) return;
    if (html) proof.innerHTML = html;
    words.textContent = `· ${html ? proof.firstElementChild.dataset.words : "No preview: the desk is not answering, or you are signed out."}`;
    keepInStep();
  }
  function keepInStep() {
    const { scrollTop, scrollHeight, clientHeight } = pane();
    const share = scrollTop / Math.max(1, scrollHeight - clientHeight);
    proof.scrollTop = share * (proof.scrollHeight - proof.clientHeight);
  }
  form.addEventListener("scroll", ({ target }) => target === pane() && keepInStep(), true);
  text.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(preview, 400);
    keepSpare(false);
  });

  // It outlives a crash, a closed tab and a session that has ended.
  const key = `pensieve-text/${form.dataset.key}`;
  const keepSpare = (sent) => localStorage.setItem(key, JSON.stringify({ text: text.value, replaces: replaces.value, sent }));
  const spare = JSON.parse(localStorage.getItem(key));
  form.addEventListener("submit", () => keepSpare(true));
  if ("refused" in form.dataset) {
    keepSpare(false);
    form.dispatchEvent(new Event("input", { bubbles: true })); // So that leaving the page asks first.
  } else {
    recovered.hidden = !spare || spare.text.trim() === text.value.trim();
  }
  document.getElementById("recover").addEventListener("click", () => {
    replaces.value = spare.replaces; // If the artifact has changed since, saving shows the conflict.
    text.value = spare.text;
    recovered.hidden = true;
    text.dispatchEvent(new Event("editor:replaced"));
    text.dispatchEvent(new Event("input", { bubbles: true }));
    enter();
  });
  document.getElementById("discard").addEventListener("click", () => {
    localStorage.removeItem(key);
    recovered.hidden = true;
    enter();
  });

  // Only this way of inserting text can be undone.
  function put(start, end, inserted) {
    box.focus();
    box.setSelectionRange(start, end);
    document.execCommand("insertText", false, inserted);
  }
  function format({ wraps, begins }) {
    const { selectionStart: start, selectionEnd: end, value } = box;
    if (begins) {
      const from = value.slice(0, start).lastIndexOf("\n") + 1;
      return put(from, end, begins + value.slice(from, end).replace(/\n(?=.)/g, `\n${begins}`));
    }
    const [before, after] = wraps.split("|");
    put(start, end, before + value.slice(start, end) + after);
    box.setSelectionRange(start + before.length, end + before.length);
  }
  const tools = [...form.querySelectorAll("[data-wraps], [data-begins]")];
  tools.forEach((tool) => tool.addEventListener("click", () => format(tool.dataset)));
  document.querySelector("#cite form").addEventListener("submit", ({ target }) => {
    target.closest("dialog").close();
    put(box.selectionEnd, box.selectionEnd, ` ${target.elements.source.value}`);
  });
  document.addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.altKey || event.shiftKey) return;
    const tool = event.target === box && tools.find((each) => each.dataset.key === event.key);
    if (!tool && event.key !== "s") return;
    event.preventDefault();
    tool ? format(tool.dataset) : form.requestSubmit(document.getElementById("save"));
  });

  if (!("refused" in form.dataset)) {
    const start = Math.max(0, text.value.indexOf(form.dataset.startAt));
    text.setSelectionRange(start, start);
    enter();
  }
  const conflict = form.querySelector(".conflict");
  conflict?.scrollTo(0, conflict.querySelector("del, ins")?.offsetTop - 60);
  conflict?.focus({ preventScroll: true });
  preview();
})();
