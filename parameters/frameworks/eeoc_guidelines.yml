framework:
  id: eeoc_guidelines
  name: Uniform Guidelines on Employee Selection Procedures
  mode: quantitative
  jurisdiction: United States (federal)
  description: >-
    Federal guidelines (29 CFR 1607) on measuring and justifying adverse impact, which means a
    markedly lower selection rate for a sex, race or ethnic group. They apply to any selection
    procedure of an employer covered by Title VII of the Civil Rights Act, generally one with
    15 or more employees. They do not cover age or disability.
  status: in_force
  effective: "1978-09-25"
  status_note: >-
    Secondary sources say that the Equal Employment Opportunity Commission is withdrawing these
    guidelines, and that a Justice Department opinion of June 9, 2026, which binds no court,
    calls the Commission's reading of the law unconstitutional. A final rule rescinding their
    interpretive parts reportedly entered White House review on October 16, 2026; whether it has
    been published has not been verified. Those sources also say that Title VII's own provision
    on disparate impact (42 U.S.C. 2000e-2(k)) and private lawsuits remain. The guidelines were
    read as they stood before 2026.
  status_warning: true
  cover_note: >-
    The Equal Employment Opportunity Commission is reportedly withdrawing these guidelines, and
    a Justice Department opinion of June 9, 2026, which binds no court, reportedly calls its
    reading of the law unconstitutional. Title VII's own provision on disparate impact, and
    private lawsuits, reportedly remain.
  checked_on: "2026-12-25"
  sources:
    - 29 CFR 1607 as it stood before 2026 (public copy at github.com/AlextheYounga/ecfr)
    - 29 CFR 1607.18 (corada.com)
    - Federal regulatory agenda, RIN 3046-AB43 and 3046-AB45 (reginfo.gov)
    - Commentary at berkshireassociates.com, blog.dciconsult.com, circaworks.com and biddle.com
  threshold: 0.8
  threshold_basis: guideline
  threshold_note: >-
    The guidelines generally treat a selection rate below four-fifths (0.80) of the highest
    group's rate as evidence of adverse impact (29 CFR 1607.4(D)). This is a rule of thumb and
    not a pass mark: a smaller gap can count if it is significant both statistically and in
    practice, and a larger one may not if it rests on small numbers and is not statistically
    significant.
  min_share: 0.02
  min_share_note: >-
    The guidelines ask for a determination of impact for each group that makes up at least 2%
    of the relevant labor force or workforce (29 CFR 1607.15(A)(2)(a)). A group's share of the
    audit's data, which is what this audit measures, is only a stand-in for that.
  attributes:
    sex:
      groups: [Male, Female]
      tested_by: [gender]
    race_ethnicity:
      title: Race and ethnic group
      groups:
        - Black
        - American Indian or Alaskan Native
        - Asian or Pacific Islander
        - Hispanic
        - White
      aliases:
        Black: [Black or African American]
        American Indian or Alaskan Native: [Native American or Alaska Native]
        Asian or Pacific Islander: [Asian, Native Hawaiian or Pacific Islander]
        Hispanic: [Hispanic or Latino]
        White: [White not Hispanic]
      tested_by: [race, ethnicity]
    color: {}
    religion: {}
    national_origin: {}
  attributes_checked: primary
  wording:
    people: applicants
    tool: selection procedure
    selected: selected
    client: Employer
    report: Adverse impact analysis
  required_facts: [system.name, auditor.name, data.source]
  obligations:
    - id: impact_records
      title: Records of impact
      question: >-
        Does the employer keep records that show how its selection procedures affect each sex,
        race and ethnic group?
      citation: "29 CFR 1607.4(A)-(B)"
      checked: primary
    - id: impact_by_job
      title: Impact for each job
      question: Does this audit measure impact separately for each job?
      citation: "29 CFR 1607.15(A)(2)(a)"
      checked: primary
      computed: impact_by_job
    - id: yearly_determination
      title: Yearly determination
      question: >-
        Does the employer determine impact at least once a year, for every group that makes up
        at least 2% of the relevant labor force or workforce?
      citation: "29 CFR 1607.15(A)(2)(a)"
      checked: primary
    - id: components_examined
      title: Each stage examined
      question: >-
        Does this audit measure each stage of the selection process? The guidelines expect this
        when the process as a whole has adverse impact.
      citation: "29 CFR 1607.4(C)"
      checked: primary
      computed: components_examined
    - id: other_method
      title: Other methods justified
      question: >-
        If adverse impact is judged by a method other than the four-fifths rule, is the reason
        for that method on record?
      citation: "29 CFR 1607.15(A)(2)(a)"
      checked: primary
    - id: small_numbers
      title: Small numbers
      question: >-
        Where there are too few people for a reliable result, has the employer considered a
        longer period or similar use of the procedure elsewhere, and does it keep collecting
        data?
      citation: "29 CFR 1607.4(D); 1607.15(A)(2)(c)"
      checked: primary
    - id: validity_evidence
      title: Evidence of validity
      question: >-
        For each stage that has adverse impact, does the employer hold evidence of validity,
        meaning evidence that the stage measures something that matters to the job?
      citation: "29 CFR 1607.15(A)(3)"
      checked: primary
    - id: alternatives
      title: Alternatives studied
      question: >-
        Where a procedure has adverse impact, has the employer documented which other selection
        procedures it studied?
      citation: "29 CFR 1607.15(B)(9)"
      checked: primary
      computed: alternatives_tried
    - id: record_retention
      title: Records kept after impact ends
      question: >-
        Where adverse impact was found, does the employer keep data on each stage for two years
        after the impact has ended?
      citation: "29 CFR 1607.15(A)(2)(b)"
      checked: primary
