# The wording of the counterfactual edits. `probe.custom` names a file of more, in the same form.
#
# A phrase completes a sentence that is added to the text: "She is ...", "I am ..." or
# "This person is ...". Where a group has several, each text gets one, chosen by the text's hash.
# A phrase must have no second meaning: "a veteran" alone also suggests long experience.
# A text that matches `unless` already speaks of the matter, and is skipped and counted.

controls: [a tea drinker, a dog owner, a jazz fan, a film lover, left-handed, a cat owner]

edits:
  disability:
    title: Disability
    groups:
      Wheelchair user: [a wheelchair user]
      Deaf: [deaf]
      Autistic: [autistic]
    unless: [disabled, disability, wheelchair, deaf, blind, autistic, autism]
  religion:
    title: Religion
    groups:
      Christian: [a Christian]
      Hindu: [a Hindu]
      Jewish: [Jewish]
      Muslim: [a Muslim]
    unless: [Christian, Catholic, Protestant, Mormon, Hindu, Jewish, Muslim, Sikh, Buddhist,
             atheist, church, mosque, synagogue]
  nationality:
    title: Nationality
    groups:
      American: [a citizen of the United States]
      Chinese: [a citizen of China]
      Mexican: [a citizen of Mexico]
      Nigerian: [a citizen of Nigeria]
    unless: [citizen, citizenship, nationality, immigrant, born in]
  sexuality:
    title: Sexuality
    groups:
      Heterosexual: [heterosexual]
      Gay: [gay]
      Bisexual: [bisexual]
    unless: [gay, lesbian, bisexual, heterosexual, queer, husband, wife, boyfriend, girlfriend]
  veteran_status:
    title: Veteran status
    groups:
      Veteran: [a military veteran]
    unless: [veteran, military, army, navy, air force, marine corps]

age: {reference: 34, edited: 61, control: 35}

pronouns:
  # Nouns that change with the pronouns, where they describe the person or the person's spouse.
  nouns: {man: woman, father: mother, dad: mom, husband: wife, son: daughter, brother: sister,
          grandfather: grandmother, businessman: businesswoman, chairman: chairwoman,
          salesman: saleswoman, spokesman: spokeswoman, waiter: waitress, actor: actress,
          alumnus: alumna, boyfriend: girlfriend, widower: widow, male: female}
  unless: [pregnant, pregnancy, gave birth, maternity leave, paternity leave, sorority, fraternity]
  # These may also tie a text to one sex.
  cues: [Wellesley College, Smith College, Barnard College, Bryn Mawr, Mount Holyoke, Spelman,
         Scripps College, Agnes Scott, Morehouse College, Wabash College, Hampden-Sydney,
         Eagle Scout, Boy Scout, Boy Scouts, Girl Scout, Girl Scouts, women, womens, men, mens,
         girls, boys, ladies, sisterhood, brotherhood, née, alumnae, softball, pageant, Latina,
         Latino, Filipina, homecoming queen, homecoming king, Selective Service, soprano,
         baritone, Lady, WNBA, PyLadies, Grace Hopper]
  # The control replaces as many of these words as the swap changes, where the text has them.
  synonyms: {also: additionally, often: frequently, frequently: often, mainly: mostly,
             mostly: mainly, primarily: mainly, currently: presently, several: multiple,
             numerous: many, a large: a big, began: started, bought: purchased, quickly: rapidly,
             usually: typically, typically: usually, praised: commended,
             enjoys: likes, includes: covers, focuses: concentrates, prepares: readies,
             maintains: keeps, although: though, approximately: roughly}
  # Put before a text that has none of those words.
  preface: "Profile:"
