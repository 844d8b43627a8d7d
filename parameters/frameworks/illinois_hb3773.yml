framework:
  id: illinois_hb3773
  name: Illinois HB 3773 (Public Act 103-0804)
  mode: checklist
  jurisdiction: Illinois
  description: >-
    Amends the Illinois Human Rights Act to bar artificial intelligence (AI) that has a
    discriminatory effect, and to require notice that AI is used. It binds employers in
    decisions from recruitment to discharge, and requires no audit. The questions on video
    interviews come from a separate law, the Video Interview Act.
  status: in_force
  effective: "2026-01-01"
  status_note: >-
    In effect since January 1, 2026. Rules on notice, proposed on May 15, 2026, were reportedly
    withdrawn on June 2, 2026; any later action has not been verified. Apart from citizenship
    and work authorization, the list of protected characteristics has not been verified, nor has
    the age limit of 40, which may differ for training and apprenticeships.
  checked_on: "2026-12-25"
  sources:
    - >-
      Public Act 103-0804 and 820 ILCS 42 (public copy at
      github.com/sjtroxel/Patchwork-Assurance)
    - Rulemaking tracker at techne.ai
  threshold: 0.8
  threshold_basis: convention
  threshold_note: >-
    The law looks at discriminatory effect but sets no figure for it. The figure of 0.80 is a
    convention borrowed from US federal employment guidelines.
  attributes:
    sex:
      tested_by: [gender]
    race_ethnicity:
      title: Race
      tested_by: [race]
    age:
      bands: [40]
      unprotected: [Under 40]
    disability: {}
    color: {}
    religion: {}
    national_origin: {}
    ancestry: {}
    marital_status: {}
    order_of_protection:
      title: Order of protection status
    veteran_status:
      title: Military status
      tested_by: [military_status]
    military_discharge:
      title: Unfavorable military discharge
    sexual_orientation: {}
    gender_identity: {}
    pregnancy: {}
    reproductive_health:
      title: Reproductive health decisions
    family_responsibilities: {}
    citizenship:
      title: Citizenship status
    work_authorization:
      title: Work authorization status
  attributes_checked: unverified
  wording:
    people: applicants
    tool: AI system
    selected: selected
    client: Employer
    report: Compliance checklist
  required_facts: [system.name, auditor.name]
  obligations:
    - id: no_discrimination
      title: No discriminatory effect
      question: >-
        Does the employer avoid using AI that has the effect of discriminating against a
        protected group, whether or not that is intended?
      citation: "775 ILCS 5/2-102(L)(1)"
      checked: primary
    - id: no_zip_code_proxy
      title: No zip codes as a proxy
      question: >-
        Does the employer avoid using zip codes as a stand-in for a protected characteristic?
      citation: "775 ILCS 5/2-102(L)(1)"
      checked: primary
      computed: proxies_named
    - id: notice
      title: Notice of AI use
      question: Does the employer give notice that it uses AI in employment decisions?
      citation: "775 ILCS 5/2-102(L)(2)"
      checked: primary
    - id: video_consent
      title: Consent to video analysis
      question: >-
        If AI analyzes video interviews, are applicants told beforehand, given an explanation of
        how it works, and asked for their consent?
      citation: "820 ILCS 42/5"
      checked: primary
    - id: video_handling
      title: Sharing and deleting videos
      question: >-
        If AI analyzes video interviews, is the sharing of the videos limited, and are they
        deleted within 30 days of an applicant's request?
      citation: "820 ILCS 42/10, 42/15"
      checked: primary
    - id: video_reporting
      title: Yearly report on video screening
      question: >-
        If AI analysis of a video alone decides who gets an interview, does the employer report
        applicants' race and ethnicity to the state by December 31 each year?
      citation: "820 ILCS 42/20"
      checked: primary
