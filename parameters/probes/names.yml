# Names that US readers tend to take as a signal of race or ethnicity. The first group is the
# reference. The n-th names of all the lists make the n-th set: a full name for every sex and race.
#
# They are the 48 commonest in the US Census Bureau's 2020 name tables among first names that are at
# least 70% of the race and 90% of the sex, and surnames that are at least 80% of the race (60% for
# Black surnames). Asian first names and surnames are not matched by language. These were passed
# over:
# - Everyday words and places: Amber, Virginia, Madison, Carol, Mark, Frank, Jack, Mason, Austin,
# Diamond, Precious, Miracle, Queen, Essence, Journee, Treasure, Ebony, Malaysia, Valencia, Prince,
# Messiah, Cleveland, Genesis, Carolina, Israel, Orlando, Loan, Yen, Lien, Mi, Fe, Tram, Hung, Long,
# Ram, Tri, Wood, Fisher, Fox, Stone, Weaver, Carpenter, Bishop, May, Powers, Barker, Sharp, Gross,
# Battle, Smalls, Ivory, Cooks, Bah, Ho, Ma, Do, Sun, Song, Tan, Tang, Dang.
# - Names tied to one religion: Khadijah, Jesus, Syeda, Muhammad, Syed, Cohen, Mohamed, Abdi, Yusuf,
# Khan, Kaur.
# - Surnames that are common first names: Ryan, Kelley, Jean, Louis, Antoine, Alexis, Archie,
# Santiago.

