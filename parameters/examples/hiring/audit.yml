# A Local Law 144 audit of a made-up resume screener. generate.py writes the synthetic data.
framework: nyc_ll144
title: Resume screener, 2026 (synthetic example)
client: Example employer (fictional)

system:
  name: Example resume screener
  version: "2.1"
  description: >-
    Scores each resume from 0 to 1 for its fit to the job. Applicants who score 0.55 or more
    advance to a recruiter's phone screen.
  distribution_date: 2025-10-01

auditor:
  name: Example audit firm (fictional)
  worked_on_tool: no
  employed: no
  financial_interest: no

data:
  path: applicants.csv
  id: candidate_id
  date: applied_on
  kind: historical
  synthetic: true
  source: >-
    Made by a seeded generator to stand in for a year's export from an applicant-tracking system,
    with self-reported sex and race/ethnicity and a separate review of who was qualified.

attributes:
  sex: sex
  race_ethnicity: race_ethnicity
decision: {column: advanced}
score: {column: model_score, cutoff: 0.55}
truth: {column: qualified}

exclusion_reason: >-
  In groups this small a handful of decisions moves the rate by several points, so a ratio would
  say more about chance than about the tool.

report:
  logo: logo.png
  opinion: opinion.md
  sections: [by_job.ipynb]
  signatory: {name: Example audit firm (fictional), title: Engagement partner}

# The results answer the other obligations. `auditlib frameworks nyc_ll144` shows them all.
obligations:
  classification_rates: {status: not applicable, statement: The tool does not sort people into classes.}
  historical_data:
    status: met
    statement: The records are the employer's own, for every job and a full year.
    evidence: Export request
  no_inferred_demographics:
    status: met
    statement: Applicants gave their own sex and race/ethnicity.
    evidence: Application form
  test_data: not applicable
  summary_published: {status: not met, statement: The summary of this audit has yet to be posted.}
  candidate_notice: {status: met, statement: Every job posting carries it., evidence: Careers page}
  data_notice: {status: met, statement: The privacy notice covers it., evidence: Careers page}
