// New project: shows only the fields that the chosen flow needs. What is hidden keeps its text, and is not sent.
(() => {
  const form = document.getElementById("project");
  const flows = [...form.querySelectorAll("[name=flow]")];
  const draft = document.getElementById("own-draft");
  const offer = (part, wanted) => (part.hidden = part.disabled = !wanted);

  function arrange() {
    const flow = flows.find((each) => each.checked);
    if (!flow) return;
    const { budget, takesDraft, needsDraft, draftOption, draftValue } = flow.dataset;
    for (const part of form.querySelectorAll("[data-flow]")) offer(part, part.dataset.flow === flow.value);
    offer(draft, takesDraft !== undefined);
    if (needsDraft !== undefined || (draftOption && form.elements[draftOption]?.value === draftValue)) {
      draft.querySelector("details").open = true;
    }
    form.elements.budget.placeholder = budget;
  }

  form.elements.brief.addEventListener("input", ({ target }) => {
    const command = target.value.match(/^\s*(\/\S+)\s/)?.[1].toLowerCase();
    const flow = flows.findLast((each) => each.dataset.triggers.toLowerCase().split(" ").includes(command));
    if (flow) flow.checked = true;
    arrange();
  });
  form.addEventListener("change", arrange);
  // The browser cannot point at a faulty field inside a closed panel.
  form.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);
  arrange();
})();
