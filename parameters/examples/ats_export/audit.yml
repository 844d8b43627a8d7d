# A Local Law 144 audit of two made-up tools, from the two files of an applicant-tracking export.
# generate.py writes the synthetic data.
framework: nyc_ll144
title: Hiring assessments, 2026 (synthetic example)
client: Example employer (fictional)

system:
  name: Example assessments
  version: "4"
  description: A scored video interview and a pass-or-fail coding test, given to every applicant.
  distribution_date: 2025-10-01

auditor:
  name: Example audit firm (fictional)
  worked_on_tool: no
  employed: no
  financial_interest: no

data:
  path: applications.csv
  join: [{path: self_id.csv, key: Candidate ID}]
  one_per: {columns: [Candidate ID, Requisition], keep: latest}
  person: Candidate ID
  date: Updated
  kind: historical
  synthetic: true
  source: >-
    Made by a seeded generator to stand in for a year's export from an applicant-tracking system,
    and its separate file of voluntary self-identification.

attributes:
  sex: Gender
  race_ethnicity: Race/Ethnicity
tools:
  - {name: Video interview, score: {column: Video Score, higher_is_better: true}}
  - name: Coding test
    decision: {column: Coding Test, positive: Passed, negative: Failed, unknown: Withdrew}
by: Job Family
method:
  reference: {race_ethnicity: White, sex: Male}

exclusion_reason: >-
  In groups this small a handful of decisions moves the rate by several points, so a ratio would
  say more about chance than about the tool.
