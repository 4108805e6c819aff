name: publication
description: Audits a finished text and publishes it. These steps are added to any run whose result is published.
listed: false
deliverable: post.md
own_draft: {name: post.md}

parameters:
  min_pass_rate: {default: 0.85, minimum: 0, maximum: 1, description: The share of claims that must be supported.}

steps:
  final_audit:
    kind: audit
    agent: citation-verifier
    effort: low
    core: true
    reads: post.md
    writes: final_audit.md
    gate:
      require: [pass_rate >= $min_pass_rate, contradicted == 0, unretrieved == 0, unconfirmed == 0, borrowed == 0]

  final_formatting:
    kind: format
    agent: formatter
    core: true
    reads: [post.md, "plan.json?"]
    writes: post.json
    gate: {require: valid == true}

  final_publication:
    kind: publish
    agent: blog-publisher
    core: true
    reads: post.json
    gate: {require: deployed == true, else: retry, max: 2}
