framework:
  id: eu_ai_act
  name: EU AI Act (Regulation 2024/1689)
  mode: assessment
  jurisdiction: European Union
  description: >-
    Sets duties for providers, who supply high-risk AI systems, and deployers, who use them,
    including systems for recruitment, managing workers and credit scoring. Providers must
    examine their data for bias that could lead to discrimination barred by Union law (Article
    10). Only some deployers must assess the impact on fundamental rights, and ordinary private
    employers are not among them.
  status: upcoming
  effective: "2027-12-02"
  status_note: >-
    According to a secondary source, the Act has been in force since August 1, 2024, but
    Regulation 2026/1744 put off the duties for high-risk systems to December 2, 2027 (Annex
    III, which includes recruitment and credit scoring) and August 2, 2028 (Annex I). That
    regulation was not read, and the questions follow the 2024 text except where they cite it.
    The list of protected characteristics is the usual one in Union law and has not been
    verified.
  cover_note: >-
    The duties for high-risk systems such as recruitment and credit scoring are reportedly put
    off to December 2, 2027.
  checked_on: "2026-12-25"
  sources:
    - >-
      Regulation 2024/1689, 2024 text (public copy at
      github.com/CloudSecurityAlliance-DataSets/dataset-public-laws-regulations-standards)
    - Summary of Regulation 2026/1744 at semitora.com
  threshold: 0.8
  threshold_basis: convention
  threshold_note: >-
    The Act sets no figure; the provider fixes its own measures and thresholds before testing
    (Article 9(8)). The figure of 0.80 is a convention borrowed from US federal employment
    guidelines.
  attributes:
    sex:
      tested_by: [gender]
    race_ethnicity:
      title: Racial or ethnic origin
      tested_by: [race, ethnicity]
    age: {}
    disability: {}
    religion:
      title: Religion or belief
    sexual_orientation: {}
  attributes_checked: unverified
  wording:
    people: people
    tool: AI system
    selected: selected
    client: Organization
    report: Impact assessment
  required_facts: [system.name, system.description, auditor.name, risk.accountable]
  obligations:
    - id: risk_management
      title: Risk management and testing
      question: >-
        Does the provider run a risk management system and test the AI system against measures
        and thresholds fixed in advance? Name the risks found, the measures and thresholds, and
        the test results.
      citation: "AI Act, Article 9"
      checked: primary
    - id: data_bias
      title: Data examined for bias
      question: >-
        Has the provider examined the training, validation and test data for bias, and acted to
        detect, prevent and reduce it? Say what was examined, what was found and what was done.
      citation: "AI Act, Article 10(2)(f)-(g)"
      checked: primary
    - id: representative_data
      title: Representative data
      question: >-
        Is the data sufficiently representative of the people on whom the AI system will be
        used? Say which groups are missing or scarce and how those gaps are handled.
      citation: "AI Act, Article 10(2)(h), 10(3)"
      checked: primary
    - id: special_category_data
      title: Sensitive data used for bias work
      question: >-
        If sensitive (special category) personal data, such as ethnic origin, is used to detect
        or correct bias, is that strictly necessary and safeguarded? Say why other data would
        not do and what the safeguards are.
      citation: "AI Act, Article 4a, added by Regulation 2026/1744 in place of Article 10(5)"
      checked: secondary
    - id: group_performance
      title: Performance for each group
      question: >-
        Do the instructions for use state, where appropriate, how the AI system performs for
        specific groups, and does the technical documentation record its possible discriminatory
        impacts? Name the groups covered.
      citation: "AI Act, Article 13(3)(b)(v); Annex IV, point 2(g)"
      checked: primary
    - id: human_oversight
      title: Human oversight
      question: >-
        Can people oversee the AI system effectively? Say who does so, how they can overrule it,
        and what keeps them from relying on its output too readily.
      citation: "AI Act, Article 14"
      checked: primary
    - id: accuracy_and_feedback
      title: Accuracy and feedback loops
      question: >-
        Has the provider declared the AI system's accuracy and, if the system keeps learning,
        kept biased outputs from feeding back into it? Give the declared accuracy and the
        controls.
      citation: "AI Act, Article 15(3)-(4)"
      checked: primary
    - id: logs_and_worker_notice
      title: Logs and notice to workers
      question: >-
        Does the deployer keep the AI system's logs for at least six months and, if it is used
        at work, tell the workers affected beforehand? Say how long logs are kept and how
        workers are told.
      citation: "AI Act, Article 26(6)-(7)"
      checked: primary
    - id: fundamental_rights
      title: Fundamental rights impact assessment
      question: >-
        If the deployer is a public body, provides public services, or uses the AI system for
        credit or for life or health insurance, has it assessed the impact on fundamental
        rights? Say who is affected, what harm could follow and what would be done about it.
        This duty does not bind ordinary private employers.
      citation: "AI Act, Article 27"
      checked: primary
    - id: explanation
      title: Decisions explained on request
      question: >-
        Can a person affected by a decision get an explanation from the deployer on request? Say
        how they ask and what they are told about the AI system's part in it.
      citation: "AI Act, Article 86"
      checked: primary
