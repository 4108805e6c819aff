name: brew
description: Five quick steps that turn a question or a pile of notes into a structured answer and a recipe.
deliverable: pour.json
own_draft: {name: draft.md, required_when: $type == critique}

parameters:
  type:
    default: research
    choices: [research, prompt, strategy, cleanse, critique]
    description: What to brew. A critique needs your own draft, and a cleanse takes its long material the same way.
  goal: {default: "", description: What the result is for.}
  context: {default: "", description: What the agents should know about your situation.}
  tone: {default: "", description: How the result should sound.}

steps:
  leaves:
    agent: scout
    effort: low
    core: true
    memory: topics
    prompt: leaves.md
    reads: ["draft.md?", "starting_recipe.json?"]
    output: leaves.schema.json

  steep:
    agent: brewer
    core: true
    evidence: true
    skip_when: $type == critique
    prompt: steep.md
    reads: [leaves.json, "draft.md?", "starting_recipe.json?"]
    output: $type.schema.json

  taste:
    agent: critic
    evidence: true
    memory: []
    prompt: taste.md
    reads: [steep.json | draft.md, leaves.json, "draft.md?"]
    reviews: true
    output: taste.schema.json

  pour:
    agent: refiner
    core: true
    evidence: true
    prompt: pour.md
    reads: [steep.json | draft.md, "taste.json?", leaves.json, "draft.md?"]
    output: $type.schema.json

  archive:
    agent: archivist
    effort: low
    memory: []
    prompt: archive.md
    reads: [pour.json, "taste.json?", leaves.json, "starting_recipe.json?"]
    output: archive.schema.json
    writes: recipe.json
