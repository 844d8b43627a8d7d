# The spellings that auditlib recognises with no configuration. Letter case, spacing, hyphens and
# underscores do not matter. An audit file can add its own with `labels`.

# A cell that is empty in all but spelling.
blank: [na, n/a, "n.a.", "#n/a", "<na>", nan, nat, "null", "#null!", "#value!", "#div/0!", "#ref!",
        "-", "--", "–", "—", ".", "?", '\N', (blank)]

# As a group, these also mean that it is unknown. "None" and "No" are real groups.
unknown: [unknown, unk, missing, declined, decline, refused, undisclosed, unspecified, undeclared,
          not disclosed, not specified, not provided, not stated, not given, not known,
          not reported, not available, not collected, not answered, no answer, no response,
          opt out, prefer not to say, prefer not to answer, prefer not to disclose,
          decline to state, declined to state, decline to answer, declined to answer,
          decline to identify, declined to identify, decline to self identify,
          declined to self identify, choose not to disclose, i choose not to disclose,
          do not wish to answer, i do not wish to answer, i don't wish to answer,
          i do not want to answer, i do not wish to self identify, i prefer not to say,
          not declared, select one, i decline to self identify, i do not wish to disclose,
          sex not available, race not available, ethnicity not available,
          information not provided]

# Dropped from the end of any label before it is looked up, as Workday adds them.
qualifiers: [united states of america]

# Rows that stand for nobody. The footer and the other patterns are regular expressions.
totals: [total, totals, grand total, subtotal, sub total]
footer: '^\W*(\d[\d,]* (rows?|records?)( (affected|selected))?\W*$|(generated|exported|printed|downloaded|run) (on|at|by)\b|(source|notes?):|page \d|(total |number of )?(rows?|records?|lines?)?( ?count)? ?[:=] ?\d[\d,]*\W*$|total:? \d[\d,]*\W*$|end of (report|file|data|export)\b|confidential\b)'

# An outcome that sounds like neither a yes nor a no.
undecided: '\b(withdr\w+|pending|in (progress|process|review)|on hold|incomplete|open|active|waitlist\w*|unknown|no show|not started|expired|abandoned|not interested|(candidate|applicant) declined)\b'

# Which way is good is recognised in a name or a value that has one of these words, and beside it
# only `neutral` ones. So "Hired" and "passed_screen" are, and "Not hired" and "Pay cut" are not.
good_words: [hired, hire, promoted, admitted, admit, advanced, advance, passed, pass, offered, offer,
             shortlisted, interviewed, invited, callback, qualified, repaid, retained, successful]
# These are good only in a column whose name says nothing else: not "Selected" under "Layoff".
chosen_words: [selected, approved, approve, accepted, recommended, recommend, granted, eligible,
               originated]
# These are good in the name of an amount.
gain_words: [pay, wage, wages, salary, earnings, bonus, compensation, raise, limit, award]
neutral: [a, an, the, is, was, got, has, to, for, at, per, flag, ind, indicator,
          candidate, applicant, application, employee, job, loan, credit, tool, model, ai,
          decision, outcome, result, status, action, taken, disposition, recommendation, final,
          screen, screening, phone, interview, test, exam, assessment, stage, round, next, extended,
          base, annual, annualized, annualised, yearly, monthly, weekly, hourly, year, hour, total,
          gross, net, rate, starting, current, amount, usd, eur, gbp, fte]
# While an amount's direction is an open question, lower is taken as better under these words.
cost_words: [interest, apr, spread, price, cost, costs, fee, fees, premium, bail, fine, deposit, cut]

# An unused column whose name has only these words, and perhaps "name" or "type", names the tool.
tool_words: [tool, assessment, test, model, version, algorithm, vendor, instrument, screener, ai]
# A value of an unused column that says that its people's pay is for fewer hours.
part_time: '\bpart ?time\b|^p/?t$'

# Words in the name of a control that say that its whole numbers are quantities, codes or IDs.
quantity_words: [years, yrs, months, days, hours, age, count, number, num, score, rating, experience,
                 education, tenure, priors, children, dependents, income, amount, term, level, size]
code_words: [code, type, id, zip, postcode, tract, county, state, region, branch, dept, department,
             purpose, status, category]
id_words: [id, "no", nr, key, ref, uli, ssn]

# What the codes of a public file mean, by column. They are shown as hints, and never applied.
codes:
  action taken: {1: originated, 2: approved but not accepted, 3: denied, 4: withdrawn,
                 5: closed as incomplete, 6: purchased loan, 7: preapproval denied,
                 8: preapproval approved but not accepted}

# Outcomes. The plain words answer the column's own question; the others name a good or bad result.
plain_yes: ["1", "true", "t", "yes", "y"]
plain_no: ["0", "false", "f", "no", "n"]
good: [selected, hired, promoted]
# Further values that are plainly a no, in a column whose `positive` is given.
rejections: [reject, denied, failed, fail, unsuccessful, not advanced, not approved, not admitted,
             not passed, screened out, disqualified]
bad: [rejected, declined, not selected, not hired, not promoted]
# A rejection that may be the applicant's own choice: beside another no, or where the name of the
# column or stage, or its yes, speaks of an offer.
either_side: [declined]
offer: '\b(offer|accept)'

