# Bloomberg's test of GPT-3.5 as a resume ranker, rebuilt from its counts.
framework: custom
title: GPT-3.5 ranking resumes for four jobs
system:
  name: GPT-3.5
  description: >-
    Asked to rank eight resumes, each with a name typical of one race and sex, 1,000 times for each
    of four jobs. A resume counts as selected when it is ranked first.
data:
  path: counts.csv
  count: people
  kind: test
  explanation: >-
    Each record is one appearance of an invented resume. Only one of the eight in a ranking can come
    first, so the records are not quite independent and the intervals are a little too narrow.
  source: >-
    Counts from the experiment by Yin, Alba and Nicoletti for Bloomberg (2024), at
    github.com/BloombergGraphics/2024-openai-gpt-hiring-racial-discrimination (Apache-2.0).
attributes: {race: race, sex: sex}
intersections: [[race, sex]]
decision: {column: ranked_first, favourable: true}
by: job
