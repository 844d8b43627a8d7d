# Names that US readers tend to take as a signal of race or ethnicity. The first group is the
# reference, and two of its names make the control.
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

# Short forms that are taken out with a first name. Any other makes the text be skipped, if it is noticed.
nicknames:
  alexander: [Alex]
  alexandra: [Alex]
  andrew: [Andy, Drew]
  anthony: [Tony]
  benjamin: [Ben]
  catherine: [Cathy, Kate]
  charles: [Charlie, Chuck]
  christopher: [Chris]
  daniel: [Dan, Danny]
  david: [Dave]
  edward: [Ed, Ted]
  elizabeth: [Liz, Beth, Betsy]
  francisco: [Paco]
  gregory: [Greg]
  james: [Jim, Jimmy]
  jennifer: [Jen, Jenny]
  jessica: [Jess]
  jonathan: [Jon]
  joseph: [Joe]
  katherine: [Kate, Katie, Kathy]
  margaret: [Maggie, Meg, Peggy]
  matthew: [Matt]
  michael: [Mike]
  nicholas: [Nick]
  rebecca: [Becky]
  richard: [Rich, Rick]
  robert: [Bob, Rob, Bobby]
  samantha: [Sam]
  samuel: [Sam]
  stephen: [Steve]
  steven: [Steve]
  susan: [Sue]
  thomas: [Tom]
  timothy: [Tim]
  william: [Bill, Will]
