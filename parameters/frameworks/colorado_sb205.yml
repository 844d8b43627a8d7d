framework:
  id: colorado_sb205
  name: Colorado SB 24-205 (Colorado AI Act)
  mode: assessment
  jurisdiction: Colorado
  description: >-
    Would have bound developers of high-risk AI systems and deployers (the organizations that
    use them), and required deployers to manage and assess the risk of discrimination. It would
    have covered the characteristics listed and any other protected class. It is now useful only
    as a historical or voluntary outline for an assessment.
  status: repealed
  status_note: >-
    According to secondary sources, this law never applied: its start moved from February 1,
    2026, to June 30, 2026, and Colorado SB 26-189 replaced it before then. None of the
    questions here is a legal duty under it.
  cover_note: >-
    Colorado SB 26-189 reportedly replaced this law before it applied. None of the questions
    here is a legal duty under it.
  checked_on: "2026-12-25"
  sources:
    - >-
      SB 24-205 (public copy at
      github.com/CloudSecurityAlliance-DataSets/dataset-public-laws-regulations-standards)
    - Report of the repeal at ailegaljournal.com
  threshold: 0.8
  threshold_basis: convention
  threshold_note: >-
    The law set no threshold. The figure of 0.80 is a convention borrowed from US federal
    employment guidelines.
  attributes:
    sex:
      tested_by: [gender]
    race_ethnicity:
      title: Race and ethnicity
      tested_by: [race, ethnicity]
    age: {}
    disability: {}
    color: {}
    genetic_information: {}
    language:
      title: Limited English proficiency
    national_origin: {}
    religion: {}
    reproductive_health: {}
    veteran_status: {}
  attributes_checked: primary
  wording:
    people: people
    tool: AI system
    selected: selected
    client: Organization
    report: Impact assessment
  required_facts: [system.name, system.description, auditor.name, risk.accountable]
  obligations:
    - id: risk_management
      title: Risk management program
      question: >-
        Does the deployer run a program to manage the risk that the AI system discriminates? Say
        who runs it and how risks are found, recorded and reduced.
      citation: "Former C.R.S. 6-1-1703(2)"
      checked: primary
    - id: assessment_schedule
      title: Assessment kept up to date
      question: >-
        Is the AI system's impact assessed every year, and within 90 days of a substantial
        change? Give the dates of the last assessment and the last such change.
      citation: "Former C.R.S. 6-1-1703(3)(a)"
      checked: primary
    - id: purpose_and_risks
      title: Purpose, risks and mitigation
      question: >-
        Are the AI system's purpose and its risks of discrimination documented? Say what it is
        used for, which groups could be harmed and how, and what has been done to reduce each
        risk.
      citation: "Former C.R.S. 6-1-1703(3)(b)(I)-(II)"
      checked: primary
    - id: data_described
      title: Data in and out
      question: >-
        Is the AI system's data documented? Describe the kinds of data it takes in, what it puts
        out, and any data the deployer used to customize it.
      citation: "Former C.R.S. 6-1-1703(3)(b)(III)-(IV)"
      checked: primary
    - id: performance_and_monitoring
      title: Performance, transparency and monitoring
      question: >-
        Are the AI system's performance and safeguards documented? Give the measures used to
        judge it, its known limitations, what people are told about its use, and how it is
        monitored.
      citation: "Former C.R.S. 6-1-1703(3)(b)(V)-(VII)"
      checked: primary
    - id: record_retention
      title: Records kept three years
      question: >-
        Does the deployer keep its impact assessments and their records for three years? Say
        where they are kept.
      citation: "Former C.R.S. 6-1-1703(3)"
      checked: primary
