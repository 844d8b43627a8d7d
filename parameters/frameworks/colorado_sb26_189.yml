framework:
  id: colorado_sb26_189
  name: Colorado SB 26-189 (automated decision-making technology)
  mode: checklist
  jurisdiction: Colorado
  description: >-
    Requires documentation, notice, explanation and review when automated decision-making
    technology (ADMT) materially influences a decision on education, employment, housing,
    lending, insurance, health care or essential public services. It binds developers of the
    technology and deployers (the organizations that use it), and covers employees and job
    applicants. It requires no impact assessment or bias audit.
  status: upcoming
  effective: "2027-01-01"
  status_note: >-
    According to secondary sources, the law was signed on May 14, 2026, applies from January 1,
    2027, and requires no audit. Whom it binds and the developer's duties also rest on those
    sources. A challenge in federal court was reported to be on hold in November 2026. Whether
    the attorney general has adopted the rules due by the start date has not been verified. The
    characteristics listed are those named in the state's main provision on employment
    discrimination (C.R.S. 24-34-402); the lists for other fields have not been verified.
  cover_note: >-
    The law reportedly applies from January 1, 2027, and requires no audit.
  checked_on: "2026-12-25"
  sources:
    - >-
      C.R.S. 6-1-1701 to 6-1-1709, in part (public copy at
      github.com/sjtroxel/Patchwork-Assurance)
    - C.R.S. 24-34-402 (colorado.public.law)
    - Colorado Attorney General (coag.gov/resources/ai)
    - Summary at everyailaw.com
  threshold: 0.8
  threshold_basis: convention
  threshold_note: >-
    The law sets no threshold. The figure of 0.80 is a convention borrowed from US federal
    employment guidelines.
  attributes:
    sex:
      tested_by: [gender]
    race_ethnicity:
      title: Race
      tested_by: [race]
    age: {}
    disability: {}
    color: {}
    religion:
      title: Religion or creed
    national_origin: {}
    ancestry: {}
    sexual_orientation: {}
    gender_identity:
      title: Gender identity or expression
    marital_status: {}
  attributes_checked: unverified
  wording:
    people: people
    tool: ADMT
    selected: selected
    client: Organization
    report: Compliance checklist
  required_facts: [system.name, auditor.name]
  obligations:
    - id: developer_documentation
      title: Developer's documentation
      question: >-
        Has the developer documented the ADMT's uses, the categories of data it was trained on,
        its limitations, and instructions for human review?
      citation: "C.R.S. 6-1-1702(1)"
      checked: secondary
    - id: update_notices
      title: Notice of updates
      question: Does the developer tell deployers about material updates to the ADMT?
      citation: "C.R.S. 6-1-1702(2)"
      checked: secondary
    - id: record_retention
      title: Records kept three years
      question: Does the deployer keep its records for three years?
      citation: "C.R.S. 6-1-1703"
      checked: primary
    - id: notice
      title: Notice before use
      question: >-
        Does the deployer give people notice before the ADMT is used in a decision about them?
      citation: "C.R.S. 6-1-1704(1)-(2)"
      checked: primary
    - id: adverse_explanation
      title: Adverse outcomes explained
      question: >-
        When a decision goes against someone, does the deployer give them an explanation within
        30 days?
      citation: "C.R.S. 6-1-1704(3)"
      checked: primary
    - id: correction_and_review
      title: Correction and human review
      question: >-
        After an adverse outcome, can a person ask to have their data corrected and, where
        commercially reasonable, to have a human review the decision?
      citation: "C.R.S. 6-1-1705(1)"
      checked: primary
