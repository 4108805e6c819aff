name: research-blog
description: Researches a topic, writes a cited article, checks every claim and publishes it.
deliverable: draft.md
needs_brief: false
own_draft: {name: draft.md, replaces: [ideation, drafting]}

parameters:
  min_sources: {default: 3, minimum: 1, description: Distinct sources that research must retrieve.}
  min_words: {default: 1500, minimum: 0, maximum: 20000, description: Words of body prose that a draft must have.}
  min_pass_rate: {default: 0.85, minimum: 0, maximum: 1, description: The share of claims that must be supported.}
  min_score: {default: 6.0, minimum: 0, maximum: 10, description: The peer review score that a draft must reach.}
  max_sources: {default: 12, minimum: 1, maximum: 100, description: Pages that one round of research may add.}
  evidence_words: {default: 6000, minimum: 300, maximum: 200000, description: Words of source text that a writer is shown.}
  needs_sources: {default: true, description: Stop rather than write a draft that has no source.}
  drafting: {default: sections, choices: [sections, whole], description: Write sections side by side or in one go.}

presets:
  supervised:
    description: An editor approves the post before it is published.
    overrides: {publication: {approval: true}}

steps:
  ideation:
    kind: research
    agent: research-scout
    effort: low
    core: true
    iterations: 2
    memory: topics
    writes: research.md
    gate:
      require: [has_topic == true, sources >= $min_sources]
      else:
        - {when: has_topic == false, to: done}
        - {when: has_topic == true, to: retry, max: 2}

  drafting:
    kind: draft
    agent: research-writer
    core: true
    writes: draft.md
    gate:
      require: [needs_research == false, words >= $min_words, style_breaches == 0]
      else:
        - {when: needs_research == false, to: retry, max: 2}
        - {when: needs_research == true, to: ideation, max: 1}

  citation_audit:
    kind: audit
    agent: citation-verifier
    effort: low
    reads: draft.md
    writes: citation_audit.md
    gate:
      require:
        [claims >= 1, pass_rate >= $min_pass_rate, contradicted == 0, unretrieved == 0, unconfirmed == 0, borrowed == 0]
      else: drafting
      max: 2

  peer_review:
    agent: peer-reviewer
    model: strong
    skippable: true
    memory: []
    prompt: peer_review.md
    reads: [draft.md, "citation_audit.md?"]
    reviews: true
    output: peer_review.schema.json
    gate: {require: score >= $min_score, else: drafting, max: 2}

  editorial_gate:
    agent: editor
    model: strong
    effort: low
    memory: []
    prompt: editorial_gate.md
    reads: [draft.md, "citation_audit.md?", "peer_review.json?"]
    reviews: true
    output: editorial_gate.schema.json
    gate:
      require: decision == publish
      else:
        - {when: decision == revise, to: drafting, max: 1}
        - {when: decision == reject, to: rejected}

  formatting:
    kind: format
    agent: formatter
    core: true
    reads: [draft.md, "plan.json?"]
    writes: post.json
    gate: {require: valid == true}

  publication:
    kind: publish
    agent: blog-publisher
    reads: post.json
    gate: {require: deployed == true, else: retry, max: 2}
