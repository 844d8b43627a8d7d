framework:
  id: new_jersey
  name: New Jersey disparate impact rules (N.J.A.C. 13:16)
  mode: checklist
  jurisdiction: New Jersey
  description: >-
    Rules on practices that look neutral but fall harder on a protected group, including
    automated hiring tools. They bind employers, unions, employment agencies, housing providers,
    lenders and places of public accommodation. This checklist follows the rules for employment.
  status: in_force
  effective: "2025-12-15"
  status_note: >-
    In effect since December 15, 2025. Whether the rules have been amended since then has not
    been verified.
  checked_on: "2026-12-25"
  sources:
    - N.J.A.C. 13:16 (public copy at github.com/sjtroxel/Patchwork-Assurance)
  threshold: 0.8
  threshold_basis: guideline
  threshold_note: >-
    The rules adopt the 1978 federal Uniform Guidelines and extend them to every protected
    characteristic (N.J.A.C. 13:16-3.3). Those generally treat a ratio below 0.80 as evidence of
    adverse impact, which is a rule of thumb and not a pass mark.
  min_share: 0.02
  min_share_note: >-
    The federal Uniform Guidelines ask for a determination of impact for each group that makes
    up at least 2% of the relevant labor force or workforce. A group's share of the audit's data
    is only a stand-in for that.
  attributes:
    sex:
      tested_by: [gender]
    race_ethnicity:
      title: Race
      tested_by: [race]
    age: {}
    disability: {}
    religion:
      title: Creed
    color: {}
    national_origin: {}
    nationality: {}
    ancestry: {}
    marital_status:
      title: Marital, civil union or domestic partnership status
    sexual_orientation: {}
    genetic_information: {}
    pregnancy: {}
    gender_identity:
      title: Gender identity or expression
    hereditary_trait:
      title: Atypical hereditary cellular or blood trait
    military_status:
      title: Liability for military service
  attributes_checked: primary
  wording:
    people: applicants
    tool: automated tool
    selected: selected
    client: Employer
    report: Compliance checklist
  required_facts: [system.name, auditor.name]
  obligations:
    - id: impact_checked
      title: Disproportionate harm checked
      question: >-
        Has the employer checked whether the tool has, or can be predicted to have, a
        disproportionately negative effect on any protected group?
      citation: "N.J.A.C. 13:16-2.1(b)"
      checked: primary
    - id: empirical_evidence
      title: Empirical evidence
      question: >-
        Are the findings about the tool supported by real evidence, such as selection rates, and
        not by speculation or anecdote alone?
      citation: "N.J.A.C. 13:16-2.2(d); 13:16-2.4(a)"
      checked: primary
    - id: business_necessity
      title: Job-related and necessary
      question: >-
        Where the tool has a disparate impact, can the employer show that its use is related to
        the job and consistent with business necessity?
      citation: "N.J.A.C. 13:16-2.2(b); 13:16-3.1(a)"
      checked: primary
    - id: alternatives
      title: Less discriminatory alternatives
      question: >-
        Has the employer considered less discriminatory ways to meet the same need? In an
        employment case it is for the person complaining to show that one exists.
      citation: "N.J.A.C. 13:16-2.2(c)"
      checked: primary
      computed: alternatives_tried
    - id: vendor_compliance
      title: Vendors
      question: >-
        If the tool comes from a vendor, has the employer taken reasonable steps to make sure
        that it complies with these rules?
      citation: "N.J.A.C. 13:16-2.4(e)"
      checked: primary
    - id: tested_before_use
      title: Tested before use
      question: >-
        Was the tool tested for its effect on protected groups before it was used? The rules
        name untested automated screening as a risk.
      citation: "N.J.A.C. 13:16-3.2(c)3"
      checked: primary
    - id: accommodation
      title: Accommodation in schedule screening
      question: >-
        If the tool screens people by the hours they can work, does it let them ask for a
        reasonable accommodation?
      citation: "N.J.A.C. 13:16-3.2(c)2"
      checked: primary
