framework:
  id: ecoa_reg_b
  name: Equal Credit Opportunity Act and Regulation B
  mode: checklist
  jurisdiction: United States (federal)
  description: >-
    Bars creditors from discriminating against credit applicants, and requires them to give
    reasons when they refuse credit (12 CFR 1002). Statistics on outcomes serve here to point
    out where to look more closely.
  status: in_force
  status_note: >-
    According to a secondary source, a rule published on April 22, 2026, removed the effects
    test from Regulation B from July 21, 2026, so that unequal outcomes alone no longer breach
    it; using a stand-in for a protected characteristic with intent to discriminate remains
    unlawful. State and fair housing laws are separate. The regulation was read as it stood
    before 2026. The outcome of any lawsuit over the change has not been verified. That elderly
    means 62 and over rests on a secondary source.
  status_warning: true
  cover_note: >-
    A rule reportedly removed the effects test from Regulation B from July 21, 2026, so that
    unequal outcomes alone no longer breach it. Using a stand-in for a protected characteristic
    with intent to discriminate remains unlawful, and state and fair housing laws are separate.
  checked_on: "2026-12-25"
  sources:
    - 12 CFR 1002 as it stood before 2026 (public copy at github.com/AlextheYounga/ecfr)
    - Summary of the 2026 rule at finsights.cooley.com
    - >-
      Federal Reserve Bank of Philadelphia, Compliance Corner, second quarter 2006
      (philadelphiafed.org)
  threshold: 0.8
  threshold_basis: convention
  threshold_note: >-
    Regulation B sets no threshold. The figure of 0.80 is a convention borrowed from US federal
    employment guidelines.
  attributes:
    sex:
      tested_by: [gender]
    race_ethnicity:
      title: Race
      tested_by: [race]
    age:
      bands: [62]
    color: {}
    religion: {}
    national_origin: {}
    marital_status: {}
    public_assistance:
      title: Income from public assistance
    credit_rights:
      title: Exercise of consumer credit rights
  attributes_checked: secondary
  wording:
    people: credit applicants
    tool: credit model
    selected: approved
    client: Creditor
    report: Compliance checklist
  required_facts: [system.name, auditor.name]
  obligations:
    - id: no_prohibited_basis
      title: No protected characteristics used
      question: >-
        Does the creditor keep protected characteristics out of its evaluation of applicants,
        except where the regulation allows them?
      citation: "12 CFR 1002.6(b)(1), (9)"
      checked: primary
    - id: age_scoring
      title: Use of age
      question: >-
        If age is scored, is that done only within a statistically sound credit scoring system,
        and never to the disadvantage of elderly applicants?
      citation: "12 CFR 1002.6(b)(2)"
      checked: primary
    - id: income
      title: Part-time and retirement income
      question: >-
        Does the creditor count income without discounting it for coming from part-time work or
        retirement benefits?
      citation: "12 CFR 1002.6(b)(5)"
      checked: primary
    - id: demographic_questions
      title: Questions about race or sex
      question: >-
        Does the creditor ask about race or sex only where that is allowed, such as for mortgage
        monitoring or a self-test?
      citation: "12 CFR 1002.5(a)-(b)"
      checked: primary
    - id: adverse_action_notice
      title: Notice and reasons
      question: >-
        Are applicants told of the decision within 30 days and, if it goes against them, can
        they get the specific principal reasons?
      citation: "12 CFR 1002.9(a), (b)(2)"
      checked: primary
    - id: record_retention
      title: Records kept
      question: >-
        Does the creditor keep its records for 25 months, or 12 months for business credit?
      citation: "12 CFR 1002.12(b)"
      checked: primary
    - id: proxies
      title: Intentional proxies
      question: >-
        Has the creditor reviewed the model's inputs to make sure that none is intentionally
        used as a stand-in for a protected characteristic?
      citation: "Commentary to Regulation B, as amended in 2026"
      checked: secondary
      computed: proxies_named
