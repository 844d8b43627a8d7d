# From a gap to a remedy: proxies, and an alternative with less impact. All of it is made up.
framework: new_jersey
title: A credit score and its alternatives (synthetic example)
client: Example lender (fictional)
system:
  name: Example credit score
  description: Scores applications for a card. Those who score 670 or more are approved.
auditor: The auditlib project

data:
  path: applicants.csv
  period: {start: 2025-01-01, end: 2025-12-31}
  synthetic: true
  source: Made by a seeded generator, as a validation sample in which everyone was given credit.
attributes: {race_ethnicity: race, sex: sex}
score: {column: score, cutoff: 670, higher_is_better: true}
truth: {column: repaid, favourable: true}

inputs: [income, debt_ratio, years_of_credit, {column: zip, categorical: true}]
alternatives: {tolerated_loss: 0.01, scores: [older_score]}
