description: No data, for problems that define their own objective
label: none
task: none
