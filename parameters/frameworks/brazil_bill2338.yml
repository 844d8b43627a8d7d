framework:
  id: brazil_bill2338
  name: Brazil AI bill (PL 2338/2023)
  mode: checklist
  jurisdiction: Brazil
  description: >-
    A bill that would bind developers and operators of high-risk AI systems, including those
    used in recruitment. This checklist measures readiness for it, and adds two duties that are
    already law under the General Data Protection Law (LGPD).
  status: bill
  status_note: >-
    This is a bill and not law. Secondary sources say that it passed the Senate on December 10,
    2024, and was still in a committee of the Chamber of Deputies in November 2026. The bill
    itself was not read; its article numbers shift between drafts, and most have not been
    verified. No list of protected characteristics has been verified, so the auditor chooses
    them.
  cover_note: >-
    It reportedly passed the Senate on December 10, 2024, and was still in the Chamber of
    Deputies in November 2026.
  checked_on: "2026-12-25"
  sources:
    - >-
      General Data Protection Law (LGPD) (public copy at
      github.com/CloudSecurityAlliance-DataSets/dataset-public-laws-regulations-standards)
    - Reports on the bill at isp.tools and dataguidance.com
  threshold: 0.8
  threshold_basis: convention
  threshold_note: >-
    The bill is not known to set a threshold. The figure of 0.80 is a convention borrowed from
    US federal employment guidelines.
  attributes_checked: unverified
  wording:
    people: people
    tool: AI system
    selected: selected
    client: Organization
    report: Compliance checklist
  required_facts: [system.name, auditor.name]
  obligations:
    - id: risk_classification
      title: Risk classified
      question: >-
        Has the organization classified the AI system's level of risk? The bill would treat
        recruitment as high-risk.
      citation: "Bill 2338/2023, Article 14, item III"
      checked: secondary
    - id: impact_assessment
      title: Algorithmic impact assessment
      question: >-
        If the AI system is high-risk, has the organization assessed its impact on the people
        affected?
      citation: "Bill 2338/2023, Article 25"
      checked: unverified
    - id: bias_measures
      title: Measures against bias
      question: >-
        If the AI system is high-risk, has the organization taken measures against
        discriminatory bias?
      citation: "Bill 2338/2023, Article 18"
      checked: unverified
    - id: explanation_and_review
      title: Explanation, contest and human review
      question: >-
        If the AI system is high-risk, can a person get an explanation of a decision, contest it
        and have a human review it?
      citation: "Bill 2338/2023, Article 6"
      checked: unverified
    - id: no_discrimination
      title: No discriminatory use of data
      question: >-
        Does the organization avoid processing personal data for unlawful or abusive
        discriminatory purposes? This is already law.
      citation: "General Data Protection Law (LGPD), Article 6, item IX"
      checked: primary
    - id: automated_decision_review
      title: Review of automated decisions
      question: >-
        On request, does the organization review an automated decision and disclose the criteria
        behind it? This is already law, and if secrecy is claimed the regulator may audit for
        discrimination.
      citation: "General Data Protection Law (LGPD), Article 20"
      checked: primary
