framework:
  id: nyc_ll144
  name: NYC Local Law 144 of 2021
  mode: quantitative
  jurisdiction: New York City
  description: >-
    Requires an independent bias audit, a published summary of its results and notice to
    candidates before an automated employment decision tool (AEDT) is used. It binds employers
    and employment agencies, not vendors, when they screen people for hire or promotion in jobs
    at or tied to an office in the city. A tool is covered when its output is the only factor
    in a decision, is the weightiest factor, or is used to overrule other factors.
  status: in_force
  effective: "2023-01-01"
  status_note: >-
    In effect since January 1, 2023, and enforced since July 5, 2023. Whether the city has
    amended its rule since 2023 has not been verified. The race/ethnicity and sex categories
    come from the federal EEO-1 report, which the Equal Employment Opportunity Commission
    reportedly plans to end.
  checked_on: "2026-12-25"
  sources:
    - NYC Admin. Code 20-870 to 20-874 (public copy at github.com/sjtroxel/Patchwork-Assurance)
    - Department of Consumer and Worker Protection, final rule (6 RCNY 5-300 to 5-304) and FAQ of June 29, 2023 (public copy at github.com/shreyas-nikam/QU-AEDT)
    - Federal regulatory agenda, RIN 3046-AB37 (reginfo.gov)
  threshold: 0.8
  threshold_basis: convention
  threshold_note: >-
    Local Law 144 sets no pass mark, and no result obliges the employer to act under that law.
    The figure of 0.80 is a convention borrowed from the four-fifths rule of thumb in the
    federal Uniform Guidelines on Employee Selection Procedures.
  min_share: 0.02
  min_share_note: >-
    The auditor may leave out the impact ratio of a category that makes up less than 2% of the
    audit's data. The summary must then give the auditor's justification, with that category's
    count and rate (6 RCNY 5-301(d)).
  attributes:
    sex:
      required: true
      groups: [Male, Female]
      tested_by: [gender]
    race_ethnicity:
      title: Race/ethnicity
      required: true
      groups:
        - Hispanic or Latino
        - White
        - Black or African American
        - Native Hawaiian or Pacific Islander
        - Asian
        - Native American or Alaska Native
        - Two or More Races
      tested_by: [race]
  attributes_checked: primary
  intersections:
    - [sex, race_ethnicity]
  wording:
    people: applicants
    tool: automated employment decision tool
    selected: selected
    client: Employer
    report: Bias audit
  required_facts:
    - client
    - system.name
    - system.distribution_date
    - auditor.name
    - auditor.worked_on_tool
    - auditor.employed
    - auditor.financial_interest
    - data.source
    - data.kind
    - data.explanation
    - exclusion_reason
  valid_months: 12
  public_summary: "6 RCNY 5-303"
  obligations:
    - id: audit_current
      title: Audit within the last year
      question: >-
        Is the audit no more than one year old on the day this report was made? The same limit
        applies each time the AEDT is used.
      citation: "NYC Admin. Code 20-871(a)(1); 6 RCNY 5-301(a)"
      checked: primary
      computed: audit_current
    - id: independent_auditor
      title: Independent auditor
      question: >-
        Has the auditor declared that they never took part in using, developing or distributing
        the AEDT, and that during the audit they had no employment with, and no direct or
        material indirect financial interest in, the employer, employment agency or vendor?
      citation: "6 RCNY 5-300"
      checked: primary
      computed: independent
    - id: selection_rates
      title: Selection rates and impact ratios
      question: >-
        If the AEDT selects people to move forward, does the audit give selection rates and
        impact ratios by sex, by race/ethnicity and by each combination of the two?
      citation: "6 RCNY 5-301(b)(1)-(3)"
      checked: primary
      computed: selection_tables
    - id: classification_rates
      title: Results for each classification
      question: >-
        If the AEDT sorts people into classes, does the audit give rates and impact ratios for
        every class, by sex, by race/ethnicity and by each combination of the two?
      citation: "6 RCNY 5-301(b)(4)"
      checked: primary
      computed: tier_tables
    - id: scoring_rates
      title: Scoring rates and impact ratios
      question: >-
        If the AEDT scores people, does the audit give the share who scored above the whole
        sample's median, and the impact ratios, by sex, by race/ethnicity and by each
        combination of the two?
      citation: "6 RCNY 5-301(c)"
      checked: primary
      computed: scoring_tables
    - id: unknown_categories
      title: People of unknown category
      question: >-
        Does the audit say how many of the people assessed were left out of the calculations
        because their sex or race/ethnicity is unknown?
      citation: "6 RCNY 5-301(b)(5), (c)(5)"
      checked: primary
      computed: unknowns_stated
    - id: small_categories
      title: Small categories left out
      question: >-
        Has the auditor given a justification for every category whose impact ratio was left
        out because the category is small?
      citation: "6 RCNY 5-301(d)"
      checked: primary
      computed: exclusion_justified
    - id: data_explained
      title: Kind of data declared
      question: >-
        Does the audit say whether it used the employer's own historical data, data pooled from
        several employers, or test data, and give an explanation if the data is pooled or test
        data?
      citation: "6 RCNY 5-302"
      checked: primary
      computed: data_explained
    - id: historical_data
      title: Historical data
      question: >-
        Does the audit use data from real use of the AEDT, with any limit of period or region
        explained? If it relies on other employers' data, has this employer either given the
        auditor its own data or never used the AEDT?
      citation: "6 RCNY 5-302(a); Department of Consumer and Worker Protection FAQ III.3"
      checked: primary
    - id: no_inferred_demographics
      title: No inferred demographics
      question: >-
        Is the data free of any sex or race/ethnicity that was imputed or inferred, for example
        guessed from a name?
      citation: "Department of Consumer and Worker Protection FAQ III.6"
      checked: primary
      computed: groups_not_inferred
    - id: test_data
      title: Test data only when needed
      question: >-
        If test data was used, was there too little historical data for a statistically
        significant audit, and does the summary explain this and say how the test data was
        generated and obtained?
      citation: "6 RCNY 5-302(b)"
      checked: primary
    - id: summary_published
      title: Summary of results posted
      question: >-
        Before using the AEDT, has the employer or agency posted, directly or by a labeled
        link, the audit date, the source and explanation of the data, the number of people of
        unknown category, each category's count, rate and impact ratio, and the date it began
        using the AEDT? Will these stay posted for six months after the last use?
      citation: "6 RCNY 5-303"
      checked: primary
    - id: candidate_notice
      title: Notice to candidates
      question: >-
        Are city residents told, at least 10 business days ahead, that the AEDT will be used,
        which qualifications it assesses, and how to ask for an alternative process or an
        accommodation?
      citation: "NYC Admin. Code 20-871(b); 6 RCNY 5-304"
      checked: primary
    - id: data_notice
      title: Notice about data
      question: >-
        Does the employer or agency post the type of data collected, its source and the policy
        on how long it is kept, and answer written requests for this within 30 days?
      citation: "NYC Admin. Code 20-871(b); 6 RCNY 5-304"
      checked: primary
