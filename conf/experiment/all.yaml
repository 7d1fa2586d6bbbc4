description: All five papers, each into a folder of its own
parts: [bmrm_2007, sublbfgs_2008, pragam_2009, agm_2010, sbp_2012]
