framework:
  id: california_feha
  name: California FEHA automated-decision system regulations
  mode: quantitative
  jurisdiction: California
  description: >-
    Regulations under the Fair Employment and Housing Act (FEHA) that bar discrimination through
    an automated-decision system (ADS). They bind employers of five or more people and their
    agents, which can include vendors. Testing for bias is voluntary, but whether and how it was
    done can be used as evidence.
  status: in_force
  effective: "2025-10-01"
  status_note: >-
    In effect since October 1, 2025. The regulations were read only in excerpts. The
    five-employee minimum, the duty to accommodate, the age limit of 40 and the adoption of the
    federal Uniform Guidelines rest on secondary sources. California's separate privacy rules on
    automated decisions are not covered here.
  checked_on: "2026-12-25"
  sources:
    - >-
      2 CCR 11008 and following, in excerpts (public copy at
      github.com/sjtroxel/Patchwork-Assurance)
    - Cal. Gov. Code 12920 (casetext.com)
    - Summaries at mondaq.com and hrcalifornia.calchamber.com
  threshold: 0.8
  threshold_basis: guideline
  threshold_note: >-
    The regulations set no figure of their own, but are reported to adopt the 1978 federal
    Uniform Guidelines (2 CCR 11017(a), (e)). Those generally treat a ratio below 0.80 as
    evidence of adverse impact, which is a rule of thumb and not a pass mark.
  min_share: 0.02
  min_share_note: >-
    The federal Uniform Guidelines ask for a determination of impact for each group that makes
    up at least 2% of the relevant labor force or workforce. A group's share of the audit's data
    is only a stand-in for that.
  attributes:
    sex: {}
    race_ethnicity:
      title: Race
      tested_by: [race]
    age:
      bands: [40]
      unprotected: [Under 40]
    disability:
      title: Physical or mental disability
    color: {}
    religion: {}
    national_origin: {}
    ancestry: {}
    medical_condition: {}
    genetic_information: {}
    marital_status: {}
    pregnancy: {}
    gender: {}
    gender_identity:
      title: Gender identity or expression
    sexual_orientation: {}
    reproductive_health:
      title: Reproductive health decisions
    veteran_status:
      title: Military or veteran status
      tested_by: [military_status]
  attributes_checked: secondary
  wording:
    people: applicants
    tool: ADS
    selected: selected
    client: Employer
    report: Bias audit
  required_facts: [system.name, auditor.name, data.source]
  obligations:
    - id: systems_identified
      title: Systems identified
      question: >-
        Has the employer identified every ADS that makes an employment decision or helps a
        person to make one?
      citation: "2 CCR 11008.1(a)"
      checked: primary
    - id: no_discrimination
      title: No discrimination
      question: >-
        Does the employer avoid using any ADS or selection criterion that discriminates on a
        protected characteristic?
      citation: "2 CCR 11009(f)"
      checked: primary
    - id: proxies
      title: Proxies checked
      question: >-
        Have the ADS's inputs been checked for proxies, meaning traits so closely linked to a
        protected characteristic that they can stand in for it?
      citation: "2 CCR 11008(m); 11009(f)"
      checked: primary
      computed: proxies_checked
    - id: bias_measured
      title: Bias measured
      question: Does this report hold the results of a quantitative test for bias?
      citation: "2 CCR 11009(f)"
      checked: primary
      computed: bias_measured
    - id: bias_testing
      title: Record of anti-bias testing
      question: >-
        Is there a record of the quality, effectiveness, date, scope and results of anti-bias
        testing, and of what the employer did in response? Testing, or the lack of it, counts as
        evidence; it gives no immunity.
      citation: "2 CCR 11009(f)"
      checked: primary
    - id: record_retention
      title: Records kept four years
      question: Does the employer keep ADS data and selection criteria for four years?
      citation: "2 CCR 11013(c)"
      checked: primary
    - id: accommodation
      title: Accommodation
      question: >-
        Where the ADS measures skills or reactions, does the employer consider reasonable
        accommodation for those who need it?
      citation: "2 CCR 11016, 11017"
      checked: secondary
