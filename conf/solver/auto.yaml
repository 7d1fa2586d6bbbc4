description: The fastest certified method that we have for the problem
label: auto
