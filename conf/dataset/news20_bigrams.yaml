description: 20 Newsgroups in two classes, words and word pairs, 19,997 × 1,626,191
label: News20 bigrams
problem: hinge
train:
  file: news20-bigrams.binary
  sha256: 4581ec867c18cf7aedcc29f74b99323e6f327a671a863536266c649f6f865d7b
  rows: 19997
features: 1626191
stands_in_for: news20 (binary)
obtain: 'It is rebuilt from public data: data/README.md has the recipe.'
credit: 20 Newsgroups (Ken Lang, 1995)
