name: check
description: Audits the citations of an article written anywhere.
listed: false
needs_brief: false
deliverable: check.md
own_draft: {name: article.md}

parameters:
  min_pass_rate: {default: 0.85, minimum: 0, maximum: 1, description: The share of claims that must be supported.}
  by_anyone: {default: true, description: Only what the author says from experience needs no source.}
  search: {default: false, description: Search the web for claims that lack a source.}

steps:
  citation_audit:
    kind: audit
    agent: citation-verifier
    effort: low
    core: true
    reads: article.md
    writes: check.md
    gate:
      require: [pass_rate >= $min_pass_rate, contradicted == 0, unretrieved == 0, unconfirmed == 0]
      else: done
