framework:
  id: singapore_wfa
  name: Singapore Workplace Fairness Act 2025
  mode: checklist
  jurisdiction: Singapore
  description: >-
    Will bar employers of 25 or more people from making adverse employment decisions on the
    ground of a protected characteristic, and require them to have a grievance process. The
    summaries consulted mention no duty specific to AI and no audit.
  status: upcoming
  status_note: >-
    Passed on January 8, 2025, but not yet in force; it is expected to start at the end of 2027.
    The Act itself was not read, so everything here rests on secondary sources. It is understood
    not to cover indirect discrimination, meaning neutral practices with unequal effects; that
    point and the section number for grievances have not been verified.
  cover_note: >-
    It was passed on January 8, 2025, and is expected to start at the end of 2027.
  checked_on: "2026-12-25"
  sources:
    - Summaries at chambers.com, globallawexperts.com and mondaq.com
  threshold: 0.8
  threshold_basis: convention
  threshold_note: >-
    The summaries of the Act mention no threshold. The figure of 0.80 is a convention borrowed
    from US federal employment guidelines.
  attributes:
    sex:
      tested_by: [gender]
    race_ethnicity:
      title: Race
      tested_by: [race]
    age: {}
    disability: {}
    nationality: {}
    marital_status: {}
    pregnancy: {}
    family_responsibilities:
      title: Caregiving responsibilities
    religion: {}
    language:
      title: Language ability
    mental_health:
      title: Mental health condition
  attributes_checked: secondary
  wording:
    people: applicants
    tool: tool
    selected: selected
    client: Employer
    report: Compliance checklist
  required_facts: [system.name, auditor.name]
  obligations:
    - id: no_discrimination
      title: No discriminatory decisions
      question: >-
        Does the employer avoid deciding against anyone in hiring, appraisal, promotion,
        training or dismissal on the ground of a protected characteristic?
      citation: "Workplace Fairness Act 2025, section 17"
      checked: secondary
    - id: policies
      title: No discriminatory policies
      question: >-
        Are the employer's policies and directions free of discrimination on a protected
        characteristic?
      citation: "Workplace Fairness Act 2025, section 18"
      checked: secondary
    - id: advertisements
      title: No discriminatory advertisements
      question: >-
        Are the employer's job advertisements free of discrimination on a protected
        characteristic?
      citation: "Workplace Fairness Act 2025, section 19"
      checked: secondary
    - id: exceptions
      title: Exceptions recorded
      question: >-
        If the employer relies on one of the Act's exceptions, has it recorded which one and
        why?
      citation: "Workplace Fairness Act 2025, sections 20-24"
      checked: secondary
    - id: grievance_process
      title: Grievance process
      question: Does the employer have a process for handling grievances?
      citation: "Workplace Fairness Act 2025, section 27"
      checked: unverified
