// A remark's line number selects that line in the flow's text.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-line]");
  if (!link) return;
  event.preventDefault();
  const box = document.getElementById("flow-text");
  const lines = box.value.split("\n");
  const index = Math.min(Number(link.dataset.line), lines.length) - 1;
  const start = lines.slice(0, index).reduce((sum, line) => sum + line.length + 1, 0);
  box.setSelectionRange(start, start); // Focus then scrolls to the caret.
  box.focus();
  box.setSelectionRange(start, start + lines[index].length);
});
