description: Figures 2 and 4 and Table 1 of bmrm-2007, the gap ε against iterations for several λ
paper: bmrm-2007
# The text gives no λ for these figures, so the grid is ours.
overrides: [stop=gap, alone=false, cut=true, solver=bmrm, "lam=1e-2,1e-3,1e-4,1e-5", tol=1e-5, budget.seconds=60, reference.seconds=0]
scales:
  quick: [budget.seconds=2]
  paper: ["lam=1e-1,1e-2,1e-3,1e-4,1e-5,1e-6", budget.seconds=1800]
blocks:
  - {name: bmrm_gaps, overrides: ["dataset=astro_ph,ccat"]}
  - name: bmrm_more_gaps
    overrides: ["dataset=adult9,real_sim,aut_avn,web8,kdd99,c11,news20_binary"]
  - {name: bmrm_more_gaps, overrides: [dataset=covertype, dataset.normalize=max_abs]}
figures:
  - &gaps
    name: figure_02
    title: The bundle method's gap, binary hinge
    kind: curves
    blocks: [bmrm_gaps]
    x: iteration
    xscale: linear
    y: epsilon
    ylabel: gap ε
    series: [lam]
  - {<<: *gaps, name: figure_04, blocks: [bmrm_more_gaps], columns: 4}
  - name: table_1
    title: The datasets, beside the paper's figures
    note: The paper's Table 1 omits news20, which its Figures 4 and 12 use.
    kind: datasets
    blocks: [bmrm_gaps, bmrm_more_gaps]
    columns:
      - name: n (paper)
        printed: {adult9: 32561, real_sim: 57763, aut_avn: 56862, web8: 33546, kdd99: 3398431,
          ccat: 804414, c11: 804414, astro_ph: 62369, covertype: 581012}
      - name: d (paper)
        printed: {adult9: 123, real_sim: 20958, aut_avn: 20707, web8: 300, kdd99: 127,
          ccat: 47236, c11: 47236, astro_ph: 99757, covertype: 54}
      - name: density % (paper)
        format: .2f
        printed: {adult9: 11.28, real_sim: 0.25, aut_avn: 0.25, web8: 4.24, kdd99: 12.86,
          ccat: 0.16, c11: 0.16, astro_ph: 0.08, covertype: 22.22}