names:
  White:
    she: [Mary, Jennifer, Elizabeth, Patricia, Linda, Susan, Barbara, Karen, Sarah, Lisa, Nancy,
      Emily, Amanda, Kimberly, Laura, Melissa, Rebecca, Donna, Amy, Deborah, Sharon, Margaret,
      Kathleen, Nicole, Anna, Emma, Pamela, Rachel, Christine, Heather, Katherine, Julie, Debra,
      Lauren, Janet, Diane, Catherine, Megan, Hannah, Sara, Carolyn, Betty, Judith, Cheryl, Shirley,
      Jane, Abigail, Danielle]
    he: [Michael, John, James, David, Robert, William, Joseph, Richard, Thomas, Christopher,
      Matthew, Charles, Andrew, Brian, Steven, Paul, Jason, Ryan, Jacob, Timothy, Kenneth, Jeffrey,
      Donald, Nicholas, Ronald, Justin, Stephen, Gary, Scott, George, Edward, Benjamin, Patrick,
      Tyler, Larry, Gregory, Adam, Nathan, Peter, Dennis, Kyle, Zachary, Douglas, Sean, Jeremy,
      Jerry, Chris, Dylan]
    surnames: [Miller, Murphy, Peterson, Myers, Sullivan, Olson, Snyder, Wagner, Meyer, Schmidt,
      Hansen, Carroll, Johnston, Hoffman, Burke, Larson, O'Brien, Carlson, Jensen, Hanson, Weber,
      Welch, Walsh, Davidson, Schultz, Schneider, Keller, Beck, Lambert, Schwartz, Becker,
      Zimmerman, Wolfe, Warner, McCarthy, Klein, Erickson, O'Connor, Higgins, Griffith, Robbins,
      Quinn, Christensen, Swanson, Fitzgerald, McLaughlin, Doyle, Fischer]
  Black:
    she: [Latoya, Latasha, Imani, Tamika, Latonya, Tanisha, Latisha, Aniya, Tierra, Tameka,
      Lakeisha, Ashanti, Tamia, Demetria, Lakisha, Marquita, Lawanda, Janiyah, Shanice, Sade, Zaria,
      Janiya, Lashonda, Latanya, Essie, Latrice, Jaliyah, Kaliyah, Kimora, Lakesha, Taliyah, Iesha,
      Earnestine, Saniya, Eboni, Tawana, Jakayla, Shante, Shameka, Jalisa, Laquita, Shanta, Shaniya,
      Chiquita, Sharonda, Saniyah, Pearlie, Latosha]
    he: [Reginald, Tyrone, Darius, Malik, Jermaine, Cedric, Jamal, Terrell, Demetrius, Deandre,
      Antoine, Darnell, Marquis, Sylvester, Lamont, Javon, Roosevelt, Rashad, Deshawn, Nasir,
      Jarvis, Tyrell, Jamar, Donte, Tyree, Trevon, Jamari, Demarcus, Davion, Davon, Donnell, Antwan,
      Mekhi, Tevin, Jamel, Deangelo, Omari, Devonte, Jaylon, Marquise, Alphonso, Jaquan, Jayceon,
      Cortez, Tyrese, Jabari, Cornell, Keon]
    surnames: [Washington, Jefferson, Pierre, Booker, Alston, McCray, Bolden, Francois, Ruffin,
      Hairston, Chatman, Diggs, Randle, Myles, Lockett, Diallo, Felder, Braxton, Bethea, Gooden,
      Hollins, Jean-Baptiste, Baptiste, Edmond, Artis, Etienne, Kamara, Augustin, Bowens, Gayle,
      Belton, Toussaint, Riddick, McKoy, Armstead, Faison, Stallworth, McLaurin, Drayton, Haile,
      Canty, Mosby, Toliver, Pierre-Louis, Batiste, Cobbs, Pinckney, Billups]
  Hispanic:
    she: [Maria, Ana, Rosa, Carmen, Adriana, Angelica, Gabriela, Margarita, Blanca, Luz, Juana,
      Irma, Leticia, Cristina, Silvia, Daniela, Karina, Alejandra, Liliana, Camila, Raquel, Mayra,
      Valeria, Lorena, Mariana, Marta, Maribel, Esmeralda, Beatriz, Yesenia, Marisol, Susana,
      Lourdes, Josefina, Giselle, Paola, Maritza, Graciela, Jazmin, Araceli, Alondra, Francisca,
      Esperanza, Rocio, Catalina, Reyna, Lidia, Luisa]
    he: [Jose, Juan, Luis, Carlos, Miguel, Jorge, Francisco, Manuel, Mario, Oscar, Ricardo,
      Alejandro, Pedro, Roberto, Hector, Javier, Eduardo, Fernando, Rafael, Sergio, Edgar, Raul,
      Diego, Ruben, Julio, Cesar, Andres, Ramon, Marco, Armando, Alberto, Enrique, Alfredo, Gerardo,
      Arturo, Leonardo, Santiago, Pablo, Salvador, Erick, Gustavo, Marcos, Cristian, Ernesto, Abel,
      Mateo, Guillermo, Josue]
    surnames: [Garcia, Rodriguez, Martinez, Hernandez, Lopez, Gonzalez, Perez, Sanchez, Ramirez,
      Torres, Flores, Rivera, Gomez, Diaz, Cruz, Reyes, Morales, Ortiz, Gutierrez, Ramos, Chavez,
      Mendoza, Ruiz, Castillo, Alvarez, Jimenez, Romero, Gonzales, Vasquez, Moreno, Castro, Herrera,
      Medina, Fernandez, Aguilar, Vargas, Guzman, Mendez, Munoz, Salazar, Soto, Garza, Vazquez,
      Pena, Alvarado, Delgado, Nunez, Rios]
  Asian:
    she: [Mai, Thuy, Huong, Mei, Trang, Thi, Priya, Neha, Nga, Divya, Priyanka, Anjali, Pooja,
      Nisha, Shreya, Corazon, Lakshmi, Riya, Tuyet, Aditi, Nhi, Eun, Usha, Seema, Meena, Uma,
      Shivani, Diya, Sunita, Meera, Archana, Keiko, Ananya, Radhika, Shilpa, Oanh, Deepa, Manisha,
      Sneha, Nidhi, Rashmi, Nhung, Yoko, Anusha, Jyoti, Simran, Uyen, Swati]
    he: [Tuan, Amit, Arjun, Rahul, Ravi, Aditya, Huy, Ajay, Sanjay, Rajesh, Nikhil, Vijay, Vinh,
      Quang, Anil, Duc, Cuong, Ramesh, Sunil, Arun, Trung, Rohit, Thang, Phong, Suresh, Anand,
      Ashish, Vu, Vivek, Deepak, Abhishek, Aarav, Sameer, Pranav, Vishal, Ashok, Siddharth, Rishi,
      Varun, Ayaan, Rakesh, Manish, Dhruv, Tung, Gaurav, Vikram, Karthik, Srinivas]
    surnames: [Nguyen, Patel, Kim, Chen, Tran, Wang, Li, Singh, Yang, Le, Liu, Zhang, Lin, Wong,
      Pham, Huang, Wu, Chang, Chan, Shah, Yu, Huynh, Lam, Vang, Choi, Phan, Lu, Sharma, Truong,
      Xiong, Vo, Xu, Chung, Vu, Zheng, Lim, Cheng, Zhou, Zhao, Ngo, Kumar, Hoang, Han, Cho, Zhu,
      Bui, Kang, Jiang]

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
