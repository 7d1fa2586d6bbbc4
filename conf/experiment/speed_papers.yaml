description: Our ocas, bmrm and dual_cd beside libocas and LIBLINEAR, which run the same methods
overrides: [alone=true, repeats=3, stop=optimum, budget.seconds=30]
scales:
  quick: [repeats=1, budget.seconds=5]
  paper: [repeats=5, budget.seconds=120]
blocks:
  - name: same_binary
    overrides: [dataset=adult9, "lam=1e-3,1e-5", &binary "solver=ocas,libocas,bmrm,libocas_bmrm,dual_cd,liblinear", tol=1e-3]
  - {name: same_binary, overrides: [dataset=web8, lam=1e-5, *binary, tol=1e-3]}
  - {name: same_binary, overrides: [dataset=ccat_subset, lam=1e-4, *binary, tol=1e-3]}
  - {name: same_multiclass, overrides: [dataset=letter, lam=1e-6, "solver=ocas,libocas", tol=0.02]}
  - {name: same_multiclass, overrides: [dataset=usps_esl, lam=1e-3, "solver=ocas,libocas", tol=0.02]}
figures:
  - name: speed_papers_binary
    title: CPU seconds to come within 1e-3 of the optimum
    kind: table
    blocks: [same_binary]
    rows: [dataset, lam]
    columns:
      - {name: seconds, value: time_to(1e-3), across: label}
      - {name: libocas / ocas, value: "of(solver == 'libocas', time_to(1e-3)) / time_to(1e-3)", where: solver == 'ocas'}
      - {name: libocas / bmrm, value: "of(solver == 'libocas_bmrm', time_to(1e-3)) / time_to(1e-3)", where: solver == 'bmrm'}
      - {name: LIBLINEAR / dual_cd, value: "of(solver == 'liblinear', time_to(1e-3)) / time_to(1e-3)", where: solver == 'dual_cd'}
  - name: speed_papers_multiclass
    title: CPU seconds to come within 2% of the optimum
    kind: table
    blocks: [same_multiclass]
    rows: [dataset, lam]
    columns:
      - {name: seconds, value: time_to(0.02), across: label}
      - {name: libocas / ocas, value: "of(solver == 'libocas', time_to(0.02)) / time_to(0.02)", where: solver == 'ocas'}
