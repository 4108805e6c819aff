// New project: shows only the fields that the chosen flow needs. What is hidden keeps its text, and is not sent.
(() => {
  const form = document.getElementById("project");
  const flows = [...form.querySelectorAll("[name=flow]")];
  const draft = document.getElementById("own-draft");

  function arrange() {
    const flow = flows.find((each) => each.checked);
    if (!flow) return;
    const { budget, takesDraft, needsDraft, draftOption, draftValue } = flow.dataset;
    for (const part of form.querySelectorAll("[data-flow]")) part.hidden = part.disabled = part.dataset.flow !== flow.value;
    draft.hidden = draft.querySelector("fieldset").disabled = takesDraft === undefined;
    if (needsDraft !== undefined || (draftOption && form.elements[draftOption]?.value === draftValue)) {
      draft.open = true;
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
