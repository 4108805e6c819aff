name: editorial
description: Ten steps from a rough idea to a polished article in your own voice, with a pause after each.
deliverable: final.md | draft_v2.md | draft_v1.md
pause_mode: after_each_stage
own_draft: {name: draft_v1.md, replaces: [topic_refinement, research, outline, first_draft]}

parameters:
  max_sources: {default: 12, minimum: 1, maximum: 100, description: Pages that one round of research may add.}
  evidence_words: {default: 8000, minimum: 300, maximum: 200000, description: Words of source text that a writer is shown.}

presets:
  minimal:
    description: The topic brief and a first draft, and nothing else.
    overrides:
      research: {enabled: false}
      outline: {enabled: false}
      content_review: {enabled: false}
      fact_check: {enabled: false}
      style_review: {enabled: false}
      revision: {enabled: false}
      final_polish: {enabled: false}
      consistency_check: {enabled: false}
  quick_draft:
    description: One pass of each step, with no fact check and no consistency check.
    overrides:
      topic_refinement: {iterations: 1}
      research: {iterations: 1}
      outline: {iterations: 1}
      first_draft: {iterations: 1}
      content_review: {iterations: 1}
      fact_check: {enabled: false}
      style_review: {iterations: 1}
      revision: {iterations: 1}
      final_polish: {iterations: 1}
      consistency_check: {enabled: false}
  thorough:
    description: Up to five rounds of research, three of the draft, and two of everything else.
    overrides:
      topic_refinement: {iterations: 2}
      research: {iterations: 5}
      outline: {iterations: 2}
      first_draft: {iterations: 3}
      content_review: {iterations: 2}
      fact_check: {iterations: 2}
      style_review: {iterations: 2}
      revision: {iterations: 2}
      final_polish: {iterations: 2}
      consistency_check: {iterations: 2}
  fiction:
    description: One round of research, and no fact check.
    overrides:
      research: {iterations: 1}
      fact_check: {enabled: false}
  guided:
    description: Pauses only after the outline, and then runs to the end.
    overrides:
      execution: {pause_mode: none}
      outline: {pause_after: true}

steps:
  topic_refinement:
    agent: topic-refiner
    core: true
    prompt: topic_refinement.md
    writes: topic_brief.md

  research:
    kind: research
    agent: researcher
    effort: low
    iterations: 2
    prompts: {notes: research_notes.md}
    memory: [identity, topics]
    tools: [web_search, fetch_url, search_sources, search_topics]
    reads: "topic_brief.md?"
    writes: research_notes.md

  outline:
    agent: outliner
    prompt: outline.md
    reads: ["topic_brief.md?", "research_notes.md?"]
    writes: outline.md

  first_draft:
    agent: drafter
    core: true
    evidence: true
    prompt: first_draft.md
    reads: ["topic_brief.md?", "outline.md?", "research_notes.md?"]
    writes: draft_v1.md
    next: [content_review, fact_check, style_review]

  content_review:
    agent: content-reviewer
    skippable: true
    memory: []
    prompt: content_review.md
    reads: [draft_v1.md, "topic_brief.md?"]
    reviews: true
    output: content_review.schema.json
    writes: content_review.md
    next: revision

  fact_check:
    kind: audit
    agent: fact-checker
    effort: low
    find_sources: true
    reads: [draft_v1.md, "research_notes.md?"]
    writes: fact_check.md
    next: revision

  style_review:
    agent: style-reviewer
    prompt: style_review.md
    tools: text_statistics
    reads: draft_v1.md
    reviews: true
    output: findings.schema.json
    writes: style_review.md

  revision:
    kind: revise
    agent: reviser
    evidence: true
    prompt: revision.md
    tools: [read_file, search_sources]
    reads: [draft_v1.md, "content_review.md?", "fact_check.md?", "style_review.md?", "topic_brief.md?"]
    writes: draft_v2.md

  final_polish:
    kind: revise
    agent: polisher
    surface_only: true
    prompt: final_polish.md
    reads: draft_v2.md | draft_v1.md
    writes: final.md

  consistency_check:
    agent: consistency-checker
    prompt: consistency_check.md
    reads: [final.md | draft_v2.md | draft_v1.md, "topic_brief.md?"]
    reviews: true
    output: findings.schema.json
    writes: consistency_report.md
