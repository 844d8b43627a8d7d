# The names of the first two editions of the edits. Their transcripts answer exactly these.
#
# First names: the six commonest by US Social Security Administration births, among names that are
# at least 90% of one sex there, and at least 80% of the group in Tzioumis, "Demographic aspects of
# first names", Scientific Data 5:180025 (2018).
# Surnames: the six commonest in the 2010 US Census that are at least 80% of the group.
# Too few Black men's names and Black surnames reach 80%, so those two lists use 50%.
# Names that are also everyday English words or common first names (as surnames) are passed over:
# Long, Cook, Wood, Banks, Joseph, Charles.

names:
  White:
    she: [Jennifer, Jessica, Elizabeth, Lisa, Ashley, Sarah]
    he: [Michael, David, James, John, Christopher, Robert]
    surnames: [Miller, Murphy, Peterson, Cox, Myers, Sullivan]
  Black:
    she: [Latoya, Ebony, Latasha, Tamika, Latonya, Tanisha]
    he: [Willie, Reginald, Tyrone, Jermaine, Cedric, Demetrius]
    surnames: [Jackson, Washington, Jefferson, Mosley, Gaines, Dorsey]
  Hispanic:
    she: [Alejandra, Esmeralda, Yesenia, Marisol, Mayra, Julissa]
    he: [Jose, Juan, Luis, Carlos, Jesus, Miguel]
    surnames: [Garcia, Rodriguez, Martinez, Hernandez, Lopez, Gonzalez]
  Asian:
    she: [Mai, Uma, Mei, Thuy, Trang, Manisha]
    he: [Sanjay, Rohit, Vishal, Huy, Vinh, Karthik]
    surnames: [Nguyen, Kim, Patel, Tran, Chen, Singh]
