# The manual as a site: `make docs` builds it into site/.
site_name: riskbench
strict: true
use_directory_urls: false  # So that the pages also open from files.
hooks: [docs/hooks.py]
exclude_docs: |
  hooks.py
  __pycache__/
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false  # The site loads nothing from another host.
extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight: {noclasses: true, pygments_style: default}
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
      # The anchors that GitHub gives to headings.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            preload_modules: [solvers, harness]
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            separate_signature: true
            merge_init_into_class: true
            inherited_members: [fit, predict, predict_proba, predict_log_proba, decision_function]
            members_order: source
            filters: ["!^_"]

nav:
  - Overview: index.md
  - Tutorial: tutorial.md
  - How-to guides:
      - Installing: installing.md
      - From a table to predictions: predicting.md
      - Solving from Python: python.md
      - scikit-learn estimators: estimators.md
      - Paths and cross-validation: paths.md
      - Running: running.md
      - Your own data: data.md
      - Comparing and verifying: deciding.md
      - Figures and tables: figures.md
      - Claims and the report: claims.md
      - Extending: extending.md
      - benchopt: benchopt.md
      - Clusters: cluster.md
  - Reference:
      - Python API: api.md
      - Saved models: models.md
      - Problems and solvers: methods.md
      - Losses and regularizers: losses.md
      - Kernel SVMs: kernels.md
      - Structured outputs: structured.md
      - The solver auto: auto.md
      - Speed: speed.md
      - Named datasets: datasets.md
      - Stored results: results.md
      - Measuring: measuring.md
      - Certificates: certificates.md
      - Architecture: architecture.md
  - The papers:
      - Bundle methods: bmrm-2007.md
      - subLBFGS: sublbfgs-2008.md
      - Pragam: pragam-2009.md
      - Accelerated gradient methods: agm-2010.md
      - Where AGM wins and loses: agm-study.md
      - Stochastic Batch Perceptron: sbp-2012.md
      - Errata: errata.md
