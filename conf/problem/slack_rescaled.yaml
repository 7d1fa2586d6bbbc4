description: L2-regularized multiclass hinge loss in which the label loss scales the slack, not the margin
target: solvers.problems.structured.slack_rescaled:SlackRescaled
label: slack-rescaled hinge
auto: [ocas]