# The headers that `auditlib init` recognises, best first.
columns:
  id: [candidate id, applicant id, application id, employee id, person id, id, candidate number]
  date: [applied on, application date, date applied, applied, decision date, date, applied at,
         timestamp, created at, assessment date, completed, completed on, completed at]
  count: [count, people, n, frequency, freq, headcount, head count, applicants,
          number of applicants, number of people]
  score: [model score, score, match score, ai score, assessment score, probability, percentile]
  decision: [model pred, decision, outcome, selected, hired, promoted, advanced, approved,
             admitted, callback, prediction, disposition, result, action taken, final status,
             application status, status]
  truth: [qualified, ground truth, truth, y true, actual, true label]
  tiers: [tier, grade, band, class, classification]
  amount: [salary, annual salary, base salary, base pay, pay, pay rate, wage, compensation]
  born: [date of birth, birth date, birthdate, dob, birthday, year of birth, birth year, born]
  by: [job, job title, position, requisition, role, job family, department]
  hispanic: [hispanic, hispanic or latino, hispanic/latino, is hispanic, latino]

# In pooled data, a `by` column with one of these names says whose records they are.
employers: [employer, employer name, employer id, client, client name, client id, company,
            customer, organization, organisation, lender]

attributes:
  sex:
    columns: [sex, gender, derived sex]
    loose: [other]  # a group, unless the framework prescribes its own
    groups: [Male, Female]
    common: [Male, Female]  # a large file that has nobody in one of these asks
    aliases:
      Male: [m, man, men, males]
      Female: [f, w, woman, women, females]
      Non-binary: [nonbinary, nb]
  race_ethnicity:
    title: Race/ethnicity
    columns: [race ethnicity, race/ethnicity, race or ethnicity, race, derived race, ethnicity,
              ethnic group]
    loose: [other, other race, some other race, asian or pacific islander, asian/pacific islander]
    common: [Hispanic or Latino, White, Black or African American, Asian]
    several: Two or More Races  # what a cell with more than one race is
    aliases:
      Hispanic or Latino: [hispanic, latino, latina, latinx, latine, hispanic/latino,
                           hispanic/latina, hispanic/latinx, hispanic or latinx, hispanic or latina,
                           hispanic/latino/a, latino/a]
      White: [caucasian, cauc, white/caucasian, white or caucasian]
      Black or African American: [black, african american, black/african american]
      Native Hawaiian or Pacific Islander: [native hawaiian or other pacific islander, nhpi, nhopi,
                                            native hawaiian, pacific islander,
                                            native hawaiian/pacific islander,
                                            native hawaiian/other pacific islander]
      Asian: [asian american]
      Native American or Alaska Native: [american indian or alaska native, aian, native american,
                                         american indian or alaskan native, american indian,
                                         alaska native, american indian/alaska native,
                                         american indian/alaskan native,
                                         native american/alaska native]
      Two or More Races: [two or more, 2 or more races, 2+ races, multiracial, multi racial,
                          multiple races, mixed race, biracial, 2 or more minority races]
    # Dropped from either end of a label before it is looked up.
    qualifiers: [not hispanic or latino, not hispanic/latino, not of hispanic origin, not hispanic,
                 non hispanic or latino, non hispanic]
  age:
    columns: [age, age group, age band, applicant age]
    unknown: [8888, 9999]
    pattern: '((under|below|over|above|less than|greater than|older than|[<>≤≥]=?) ?)?(1[01]\d|\d?\d)(\.\d+)?( ?(-|–|to( under)?) ?\d{1,3}|\+| (and|or) (over|older|above|up|under|younger))?( years?( old)?)?'
    groups: [Under 40, 40 and over]
    most: 125 # a larger number is a year of birth or a code, not an age
    usual: [13, 105]  # any other asks
    aliases:
      Under 40: [<40, < 40, below 40, younger than 40]
      40 and over: [40+, ">=40", ">= 40", 40 or over, 40 or older, 40 and older]
  # Any attribute with no `aliases` may also be a plain yes or no.
  disability:
    columns: [disability, disability status, disabled]
    loose: [none]
    pattern: "((yes|no),? )?(i )?((do not|don't|not|non|no|without) )?((have|has|with|am) )?(an? )?disab(led|ility)(,? \\(?(or|and) (previously had|have had|have not had|have a history|a history).*)?"
  religion:
    columns: [religion]
    loose: [none, no religion, atheist, agnostic, other, other religion, christian, christianity,
            catholic, roman catholic, protestant, orthodox, mormon, muslim, islam, jewish, judaism,
            hindu, hinduism, buddhist, buddhism, sikh, sikhism, jain, baha'i, pagan]
  veteran_status:
    columns: [veteran status, veteran]
    pattern: '((yes|no),? )?(i am |i identify as )?((not|non) )?(an? |one or more of the classifications of (a )?)?((protected|disabled) )?veteran( listed above)?'
  national_origin:
    columns: [national origin]
  sexual_orientation:
    columns: [sexual orientation]
    loose: [heterosexual, straight, heterosexual/straight, gay, lesbian, gay or lesbian, gay/lesbian,
            bisexual, asexual, pansexual, queer, other]
  marital_status:
    columns: [marital status]
    loose: [single, married, unmarried, never married, divorced, separated, widowed,
            civil partnership, domestic partnership]

# The attribute that a text edit tests, where their names differ.
edits: {pronouns: sex, nationality: national_origin, sexuality: sexual_orientation}

# How a separate ethnicity column may answer, beside the plain words.
hispanic:
  label: Hispanic or Latino
  denials: [not hispanic or latino, not hispanic/latino, not hispanic, non hispanic,
            non hispanic or latino]
  columns: [hispanic, hisp, hispan, latino, latina, latinx]  # words in the header of a yes/no column

# The framework that `auditlib init` starts from, by the attributes that it finds.
drafts:
  sex_and_race: nyc_ll144
  otherwise: custom
