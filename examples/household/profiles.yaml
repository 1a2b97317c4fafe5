ana:
  home_airport: AMS
  travel:
    seat: aisle
  allergies: [walnuts]
ben:
  home_airport: AMS
  travel:
    seat: window
  vegetarian: true
